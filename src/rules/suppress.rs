//! Suppression comments: drops what they silence, and reports those that silence nothing.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::changes::{ABSENT_BOUND_RULES, BOUND_REMOVED, OVER_INCREASE};
use super::{RULES, Subject};
use crate::base::Severity;
use crate::base::mistake::did_you_mean;
use crate::base::source::{FileId, Span};
use crate::index::Program;
use crate::project::comments::{self, Comment, Directive};
use crate::rules::finding::{Edit, Finding, Fix};
use crate::trace::{Cause, Gap};

const RULE: &str = "unused-suppression";
/// A Lua comment counts inside a string too, since that may be a script.
const SCRIPT_MARK: &str = "--";

pub(super) fn apply(mut findings: Vec<Finding>, subject: Subject) -> Vec<Finding> {
    let Subject { program, config, schema, .. } = subject;
    let mut files: Vec<_> =
        program.files().filter(|&file| program.may_have_directives(file) && program.problem(file).is_none()).collect();
    files.extend(findings.iter().map(|finding| finding.span.file).chain(schema.keys.iter().map(|key| key.span.file)));
    files.extend(config.stores.iter().filter_map(|store| Some(store.conf.as_ref()?.file)));
    files.sort();
    files.dedup();
    let all: BTreeMap<FileId, Vec<Comment>> =
        files.into_iter().map(|file| (file, comments_in(file, program))).collect();

    let mut used = FxHashSet::default();
    findings.retain(|finding| {
        let silencing = silencing_among(finding, program, &|file| all.get(&file).map_or(&[], Vec::as_slice));
        used.extend(silencing.iter().map(|&span| (span, finding.rule)));
        silencing.is_empty()
    });
    let is_excused = |comments: &[Comment]| {
        comments
            .iter()
            .any(|it| matches!(&it.directive, Directive::IgnoreInFile(names) if names.iter().any(|name| name == RULE)))
    };
    let reviewed = all.values().filter(|comments| !is_excused(comments)).flatten();
    findings.extend(reviewed.filter_map(|comment| review(comment, &used, subject)));
    findings
}

pub(super) fn is_silenced(finding: &Finding, program: &Program) -> bool {
    let files = [&finding.span].into_iter().chain(&finding.callers).map(|span| span.file);
    let all: BTreeMap<_, _> = files.map(|file| (file, comments_in(file, program))).collect();
    !silencing_among(finding, program, &|file| &all[&file]).is_empty()
}

/// Those of a file, without the look-alikes in its strings.
fn comments_in(file: FileId, program: &Program) -> Vec<Comment> {
    let mut found = comments::all_in(file, program.project.file(file));
    if let Some(real) = (!found.is_empty()).then(|| program.line_comments(file)).flatten() {
        found.retain(|it| around(it, &real).is_some() || program.project.snippet(it.span).starts_with(SCRIPT_MARK));
    }
    found
}

/// Which of a file's comments holds a directive.
fn around(directive: &Comment, comments: &[Span]) -> Option<Span> {
    let later = comments.partition_point(|it| it.end <= directive.span.start);
    comments.get(later).copied().filter(|it| it.start <= directive.span.start)
}

/// The comments that silence a finding.
fn silencing_among<'c>(
    finding: &Finding,
    program: &Program,
    comments_in: &dyn Fn(FileId) -> &'c [Comment],
) -> Vec<Span> {
    // To accept that a write has no bound is to accept that it has lost one.
    let is_implied =
        |name: &str| finding.rule == BOUND_REMOVED && name != "sliding-ttl" && ABSENT_BOUND_RULES.contains(&name);
    let names_rule = |names: &[String]| names.iter().any(|name| name == finding.rule || is_implied(name));
    let places = [&finding.span].into_iter().chain(&finding.callers).filter(|span| !comments_in(span.file).is_empty());
    let nearby = places.flat_map(|&span| comments::applying_to(program.project.file(span.file), span));
    let on_line = nearby.filter(|comment| {
        matches!(&comment.directive, Directive::Ignore(names) if names_rule(names))
            && comments_in(comment.span.file).binary_search_by_key(&comment.span, |it| it.span).is_ok()
    });
    let in_file = comments_in(finding.span.file).iter();
    let on_file = in_file.filter(|it| matches!(&it.directive, Directive::IgnoreInFile(names) if names_rule(names)));
    on_line.map(|comment| comment.span).chain(on_file.map(|comment| comment.span)).collect()
}

fn review(comment: &Comment, used: &FxHashSet<(Span, &str)>, subject: Subject) -> Option<Finding> {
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
    let is_needed =
        |name: &&str| used.contains(&(comment.span, *name)) || [BOUND_REMOVED, OVER_INCREASE].contains(name);
    let (needed, unused): (Vec<_>, Vec<_>) = names.iter().map(String::as_str).partition(is_needed);
    if unused.is_empty() || unused.contains(&RULE) {
        return None;
    }
    let fix =
        removal(comment, &needed, subject.program).map(|edit| Fix { title: "remove the suppression".to_owned(), edit });
    let message = format!("nothing here is reported as `{}`", unused.join("` or `"));
    let finding = finding(Severity::Info, message, "remove the suppression".to_owned(), fix)?;
    Some(finding.unless_behind(withholding_gap(comment, subject), &subject.program.project))
}

/// A gap for which the finding that a comment is meant for may be missing.
fn withholding_gap<'a>(comment: &Comment, subject: Subject<'a>) -> Option<&'a Gap> {
    let (keyspace, file) = (subject.keyspace, subject.program.project.file(comment.span.file));
    let is_covered = |span: Span| {
        span.file == comment.span.file
            && (matches!(comment.directive, Directive::IgnoreInFile(_))
                || comments::applying_to(file, span).iter().any(|it| it.span == comment.span))
    };
    // A file that was not read may hold the client, the caller or the other half of the fault.
    let direct = keyspace
        .gaps
        .iter()
        .find(|gap| matches!(gap.cause, Cause::UnreadFile | Cause::Failure) || is_covered(gap.span));
    direct.or_else(|| {
        let mut doubtful = keyspace.keys.iter().filter(|key| !key.gaps.is_empty());
        doubtful.find(|key| key.uses.iter().any(|it| it.call.route().any(|&span| is_covered(span))))?.gaps.first()
    })
}

fn removal(comment: &Comment, needed: &[&str], program: &Program) -> Option<Edit> {
    let (file, span) = (program.project.file(comment.span.file), comment.span);
    let (text, within) = (file.text_or_empty(), |range| Span::new(span.file, range));
    let written = &text[span.range()];
    let (before, line) = (&text[..span.start as usize], file.lines().range(comment.line, text));
    let edit = match () {
        () if !needed.is_empty() => {
            let list = span.start as usize + written.find('[')? + 1..span.start as usize + written.find(']')?;
            Edit { span: within(list), text: needed.join(", ") }
        }
        // The line may go on with another tool's comment.
        () if written[2..].contains('#') || before.ends_with(['/', '-']) => return None,
        () if comment.is_alone => {
            Edit { span: within(line.start..file.lines().range(comment.line + 1, text).start), text: String::new() }
        }
        () => Edit { span: within(before.trim_end_matches([' ', '\t']).len()..line.end), text: String::new() },
    };
    // To change a string that holds a script would change the script's digest.
    let is_comment = program.line_comments(span.file).map_or_else(
        || text.parse::<toml::Table>().is_ok_and(|table| edit.applied_to(text).parse().ok() == Some(table)),
        |comments| around(comment, &comments).is_some(),
    );
    is_comment.then_some(edit)
}
