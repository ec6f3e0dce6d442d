//! The JSON Schema with which editors complete and check `keylint.toml`.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::ConfigFile;
use super::rule_settings::{LEVEL, Level};
use super::syntax::Kind;
use super::units::{Bytes, Text, Time, Whole};
use crate::rules::{OptionDefault, RULES, Rule, RuleOption};

pub(crate) fn json_schema() -> String {
    // Draft 7 is the newest that the TOML language servers agree on.
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = generator.into_root_schema_for::<ConfigFile>().to_value();
    // [deployment] shares its type with the named stores, but nothing selects it.
    if let Some(Value::Object(settings)) = schema.pointer_mut("/properties/deployment/properties") {
        settings.retain(|name, _| !matches!(name.as_str(), "paths" | "db"));
    }
    // The order must not depend on which features of serde_json another crate turns on.
    schema.sort_all_objects();
    format!("{schema:#}\n")
}

pub(super) fn rules(_: &mut SchemaGenerator) -> Schema {
    by_rule(|rule| rule.options)
}

pub(super) fn per_path(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "additionalProperties": by_rule(|_| &[]) })
}

fn by_rule(options_of: impl Fn(&Rule) -> &[RuleOption]) -> Schema {
    closed_table(RULES.iter().map(|rule| {
        let options = options_of(rule).iter().map(|option| (option.name, describe_option(option)));
        let table = closed_table([(LEVEL, Level::schema())].into_iter().chain(options));
        let description = format!("See `keylint explain {}`.", rule.name);
        (rule.name, json_schema!({ "description": description, "anyOf": [Level::schema(), table] }))
    }))
}

fn closed_table(entries: impl Iterator<Item = (&'static str, Schema)>) -> Schema {
    let properties: Map<_, _> = entries.map(|(name, schema)| (name.to_owned(), schema.to_value())).collect();
    json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn describe_option(option: &RuleOption) -> Schema {
    let (mut schema, default) = match option.default {
        OptionDefault::Count(default) => (Whole::schema(), Some(default)),
        OptionDefault::Bytes(default) => (Bytes::schema(), Some(default)),
        OptionDefault::Seconds(default) => (Time::schema(), Some(default)),
        OptionDefault::Text | OptionDefault::Regex => (Text::schema(), None),
        OptionDefault::OneOf(names) => (json_schema!({ "enum": names }), None),
    };
    schema.insert("description".to_owned(), json!(option.doc));
    if let Some(default) = default {
        schema.insert("default".to_owned(), json!(default));
    }
    schema
}
