//! What the settings need to know about the rules: their names, and the options that they take.
//!
//! A rule keeps each option in a `static` and reads it by that, so a misspelt option does not compile.

#[derive(Clone, Copy)]
pub(crate) struct RuleSpec {
    pub name: &'static str,
    pub options: &'static [RuleOption],
}

#[derive(Clone, Copy)]
pub(crate) enum RuleOption {
    Number(&'static NumberOption),
    Text(&'static TextOption),
}

#[derive(Debug)]
pub(crate) struct NumberOption {
    pub name: &'static str,
    pub measure: Measure,
    pub default: u64,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Measure {
    Count,
    Bytes,
    Seconds,
}

/// It has no default.
#[derive(Debug)]
pub(crate) struct TextOption {
    pub name: &'static str,
    pub form: TextForm,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TextForm {
    Any,
    Regex,
    OneOf(&'static [&'static str]),
}

impl RuleOption {
    pub fn name(self) -> &'static str {
        match self {
            RuleOption::Number(option) => option.name,
            RuleOption::Text(option) => option.name,
        }
    }
}

impl NumberOption {
    pub const fn count(name: &'static str, default: u64, doc: &'static str) -> Self {
        Self { name, measure: Measure::Count, default, doc }
    }

    pub const fn bytes(name: &'static str, default: u64, doc: &'static str) -> Self {
        Self { name, measure: Measure::Bytes, default, doc }
    }

    pub const fn seconds(name: &'static str, default: u64, doc: &'static str) -> Self {
        Self { name, measure: Measure::Seconds, default, doc }
    }
}

impl TextOption {
    pub const fn new(name: &'static str, form: TextForm, doc: &'static str) -> Self {
        Self { name, form, doc }
    }
}
