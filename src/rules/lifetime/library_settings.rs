//! The part of `missing-ttl` that is about a library's settings.

use std::collections::BTreeMap;

use crate::keyspace::evidence::{Purpose, Reason};
use crate::keyspace::{Key, Use};
use crate::redis::commands::Effect;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::trace::LibraryFault;

/// One setting is one finding, whichever keys it concerns. A long default is told once.
pub(super) fn check(context: &Context) -> Vec<Finding> {
    let mut groups: BTreeMap<_, Vec<&LibraryFault>> = BTreeMap::new();
    for fault in &context.keyspace.library_faults {
        groups.entry((&fault.help, (!fault.is_minor).then_some(fault.span))).or_default().push(fault);
    }
    groups.into_values().filter_map(|faults| report(context, &faults)).collect()
}

fn report(context: &Context, faults: &[&LibraryFault]) -> Option<Finding> {
    let first = faults.first()?;
    if first.write.is_none() {
        let finding = context.finding(first.span, first.message.clone());
        return Some(finding.label("this has no effect").help(&first.help));
    }
    let is_made_by = |key: &Key, fault: &LibraryFault| {
        let mut writes = key.uses.iter().filter(|it| it.call.model.is_some());
        writes.any(|it| {
            fault.write.as_ref().is_some_and(|(site, name)| *site == it.call.site && *name == it.key.identity())
        })
    };
    let meant = faults.iter().filter_map(|&fault| Some((fault, context.keys().find(|key| is_made_by(key, fault))?)));
    let (fault, key) = meant.into_iter().find(|(_, key)| !matches!(key.evidence.purpose, Purpose::Durable))?;
    let finding = context.about(key, fault.span, fault.message.clone()).label("set up here").help(&fault.help);
    let finding = finding.cost(if key.lifetime.expires() && fault.is_minor { None } else { context.leak(&[key]) });
    let is_clean_up = |it: &&Use| {
        it.call.model.is_none()
            && matches!(it.effect, Effect::Delete | Effect::Expire | Effect::Shrink)
            && !it.is_one_off()
    };
    Some(match context.keyspace.around(key).find(is_clean_up) {
        Some(own) => {
            finding.because(Reason::new(own.anchor, "the project removes such keys itself here")).info_if(true)
        }
        None => finding.info_if(fault.is_minor),
    })
}
