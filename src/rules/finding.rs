//! What a rule reports.

use crate::base::Severity;
use crate::base::source::Span;
use crate::keyspace::evidence::Reason;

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
    /// What the verdict rests on.
    pub evidence: Vec<Reason>,
    /// The client call, if the fault is in the wrapper around it whatever key that is given.
    pub wrapper: Option<Span>,
    /// The keys that have the same fault through that wrapper.
    pub other_keys: Vec<String>,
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
    /// Only one, since a review tool applies each by itself.
    pub edit: Edit,
}

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn applied_to(&self, text: &str) -> String {
        [&text[..self.span.start as usize], &self.text, &text[self.span.end as usize..]].concat()
    }
}

impl Finding {
    /// Whether it is about a total, and sits on a key only because that is the dearest.
    pub fn is_about_total(&self) -> bool {
        matches!(self.rule, "over-budget" | "over-increase")
    }

    /// Its other places, and then its evidence, each with its message.
    pub fn labels(&self) -> impl Iterator<Item = (Span, &str)> {
        let related = self.related.iter().map(|it| (it.span, it.message.as_str()));
        let is_new =
            |reason: &&Reason| !self.related.iter().any(|it| it.span == reason.span && it.message == reason.message);
        related.chain(self.evidence.iter().filter(is_new).map(|it| (it.span, it.message.as_str())))
    }
}
