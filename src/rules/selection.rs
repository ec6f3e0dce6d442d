//! `--select` and `--ignore`, and the level that a finding ends up with.

use super::RULES;
use crate::base::Severity;
use crate::base::error::{Error, Result};
use crate::base::mistake::did_you_mean;
use crate::rules::finding::Finding;

const ALL: &str = "all";

#[derive(Clone, Default)]
pub(crate) struct Selection {
    selected: Vec<String>,
    ignored: Vec<String>,
}

impl Selection {
    pub fn new(selected: &[String], ignored: &[String]) -> Result<Self> {
        let names = || RULES.iter().map(|rule| rule.name).chain([ALL]);
        if let Some(unknown) = selected.iter().chain(ignored).find(|name| !names().any(|known| known == *name)) {
            let help = did_you_mean(unknown, names())
                .map_or("`keylint explain` lists the rules".to_owned(), |close| format!("did you mean `{close}`?"));
            return Err(Error::new(format!("there is no rule `{unknown}`")).help(help));
        }
        Ok(Self { selected: selected.to_vec(), ignored: ignored.to_vec() })
    }

    /// None if the finding is not to be reported. A rule that is selected runs even if it is off.
    pub(super) fn level(&self, finding: &Finding, configured: Option<Option<Severity>>) -> Option<Severity> {
        let has = |names: &[String], name: &str| names.iter().any(|it| it == name);
        let is_named = has(&self.selected, finding.rule);
        let is_selected = is_named || has(&self.selected, ALL);
        if has(&self.ignored, finding.rule)
            || (has(&self.ignored, ALL) && !is_named)
            || !(is_selected || self.selected.is_empty())
        {
            return None;
        }
        let default = RULES.iter().find(|rule| rule.name == finding.rule)?.level;
        match configured {
            // A finding that the rule itself graded differently keeps its grade, unless that is louder than asked for.
            Some(Some(level)) if default.is_some_and(|default| finding.severity < default) => {
                Some(finding.severity.min(level))
            }
            Some(Some(level)) => Some(level),
            Some(None) => is_selected.then_some(finding.severity),
            None => (default.is_some() || is_selected).then_some(finding.severity),
        }
    }
}
