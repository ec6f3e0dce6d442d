use crate::base::wording;
use crate::keyspace::evidence::{Purpose, Reason, Runs};
use crate::keyspace::{Key, Use};
use crate::redis::commands::{DataType, Effect, Flags};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::grading::IfUnknown;
use crate::rules::remedy;
use crate::rules::shape::large_value::many_elements;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.stored().filter_map(|key| {
        let is_whole = |it: &&Use| {
            it.effect == Effect::ReadAll || (it.effect == Effect::Read && it.call.flags.contains(Flags::WHOLE))
        };
        let reads: Vec<_> = key.live().filter(is_whole).collect();
        let read = reads.iter().min_by_key(|it| (!is_sliced(it), it.hints.runs != Runs::Normally))?;
        let count = many_elements(context, key);
        let size = match count {
            Some(count) => format!("has {}", wording::counted(count, "element")),
            None => key.endless_growth().map(|_| "grows without bound".to_owned())?,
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
        let finding = finding
            .also(reads.iter().copied(), "also read whole here")
            .help(help)
            .info_if(read.hints.runs == Runs::ByHand);
        Some(if count.is_some() { finding } else { graded(context, finding, key, read) })
    });
    findings.collect()
}

fn graded(context: &Context, finding: Finding, key: &Key, read: &Use) -> Finding {
    let Some(growth) = key.endless_growth() else { return finding };
    let finding = match &key.evidence.purpose {
        _ if is_sliced(read) => finding
            .by_count(&growth.elements, IfUnknown::Warn)
            .because(Reason::new(read.anchor, "only a slice of the reply is used")),
        Purpose::Database(reason) | Purpose::OneJob(reason) => finding.because(reason.clone()).info_if(true),
        _ => finding.by_count(&growth.elements, IfUnknown::Inform),
    };
    finding.unless_behind(key.gaps.first(), context.project)
}

fn is_sliced(read: &Use) -> bool {
    read.trace.sliced.contains(&read.call.order)
}
