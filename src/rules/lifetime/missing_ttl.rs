use rustc_hash::FxHashSet;

use super::lock_without_ttl::endless_lock;
use crate::keyspace::evidence::{Evidence, Purpose, Reason, prefixed_again};
use crate::keyspace::{Key, Use};
use crate::redis::commands::Effect;
use crate::redis::pattern::Population;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::grading::IfUnknown;
use crate::rules::remedy;
use crate::rules::shape::string_fan_out;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let mut sites = FxHashSet::default();
    let is_first = |key: &&Key| key.writers().next().is_some_and(|write| sites.insert(write.call.site));
    let unnamed = context.keyspace.nameless.iter().filter(|key| key.evidence.has_unused_ttl).filter(is_first);
    let mut leaks: Vec<_> = context.stored().chain(unnamed).filter(|key| leaks(context, key)).collect();
    let mut findings = super::library_settings::check(context);
    for group in string_fan_out::groups(context) {
        let siblings: Vec<_> = leaks.extract_if(.., |leak| group.holds(leak) && leak.gaps.is_empty()).collect();
        let siblings: Vec<_> = group
            .members
            .iter()
            .map(|(key, _)| *key)
            .filter(|key| siblings.iter().any(|leak| std::ptr::eq(*leak, *key)))
            .collect();
        findings.extend(report(
            context,
            &siblings,
            format!("the Strings of `{}` never expire, and nothing deletes them", group.entity),
        ));
    }
    findings.extend(leaks.iter().filter_map(|key| {
        let clean_up = &key.evidence.clean_up;
        let rest = match () {
            () if clean_up.ends_key() || key.evidence.has_unused_ttl => "although it was meant to",
            () if clean_up.dismissed.is_empty() => "and nothing deletes it",
            () => "and normally nothing deletes it",
        };
        report(context, &[key], format!("`{}` never expires, {rest}", key.pattern))
    }));
    findings.extend(context.traced().filter_map(|key| missed_expire(context, key)));
    let unnamed = context.keyspace.nameless.iter().flat_map(|key| key.writers().map(move |write| (key, write)));
    let mut doubled: Vec<_> = unnamed.filter_map(|(key, write)| Some((key, write, prefixed_again(write)?))).collect();
    doubled.sort_by_key(|(_, write, _)| write.call.site);
    doubled.dedup_by_key(|(_, write, _)| write.call.site);
    findings.extend(doubled.into_iter().map(|(key, write, expire)| {
        let finding = context.at(key, write, format!("`{}` never expires, although it was meant to", key.pattern));
        finding
            .label("created here with no TTL")
            .because(Reason::new(expire.call.site, "this is given the name with its prefix, and adds the prefix again"))
            .help("pass the name without its prefix to the function that sets the TTL")
    }));
    findings
}

/// `if SADD(key, *members) == 1: EXPIRE` is meant to see the key's creation, and misses a larger first batch.
fn missed_expire(context: &Context, key: &Key) -> Option<Finding> {
    let (write, expire) = key.writers().filter(|write| !write.is_sure_to_expire()).find_map(|write| {
        Some((write, write.trace.after(write).find(|it| it.sets_first_ttl() && write.may_miss(&it.call))?))
    })?;
    let command = write.call.command.name;
    let message = format!("`{}` gets no TTL when this {command} adds several elements at once", key.pattern);
    let reason = Reason::new(expire.call.site, format!("this runs only if {command} answers exactly 1"));
    let finding = context.at(key, write, message).label("created here with no TTL").because(reason);
    Some(finding.help("set the TTL whatever the reply is").cost(context.leak(&[key])))
}

fn leaks<'a>(context: &Context<'a>, key: &'a Key) -> bool {
    let evidence = &key.evidence;
    let is_removed = || {
        evidence.clean_up.ends_key()
            || twins(context, key).any(|twin| twin.is_released || twin.evidence.clean_up.delete.is_some())
    };
    (key.is_family() || evidence.has_unused_ttl)
        && !evidence.may_expire
        && !matches!(evidence.purpose, Purpose::Durable | Purpose::HandedOn)
        && (evidence.contradiction.is_some() || !is_removed())
        && endless_lock(context, key).is_none()
}

/// The other spellings that the expression which gives this key can give.
fn twins<'a>(context: &Context<'a>, key: &'a Key) -> impl Iterator<Item = &'a Key> + use<'a> {
    let is_one_of_several = key.writers().next().is_some()
        && key.writers().all(|own| !own.is_certain && own.key.holes().any(|hole| hole.is_held));
    let candidates = context.keys().take_while(move |_| is_one_of_several);
    candidates.filter(move |other| key.writers().all(|own| other.writers().any(|it| it.shares_argument(own))))
}

fn report<'a>(context: &Context<'a>, keys: &[&'a Key], message: String) -> Option<Finding> {
    let key = keys.first()?;
    let finding = context.on(key, message).also(keys.iter().flat_map(|key| key.writers()), "also written here");
    let useless = key.uses.iter().filter(|it| it.effect == Effect::Expire);
    let finding = finding.also(useless, "with GT or XX, EXPIRE leaves a key that has no TTL as it is");
    let (label, help) = match key.writers().next() {
        Some(write) => (
            "created here with no TTL",
            format!("{}; if it is meant to stay, declare it with `ttl = \"never\"`", remedy::add_ttl(write)),
        ),
        None => ("declared with no `ttl`", "declare a `ttl`, or `ttl = \"never\"` if it is meant to stay".to_owned()),
    };
    let finding = finding.label(label).help(help).cost(context.leak(keys));
    // A wrapper that ignores its TTL is at fault for all its callers.
    let is_in_wrapper = |write: &&Use| {
        let reason = key.evidence.contradiction.as_ref().filter(|_| key.evidence.has_unused_ttl);
        reason.zip(write.call.function).is_some_and(|(reason, function)| function.contains(reason.span))
    };
    let finding = Finding { wrapper: key.writers().find(is_in_wrapper).map(|write| write.call.site), ..finding };
    let hidden_twin = twins(context, key).find_map(Key::sight_gap).filter(|_| key.gaps.is_empty());
    // A key a day is little, unless each holds a day's traffic.
    let Evidence { keys: count, elements, .. } = &key.evidence;
    let count =
        if count.population == Population::Calendar && elements.is_large() == Some(true) { elements } else { count };
    Some(context.unbounded(finding, key, count, IfUnknown::Warn).unless_behind(hidden_twin, context.project))
}
