//! The rules. Each reads the keyspace and its traces, and knows no syntax.

mod access;
mod context;
mod deployment;
mod evidence;
mod fixes;
mod lifetime;
#[cfg(test)]
mod pages;
mod pricing;
mod remedy;
mod selection;
mod shape;
mod suppress;
mod table;

use self::context::Context;
pub(crate) use self::selection::Selection;
pub(crate) use self::table::{RULES, TOPICS};
use crate::config::Config;
use crate::finding::{Finding, Severity};
use crate::keyspace::Keyspace;
use crate::lang::Program;
use crate::schema::Schema;

pub(crate) struct Rule {
    pub name: &'static str,
    /// None for a rule that is off unless asked for.
    pub level: Option<Severity>,
    pub options: &'static [RuleOption],
    pub page: &'static str,
    check: fn(&Context) -> Vec<Finding>,
}

pub(crate) struct RuleOption {
    pub name: &'static str,
    pub default: OptionDefault,
    pub doc: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) enum OptionDefault {
    Count(u64),
    Bytes(u64),
    Seconds(u64),
    Text,
    Regex,
    OneOf(&'static [&'static str]),
}

impl Rule {
    pub fn summary(&self) -> &'static str {
        summary_of(self.page)
    }
}

/// A page's first line after its title.
pub(crate) fn summary_of(page: &str) -> &str {
    page.lines().skip(1).find(|line| !line.is_empty()).unwrap_or_default()
}

/// The findings that are neither off nor suppressed, in path and line order.
pub(crate) fn check(
    keyspace: &Keyspace,
    program: &Program,
    config: &Config,
    schema: &Schema,
    selection: &Selection,
) -> Vec<Finding> {
    let project = &program.project;
    let run = |rule: &'static Rule| (rule.check)(&Context { rule, keyspace, project, config, schema });
    // Every rule runs, so that a suppression is not called unused because its rule was left out of this run.
    let mut findings = suppress::apply(RULES.iter().flat_map(run).collect(), program, config, schema);
    findings.retain_mut(|finding| {
        let configured = config.level(finding.rule, project.path(finding.span.file));
        selection.level(finding, configured).map(|level| finding.severity = level).is_some()
    });
    findings.sort_by(|a, b| {
        (project.order(a.span), a.rule, &a.field, &a.key).cmp(&(project.order(b.span), b.rule, &b.field, &b.key))
    });
    // One call that serves several keys has one fault.
    findings
        .dedup_by(|later, first| later.span == first.span && later.rule == first.rule && later.field == first.field);
    findings
}
