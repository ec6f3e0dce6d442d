use crate::keyspace::Use;
use crate::redis::commands::{Effect, Flags};
use crate::redis::cost::Server;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

/// Valkey forked from Redis 7.2, and has these of the later commands.
const VALKEY_FORK: (u8, u8) = (7, 2);
const IN_VALKEY: &[&str] = &[
    "HEXPIRE",
    "HPEXPIRE",
    "HEXPIREAT",
    "HPEXPIREAT",
    "HPERSIST",
    "HTTL",
    "HPTTL",
    "HEXPIRETIME",
    "HPEXPIRETIME",
    "HGETEX",
    "HSETEX",
    "HGETDEL",
    "MSETEX",
    "DELIFEQ",
];

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let known = context.keys().flat_map(|key| key.uses.iter().map(move |it| (it, Some(key))));
    let uses = known.chain(context.keyspace.unresolved.iter().map(|it| (it, None)));
    let findings = uses.filter_map(|(it, key)| {
        let store = key.map_or(&context.config.stores[0], |key| context.store(key));
        let (what, since) = needs(it);
        let is_guarded = it.call.guards.iter().any(|&guard| it.trace.branch(guard).catches);
        (store.server_is_configured && !is_guarded && !has(store.model.server, it, since)).then(|| {
            let finding = context.finding(it.call.site, format!("{} does not have {what}", store.model.server));
            Finding { key: key.map(|key| key.pattern.to_string()), ..finding }
                .help("use another command, or set `server` to the version that you run")
        })
    });
    findings.collect()
}

fn needs(it: &Use) -> (String, (u8, u8)) {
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

fn has(server: Server, it: &Use, since: (u8, u8)) -> bool {
    since
        <= match server {
            Server::Redis62 => (6, 2),
            Server::Redis70 | Server::Redis70Debian => (7, 0),
            Server::Redis72 => (7, 2),
            Server::Redis74 => (7, 4),
            Server::Redis88 => (8, 8),
            Server::Valkey91
                if IN_VALKEY.contains(&it.call.command.name)
                    || it.call.flags.intersects(Flags::COMPARES | Flags::NOVALUES) =>
            {
                return true;
            }
            Server::Valkey91 => VALKEY_FORK,
        }
}
