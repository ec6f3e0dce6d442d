//! SARIF 2.1.0, within the limits of GitHub's code scanning.

use serde_json::{Value, json};

use super::review::{self, Fingerprints};
use super::{View, json};
use crate::analysis::Analysis;
use crate::base::Severity;
use crate::base::source::Span;
use crate::base::wording::printable;
use crate::project::Project;
use crate::rules::finding::Finding;
use crate::rules::{RULES, Rule};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const MAX_RESULTS: usize = 25_000;
const MAX_RELATED: usize = 99;
const MAX_DESCRIPTION_CHARACTERS: usize = 1024;

pub(crate) fn render(analyses: &[Analysis], view: &View) -> String {
    let findings = review::worst_first(analyses, view);
    let mut fingerprints = Fingerprints::default();
    let results = findings.iter().take(MAX_RESULTS).map(|(project, it)| result(project, it, view, &mut fingerprints));
    let skipped = analyses.iter().flat_map(|analysis| &analysis.skipped);
    let cut = (findings.len() > MAX_RESULTS)
        .then(|| format!("Only the worst {MAX_RESULTS} of {} findings are listed.", findings.len()));
    let notifications = skipped.map(|it| format!("Skipped {}: {}", view.path(&it.location), it.reason)).chain(cut);
    let notifications = notifications.map(|text| json!({ "level": "warning", "message": { "text": escaped(&text) } }));
    json::document(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "keylint",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(RULES.iter().map(rule)),
            } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": Value::from_iter(notifications) }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(results),
        }],
    }))
}

fn rule(rule: &Rule) -> Value {
    let summary: String = rule.summary().chars().take(MAX_DESCRIPTION_CHARACTERS).collect();
    json!({
        "id": rule.name,
        "shortDescription": { "text": summary },
        "fullDescription": { "text": summary },
        "help": { "text": rule.page, "markdown": rule.page },
        "defaultConfiguration": { "enabled": rule.level.is_some(), "level": level(rule.level.unwrap_or(Severity::Info)) },
    })
}

fn result(project: &Project, finding: &Finding, view: &View, fingerprints: &mut Fingerprints) -> Value {
    let related = || finding.related.iter().take(MAX_RELATED).zip(1..);
    // GitHub shows a related place only if the message links to it.
    let links = related().map(|(it, id)| format!("See [{}]({id}).", escaped(&view.line(project, it.span))));
    let lines: Vec<_> = review::lines(finding).iter().map(|line| escaped(line)).chain(links).collect();
    let related = related().map(|(it, id)| {
        let text = if it.message.is_empty() { "related".to_owned() } else { escaped(&it.message) };
        json!({ "id": id, "physicalLocation": location(project, it.span, view), "message": { "text": text } })
    });
    let fingerprint = fingerprints.next(project, finding, &view.place(project, finding.span).path);
    json!({
        "ruleId": finding.rule,
        "level": level(finding.severity),
        "message": { "text": lines.join("\n") },
        "locations": [{ "physicalLocation": location(project, finding.span, view) }],
        "relatedLocations": Value::from_iter(related),
        // Not `primaryLocationLineHash`: the upload action computes that, and warns when ours differs.
        "partialFingerprints": { "keylintIdentity/v1": fingerprint },
    })
}

fn location(project: &Project, span: Span, view: &View) -> Value {
    let super::Place { path, start, end } = view.place(project, span);
    let encoded = path.bytes().map(|byte| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    });
    json!({
        "artifactLocation": { "uri": encoded.collect::<String>() },
        "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
    })
}

/// In a SARIF message, braces mark arguments and square brackets mark links.
fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '{' | '}' => vec![character, character],
        '[' | ']' | '\\' => vec!['\\', character],
        _ => vec![character],
    };
    printable(text).chars().flat_map(escape).collect()
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
