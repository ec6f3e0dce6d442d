//! `verify --format json`.

use serde_json::{Map, Value, json};

use super::{Report, escaped, origin, owner};
use crate::base::Name;
use crate::live::{Advice, Row, Tally};
use crate::report::View;
use crate::report::json::{VERSION, document};

pub(crate) fn render(&Report { survey, advice, view }: &Report) -> String {
    let memory = survey.facts.memory.map(|memory| {
        let process = (!survey.facts.is_dump).then_some(memory);
        json!({
            "used_bytes": memory.used,
            "resident_bytes": process.map(|it| it.resident),
            "fragmented_bytes": process.map(|it| it.fragmented),
            "fragmentation_ratio": process.map(|it| (it.fragmentation_ratio() * 100.0).round() / 100.0),
            "max_bytes": (memory.limit > 0).then_some(memory.limit),
        })
    });
    let surprises = survey.surprises().into_iter().map(|it| {
        json!({ "kind": it.kind, "pattern": it.pattern.to_string(), "count": it.count, "bytes": it.bytes, "message": it.message })
    });
    let unexplained = survey.unexplained.iter().map(|(pattern, it)| tally(pattern.to_string(), it));
    let missing =
        survey.missing.iter().map(|it| json!({ "command": it.command, "lacks": it.lacks, "partial": it.is_partial }));
    document(&json!({
        "version": VERSION,
        "source": if survey.facts.is_dump { "dump" } else { "server" },
        "server": survey.model.release.to_string(),
        "layout": survey.model.server.name(),
        "modelled": survey.facts.is_identified,
        "server_version": survey.facts.version,
        "store": survey.store.name,
        "primaries": survey.primaries,
        "total_keys": survey.total_keys,
        "sampled": survey.sampled,
        "expired_keys": survey.expired,
        "total_bytes": survey.bytes().map(|(total, _)| total),
        "explained_bytes": survey.bytes().map(|(_, explained)| explained),
        "other_databases": survey.left_out,
        "memory": memory,
        "eviction_policy": survey.facts.eviction_policy,
        "keys": survey.rows.iter().map(|it| row(it, view)).collect::<Vec<_>>(),
        "unexplained": unexplained.collect::<Vec<_>>(),
        "advice": advice.iter().map(|it| remedy(it, view)).collect::<Vec<_>>(),
        "surprises": surprises.collect::<Vec<_>>(),
        "missing": missing.collect::<Vec<_>>(),
    }))
}

fn remedy(Advice { project, finding, saving, is_most }: &Advice, view: &View) -> Value {
    let place = view.place(project, finding.span);
    json!({
        "rule": finding.rule,
        "key": finding.key,
        "path": place.path,
        "line": place.start.line,
        "message": finding.message,
        "help": finding.help,
        "saving_bytes": saving,
        "at_most": is_most,
    })
}

fn row(row: &Row, view: &View) -> Value {
    let (role, span) = origin(row.subject);
    let place = view.place(row.subject.analysis.project(), span);
    let prediction = row.prediction.as_ref();
    let mut key = tally(row.subject.key.pattern.to_string(), &row.tally);
    key["library"] = row.subject.key.library().into();
    key["owner"] = owner(row.subject).into();
    key["predicted_bytes"] = prediction.map(|it| it.bytes).into();
    key["predicted_count"] = prediction.and_then(|it| it.count).into();
    key["predicted_encoding"] = prediction.map(|it| it.encoding).into();
    key["assumed"] = prediction.map_or(&[][..], |it| &it.assumed).into();
    key["site"] = json!({ "path": place.path, "line": place.start.line, "role": role });
    key
}

fn tally(pattern: String, tally: &Tally) -> Value {
    let by_word = |counts: &[(Name, u64)]| {
        counts.iter().map(|(word, count)| (word.to_string(), json!(count))).collect::<Map<_, _>>()
    };
    let biggest = tally.biggest.iter().map(|(name, bytes)| json!({ "key": escaped(name), "bytes": bytes }));
    json!({
        "pattern": pattern,
        "count": tally.count,
        "bytes": tally.bytes,
        "without_ttl": tally.without_ttl,
        "sampled": tally.sampled,
        "count_margin": tally.margin,
        "types": by_word(&tally.types),
        "encodings": by_word(&tally.encodings),
        "databases": tally.databases,
        "stored_size": tally.has_stored_size,
        "biggest": biggest.collect::<Vec<_>>(),
    })
}
