//! `diff --format json`.

use serde_json::{Value, json};

use super::base_view;
use crate::analysis::Analysis;
use crate::change::{Change, KeyState};
use crate::report::json::{VERSION, document, finding, skipped};
use crate::report::{View, findings};

pub(crate) fn render(analyses: &[Analysis], change: &Change, view: &View) -> String {
    let old_view = base_view(change, view);
    let changed = change.keys.changed.iter().map(|(old, new)| {
        let mut entry = key(new);
        entry["before"] = key(old);
        entry["changes"] = json!(new.changes(old));
        entry["loses_ttl"] = json!(new.loses_ttl(old));
        entry["unbounded"] = json!(new.becomes_unbounded(old));
        entry
    });
    let warnings = change.hazards.iter().map(|it| {
        let (path, line) = it.place.as_ref().map(|(location, line)| (view.path(location), line)).unzip();
        json!({ "kind": it.kind, "key": it.key, "message": it.message, "path": path, "line": line })
    });
    let (keys, total) = (&change.keys, change.keys.total(None));
    let bumps = keys.bumps.iter().map(|it| {
        let patterns: Vec<_> = it.keys.iter().map(|(_, new)| new.pattern.to_string()).collect();
        json!({ "from": it.versions.0, "to": it.versions.1, "patterns": patterns, "peak_bytes": it.peak_bytes() })
    });
    document(&json!({
        "version": VERSION,
        "findings": Value::from_iter(findings(analyses).map(|(project, it)| finding(project, it, view))),
        "fixed": Value::from_iter(change.fixed().map(|(project, it)| finding(project, it, &old_view))),
        "added_keys": Value::from_iter(keys.added.iter().chain(keys.bumped().map(|(_, new)| new)).map(key)),
        "removed_keys": Value::from_iter(keys.removed.iter().chain(keys.bumped().map(|(old, _)| old)).map(key)),
        "changed_keys": Value::from_iter(changed),
        "delta_bytes": clamped(keys.delta_bytes),
        "delta_price_per_month": keys.delta_money,
        "counted_delta_bytes": clamped(total.bytes),
        "counted_delta_price_per_month": total.money,
        "version_bumps": Value::from_iter(bumps),
        "warnings": Value::from_iter(warnings),
        "skipped": skipped(analyses, view),
    }))
}

fn clamped(bytes: i128) -> i64 {
    bytes.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

fn key(key: &KeyState) -> Value {
    json!({
        "pattern": key.pattern.to_string(),
        "type": key.data_type.map(|it| it.name()),
        "ttl": key.lifetime.name(),
        "library": key.library,
        "store": key.store_name,
        "database": key.database.as_deref(),
        "count": key.estimate.shape.count,
        "bytes": key.price.map(|it| it.total()),
        "encoding": key.price.map(|it| it.encoding),
        "assumed": key.estimate.assumed,
    })
}
