use crate::keyspace::Key;
use crate::redis::commands::Effect;

use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::remedy;
use crate::rules::shape::string_fan_out;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let mut leaks: Vec<_> = context.stored().filter(|key| leaks(context, key)).collect();
    let mut findings = Vec::new();
    for group in string_fan_out::groups(context) {
        let siblings: Vec<_> = group
            .members
            .iter()
            .map(|(key, _)| *key)
            .filter(|key| key.gaps.is_empty() && leaks.iter().any(|leak| std::ptr::eq(*leak, *key)))
            .collect();
        leaks.retain(|leak| !group.holds(leak) || !leak.gaps.is_empty());
        findings.extend(report(
            context,
            &siblings,
            format!("the Strings of `{}` never expire, and nothing deletes them", group.entity),
        ));
    }
    findings.extend(
        leaks.iter().filter_map(|key| {
            report(context, &[key], format!("`{}` never expires, and nothing deletes it", key.pattern))
        }),
    );
    findings
}

fn leaks<'a>(context: &Context<'a>, key: &'a Key) -> bool {
    let is_cleaned = || context.deletions(key).next().is_some() || is_emptied(context, key);
    key.is_family()
        && !context.is_durable(key)
        && !context.may_expire(key)
        && !is_cleaned()
        && !context.is_outbox(key)
        && !twins(context, key).any(|twin| twin.is_released || context.deletions(twin).next().is_some())
}

/// The other spellings that the expression which gives this key can give.
fn twins<'a>(context: &Context<'a>, key: &'a Key) -> impl Iterator<Item = &'a Key> + use<'a> {
    let is_one_of_several = key.writers().next().is_some()
        && key.writers().all(|own| !own.is_certain && own.key.holes().any(|hole| hole.is_held));
    context.keys().filter(move |other| {
        is_one_of_several && key.writers().all(|own| other.writers().any(|it| it.shares_argument(own)))
    })
}

/// Trimming a collection to its newest elements never removes the key.
fn is_emptied<'a>(context: &Context<'a>, key: &'a Key) -> bool {
    context.around(key).any(|it| {
        it.effect == Effect::Shrink && it.call.command.data_type == key.data_type && !it.is("LTRIM") && !it.is("XTRIM")
    })
}

fn report<'a>(context: &Context<'a>, keys: &[&'a Key], message: String) -> Option<Finding> {
    let key = keys.first()?;
    let finding = context.on(key, message).also(keys.iter().flat_map(|key| key.writers()), "also written here");
    let gap = key.gaps.first().or_else(|| twins(context, key).find_map(Key::sight_gap));
    let useless = key.uses.iter().filter(|it| it.effect == Effect::Expire);
    let finding = finding.also(useless, "with GT or XX, EXPIRE leaves a key that has no TTL as it is");
    let (label, help) = match key.writers().next() {
        Some(write) => (
            "created here with no TTL",
            format!("{}; if it is meant to stay, declare it with `ttl = \"never\"`", remedy::add_ttl(write)),
        ),
        None => ("declared with no `ttl`", "declare a `ttl`, or `ttl = \"never\"` if it is meant to stay".to_owned()),
    };
    Some(
        finding
            .label(label)
            .help(help)
            .cost(context.present_cost(keys, "that is never freed"))
            .info_if(is_named_by_its_owner(key))
            .unless_behind(gap, context.project),
    )
}

/// A key that takes the name of a long-lived object, such as a counter or a scheduler, is one of a few.
fn is_named_by_its_owner(key: &Key) -> bool {
    key.declaration.is_none() && key.writers().any(|write| write.hints.is_named_by_owner)
}
