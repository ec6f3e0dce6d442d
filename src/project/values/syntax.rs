//! Serde building blocks that keep the place of every value.
//!
//! Serde checks the shape of a file. Scalars are kept as written and interpreted afterwards by their [`Kind`],
//! because a serde error can carry no help.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::mistake::{Mistake, Problem};
use crate::base::source::{FileId, Span};

/// The `toml` crate hands a date to serde as a table with this one key.
const DATE_MARKER: &str = "$__toml_private_datetime";

pub(crate) fn parse<T: DeserializeOwned>(file: FileId, text: &str) -> Result<T, Mistake> {
    toml::from_str(text).map_err(|error| {
        let range = error.span().unwrap_or_default();
        let range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        reword(error.message(), text, &range).at(span(file, &range))
    })
}

/// Puts the errors of serde and of the TOML parser in the terms of this file.
fn reword(message: &str, text: &str, range: &Range<usize>) -> Problem {
    if message.contains(DATE_MARKER) {
        return Problem::new("a date is not valid here");
    }
    if let Some((name, known)) = message.strip_prefix("unknown field `").and_then(|s| s.rsplit_once("`, expected ")) {
        return Problem::unknown("setting", name, known.split('`').skip(1).step_by(2));
    }
    if let Some((found, expected)) = message.strip_prefix("invalid type: ").and_then(|s| s.rsplit_once(", expected ")) {
        let plain = |term| match term {
            "a sequence" | "sequence" => "an array",
            "map" => "a table",
            other => other,
        };
        return Problem::new(format!("expected {}, found {}", plain(expected), plain(found)));
    }
    if message == "duplicate key" {
        return Problem::new(format!("`{}` is defined twice", text.get(range.clone()).unwrap_or_default()));
    }
    let problem = Problem::new(format!("invalid TOML: {message}"));
    let line_so_far = text[..range.start].rsplit('\n').next().unwrap_or_default().trim_start();
    if line_so_far.starts_with("[keys.") && !line_so_far.contains(['"', '\'']) {
        return problem.help(r#"quote the pattern: [keys."user:{uid}"]"#);
    }
    problem
}

pub(crate) fn span(file: FileId, range: &Range<usize>) -> Span {
    let offset = |at: usize| u32::try_from(at).unwrap_or(u32::MAX);
    Span { file, start: offset(range.start), end: offset(range.end) }
}

/// A value and where it is written.
pub(crate) struct Located<T> {
    pub(crate) value: T,
    range: Range<usize>,
}

impl<T> Located<T> {
    pub(crate) fn span(&self, file: FileId) -> Span {
        span(file, &self.range)
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        toml::Spanned::deserialize(deserializer)
            .map(|spanned| Self { range: spanned.span(), value: spanned.into_inner() })
    }
}

/// A value as written, before its meaning is known.
pub(crate) enum Scalar {
    Integer(i128),
    Float(f64),
    Text(String),
    Boolean(bool),
    /// A value that is not a scalar, and so always a mistake. Holds the name of its type for the message.
    Compound(&'static str),
}

impl Scalar {
    pub(crate) fn is_not(&self, expected: &str) -> Problem {
        Problem::new(format!("expected {expected}, found {self}"))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Boolean(flag) => write!(f, "{flag}"),
            Self::Compound(name) => f.write_str(name),
        }
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Form::<Entries<IgnoredAny>>::deserialize(deserializer)? {
            Form::Short(scalar) => scalar,
            Form::Table(_) => Self::Compound("a table"),
        })
    }
}

/// A setting with a short form and a table form. Unlike an untagged enum, it keeps the errors from inside the table.
pub(crate) enum Form<T> {
    Short(Scalar),
    Table(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Form<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FormVisitor(PhantomData))
    }
}

