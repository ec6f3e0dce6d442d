//! `verify --format json`.

use serde_json::{Map, Value, json};

use super::{escaped, origin};
use crate::live::{Row, Survey, Tally};
use crate::report::View;
use crate::report::json::{VERSION, document};

pub(crate) fn render(survey: &Survey, view: &View) -> String {
    let memory = survey.facts.memory.map(|memory| {
        json!({
            "used_bytes": memory.used,
            "resident_bytes": memory.resident,
            "fragmented_bytes": memory.fragmented,
            "fragmentation_ratio": (memory.fragmentation_ratio() * 100.0).round() / 100.0,
            "max_bytes": (memory.limit > 0).then_some(memory.limit),
        })
    });
    let unexplained = survey.unexplained.iter().map(|(pattern, it)| tally(pattern.to_string(), it));
    let missing =
        survey.missing.iter().map(|it| json!({ "command": it.command, "lacks": it.lacks, "partial": it.is_partial }));
    document(&json!({
        "version": VERSION,
        "server": survey.model.server.name(),
        "server_version": survey.facts.version,
        "store": survey.store.name,
        "primaries": survey.primaries,
        "total_keys": survey.total_keys,
        "sampled": survey.sampled,
        "memory": memory,
        "eviction_policy": survey.facts.eviction_policy,
        "keys": survey.rows.iter().map(|it| row(it, view)).collect::<Vec<_>>(),
        "unexplained": unexplained.collect::<Vec<_>>(),
        "missing": missing.collect::<Vec<_>>(),
    }))
}

fn row(row: &Row, view: &View) -> Value {
    let (role, span) = origin(row.subject);
    let place = view.place(row.subject.analysis.project(), span);
    let prediction = row.prediction.as_ref();
    let mut key = tally(row.subject.key.pattern.to_string(), &row.tally);
    key["library"] = row.subject.key.library().into();
    key["predicted_bytes"] = prediction.map(|it| it.bytes).into();
    key["predicted_count"] = prediction.and_then(|it| it.count).into();
    key["predicted_encoding"] = prediction.map(|it| it.encoding).into();
    key["assumed"] = prediction.map_or(&[][..], |it| &it.assumed).into();
    key["site"] = json!({ "path": place.path, "line": place.start.line, "role": role });
    key
}

fn tally(pattern: String, tally: &Tally) -> Value {
    let by_word = |counts: &[(String, u64)]| {
        counts.iter().map(|(word, count)| (word.clone(), json!(count))).collect::<Map<_, _>>()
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
        "biggest": biggest.collect::<Vec<_>>(),
    })
}
