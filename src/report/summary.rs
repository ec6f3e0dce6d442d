//! The closing lines of a terminal report: what was found, and how much was seen.

use super::{View, findings, unread_languages};
use crate::analysis::Analysis;
use crate::base::Severity;
use crate::base::wording::{counted, listed, number};
use crate::keyspace::evidence::Purpose;

pub(super) fn render(analyses: &[Analysis], view: &View) -> String {
    let count =
        |severity: Severity| findings(analyses).filter(|(_, finding)| finding.severity == severity).count() as u64;
    let totals = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "info finding")];
    let found: Vec<_> = totals
        .iter()
        .filter(|(severity, _)| count(*severity) > 0)
        .map(|(severity, noun)| counted(count(*severity), noun))
        .collect();
    let hidden = totals.iter().rfind(|(severity, _)| *severity < view.min_severity && count(*severity) > 0);
    let mut text = match (found.is_empty(), hidden) {
        (true, _) => "No findings.\n".to_owned(),
        (false, Some((severity, _))) => {
            format!("Found {} (`--min-severity {}` lists all).\n", listed(&found), severity.name())
        }
        (false, None) => format!("Found {}.\n", listed(&found)),
    };
    let fixable = view.listed(analyses).filter(|(_, finding)| finding.fix.is_some()).count();
    if fixable > 0 {
        text += &format!("`--fix` can mend {fixable} of them.\n");
    }
    let mut keys = analyses.iter().flat_map(|it| &it.keyspace.keys);
    if keys.any(|key| matches!(key.evidence.purpose, Purpose::Database(_))) {
        text += "Many keys are kept for good, so Redis is taken for the database and their growth is info; `durable = true` in keylint.toml confirms that.\n";
    }
    text + &coverage(analyses)
}

pub(super) fn coverage(analyses: &[Analysis]) -> String {
    let (calls, unknown) = analyses
        .iter()
        .map(|it| it.keyspace.coverage())
        .fold((0, 0), |sum, it| (sum.0 + it.0 as u64, sum.1 + it.1 as u64));
    let patterns = analyses.iter().map(|it| it.keyspace.keys.len() as u64).sum();
    let mut text = format!(
        "Saw {} on {}; {} with an unknown key.\n",
        counted(calls, "Redis call"),
        counted(patterns, "key pattern"),
        number(unknown)
    );
    let gaps: u64 = analyses.iter().map(|it| it.keyspace.gaps.len() as u64).sum();
    if gaps > 0 {
        text += &format!("Lost track at {}, which `keylint keys --details` lists.\n", counted(gaps, "gap"));
    }
    let languages = unread_languages(analyses);
    if !languages.is_empty() {
        text += &format!(
            "Code in {} uses Redis too, and was not read; an EXPIRE or a DEL may be there.\n",
            listed(&languages)
        );
    }
    let mut libraries: Vec<_> = analyses.iter().flat_map(|it| it.unmodelled.iter().copied()).collect();
    libraries.sort_unstable();
    libraries.dedup();
    if !libraries.is_empty() {
        text += &format!(
            "Any keys that {} may write are not seen; declare them with `external = true`.\n",
            listed(&libraries)
        );
    }
    text
}
