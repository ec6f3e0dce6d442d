//! Workflow commands that annotate lines on GitHub. Each is one line, so a project's text cannot start another.

use super::{View, review};
use crate::analysis::Analysis;
use crate::base::Severity;
use crate::base::wording::printable;
use crate::change::{Change, VERSION_BUMP};

pub(crate) fn render(analyses: &[Analysis], change: Option<&Change>, view: &View) -> String {
    let hazards = change.iter().flat_map(|change| &change.hazards).map(|hazard| {
        let place =
            hazard.place.as_ref().map(|(file, line)| format!("file={},line={line},", property(&view.path(file))));
        let level = if hazard.kind == VERSION_BUMP { "notice" } else { "warning" };
        command(level, &place.unwrap_or_default(), hazard.kind, &printable(&hazard.message))
    });
    let findings = review::worst_first(analyses, view).into_iter().map(|(project, finding)| {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let super::Place { path, start, end } = view.place(project, finding.span);
        let mut place = format!("file={},line={},endLine={},", property(&path), start.line, end.line);
        // GitHub takes columns only for a single line.
        if start.line == end.line {
            place += &format!("col={},endColumn={},", start.column, end.column);
        }
        command(level, &place, finding.rule, &review::lines(finding).join("\n"))
    });
    hazards.chain(findings).collect()
}

fn command(level: &str, place: &str, name: &str, message: &str) -> String {
    format!("::{level} {place}title=keylint ({name})::{}\n", data(message))
}

fn data(text: &str) -> String {
    crate::base::wording::printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
