//! What a rule is given, and how it writes a finding.

use super::Rule;
use crate::base::Severity;
use crate::base::source::Span;
use crate::index::Program;
use crate::keyspace::{Key, Keyspace, Use};
use crate::project::Project;
use crate::project::config::{Config, Store};
use crate::project::schema::Schema;
use crate::redis::cost::Server;
use crate::rules::finding::{Cost, Finding, Fix, Related};
use crate::trace::Access;
use crate::trace::Gap;
use crate::trace::Guesses;
use std::ops::Deref;

const MAX_RELATED: usize = 20;

pub(super) struct Context<'a> {
    pub rule: &'static Rule,
    pub keyspace: &'a Keyspace,
    pub guesses: &'a Guesses,
    pub program: &'a Program,
    pub project: &'a Project,
    pub config: &'a Config,
    pub schema: &'a Schema,
}

impl<'a> Context<'a> {
    pub fn keys(&self) -> impl Iterator<Item = &'a Key> + use<'a> {
        self.keyspace.keys.iter()
    }

    /// The keys, and those whose names are not known, for rules that need only the commands of one trace.
    pub fn traced(&self) -> impl Iterator<Item = &'a Key> + use<'a> {
        self.keys().chain(&self.keyspace.nameless)
    }

    /// The keys that take memory and whose design is the project's to change.
    pub fn stored(&self) -> impl Iterator<Item = &'a Key> + use<'a> {
        self.keys()
            .filter(|key| key.library().is_none() && (key.declaration.is_some() || key.writers().next().is_some()))
    }

    pub fn level(&self) -> Severity {
        self.rule.level.unwrap_or(Severity::Warning)
    }

    pub fn store(&self, key: &Key) -> &'a Store {
        &self.config.stores[key.store]
    }

    /// Whether the key's server has NX, XX, GT and LT for EXPIRE.
    pub fn has_expire_options(&self, key: &Key) -> bool {
        self.store(key).model.server != Server::Redis62
    }

    pub fn finding(&self, span: Span, message: String) -> Finding {
        Finding {
            rule: self.rule.name,
            severity: self.level(),
            message,
            help: String::new(),
            key: None,
            field: None,
            span,
            callers: Vec::new(),
            label: String::new(),
            related: Vec::new(),
            evidence: Vec::new(),
            wrapper: None,
            other_keys: Vec::new(),
            cost: None,
            fix: None,
            is_behind_gap: false,
        }
    }

    pub fn about(&self, key: &Key, span: Span, message: String) -> Finding {
        Finding { key: Some(key.pattern.to_string()), ..self.finding(span, message) }
    }

    /// A finding on a use, which also points at the client call behind a wrapper and at a script's invocation.
    pub fn at(&self, key: &Key, it: &Use, message: String) -> Finding {
        let finding =
            self.about(key, it.anchor, message).related(it.call.site, format!("sent as {} here", it.call.command.name));
        let spelt_at = key
            .uses
            .iter()
            .filter(|other| other.call.site == it.call.site && other.anchor == it.anchor)
            .map(|other| other.deref().anchor);
        let finding = Finding { callers: spelt_at.filter(|&span| span != it.anchor).collect(), ..finding };
        it.call.script.into_iter().fold(finding, |finding, script| finding.related(script, "the script is run here"))
    }

    /// A finding on the key's first write, or else on its declaration.
    pub fn on(&self, key: &Key, message: String) -> Finding {
        match key.writers().next() {
            Some(write) => self.at(key, write, message),
            None => self.about(key, key.home(), message),
        }
    }
}

impl Finding {
    pub(super) fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub(super) fn field(self, field: impl ToString) -> Self {
        Self { field: Some(field.to_string()), ..self }
    }

    pub(super) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(super) fn info_if(self, is_minor: bool) -> Self {
        if is_minor { self.severity(Severity::Info) } else { self }
    }

    /// Makes info of a finding about something absent, if that may be behind a gap.
    pub(super) fn unless_behind(mut self, gap: Option<&Gap>, project: &Project) -> Self {
        let Some(gap) = gap else { return self };
        let (path, line) = (project.path(gap.span.file), project.start(gap.span).line);
        self.help = format!(
            "keylint lost track at {path}:{line}: {}; to be sure, {}. Otherwise, {}",
            gap.cause.text(),
            gap.cause.remedy(),
            self.help
        );
        self.message += ", as far as keylint can see";
        self.related.push(Related { span: gap.span, message: format!("gap: {}", gap.cause.text()) });
        Self { severity: Severity::Info, fix: None, is_behind_gap: true, ..self }
    }

    /// Marks the fault as a wrapper's own, if both commands are sent by one call of it.
    pub(super) fn within_wrapper(self, first: &Access, second: &Access) -> Self {
        let is_inside = first.call.via == second.call.via && first.call.function == second.call.function;
        Self { wrapper: is_inside.then_some(first.call.site), ..self }
    }

    pub(super) fn cost(self, cost: Option<Cost>) -> Self {
        Self { cost, ..self }
    }

    pub(super) fn fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }

    /// Adds a place, unless the finding already points there.
    pub(super) fn related(mut self, span: Span, message: impl Into<String>) -> Self {
        if span != self.span && self.related.len() < MAX_RELATED && self.related.iter().all(|known| known.span != span)
        {
            self.related.push(Related { span, message: message.into() });
        }
        self
    }

    pub(super) fn also<'u>(self, uses: impl IntoIterator<Item = &'u Use>, message: &str) -> Self {
        uses.into_iter().fold(self, |finding, it| finding.related(it.anchor, message))
    }
}
