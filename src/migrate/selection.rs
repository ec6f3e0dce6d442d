//! Which keys a script may touch: those that fit its patterns, and no durable pattern or one that fits as well.

use super::{Request, text, writers};
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::wording::listed;
use crate::redis::commands::Effect;
use crate::redis::pattern::{Nature, Part, Pattern};

pub(super) struct Selection<'a> {
    request: &'a Request<'a>,
    analysis: &'a Analysis,
    /// As the project spells them.
    patterns: Vec<&'a Pattern>,
    /// The project's other patterns that some of the same keys may fit.
    rivals: Vec<Rival<'a>>,
}

struct Rival<'a> {
    pattern: &'a Pattern,
    analysis: &'a Analysis,
    is_durable: bool,
}

impl<'a> Selection<'a> {
    pub fn new(analysis: &'a Analysis, patterns: Vec<&'a Pattern>, request: &'a Request) -> Result<Self> {
        let holes = || patterns.iter().flat_map(|pattern| pattern.holes());
        if let Some((name, _)) = request.settings.iter().find(|(name, _)| holes().all(|hole| hole.name != name)) {
            let known: Vec<_> =
                patterns.iter().take(1).flat_map(|it| it.holes()).map(|it| format!("`{}`", it.name)).collect();
            let help = if known.is_empty() { "it has none".to_owned() } else { format!("it has {}", listed(&known)) };
            return Err(Error::new(format!("`{}` has no placeholder `{name}`", patterns[0])).help(help));
        }
        let is_set = |name: &str| request.settings.iter().any(|(own, _)| own == name);
        if let Some(hole) = holes().find(|hole| hole.nature == Nature::Config && !is_set(&hole.name)) {
            let message =
                format!("`{}` is configuration, and left open it would match other deployments' keys", hole.name);
            return Err(Error::new(message).help(format!("give its text with `--set {}=TEXT`", hole.name)));
        }
        Ok(Self { request, analysis, patterns, rivals: Vec::new() })
    }

    /// Finds the other patterns that a key of the `touched` ones may fit. A durable one counts in every store and project,
    /// since nothing tells which server the script will be run on.
    pub fn spare_others(&mut self, analyses: &'a [Analysis], store: usize, touched: &[&Pattern]) {
        for analysis in analyses {
            for key in &analysis.keyspace.keys {
                let (pattern, is_durable) = (&key.pattern, writers::is_durable(analysis, key));
                // What the project only reads from a durable store, another program has put there to stay.
                let is_there = key.is_stored() || is_durable && key.uses.iter().any(|it| it.effect != Effect::Glob);
                let is_beside = std::ptr::eq(analysis, self.analysis) && key.store == store;
                let contests = |own: &&Pattern| {
                    (is_durable || is_beside && pattern.fixed_bytes() >= own.fixed_bytes())
                        && wide(own).may_overlap(&wide(pattern))
                };
                let is_own = is_beside && touched.iter().any(|own| own.identity() == pattern.identity());
                if is_there && !is_own && touched.iter().any(contests) {
                    self.rivals.push(Rival { pattern, analysis, is_durable });
                }
            }
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let is_near =
            |rival: &&Rival| rival.is_durable && self.patterns.iter().any(|own| own.may_overlap(rival.pattern));
        let note =
            |rival: &Rival| format!("Keys that also fit `{}`, which is durable, are passed over.", rival.pattern);
        self.rivals.iter().filter(is_near).map(note).collect()
    }

    /// With the text that `--set` gives in place of its placeholders.
    pub fn filled(&self, pattern: &Pattern) -> Pattern {
        let mut filled = Pattern::default();
        for part in pattern.parts() {
            let is_set = |(name, _): &&(String, String)| matches!(part, Part::Hole(hole) if hole.name == name);
            match self.request.settings.iter().rfind(is_set) {
                Some((_, text)) => filled.push_text(text),
                None => filled.push(part),
            }
        }
        filled
    }

    /// The Python constants that `runner.py.in` reads.
    pub fn constants(&self) -> String {
        let own: Vec<_> = self.patterns.iter().map(|pattern| self.filled(pattern)).collect();
        // The first that fits wins, and `a_{id}_last_name` must come before `a_{id}_name`.
        let mut order: Vec<_> = own.iter().enumerate().collect();
        order.sort_by_key(|(_, pattern)| std::cmp::Reverse(pattern.fixed_bytes()));
        let shapes = order.iter().map(|(position, pattern)| {
            format!(
                "({position}, rb\"{}\")",
                pattern.expression(|hole| self.analysis.schema.values_of(hole), |_| self.request.allows_colons)
            )
        });
        let rivals = self.rivals.iter().map(|&Rival { pattern, analysis, is_durable }| {
            // In a durable pattern, a placeholder that `--set` names may stand for something else.
            let pattern = if is_durable { pattern.with_loose_holes_wide() } else { self.filled(pattern) };
            let expression = pattern.expression(
                |hole| analysis.schema.values_of(hole),
                |hole| self.request.allows_colons || hole.is_wide || hole.nature == Nature::Config,
            );
            format!("rb\"{expression}\"")
        });
        text::fill(
            include_str!("selection.py.in"),
            &[("GLOB", &text::bytes(&glob(&own))), ("SHAPES", &text::list(shapes)), ("OTHERS", &text::list(rivals))],
        )
    }
}

/// Lets every placeholder match any text. Listing too many rival patterns does no harm.
fn wide(pattern: &Pattern) -> Pattern {
    let mut pattern = pattern.clone();
    pattern.holes_mut().for_each(|hole| hole.is_wide = true);
    pattern
}

/// One glob for all the patterns, so that the keyspace is scanned once.
fn glob(patterns: &[Pattern]) -> String {
    let tokens = |pattern: &Pattern| -> Vec<String> {
        let of_part = |part: &Part| match part {
            Part::Text(text) => {
                text.chars().map(|c| if "*?[]\\".contains(c) { format!("\\{c}") } else { c.into() }).collect()
            }
            Part::Hole(_) => vec!["*".to_owned()],
        };
        pattern.parts().iter().flat_map(of_part).collect()
    };
    let all: Vec<_> = patterns.iter().map(tokens).collect();
    let is_shared = |(position, token): &(usize, &String)| all.iter().all(|other| other.get(*position) == Some(token));
    let shared: String = all[0].iter().enumerate().take_while(is_shared).map(|(_, token)| token.as_str()).collect();
    if all.len() == 1 { shared } else { shared + "*" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_keeps_what_its_patterns_share_as_text() {
        let of = |texts: &[&str]| glob(&texts.iter().map(|text| Pattern::parse(text).unwrap()).collect::<Vec<_>>());
        assert_eq!(of(&["u:{id}:name", "u:{id}:nick"]), "u:*:n*");
        assert_eq!(of(&["a*[b]?\\:{id}:x"]), r"a\*\[b\]\?\\:*:x");
    }
}
