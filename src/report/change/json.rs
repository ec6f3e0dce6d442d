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
        entry["changes"] = json!(new.differences(old));
        entry["loses_ttl"] = json!(new.loses_ttl(old));
        entry["unbounded"] = json!(new.becomes_unbounded(old));
        entry
    });
    let warnings = change.hazards.iter().map(|it| {
        let (path, line) = it.place.as_ref().map(|(location, line)| (view.path(location), line)).unzip();
        json!({ "kind": it.kind, "key": it.key, "message": it.message, "path": path, "line": line })
    });
    document(&json!({
        "version": VERSION,
        "findings": Value::from_iter(findings(analyses).map(|(project, it)| finding(project, it, view))),
        "fixed": Value::from_iter(change.fixed().map(|(project, it)| finding(project, it, &old_view))),
        "added_keys": Value::from_iter(change.keys.added.iter().map(key)),
        "removed_keys": Value::from_iter(change.keys.removed.iter().map(key)),
        "changed_keys": Value::from_iter(changed),
        "delta_bytes": change.keys.delta_bytes.clamp(i64::MIN.into(), i64::MAX.into()) as i64,
        "delta_price_per_month": change.keys.delta_money,
        "warnings": Value::from_iter(warnings),
        "skipped": skipped(analyses, view),
    }))
}

fn key(key: &KeyState) -> Value {
    json!({
        "pattern": key.pattern.to_string(),
        "type": key.data_type.map(|it| it.name()),
        "ttl": key.lifetime.name(),
        "count": key.estimate.shape.count,
        "bytes": key.price.map(|it| it.total()),
        "encoding": key.price.map(|it| it.encoding),
        "assumed": key.estimate.assumed,
    })
}
