use rustc_hash::FxHashSet;

use crate::base::Severity;
use crate::keyspace::{Key, Use};
use crate::redis::pattern::{Part, Pattern};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::ordering::go_together;
use crate::trace::Topology;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.keys().filter_map(|key| {
        let is_on_cluster = |it: &&Use| {
            // A program that serves both kinds of server may keep this command for the single one.
            let is_guarded = || it.call.guards.iter().any(|&guard| it.trace.branch(guard).tests_cluster);
            let may_be = it.call.topology == Topology::Either && !is_guarded() && !it.is("WATCH");
            (it.call.topology == Topology::Cluster || may_be || context.store(key).cluster) && it.call.script.is_none()
        };
        key.live()
            .filter(is_on_cluster)
            .find_map(|it| in_one_command(context, key, it).or_else(|| in_one_transaction(context, key, it)))
    });
    // A command has one finding, however many of its keys are families of their own.
    let mut reported = FxHashSet::default();
    findings.filter(|finding| reported.insert(finding.span)).collect()
}

fn in_one_command(context: &Context, key: &Key, it: &Use) -> Option<Finding> {
    let is_many = it.call.keys.iter().any(|(pattern, is_many)| *is_many && pattern.is_family() && is_untagged(pattern));
    let differs = it.call.keys.iter().any(|(other, _)| in_other_slot(&it.key, other)) && it.call.keys.len() > 1;
    let what = if it.call.command.effect == crate::redis::commands::Effect::Script {
        "this script"
    } else {
        it.call.command.name
    };
    ((is_many || differs) && !is_split_by_client(it)).then(|| report(context, key, it, what))
}

fn in_one_transaction(context: &Context, key: &Key, it: &Use) -> Option<Finding> {
    // A pipeline that is a transaction by default on a single server is none on a cluster's client.
    let is_cluster_sure = it.call.topology != Topology::Either || context.store(key).cluster;
    let is_atomic = is_cluster_sure && it.call.batch.is_some_and(|batch| batch.is_atomic);
    let earlier = it.trace.accesses.iter().take_while(|other| is_atomic && other.call.order < it.call.order);
    let other = earlier
        .filter(|other| go_together(&it.call, &other.call) && !it.trace.excludes(&it.call, &other.call))
        .find(|other| in_other_slot(&it.key, &other.key))?;
    Some(
        report(context, key, it, "this transaction")
            .related(other.anchor, format!("`{}` is in the same transaction", other.key)),
    )
}

fn report(context: &Context, key: &Key, it: &Use, what: &str) -> Finding {
    let finding =
        context.at(key, it, format!("on a cluster {what} fails with CROSSSLOT, since its keys share no hash tag"));
    let is_certain = it.call.topology != Topology::Either || context.store(key).cluster;
    let finding = if is_certain { finding } else { finding.severity(Severity::Warning) };
    finding.help("put one hash tag in keys that are used together, as in `{user:42}:cart`; or send a command for each key in a plain pipeline")
}

fn is_split_by_client(it: &Use) -> bool {
    let is_splittable = (it.call.library.spec().splits_by_slot)(it.call.command.name, &it.call.spelling);
    is_splittable && it.call.topology != Topology::Single && !it.call.batch.is_some_and(|batch| batch.is_atomic)
}

/// A placeholder that leads the key or is configuration may bring a tag with it.
fn is_untagged(pattern: &Pattern) -> bool {
    let may_bring_tag = matches!(pattern.parts().first(), Some(Part::Hole(_)))
        || pattern.holes().any(|hole| hole.is_wide || !hole.varies());
    !may_bring_tag && !pattern.texts().any(|text| text.contains('{'))
}

fn in_other_slot(a: &Pattern, b: &Pattern) -> bool {
    let tag = |pattern: &Pattern| Some(pattern.identity().split_once('{')?.1.split_once('}')?.0.to_owned());
    let have_other_tags = tag(a).zip(tag(b)).is_some_and(|(a, b)| a != b && !a.contains('\0') && !b.contains('\0'));
    let is_certain = |pattern: &Pattern| is_untagged(pattern) || tag(pattern).is_some();
    !a.same_instance(b) && is_certain(a) && is_certain(b) && (is_untagged(a) || is_untagged(b) || have_other_tags)
}
