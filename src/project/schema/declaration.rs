//! One `[keys."..."]` table.

use std::collections::HashMap;

use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;

use super::size::{self, Format, Size, SizeTable};
use crate::base::mistake::{Mistake, Problem, did_you_mean};
use crate::base::source::{FileId, Span};
use crate::project::values::syntax::{Choice, Entries, Form, Kind, Located, Scalar, Section, Setting, ShortOr};
use crate::project::values::units::{Amount, Bytes, Rate, Text, Time, Whole, too_large};
use crate::redis::commands::DataType;
use crate::redis::pattern::Pattern;

const NEVER: &str = "never";

#[derive(Debug, Clone)]
pub(crate) struct Declaration {
    pub(crate) pattern: Pattern,
    /// The table's header; for a table without one, its name.
    pub(crate) span: Span,
    pub(crate) data_type: Option<DataType>,
    pub(crate) ttl: Option<DeclaredTtl>,
    pub(crate) count: Option<Count>,
    /// The number, or the placeholder's name in `per`.
    pub(crate) count_span: Option<Span>,
    pub(crate) rate_per_second: Option<f64>,
    pub(crate) elements: Option<Elements>,
    pub(crate) value: Option<Size>,
    pub(crate) fields: Vec<DeclaredField>,
    pub(crate) external: bool,
    pub(crate) owner: Option<String>,
    pub(crate) doc: Option<String>,
    pub(crate) store: Option<(String, Span)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DeclaredTtl {
    Never,
    Millis(u64),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Count {
    Total(u64),
    Per { placeholder: String, each: f64 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Elements {
    pub(crate) typical: u64,
    pub(crate) max: u64,
}

#[derive(Debug, Clone)]
pub(crate) struct DeclaredField {
    pub(crate) name: Pattern,
    pub(crate) size: Size,
    /// In milliseconds.
    pub(crate) ttl: Option<u64>,
    pub(crate) span: Span,
}

pub(super) fn read(
    file: FileId,
    name: &Located<String>,
    table: &Located<Section<KeyTable>>,
) -> Result<Declaration, Mistake> {
    let (name_span, table_span) = (name.span(file), table.span(file));
    if name.is_empty() {
        return Err(Mistake::new(name_span, "this key's pattern is empty"));
    }
    let table: &KeyTable = table;
    let pattern = read_pattern(file, name)?;
    let data_type = table.data_type.read(file)?;
    table.refuse_contradictions(file, data_type)?;
    let (count, count_span) = table.read_count(file, &pattern)?.unzip();
    let has_header = table_span.start < name_span.start;
    Ok(Declaration {
        pattern,
        span: if has_header { table_span } else { name_span },
        data_type,
        ttl: table.ttl.read(file)?,
        count,
        count_span,
        rate_per_second: table.rate.read(file)?,
        elements: table.elements.as_ref().map(|written| read_elements(file, written)).transpose()?,
        value: table.value.as_ref().map(|written| read_value(file, written)).transpose()?,
        fields: table.read_fields(file, data_type)?,
        external: table.external,
        owner: table.owner.read(file)?,
        doc: table.doc.read(file)?,
        store: table.store.read_spanned(file)?,
    })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct KeyTable {
    /// The key's data type.
    #[serde(rename = "type")]
    data_type: Setting<DataType>,
    /// How long a key lives, or "never" if it is durable on purpose.
    ttl: Setting<DeclaredTtl>,
    /// How many keys there are. Default: the product of the placeholders' counts.
    #[schemars(with = "ShortOr<Whole, CountTable>")]
    count: Option<Located<Form<CountTable>>>,
    /// How fast keys are created, in place of `count`.
    rate: Setting<Rate>,
    /// The members, entries or run-time fields in one key. Declares a bound.
    #[schemars(with = "ShortOr<Whole, ElementsTable>")]
    elements: Option<Located<Form<ElementsTable>>>,
    /// The size of the value, or of each member.
    #[schemars(with = "ShortOr<Size, SizeTable>")]
    value: Option<Located<Form<SizeTable>>>,
    /// The fields of a hash or stream and the sizes of their values. A name may hold placeholders.
    #[schemars(with = "Entries<ShortOr<Size, FieldTable>>")]
    fields: Entries<Located<Form<FieldTable>>>,
    /// A library or another project writes this key.
    external: bool,
    /// The team or service that the key's cost belongs to.
    owner: Setting<Text>,
    /// What the key is for.
    doc: Setting<Text>,
    /// The name of the store that holds it.
    store: Setting<Text>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["per"]))]
struct CountTable {
    /// A placeholder with a count.
    per: Setting<Text>,
    /// Keys for each of its values. Default: 1.
    each: Setting<Amount>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ElementsTable {
    /// The usual number. Default: `max`.
    typical: Setting<Whole>,
    /// The most that one key holds. Default: `typical`.
    max: Setting<Whole>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct FieldTable {
    /// The typical length of the value; for an integer, its digits.
    bytes: Setting<Bytes>,
    /// What the value holds. Default: text.
    format: Setting<Format>,
    /// The field's own TTL, as HEXPIRE sets it.
    ttl: Setting<DeclaredTtl>,
}

impl KeyTable {
    fn refuse_contradictions(&self, file: FileId, data_type: Option<DataType>) -> Result<(), Mistake> {
        if let (Some(_), Some(span)) = (&self.count, self.rate.span(file)) {
            return Err(Mistake::new(span, "a key has a `count` or a `rate`, not both")
                .help("with a rate, the count is the rate times the TTL"));
        }
        if let Some(data_type) = data_type {
            let name = data_type.name();
            if let Some((field, _)) = self.fields.first()
                && !matches!(data_type, DataType::Hash | DataType::Stream)
            {
                return Err(Mistake::new(field.span(file), format!("a {name} key has no `fields`"))
                    .help("only a hash or a stream has; give the size with `value`"));
            }
            if let Some(elements) = &self.elements
                && matches!(data_type, DataType::String | DataType::Json)
            {
                return Err(Mistake::new(elements.span(file), format!("a {name} key has no `elements`"))
                    .help("`count` is the number of keys, and `value` the size of each"));
            }
        }
        match &self.value {
            Some(value) if !self.fields.is_empty() => {
                Err(Mistake::new(value.span(file), "a key has a `value` or `fields`, not both")
                    .help(r#"give the size of run-time fields as fields."{name}" = 20"#))
            }
            _ => Ok(()),
        }
    }

    fn read_count(&self, file: FileId, pattern: &Pattern) -> Result<Option<(Count, Span)>, Mistake> {
        let Some(written) = &self.count else { return Ok(None) };
        let span = written.span(file);
        match &written.value {
            Form::Short(total) => {
                let total = Whole::read_at(total, span)?;
                if total > 1 && names_one_key(pattern) {
                    return Err(Mistake::new(span, format!("`{pattern}` names one key, not {total}"))
                        .help("put a placeholder in the pattern, or use `elements` for what the key holds"));
                }
                Ok(Some((Count::Total(total), span)))
            }
            Form::Table(table) => {
                let (placeholder, span) = table.per.read_spanned(file)?.ok_or_else(|| {
                    Mistake::new(span, "this count has no `per`").help(r#"write { per = "uid", each = 3 }"#)
                })?;
                Ok(Some((Count::Per { placeholder, each: table.each.read(file)?.unwrap_or(1.0) }, span)))
            }
        }
    }

    fn read_fields(&self, file: FileId, data_type: Option<DataType>) -> Result<Vec<DeclaredField>, Mistake> {
        let mut seen = HashMap::new();
        let mut fields = Vec::new();
        for (written_name, written) in self.fields.iter() {
            let span = written_name.span(file);
            let name = read_pattern(file, written_name)?;
            if let Some(earlier) = seen.insert(name.identity(), &written_name.value) {
                return Err(Mistake::new(span, format!("field `{name}` is already declared"))
                    .help(format!("`{earlier}` is the same field: the names of placeholders do not matter")));
            }
            let (size, ttl) = match &written.value {
                Form::Short(size) => (Size::read_at(size, written.span(file))?, None),
                Form::Table(table) => (size::read(file, &table.bytes, &table.format)?, table.ttl.read_spanned(file)?),
            };
            let ttl = match ttl {
                Some((_, span)) if data_type == Some(DataType::Stream) => {
                    return Err(Mistake::new(span, "a stream's field has no TTL").help("only a hash's field has one"));
                }
                Some((DeclaredTtl::Millis(millis), _)) => Some(millis),
                Some((DeclaredTtl::Never, _)) | None => None,
            };
            fields.push(DeclaredField { name, size, ttl, span });
        }
        Ok(fields)
    }
}

/// A run of three digits, as in `user:1001`, stands for an id.
fn names_one_key(pattern: &Pattern) -> bool {
    pattern.holes().next().is_none()
        && !pattern.to_string().as_bytes().windows(3).any(|run| run.iter().all(u8::is_ascii_digit))
}

fn read_pattern(file: FileId, written: &Located<String>) -> Result<Pattern, Mistake> {
    Pattern::parse(written).map_err(|cause| Mistake::new(written.span(file), format!("invalid pattern: {cause}")))
}

fn read_value(file: FileId, written: &Located<Form<SizeTable>>) -> Result<Size, Mistake> {
    match &written.value {
        Form::Short(size) => Size::read_at(size, written.span(file)),
        Form::Table(table) => table.read(file),
    }
}

fn read_elements(file: FileId, written: &Located<Form<ElementsTable>>) -> Result<Elements, Mistake> {
    let span = written.span(file);
    let (typical, max) = match &written.value {
        Form::Short(number) => (Some(Whole::read_at(number, span)?), None),
        Form::Table(table) => (table.typical.read(file)?, table.max.read(file)?),
    };
    match typical.or(max).zip(max.or(typical)) {
        None => Err(Mistake::new(span, "`elements` needs `typical` or `max`")),
        Some((typical, max)) if typical > max => {
            Err(Mistake::new(span, format!("`typical` ({typical}) is more than `max` ({max})")))
        }
        Some((typical, max)) => Ok(Elements { typical, max }),
    }
}

impl Choice for DataType {
    const WHAT: &'static str = "type";

    fn choices() -> impl Iterator<Item = (&'static str, Self)> {
        [Self::String, Self::Hash, Self::List, Self::Set, Self::Zset, Self::Stream, Self::Json]
            .into_iter()
            .map(|data_type| (data_type.name(), data_type))
    }
}

impl Kind for DeclaredTtl {
    type Value = Self;

    fn read(scalar: &Scalar) -> Result<Self, Problem> {
        let help = r#"write a duration such as "30d", or "never" for a key that is durable on purpose"#;
        let time = match scalar {
            Scalar::Text(text) if text.trim().eq_ignore_ascii_case(NEVER) => return Ok(Self::Never),
            Scalar::Text(text) if did_you_mean(text, [NEVER]).is_some() => {
                return Err(scalar.is_not("a duration").help("did you mean `never`?"));
            }
            Scalar::Text(text) if text.starts_with(|c: char| c.is_ascii_digit()) => Time::read(scalar)?,
            _ => Time::read(scalar).map_err(|problem| problem.help(help))?,
        };
        // Redis keeps a deadline in signed 64-bit milliseconds.
        match i64::try_from(time.as_millis()) {
            Ok(0) => Err(Problem::new("a TTL of under a millisecond deletes the key at once").help(help)),
            Ok(millis) => Ok(Self::Millis(millis.unsigned_abs())),
            Err(_) => Err(too_large(scalar).help(help)),
        }
    }

    fn schema() -> Schema {
        json_schema!({ "anyOf": [{ "enum": [NEVER] }, Time::schema()] })
    }
}
