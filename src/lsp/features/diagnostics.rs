//! Findings and mistakes in the settings, as diagnostics.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gen_lsp_types::{Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Message, Range};

use crate::base::Severity;
use crate::base::error::Error;
use crate::base::wording::printable;
use crate::change::baseline;
use crate::lsp::open_project::OpenProject;
use crate::lsp::snapshot::Snapshot;
use crate::project::{CONFIG_NAME, Project};
use crate::rules::RULES;
use crate::rules::finding::Finding;

pub(in crate::lsp) fn by_file(snapshot: &Snapshot) -> BTreeMap<PathBuf, Vec<Diagnostic>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for open in snapshot.projects.by_root.values() {
        for (location, diagnostic) in of_project(snapshot, open) {
            if snapshot.projects.owner(&location).is_none_or(|owner| owner.root == open.root) {
                all.entry(location).or_default().push(diagnostic);
            }
        }
    }
    all
}

fn of_project<'s>(snapshot: &Snapshot<'s>, open: &'s OpenProject) -> Vec<(PathBuf, Diagnostic)> {
    let mut found = Vec::from_iter(open.mistake.iter().map(|mistake| of_mistake(snapshot, open, mistake)));
    let Some(analysis) = &open.analysis else { return found };
    let project = analysis.project();
    let accepted = baseline::accepted(std::slice::from_ref(analysis)).unwrap_or_else(|error| {
        let diagnostic = plain(Range::default(), Severity::Error, [error.message].into_iter().chain(error.help));
        found.push((open.root.join(CONFIG_NAME), diagnostic));
        Vec::new()
    });
    let shown = analysis.findings.iter().enumerate().filter(|(position, _)| accepted.get(*position) != Some(&true));
    found.extend(shown.map(|(_, finding)| {
        (project.file(finding.span.file).location().to_owned(), of_finding(snapshot, project, finding))
    }));
    // Silence would pass for a clean file.
    let skipped = analysis.skipped.iter().filter(|it| snapshot.buffers.contains_key(&it.location));
    found.extend(skipped.map(|it| {
        let message = format!("not checked in full: {}", it.reason);
        (it.location.clone(), plain(Range::default(), Severity::Info, [message]))
    }));
    found
}

fn of_mistake<'s>(snapshot: &Snapshot<'s>, open: &OpenProject, mistake: &'s Error) -> (PathBuf, Diagnostic) {
    let (location, range) = match &mistake.place {
        Some((file, span)) => (file.location().to_owned(), snapshot.range(file, *span)),
        None => (open.root.join(CONFIG_NAME), Range::default()),
    };
    let lines = [mistake.message.clone()].into_iter().chain(mistake.help.iter().map(|help| format!("help: {help}")));
    (location, plain(range, Severity::Error, lines))
}

pub(super) fn of_finding<'s>(snapshot: &Snapshot<'s>, project: &'s Project, finding: &Finding) -> Diagnostic {
    let rule = RULES.iter().find(|rule| rule.name == finding.rule);
    let lines = [
        Some(finding.message.clone()),
        finding.cost.as_ref().map(|cost| format!("cost: {}", cost.summary)),
        Some(format!("help: {}", finding.help)),
        rule.map(|rule| format!("rule: {} See `keylint explain {}`.", rule.summary(), rule.name)),
    ];
    let related = finding.labels().filter_map(|(span, message)| {
        let location = snapshot.location(project, span)?;
        Some(DiagnosticRelatedInformation { location, message: printable(message) })
    });
    let range = snapshot.range(project.file(finding.span.file), finding.span);
    Diagnostic {
        code: Some(Code::String(finding.rule.to_owned())),
        related_information: Some(related.collect()),
        ..plain(range, finding.severity, lines.into_iter().flatten())
    }
}

fn plain(range: Range, severity: Severity, lines: impl IntoIterator<Item = String>) -> Diagnostic {
    let severity = match severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        Severity::Info => DiagnosticSeverity::Information,
    };
    let lines: Vec<_> = lines.into_iter().map(|line| printable(&line)).collect();
    Diagnostic {
        range,
        severity: Some(severity),
        code: None,
        code_description: None,
        source: Some("keylint".to_owned()),
        message: Message::String(lines.join("\n")),
        tags: None,
        related_information: None,
        data: None,
    }
}
