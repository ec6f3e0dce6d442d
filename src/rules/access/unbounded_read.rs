use crate::base::wording;
use crate::redis::commands::{DataType, Effect, Flags};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::remedy;
use crate::rules::shape::large_value::many_elements;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.stored().filter_map(|key| {
        let reads: Vec<_> = key
            .live()
            .filter(|it| {
                it.effect == Effect::ReadAll || (it.effect == Effect::Read && it.call.flags.contains(Flags::WHOLE))
            })
            .collect();
        let read = reads.first()?;
        let size = match many_elements(context, key) {
            Some(count) => format!("has {}", wording::counted(count, "element")),
            None => context.is_unbounded(key).then(|| "grows without bound".to_owned())?,
        };
        let scan = |command: &str| format!("walk it with {}", remedy::method(read.call.library, command));
        let help = match key.data_type? {
            DataType::Hash => scan("HSCAN"),
            DataType::Set => scan("SSCAN"),
            _ => "read it a page at a time".to_owned(),
        };
        let finding =
            context.at(key, read, format!("{} reads all of `{}`, which {size}", read.call.command.name, key.pattern));
        let finding = finding.label("the server does nothing else meanwhile").related(key.home(), "it is filled here");
        Some(finding.also(reads.iter().copied(), "also read whole here").help(help))
    });
    findings.collect()
}
