//! What a rule reports.

use crate::base::Severity;
use crate::base::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    /// The pattern of the key that it is about.
    pub key: Option<String>,
    /// The field that it is about. A rule reports once for each key and field.
    pub field: Option<String>,
    pub span: Span,
    /// The calls further out at which a suppression comment silences it too.
    pub callers: Vec<Span>,
    pub label: String,
    pub related: Vec<Related>,
    pub cost: Option<Cost>,
    pub fix: Option<Fix>,
    /// What it misses may be where inference lost track, so it is never more than info.
    pub is_behind_gap: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Related {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Cost {
    pub bytes: u64,
    pub after_bytes: Option<u64>,
    /// The keys, or for growth the writes, that the figures are for.
    pub count: u64,
    pub assumed: Vec<&'static str>,
    /// The figures as a sentence, with what they rest on.
    pub summary: String,
}

/// A change that keeps the program's meaning, apart from the fault.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub title: String,
    /// In one file, in order, and not overlapping.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub span: Span,
    pub text: String,
}
