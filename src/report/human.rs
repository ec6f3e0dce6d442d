//! Findings and errors for a terminal.

use std::fmt::Write;

use super::{BOLD, View, snippet, style_of, summary};
use crate::analysis::Analysis;
use crate::base::Severity;
use crate::base::error::Error;
use crate::base::source::Span;
use crate::base::wording::printable;
use crate::keyspace::evidence::Reason;
use crate::project::Project;
use crate::rules::finding::Finding;

/// Related places this near the finding are drawn with it; the others are listed.
const NEAR_LINES: usize = 12;
const MAX_LISTED: usize = 4;

pub(crate) fn render(analyses: &[Analysis], view: &View) -> String {
    let findings: String = view.listed(analyses).map(|(project, finding)| one(project, finding, view)).collect();
    findings + &summary::render(analyses, view)
}

fn one(project: &Project, finding: &Finding, view: &View) -> String {
    let heading = view.paint(style_of(finding.severity), &format!("{}[{}]", finding.severity.name(), finding.rule));
    let mut text = format!("{heading}: {}\n", view.paint(BOLD, &printable(&finding.message)));
    let line = project.start(finding.span).line;
    let is_near = |span: Span| span.file == finding.span.file && project.start(span).line.abs_diff(line) <= NEAR_LINES;
    // A line has room for one label, so evidence on a line that has one is written below.
    let mut labels = vec![(finding.span, &*finding.label)];
    labels.extend(finding.related.iter().filter(|it| is_near(it.span)).map(|it| (it.span, &*it.message)));
    let far: Vec<_> = finding.related.iter().filter(|it| !is_near(it.span)).collect();
    let mut reasons = Vec::new();
    for Reason { span, message } in &finding.evidence {
        let is_taken = labels.iter().any(|(other, _)| project.start(*other).line == project.start(*span).line);
        match is_near(*span) {
            _ if finding.related.iter().any(|it| it.span == *span && it.message == *message) => {}
            true if !is_taken => labels.push((*span, message)),
            true => reasons.push(message.clone()),
            false => reasons.push(format!("{}: {message}", view.line(project, *span))),
        }
    }
    text += &snippet::draw(project.file(finding.span.file), &labels, view);
    let mut note =
        |name: &str, body: &str| _ = writeln!(text, "  {} {}", view.paint(BOLD, &format!("{name}:")), printable(body));
    for related in far.iter().take(MAX_LISTED) {
        note("see", &format!("{}: {}", view.line(project, related.span), related.message));
    }
    if far.len() > MAX_LISTED {
        note("see", &format!("{} more in `--format json`", far.len() - MAX_LISTED));
    }
    reasons.iter().for_each(|reason| note("why", reason));
    finding.cost.iter().for_each(|cost| note("cost", &cost.summary));
    note("help", &finding.help);
    finding.fix.iter().for_each(|fix| note("fix", &format!("{} (`--fix`)", fix.title)));
    text + "\n"
}

pub(crate) fn error(error: &Error, view: &View) -> String {
    let mut text = format!(
        "{}: {}\n",
        view.paint(style_of(Severity::Error), "error"),
        view.paint(BOLD, &printable(&error.message))
    );
    if let Some((file, span)) = &error.place {
        text += &snippet::draw(file, &[(*span, "")], view);
    }
    error.help.iter().for_each(|help| _ = writeln!(text, "  {} {}", view.paint(BOLD, "help:"), printable(help)));
    text
}
