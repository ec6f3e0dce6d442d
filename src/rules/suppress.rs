//! Suppression comments: drops what they silence, and reports those that silence nothing.

use std::collections::BTreeMap;

use super::RULES;
use super::changes::{ABSENT_BOUND_RULES, BOUND_REMOVED, OVER_INCREASE};
use crate::base::Severity;
use crate::base::file::File;
use crate::base::mistake::did_you_mean;
use crate::base::source::{FileId, Span};
use crate::index::Program;
use crate::project::Project;
use crate::project::comments::{self, Comment, Directive};
use crate::project::config::Config;
use crate::project::schema::Schema;
use crate::rules::finding::{Edit, Finding, Fix};

const RULE: &str = "unused-suppression";

pub(super) fn apply(mut findings: Vec<Finding>, program: &Program, config: &Config, schema: &Schema) -> Vec<Finding> {
    let project = &program.project;
    let mut files: Vec<_> =
        program.files().filter(|&file| program.may_have_directives(file) && program.problem(file).is_none()).collect();
    files.extend(findings.iter().map(|finding| finding.span.file).chain(schema.keys.iter().map(|key| key.span.file)));
    files.extend(config.stores.iter().filter_map(|store| Some(store.conf.as_ref()?.file)));
    files.sort();
    files.dedup();
    let all: BTreeMap<FileId, Vec<Comment>> =
        files.into_iter().map(|file| (file, comments::all_in(file, project.file(file)))).collect();

    let mut used: Vec<(Span, &str)> = Vec::new();
    findings.retain(|finding| {
        let has_comments = all.get(&finding.span.file).is_some_and(|it| !it.is_empty())
            || finding.callers.iter().any(|span| all.get(&span.file).is_some_and(|it| !it.is_empty()));
        let silencing = if has_comments { silencing(finding, project) } else { Vec::new() };
        used.extend(silencing.iter().map(|&span| (span, finding.rule)));
        silencing.is_empty()
    });
    let is_excused = |comments: &[Comment]| {
        comments
            .iter()
            .any(|it| matches!(&it.directive, Directive::IgnoreInFile(names) if names.iter().any(|name| name == RULE)))
    };
    let reviewed = all.values().filter(|comments| !is_excused(comments)).flatten();
    findings.extend(reviewed.filter_map(|comment| review(comment, &used, project)));
    findings
}

/// The comments that silence a finding.
pub(super) fn silencing(finding: &Finding, project: &Project) -> Vec<Span> {
    // To accept that a write has no bound is to accept that it has lost one.
    let is_implied =
        |name: &str| finding.rule == BOUND_REMOVED && name != "sliding-ttl" && ABSENT_BOUND_RULES.contains(&name);
    let names_rule = |names: &[String]| names.iter().any(|name| name == finding.rule || is_implied(name));
    let places = [&finding.span].into_iter().chain(&finding.callers);
    let nearby = places.flat_map(|&span| comments::applying_to(project.file(span.file), span));
    let on_line = nearby.filter(|comment| matches!(&comment.directive, Directive::Ignore(names) if names_rule(names)));
    let in_file = comments::all_in(finding.span.file, project.file(finding.span.file)).into_iter();
    let on_file = in_file.filter(|it| matches!(&it.directive, Directive::IgnoreInFile(names) if names_rule(names)));
    on_line.chain(on_file).map(|comment| comment.span).collect()
}

fn review(comment: &Comment, used: &[(Span, &str)], project: &Project) -> Option<Finding> {
    let finding = |severity: Severity, message: String, help: String, fix: Option<Fix>| {
        let (label, related) = (String::new(), Vec::new());
        Some(Finding {
            is_behind_gap: false,
            rule: RULE,
            severity,
            message,
            help,
            key: None,
            field: None,
            span: comment.span,
            callers: Vec::new(),
            label,
            related,
            evidence: Vec::new(),
            wrapper: None,
            other_keys: Vec::new(),
            cost: None,
            fix,
        })
    };
    let names = match &comment.directive {
        Directive::Ignore(names) | Directive::IgnoreInFile(names) => names,
        Directive::Key(_) => return None,
        Directive::Malformed(reason) => {
            return finding(
                Severity::Warning,
                format!("this comment has no effect: {reason}"),
                "write `keylint: ignore[rule] reason`".to_owned(),
                None,
            );
        }
    };
    if let Some(unknown) = names.iter().find(|name| RULES.iter().all(|rule| rule.name != *name)) {
        let close = did_you_mean(unknown, RULES.iter().map(|rule| rule.name));
        let help =
            close.map_or("`keylint explain` lists the rules".to_owned(), |close| format!("did you mean `{close}`?"));
        return finding(Severity::Warning, format!("there is no rule `{unknown}` to suppress"), help, None);
    }
    // Whether a rule about a change fires depends on the revision, so no one run shows that it never will.
    let is_needed = |name: &&str| used.contains(&(comment.span, name)) || [BOUND_REMOVED, OVER_INCREASE].contains(name);
    let (needed, unused): (Vec<_>, Vec<_>) = names.iter().map(String::as_str).partition(is_needed);
    if unused.is_empty() || unused.contains(&RULE) {
        return None;
    }
    let edit = removal(comment, &needed, project.file(comment.span.file));
    let fix = edit.map(|edit| Fix { title: "remove the suppression".to_owned(), edits: vec![edit] });
    finding(
        Severity::Info,
        format!("nothing here is reported as `{}`", unused.join("` or `")),
        "remove the suppression".to_owned(),
        fix,
    )
}

fn removal(comment: &Comment, needed: &[&str], file: &File) -> Option<Edit> {
    let (text, span) = (file.text_or_empty(), comment.span);
    let written = &text[span.range()];
    let within = |range: std::ops::Range<usize>| Span::new(span.file, range);
    if !needed.is_empty() {
        let (open, close) = (written.find('[')?, written.find(']')?);
        return Some(Edit {
            span: within(span.start as usize + open + 1..span.start as usize + close),
            text: needed.join(", "),
        });
    }
    // The line may go on with another tool's comment, or with the end of the string that holds a script.
    if written[2..].contains(['#', '"', '\'']) {
        return None;
    }
    let line = file.lines().range(comment.line, text);
    let range = match comment.is_alone {
        true => line.start..file.lines().range(comment.line + 1, text).start,
        false => text[..span.start as usize].trim_end_matches([' ', '\t']).len()..line.end,
    };
    Some(Edit { span: within(range), text: String::new() })
}
