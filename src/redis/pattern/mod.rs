//! Key patterns: fixed text and named placeholders.

mod expression;
mod index;
mod overlap;
mod population;

use std::fmt::{self, Write};

use crate::base::Name;

pub(crate) use self::index::PatternIndex;
pub(crate) use self::population::{Population, Source};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Text(String),
    Hole(Hole),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Hole {
    pub name: Name,
    /// Equal for two uses of one run-time value within a trace.
    pub id: u64,
    pub nature: Nature,
    pub source: Option<Source>,
    /// The typical length of its text.
    pub bytes: Option<u64>,
    /// How many values it takes.
    pub count: Option<u64>,
    pub is_integer: bool,
    /// Whether its text may hold separators, as a key read from the server does.
    pub is_wide: bool,
    /// Whether it is fixed for the life of the object that holds it.
    pub is_held: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Nature {
    #[default]
    Varying,
    /// Fixed for a deployment.
    Config,
    /// One of a few values, such as the variants of an enum.
    Finite,
    /// A remainder or a slice of an id.
    Bucket,
    Clock,
    /// A fresh random value, such as a UUID.
    Random,
    Digest,
    /// A serialised value.
    Document,
    /// The items of a run-time list, joined.
    Joined,
    /// A field name of a record, such as a key of `obj.to_dict()`.
    RecordField,
}

/// Characters that end a segment of a key.
pub(crate) const SEPARATORS: &[char] = &[':', '/', '.', '|', '#', '_', '-', ' '];
/// A literal segment of this many digits stands for an id.
const ID_DIGITS: usize = 3;

impl Hole {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn varies(&self) -> bool {
        !matches!(self.nature, Nature::Config | Nature::Finite | Nature::RecordField)
    }
}

impl Pattern {
    /// Reads `user:{uid}`. Literal braces are doubled.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut pattern = Self::default();
        let mut rest = text;
        while let Some(at) = rest.find(['{', '}']) {
            pattern.push_text(&rest[..at]);
            rest = &rest[at..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                pattern.push_text(&rest[..1]);
                rest = &rest[2..];
                continue;
            }
            let name = rest.strip_prefix('{').and_then(|inner| inner.split_once('}'));
            let Some((name, after)) = name.filter(|(name, _)| !name.contains('{')) else {
                return Err(format!("`{text}` has an unmatched brace; write a literal one twice"));
            };
            pattern.push_hole(Hole::named(name));
            rest = after;
        }
        pattern.push_text(rest);
        Ok(pattern)
    }

    pub fn literal(text: &str) -> Self {
        let mut pattern = Self::default();
        pattern.push_text(text);
        pattern
    }

    pub fn push_text(&mut self, text: &str) {
        match self.parts.last_mut() {
            _ if text.is_empty() => {}
            Some(Part::Text(last)) => last.push_str(text),
            _ => self.parts.push(Part::Text(text.to_owned())),
        }
    }

    pub fn push_hole(&mut self, hole: Hole) {
        self.parts.push(Part::Hole(hole));
    }

    pub fn push(&mut self, part: &Part) {
        match part {
            Part::Text(text) => self.push_text(text),
            Part::Hole(hole) => self.push_hole(hole.clone()),
        }
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn holes(&self) -> impl Iterator<Item = &Hole> {
        self.parts.iter().filter_map(|part| if let Part::Hole(hole) = part { Some(hole) } else { None })
    }

    pub fn holes_mut(&mut self) -> impl Iterator<Item = &mut Hole> {
        self.parts.iter_mut().filter_map(|part| if let Part::Hole(hole) = part { Some(hole) } else { None })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| if let Part::Text(text) = part { Some(text.as_str()) } else { None })
    }

    /// The runs of letters and digits in its fixed text.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.texts().flat_map(|text| text.split(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty())
    }

    pub fn as_literal(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [] => Some(""),
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// Whether its fixed text has a letter or a digit.
    pub fn has_text(&self) -> bool {
        self.texts().any(|text| text.chars().any(char::is_alphanumeric))
    }

    pub fn fixed_bytes(&self) -> u64 {
        self.texts().map(|text| text.len() as u64).sum()
    }

    /// Whether it names many keys.
    pub fn is_family(&self) -> bool {
        self.holes().any(Hole::varies)
    }

    /// Equal for patterns that differ only in their placeholders' names.
    pub fn identity(&self) -> String {
        let mut identity = String::new();
        for part in &self.parts {
            match part {
                Part::Text(text) => identity.push_str(text),
                Part::Hole(_) if identity.ends_with('\0') => {}
                Part::Hole(_) => identity.push('\0'),
            }
        }
        identity
    }

    /// Whether both name the very same key at run time, given that they come from one trace.
    pub fn same_instance(&self, other: &Pattern) -> bool {
        self.parts.len() == other.parts.len()
            && self.parts.iter().zip(&other.parts).all(|pair| match pair {
                (Part::Text(a), Part::Text(b)) => a == b,
                (Part::Hole(a), Part::Hole(b)) => a.id == b.id,
                _ => false,
            })
    }

    /// Turns each literal id into a placeholder: a UUID, or a number as in `user:1001` where nothing else varies.
    pub fn with_ids_as_holes(&self) -> Pattern {
        let mut pattern = Pattern::default();
        for (index, part) in self.parts.iter().enumerate() {
            let Part::Text(text) = part else {
                pattern.push(part);
                continue;
            };
            let mut segments = text.split_inclusive(':').enumerate().peekable();
            while let Some((position, segment)) = segments.next() {
                let digits = segment.trim_end_matches(':');
                let ends_segment =
                    segment.ends_with(':') || (segments.peek().is_none() && index + 1 == self.parts.len());
                let is_number =
                    !self.is_family() && digits.len() >= ID_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
                let is_uuid = digits.split('-').map(str::len).eq([8, 4, 4, 4, 12])
                    && digits.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
                if position > 0 && ends_segment && (is_number || is_uuid) {
                    let (id, bytes) = (digits.parse().unwrap_or_default(), Some(digits.len() as u64));
                    pattern.push_hole(Hole { id, bytes, is_integer: is_number, ..Hole::named("id") });
                    pattern.push_text(&segment[digits.len()..]);
                } else {
                    pattern.push_text(segment);
                }
            }
        }
        pattern
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in &self.parts {
            match part {
                Part::Hole(hole) => write!(f, "{{{}}}", hole.name)?,
                Part::Text(text) => {
                    for character in text.chars() {
                        match character {
                            '{' | '}' => write!(f, "{character}{character}")?,
                            _ if character.is_ascii_control() => write!(f, "\\x{:02x}", character as u32)?,
                            _ if character.is_control() => write!(f, "\\u{:04x}", character as u32)?,
                            _ => f.write_char(character)?,
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubled_braces_are_a_hash_tag() {
        let pattern = Pattern::parse("{{{tenant}}}:cart").unwrap();
        assert_eq!(pattern.identity(), "{\0}:cart");
        assert_eq!(pattern.to_string(), "{{{tenant}}}:cart");
    }

    #[test]
    fn an_unmatched_brace_is_refused() {
        for text in ["a:{b", "a:b}", "{a{b}"] {
            assert!(Pattern::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_whole_numeric_segments_stand_for_ids() {
        let lifted = |text| Pattern::parse(text).unwrap().with_ids_as_holes().to_string();
        assert_eq!(lifted("user:1001:name"), "user:{id}:name");
        assert_eq!(lifted("user:1001"), "user:{id}");
        assert_eq!(lifted("v:12:sha256:100{n}"), "v:12:sha256:100{n}");
    }
}
