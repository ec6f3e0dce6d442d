//! The JSON Schema with which editors complete and check `keylint.toml`.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::ConfigFile;
use super::rule_options::{Measure, RuleOption, RuleSpec, TextForm};
use super::rule_settings::{LEVEL, Level};
use crate::project::values::syntax::Kind;
use crate::project::values::units::{Bytes, Text, Time, Whole};

pub(crate) fn json_schema(rules: &[RuleSpec]) -> String {
    // Draft 7 is the newest that the TOML language servers agree on.
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = generator.into_root_schema_for::<ConfigFile>().to_value();
    // [deployment] shares its type with the named stores, but nothing selects it.
    if let Some(Value::Object(settings)) = schema.pointer_mut("/properties/deployment/properties") {
        settings.retain(|name, _| !matches!(name.as_str(), "paths" | "db"));
    }
    let per_path = json_schema!({ "type": "object", "additionalProperties": by_rule(rules, |_| &[]) });
    for (name, table) in [("rules", by_rule(rules, |rule| rule.options)), ("per-path", per_path)] {
        if let (Some(Value::Object(setting)), Value::Object(table)) =
            (schema["properties"].get_mut(name), table.to_value())
        {
            setting.extend(table);
        }
    }
    // The order must not depend on which features of serde_json another crate turns on.
    schema.sort_all_objects();
    format!("{schema:#}\n")
}

/// For the tables that depend on the rules, which a derive cannot be given.
pub(super) fn filled_in_later(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object" })
}

fn by_rule(rules: &[RuleSpec], options_of: impl Fn(&RuleSpec) -> &[RuleOption]) -> Schema {
    closed_table(rules.iter().map(|rule| {
        let options = options_of(rule).iter().map(|&option| (option.name(), describe_option(option)));
        let table = closed_table([(LEVEL, Level::schema())].into_iter().chain(options));
        let description = format!("See `keylint explain {}`.", rule.name);
        (rule.name, json_schema!({ "description": description, "anyOf": [Level::schema(), table] }))
    }))
}

fn closed_table(entries: impl Iterator<Item = (&'static str, Schema)>) -> Schema {
    let properties: Map<_, _> = entries.map(|(name, schema)| (name.to_owned(), schema.to_value())).collect();
    json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn describe_option(option: RuleOption) -> Schema {
    let (mut schema, doc) = match option {
        RuleOption::Number(option) => {
            let mut schema = match option.measure {
                Measure::Count => Whole::schema(),
                Measure::Bytes => Bytes::schema(),
                Measure::Seconds => Time::schema(),
            };
            schema.insert("default".to_owned(), json!(option.default));
            (schema, option.doc)
        }
        RuleOption::Text(option) => match option.form {
            TextForm::Any | TextForm::Regex => (Text::schema(), option.doc),
            TextForm::OneOf(names) => (json_schema!({ "enum": names }), option.doc),
        },
    };
    schema.insert("description".to_owned(), json!(doc));
    schema
}
