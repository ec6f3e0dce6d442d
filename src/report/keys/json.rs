//! `keys --format json`.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{sites, unknown_sites};
use crate::analysis::Analysis;
use crate::base::source::Span;
use crate::keyspace::{Key, Use};
use crate::report::{View, json, unread_languages};

pub(crate) fn render(analyses: &[Analysis], view: &View, is_wanted: &dyn Fn(&Key) -> bool) -> String {
    let keys = analyses
        .iter()
        .flat_map(|it| it.keyspace.families().filter(|key| is_wanted(key)).map(move |own| key(it, own, view)));
    let unresolved = analyses
        .iter()
        .flat_map(|analysis| unknown_sites(analysis).into_iter().map(move |it| site(analysis, it, view)));
    json::document(&json!({
        "version": json::VERSION,
        "keys": keys.collect::<Vec<_>>(),
        "unresolved": unresolved.collect::<Vec<_>>(),
        "skipped": json::skipped(analyses, view),
        "gaps": json::gaps(analyses, view),
        "unread_languages": unread_languages(analyses),
    }))
}

fn key(analysis: &Analysis, key: &Key, view: &View) -> Value {
    let mut suppliers: FxHashMap<Span, Vec<Span>> = FxHashMap::default();
    for it in analysis.keyspace.uses_of(key) {
        let supplied = it.call.via.iter().skip_while(|call| **call != it.anchor).chain(&it.call.script);
        let known = suppliers.entry(it.call.site).or_default();
        for call in supplied {
            if !known.contains(call) {
                known.push(*call);
            }
        }
    }
    let sites = sites(analysis.project(), analysis.keyspace.uses_of(key)).into_iter().map(|it| {
        let mut site = site(analysis, it, view);
        site["via"] = suppliers[&it.call.site].iter().map(|&call| line(analysis, call, view)).collect();
        site
    });
    let fields = key.fields.iter().map(
        |field| json!({ "name": field.name.to_string(), "bytes": field.value.bytes, "format": field.value.format }),
    );
    let doubt = key.doubt.map(|(span, cause)| {
        let mut gap = line(analysis, span, view);
        gap["cause"] = cause.into();
        gap
    });
    let values = key.known_values().into_iter().map(|(name, values)| (name.to_string(), json!(values)));
    json!({
        "pattern": key.pattern.to_string(),
        "type": key.type_name(),
        "ttl": key.lifetime.name(),
        "ttl_ms": key.ttl_millis,
        "ttl_gap": doubt,
        "population": key.evidence.keys.population.name(), "values": values.collect::<serde_json::Map<_, _>>(),
        "store": analysis.config.stores[key.store].name,
        "database": key.database.as_deref(),
        "library": key.library(),
        "declared": key.declaration.is_some(),
        "fields": fields.collect::<Vec<_>>(),
        "sites": sites.collect::<Vec<_>>(),
    })
}

fn site(analysis: &Analysis, it: &Use, view: &View) -> Value {
    let mut site = line(analysis, it.call.site, view);
    site["command"] = it.call.command.name.into();
    site["client"] = it.call.library.name().into();
    site
}

fn line(analysis: &Analysis, span: Span, view: &View) -> Value {
    let place = view.place(analysis.project(), span);
    json!({ "path": place.path, "line": place.start.line })
}
