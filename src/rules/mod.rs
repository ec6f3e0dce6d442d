//! The rules. Each reads the keyspace and its traces, and knows no syntax.

mod access;
mod changes;
mod context;
mod deployment;

pub(crate) mod finding;
mod fixes;
mod grading;
mod lifetime;
mod ordering;

mod pricing;
mod remedy;
mod selection;
mod shape;
mod suppress;
mod table;
mod wrappers;

pub(crate) use self::changes::ABSENT_BOUND_RULES;
pub(crate) use self::changes::bound_removed::Loss;
pub(crate) use self::changes::over_increase::Addition;
use self::context::Context;
pub(crate) use self::selection::Selection;
pub(crate) use self::shape::long_field_name::MAX_BYTES as MAX_FIELD_NAME_BYTES;
pub(crate) use self::shape::long_key_name::MAX_BYTES as MAX_KEY_NAME_BYTES;
pub(crate) use self::shape::string_fan_out::fewest_strings;
pub(crate) use self::table::{RULES, TOPICS};
use crate::base::Severity;
use crate::index::Program;
use crate::keyspace::Key;
use crate::keyspace::Keyspace;
use crate::project::config::Config;
use crate::project::config::rule_options::{RuleOption, RuleSpec};
use crate::project::schema::Schema;
use crate::rules::finding::Finding;
use crate::trace::Guesses;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

pub(crate) struct Rule {
    pub name: &'static str,
    /// None for a rule that is off unless asked for.
    pub level: Option<Severity>,
    pub options: &'static [RuleOption],
    pub page: &'static str,
    check: fn(&Context) -> Vec<Finding>,
}

impl Rule {
    pub fn summary(&self) -> &'static str {
        summary_of(self.page)
    }
}

/// The rules as the settings see them.
pub(crate) fn specs() -> Vec<RuleSpec> {
    RULES.iter().map(|rule| RuleSpec { name: rule.name, options: rule.options }).collect()
}

/// A page's first line after its title.
pub(crate) fn summary_of(page: &str) -> &str {
    page.lines().skip(1).find(|line| !line.is_empty()).unwrap_or_default()
}

/// What the rules are run on.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub keyspace: &'a Keyspace,
    pub guesses: &'a Guesses,
    pub program: &'a Program,
    pub config: &'a Config,
    pub schema: &'a Schema,
}

impl<'a> Subject<'a> {
    /// The findings that are neither off nor suppressed, in path and line order.
    pub fn check(self, selection: &Selection) -> Vec<Finding> {
        // Every rule runs, so that a suppression is not called unused because its rule was left out of this run.
        let findings = RULES.iter().flat_map(|rule| (rule.check)(&self.context(rule))).collect();
        self.settled(suppress::apply(findings, self), selection)
    }

    /// The same for the rules about a change.
    pub fn check_change(self, losses: &[&Loss], addition: Option<&Addition>, selection: &Selection) -> Vec<Finding> {
        let run = |rule: &'static Rule| match (rule.name, addition) {
            (changes::BOUND_REMOVED, _) => changes::bound_removed::check(&self.context(rule), losses),
            (changes::OVER_INCREASE, Some(addition)) => {
                Vec::from_iter(changes::over_increase::check(&self.context(rule), addition))
            }
            _ => Vec::new(),
        };
        let mut findings: Vec<_> = RULES.iter().flat_map(run).collect();
        findings.retain(|finding| !suppress::is_silenced(finding, self.program));
        self.settled(findings, selection)
    }

    fn context(self, rule: &'static Rule) -> Context<'a> {
        let Self { keyspace, guesses, program, config, schema } = self;
        Context { rule, keyspace, guesses, program, project: &program.project, config, schema }
    }

    /// Gives findings their level and their order, and joins those that are one fault.
    fn settled(self, mut findings: Vec<Finding>, selection: &Selection) -> Vec<Finding> {
        let project = &self.program.project;
        findings.retain_mut(|finding| {
            let configured = self.config.level(finding.rule, project.path(finding.span.file));
            selection
                .level(finding, configured)
                .map(|level| finding.severity = if finding.is_behind_gap { Severity::Info } else { level })
                .is_some()
        });
        findings.sort_by_cached_key(|it| {
            (project.order(it.span), it.rule, it.field.clone(), it.is_behind_gap, it.key.clone())
        });
        // Keys that the very same calls write have one fault between them.
        let writers = |key: &Key| key.writers().map(|it| it.anchor).collect::<BTreeSet<_>>();
        let writers: FxHashMap<_, _> =
            self.keyspace.keys.iter().map(|key| (key.pattern.to_string(), writers(key))).collect();
        let mut seen = FxHashSet::default();
        findings.retain(|it| {
            seen.insert((it.span, it.rule, it.field.clone(), it.key.as_ref().and_then(|key| writers.get(key))))
        });
        wrappers::join(findings, project)
    }
}
