use crate::keyspace::Use;
use crate::redis::commands::{Effect, Flags};
use crate::redis::cost::{Release, Version};
use crate::rules::context::Context;
use crate::rules::finding::Finding;

/// Valkey forked from Redis 7.2, and has these of the later commands, from the version that its COMMAND DOCS gives.
const VALKEY_FORK: Version = (7, 2);
const IN_VALKEY: &[(&str, Version)] = &[
    (
        "HEXPIRE HPEXPIRE HEXPIREAT HPEXPIREAT HPERSIST HTTL HPTTL HEXPIRETIME HPEXPIRETIME HGETEX HSETEX DELIFEQ",
        (9, 0),
    ),
    ("HGETDEL MSETEX", (9, 1)),
];
const ONLY_IN_VALKEY: &[&str] = &["DELIFEQ"];

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let known = context.keys().flat_map(|key| key.uses.iter().map(move |it| (it, Some(key))));
    let uses = known.chain(context.keyspace.unresolved.iter().map(|it| (it, None)));
    let findings = uses.filter_map(|(it, key)| {
        let store = key.map_or(&context.config.stores[0], |key| context.store(key));
        let (what, since) = needs(it);
        let is_guarded = it.call.guards.iter().any(|&guard| it.trace.branch(guard).catches);
        (store.server_is_configured && !is_guarded && !has(store.model.release, it, since)).then(|| {
            let finding = context.finding(it.call.site, format!("{} does not have {what}", store.model.release));
            Finding { key: key.map(|key| key.pattern.to_string()), ..finding }
                .help("use another command, or set `server` to the version that you run")
        })
    });
    findings.collect()
}

fn needs(it: &Use) -> (String, Version) {
    let (command, flags) = (it.call.command, it.call.flags);
    match () {
        () if it.effect == Effect::Expire && flags.intersects(Flags::NX | Flags::XX | Flags::GT | Flags::LT) => {
            (format!("the conditions of {}", command.name), (7, 0))
        }
        () if it.is("SET") && flags.contains(Flags::NX | Flags::GET) => ("SET with both NX and GET".to_owned(), (7, 0)),
        () if it.is("SET") && flags.contains(Flags::COMPARES) => {
            ("SET with a comparison, such as IFEQ".to_owned(), (8, 4))
        }
        () if flags.contains(Flags::REF_POLICY) => {
            (format!("the KEEPREF, DELREF and ACKED of {}", command.name), (8, 2))
        }
        () if flags.contains(Flags::WITHSCORE) && command.name.ends_with("RANK") => {
            (format!("{} with WITHSCORE", command.name), (7, 2))
        }
        () if flags.contains(Flags::NOVALUES) => (format!("{} with NOVALUES", command.name), (7, 4)),
        () => (command.name.to_owned(), command.since),
    }
}

fn has(release: Release, it: &Use, in_redis_since: Version) -> bool {
    let name = it.call.command.name;
    let since = match () {
        () if !release.is_valkey => Some(in_redis_since).filter(|_| !ONLY_IN_VALKEY.contains(&name)),
        () if in_redis_since <= VALKEY_FORK => Some(in_redis_since),
        () if it.call.flags.contains(Flags::COMPARES) => Some((8, 1)),
        () if it.call.flags.contains(Flags::NOVALUES) => Some((8, 0)),
        () => IN_VALKEY.iter().find(|(names, _)| names.split(' ').any(|it| it == name)).map(|(_, since)| *since),
    };
    since.is_some_and(|since| since <= release.version)
}
