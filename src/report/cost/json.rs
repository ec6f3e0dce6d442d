//! `cost --format json`.

use serde_json::{Map, Value, json};

use super::{Report, Section};
use crate::keyspace::estimate::Basis;
use crate::plan::{Change, Line, Runway};
use crate::redis::cost::{Data, Field, Item, Limits, Shape};
use crate::report::{View, json};

pub(crate) fn render(report: &Report, view: &View) -> String {
    let default_store = report.analyses.first().and_then(|analysis| analysis.config.stores.first());
    let keys = report.sections.iter().flat_map(|it| (0..it.plan.lines.len()).map(move |line| key_in(it, line)));
    let mut keys: Vec<_> = keys.collect();
    keys.sort_by_key(|key| std::cmp::Reverse(key["bytes"].as_u64()));
    json::document(&json!({
        "version": json::VERSION,
        "server": default_store.map(|store| store.model.release.to_string()),
        "layout": default_store.map(|store| store.model.server.name()),
        "total_bytes": report.sum(|it| it.plan.bytes()),
        "assumed_bytes": report.sum(|it| it.plan.assumed_bytes()),
        "counted_bytes": report.sum(|it| it.counted_bytes()),
        "after_bytes": report.sum(|it| it.advice.total_after()),
        "keys": keys,
        "stores": report.sections.iter().map(store).collect::<Vec<_>>(),
        "skipped": json::skipped(report.analyses, view),
    }))
}

/// The figures of one line of the plan, before any advised change.
pub(crate) fn key(line: &Line) -> Value {
    json!({
        "pattern": line.key.pattern.to_string(),
        "count": line.estimate.shape.count,
        "bytes": line.bytes(),
        "encoding": line.price.encoding,
        "assumed": line.estimate.assumed,
        "count_basis": basis(line.estimate.count_basis),
        "name_bytes": line.price.names,
        "data_bytes": line.price.data,
        "overhead_bytes": line.price.overhead,
        "owner": line.owner(),
        "library": line.key.library(),
        "shape": shape(&line.estimate.shape),
    })
}

fn key_in(section: &Section, line: usize) -> Value {
    let mut key = key(&section.plan.lines[line]);
    key["store"] = section.plan.store.name.as_str().into();
    key["project"] = section.project.as_deref().into();
    key["after_bytes"] = section.advice.after_bytes[line].into();
    key["compared_bytes"] = section.compared_price(line).map(|price| price.total()).into();
    key
}

pub(super) fn basis(basis: Basis) -> &'static str {
    match basis {
        Basis::Singleton => "singleton",
        Basis::Declared => "declared",
        Basis::Measured => "measured",
        Basis::Rate => "rate",
        Basis::MonthOfGrowth => "month-of-growth",
        Basis::Placeholders => "placeholders",
        Basis::Assumed => "assumed",
    }
}

fn store(section: &Section) -> Value {
    let (plan, advice, capacity) = (&section.plan, &section.advice, section.plan.capacity());
    let settings = |limits: &Limits| -> Map<_, _> {
        limits.settings(plan.store.model.server).into_iter().map(|(name, value)| (name, value.into())).collect()
    };
    let budget = plan.budget().map(|budget| {
        let days = match budget.runway {
            Runway::Exceeded => Some(0),
            Runway::Days(days) => Some(days),
            Runway::Unlimited => None,
        };
        json!({ "setting": budget.setting, "bytes": budget.bytes, "needed_bytes": whole(budget.needed_bytes), "days_until_reached": days })
    });
    let owners = section.shares(|_| true).into_iter().map(|share| {
        json!({
            "owner": share.owner,
            "patterns": share.patterns,
            "bytes": share.bytes,
            "after_bytes": share.after_bytes,
            "compared_bytes": share.compared_bytes,
            "price_per_month": section.money(share.bytes),
            "has_assumed_count": share.is_assumed,
        })
    });
    let changes = |changes: &[Change]| changes.iter().map(|it| change(section, it)).collect::<Vec<_>>();
    let after = advice.after_shapes.iter().map(|(pattern, it)| json!({ "pattern": pattern, "shape": shape(it) }));
    json!({
        "name": plan.store.name,
        "project": section.project,
        "server": plan.store.model.release.to_string(),
        "layout": plan.store.model.server.name(),
        "settings": settings(&plan.store.model.limits),
        "bytes": plan.bytes(),
        "assumed_bytes": plan.assumed_bytes(),
        "headroom_bytes": whole(capacity.headroom_bytes),
        "copies": capacity.copies,
        "provisioned_bytes": whole(capacity.provisioned_bytes),
        "price_per_month": capacity.money_per_month,
        "growth_bytes_per_month": plan.growth_per_month(),
        "budget": budget,
        "compared": section.compared.as_ref().map(|it| json!({ "server": it.0.to_string(), "layout": it.0.layout().name(), "bytes": section.compared_bytes() })),
        "owners": owners.collect::<Vec<_>>(),
        "changes": changes(&advice.changes),
        "options": changes(&advice.options),
        "after": { "bytes": advice.total_after(), "settings": settings(&advice.after_limits), "keys": after.collect::<Vec<_>>() },
    })
}

fn change(section: &Section, change: &Change) -> Value {
    let patterns = change.lines.iter().map(|&line| section.plan.lines[line].key.pattern.to_string());
    json!({
        "kind": change.kind,
        "subject": change.subject,
        "patterns": patterns.collect::<Vec<_>>(),
        "action": change.action,
        "gives_up": change.gives_up,
        "bytes": change.bytes,
        "saved_bytes": change.saving,
        "has_assumed_count": section.plan.is_assumed(change),
    })
}

fn shape(shape: &Shape) -> Value {
    let (kind, value, elements, fields): (_, _, _, &[Field]) = match &shape.data {
        Data::String(value) => ("string", Some(*value), None, &[]),
        Data::Json { bytes } => ("json", Some(Item::Text(*bytes)), None, &[]),
        Data::List { item, count } => ("list", Some(*item), Some(count), &[]),
        Data::Set { member, count } => ("set", Some(*member), Some(count), &[]),
        Data::Zset { member, count } => ("zset", Some(*member), Some(count), &[]),
        Data::Hash(fields) => ("hash", None, None, fields),
        Data::Stream { fields, entries } => ("stream", None, Some(entries), fields),
    };
    let fields = fields.iter().map(|field| {
        json!({ "name": item(field.name), "value": item(field.value), "count": field.count, "expires": field.expires })
    });
    json!({
        "type": kind,
        "count": shape.count,
        "key_bytes": shape.key_bytes,
        "expires": shape.expires,
        "value": value.map(item),
        "elements": elements,
        "fields": fields.collect::<Vec<_>>(),
    })
}

fn item(item: Item) -> Value {
    json!({ "bytes": item.bytes(), "format": if matches!(item, Item::Int(_)) { "int" } else { "text" } })
}

/// An integer where one can hold it.
fn whole(bytes: f64) -> Value {
    if bytes < u64::MAX as f64 { (bytes as u64).into() } else { bytes.into() }
}
