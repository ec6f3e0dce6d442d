//! Schemas, and the mistakes in them.

use super::config::assert_mistakes;
use crate::base::source::FileId;
use crate::base::testing::{FILE, excerpt};
use crate::project::schema::*;

fn only_key(settings: &str) -> Declaration {
    Schema::parse(FILE, &format!("[keys.\"k:{{id}}\"]\n{settings}")).unwrap().keys.remove(0)
}

#[test]
fn a_declaration_sits_on_its_header_or_its_name() {
    let text = "[keys]\nz = { ttl = 1 }\ny.ttl = 1\n[keys.'x:{id}'] # note\nttl = 1\n[keys.w.fields]\nb = 1\na = 1\n";
    let keys = Schema::parse(FILE, text).unwrap().keys;
    let places: Vec<_> = keys.iter().map(|key| excerpt(text, key.span)).collect();
    assert_eq!(places, ["z", "y", "[keys.'x:{id}']", "w"]);
    let fields: Vec<_> = keys[3].fields.iter().map(|field| excerpt(text, field.span)).collect();
    assert_eq!(fields, ["b", "a"]);
}

#[test]
fn extremes_and_short_forms() {
    for (written, total) in [("0", 0), ("1_000_000_000_000_000_000", 10_u64.pow(18)), ("1e18", 10_u64.pow(18))] {
        assert_eq!(only_key(&format!("count = {written}")).count, Some(Count::Total(total)));
    }
    assert_eq!(only_key("count.per = 'id'").count, Some(Count::Per { placeholder: "id".into(), each: 1.0 }));
    assert_eq!(only_key("ttl = 0.25").ttl, Some(DeclaredTtl::Millis(250)));
    assert_eq!(only_key("ttl = 'Never'").ttl, Some(DeclaredTtl::Never));
    assert_eq!(only_key("value = 0").value, Some(Size { bytes: Some(0), format: Format::Text }));
    assert_eq!(only_key("value = '1 GB'").value.unwrap().bytes, Some(1_000_000_000));
    assert_eq!(only_key("value = 'json'").value, Some(Size { bytes: None, format: Format::Json }));
    assert_eq!(only_key("elements.max = 9").elements, Some(Elements { typical: 9, max: 9 }));
    assert_eq!(only_key("fields.code = { bytes = 6, ttl = '5m' }").fields[0].ttl, Some(300_000));
}

#[test]
fn mistakes_in_a_key() {
    assert_mistakes(
        "[keys.\"k:{id}\"]\n",
        &[
            ("tpye = 'hash'", "tpye", "did you mean `type`?"),
            ("type = 'hsah'", "'hsah'", "did you mean `hash`?"),
            ("type = 3", "3", "expected one of \"string\""),
            ("ttl = 0", "0", "deletes the key at once"),
            ("ttl = '0s'", "'0s'", "deletes the key at once"),
            ("ttl = -1", "-1", "\"never\""),
            ("ttl = 'nevr'", "'nevr'", "did you mean `never`?"),
            ("ttl = '3 moons'", "'3 moons'", "expected a duration"),
            ("ttl = 1e17", "1e17", "too large"),
            ("ttl = 2030-01-01", "2030-01-01", "a date"),
            ("count = -5", "-5", "not negative"),
            ("count = nan", "nan", "finite"),
            ("count = 1.5", "1.5", "whole number"),
            ("count = 1e30", "1e30", "too large"),
            ("count = 99999999999999999999", "99999999999999999999", "too large"),
            ("count = [1]", "[1]", "found an array"),
            ("count = { pre = 'id' }", "pre", "did you mean `per`?"),
            ("count = { each = 2 }", "{ each = 2 }", "no `per`"),
            ("count = { per = 'id', each = inf }", "inf", "finite"),
            ("count = { per = 'uid' }", "'uid'", "unknown placeholder"),
            ("count = { per = 'ids' }\n[placeholders]\nid.count = 1", "'ids'", "did you mean `id`?"),
            ("count = { per = 'id' }\n[placeholders]\nid.bytes = 1", "'id'", "has no count"),
            ("count = 1\nrate = '5/s'", "'5/s'", "not both"),
            ("rate = 5", "5", "expected a rate"),
            ("type = 'list'\nfields.a = 1", "a", "a list key has no `fields`"),
            ("type = 'string'\nelements = 2", "2", "a string key has no `elements`"),
            ("value = 7\nfields.a = 1", "7", "not both"),
            ("elements = { typical = 3, max = 2 }", "{ typical = 3, max = 2 }", "more than `max`"),
            ("elements = {}", "{}", "needs `typical` or `max`"),
            ("value = 'jsno'", "'jsno'", "did you mean `json`?"),
            ("value = { byte = 4 }", "byte", "did you mean `bytes`?"),
            ("value = { bytes = 30, format = 'int' }", "30", "1 to 20 bytes"),
            ("fields = ['a']", "['a']", "expected a table, found an array"),
            ("fields.a = { bytes = true }", "true", "expected a size"),
            ("fields = { '{a}' = 1, '{b}' = 1 }", "'{b}'", "already declared"),
            ("type = 'stream'\nfields.a.ttl = 5", "5", "no TTL"),
            ("store = 'indx'\n[stores.index]", "'indx'", "did you mean `index`?"),
            ("[keys.'k:{other}']", "[keys.'k:{other}']", "`k:{id}` is the same key"),
            ("[keys.'open:{id']", "'open:{id'", "invalid pattern"),
            ("[keys.'']", "''", "empty"),
            ("[keys.one]\ncount = 2", "2", "names one key"),
        ],
    );
}

#[test]
fn mistakes_in_a_placeholder() {
    assert_mistakes(
        "[placeholders]\n",
        &[
            ("id = 5", "5", "expected a table"),
            ("'{id}' = {}", "'{id}'", "without braces"),
            ("id.format = 'uid'", "'uid'", "did you mean `uuid`?"),
            ("id.values = []", "[]", "empty"),
            ("id.values = ['1', 1]", "1", "listed twice"),
            ("id.values = [true]", "true", "a string or an integer"),
            ("id = { count = 3, values = ['a'] }", "3", "lists only 1"),
        ],
    );
}

#[test]
fn a_schema_file_holds_no_settings() {
    let mistake = Schema::parse(FILE, "server = 'redis-7.4'").err().unwrap();
    assert_eq!(mistake.help.as_deref(), Some("expected one of `placeholders`, `keys`"));
}

#[test]
fn merging_refuses_only_real_conflicts() {
    let merged = |text| {
        let mut schema = Schema::parse(FileId(0), "placeholders.id.values = ['a', 'b']\n[keys.'k:{id}']").unwrap();
        let outcome = schema.merge(Schema::parse(FileId(1), text).unwrap());
        outcome.map(|()| schema.keys.len()).map_err(|mistake| (mistake.span.file.0, excerpt(text, mistake.span)))
    };
    assert_eq!(merged("placeholders.id.values = ['b', 'a']\n[keys.other]"), Ok(2));
    assert_eq!(merged("[keys.'k:{id}']\nstore = 'index'"), Ok(2));
    assert_eq!(merged("[keys.'k:{n}']\nstore = 'default'"), Err((1, "[keys.'k:{n}']")));
    assert_eq!(merged("placeholders.id.count = 2"), Err((1, "id")));
}
