//! What is wrong with a file, where, and what was probably meant.

use crate::base::source::Span;

/// Beyond this many, a list of valid names no longer reads as a hint.
const MOST_NAMES_LISTED: usize = 14;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mistake {
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
}

impl Mistake {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Problem::new(message).at(span)
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// A mistake found by code that sees a value but not its place.
#[derive(Debug)]
pub(crate) struct Problem {
    message: String,
    help: Option<String>,
}

impl Problem {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None }
    }

    pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let help = match did_you_mean(name, &known) {
            Some(close) => Some(format!("did you mean `{close}`?")),
            None if known.is_empty() || known.len() > MOST_NAMES_LISTED => None,
            None => Some(format!("expected one of `{}`", known.join("`, `"))),
        };
        Self { message: format!("unknown {what} `{name}`"), help }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn or_help(self, help: impl Into<String>) -> Self {
        if self.help.is_some() { self } else { self.help(help) }
    }

    pub(crate) fn at(self, span: Span) -> Mistake {
        Mistake { span, message: self.message, help: self.help }
    }
}

/// The candidate that `word` most likely misspells or abbreviates, if one is close. Ties go to the first.
pub(crate) fn did_you_mean(word: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let fold = |name: &str| name.to_lowercase().replace('_', "-");
    let word = fold(word);
    let most_edits = (word.chars().count() / 3).max(1);
    let distance = |candidate: &str| {
        let edits = strsim::osa_distance(&word, candidate);
        let shares_start = word.len() >= 3 && (candidate.starts_with(&word) || word.starts_with(candidate));
        (edits <= most_edits || shares_start).then_some(edits)
    };
    candidates
        .into_iter()
        .filter_map(|candidate| Some((distance(&fold(candidate.as_ref()))?, candidate)))
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, candidate)| candidate.as_ref().to_owned())
}

#[cfg(test)]
mod tests {
    use super::did_you_mean;

    #[test]
    fn suggests_only_close_names() {
        let names = ["int", "type", "ttl", "warning", "redis-conf"];
        for (word, meant) in
            [("tpye", "type"), ("TTL", "ttl"), ("warn", "warning"), ("integer", "int"), ("redis_conf", "redis-conf")]
        {
            assert_eq!(did_you_mean(word, names).as_deref(), Some(meant));
        }
        assert_eq!(did_you_mean("banana", names), None);
        assert_eq!(did_you_mean("", names), None);
    }
}