struct FormVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for FormVisitor<T> {
    type Value = Form<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a smaller number")
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Form<T>, E> {
        Ok(Form::Short(Scalar::Boolean(flag)))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Form<T>, E> {
        self.visit_i128(number.into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Form<T>, E> {
        self.visit_i128(number.into())
    }

    fn visit_i128<E: de::Error>(self, number: i128) -> Result<Form<T>, E> {
        Ok(Form::Short(Scalar::Integer(number)))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Form<T>, E> {
        Ok(Form::Short(Scalar::Float(number)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Form<T>, E> {
        Ok(Form::Short(Scalar::Text(text.replace("\r\n", "\n"))))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Form<T>, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Form::Short(Scalar::Compound("an array")))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Form<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(Form::Table)
    }
}

/// A struct written as a table. Left to itself, serde would also fill one from an array, by position.
#[derive(Default, JsonSchema)]
#[schemars(transparent, description = "")]
pub(crate) struct Section<T>(T);

impl<T> Deref for Section<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Section<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Form::deserialize(deserializer)? {
            Form::Table(table) => Ok(Self(table)),
            Form::Short(scalar) => Err(de::Error::custom(format!("expected a table, found {scalar}"))),
        }
    }
}

/// A table whose names the user chooses, in file order.
pub(crate) struct Entries<T>(Vec<(Located<String>, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Entries<T> {
    type Target = [(Located<String>, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<Self, A::Error> {
        while let Some(entry) = table.next_entry()? {
            self.0.push(entry);
        }
        self.0.sort_by_key(|(name, _)| name.range.start);
        Ok(self)
    }
}

/// One way to read a scalar: as a size, a duration, a server's name.
pub(crate) trait Kind {
    type Value;

    fn read(scalar: &Scalar) -> Result<Self::Value, Problem>;

    /// The JSON Schema of what `read` accepts.
    fn schema() -> Schema;

    fn read_at(scalar: &Scalar, span: Span) -> Result<Self::Value, Mistake> {
        Self::read(scalar).map_err(|problem| problem.at(span))
    }
}

/// A closed set of values, each written as its name.
pub(crate) trait Choice: Sized {
    const WHAT: &'static str;

    fn choices() -> impl Iterator<Item = (&'static str, Self)>;
}

impl<T: Choice> Kind for T {
    type Value = T;

    fn read(scalar: &Scalar) -> Result<T, Problem> {
        choose(T::WHAT, scalar, T::choices().collect())
    }

    fn schema() -> Schema {
        json_schema!({ "enum": T::choices().map(|(name, _)| name).collect::<Vec<_>>() })
    }
}

pub(crate) fn choose<T>(what: &str, scalar: &Scalar, choices: Vec<(&str, T)>) -> Result<T, Problem> {
    let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    let Scalar::Text(text) = scalar else {
        return Err(scalar.is_not(&format!("one of \"{}\"", names.join("\", \""))));
    };
    let chosen = choices.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    chosen.map(|(_, value)| value).ok_or_else(|| Problem::unknown(what, text, names))
}

/// An optional scalar of kind `K`.
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub(crate) struct Setting<K> {
    written: Option<Located<Scalar>>,
    #[serde(skip)]
    kind: PhantomData<K>,
}

impl<K> Default for Setting<K> {
    fn default() -> Self {
        Self { written: None, kind: PhantomData }
    }
}

impl<K: Kind> Setting<K> {
    pub(crate) fn read(&self, file: FileId) -> Result<Option<K::Value>, Mistake> {
        Ok(self.read_spanned(file)?.map(|(value, _)| value))
    }

    pub(crate) fn read_spanned(&self, file: FileId) -> Result<Option<(K::Value, Span)>, Mistake> {
        let Some(written) = &self.written else { return Ok(None) };
        let span = written.span(file);
        Ok(Some((K::read_at(written, span)?, span)))
    }

    pub(crate) fn span(&self, file: FileId) -> Option<Span> {
        self.written.as_ref().map(|written| written.span(file))
    }
}

/// For the JSON Schema only: stands for a [`Form`] whose short form is of kind `K`.
#[derive(JsonSchema)]
#[schemars(untagged, description = "", bound = "K: Kind, T: JsonSchema")]
#[allow(dead_code, reason = "only described, never built")]
pub(crate) enum ShortOr<K, T> {
    Short(Setting<K>),
    Table(T),
}

macro_rules! describe {
    ($type:ty where $parameter:ident: $bound:ident, |$generator:pat_param| $schema:expr) => {
        impl<$parameter: $bound> JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

describe!(Setting<K> where K: Kind, |_| K::schema());
describe!(Located<T> where T: JsonSchema, |generator| generator.subschema_for::<T>());
describe!(Entries<T> where T: JsonSchema, |generator| {
    json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<T>() })
});
