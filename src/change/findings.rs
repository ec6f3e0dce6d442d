//! Which findings of the working tree are new, and which of the revision's have been mended.

use std::cell::LazyCell;
use std::path::PathBuf;

use super::edits::Edits;
use super::identity::{self, Identity, Pairing, without_names};
use super::trees::{Tree, Trees};
use super::{Base, KeyChanges};
use crate::analysis::Analysis;
use crate::base::Severity;
use crate::base::source::Span;
use crate::redis::pattern::Pattern;
use crate::rules::finding::Finding;
use crate::rules::{ABSENT_BOUND_RULES, Loss};

pub(super) struct Findings<'a> {
    base: &'a Base,
    keys: &'a KeyChanges,
    old: Vec<Sighting<'a>>,
    new: Vec<Sighting<'a>>,
    is_old: Vec<bool>,
    /// The positions of the revision's findings that have no counterpart.
    gone: Vec<usize>,
}

struct Sighting<'a> {
    analysis: &'a Analysis,
    finding: &'a Finding,
    /// With the name that its key has in the working tree.
    identity: Identity,
    file: PathBuf,
    function: Option<&'a str>,
    code: String,
}

impl<'a> Findings<'a> {
    pub fn between(trees: Trees<'a>, keys: &'a KeyChanges) -> Self {
        let [mut old, new] = Tree::BOTH.map(|tree| sightings(trees, tree));
        for key in old.iter_mut().filter_map(|it| it.identity.key.as_mut()) {
            if let Ok(pattern) = Pattern::parse(key) {
                *key = without_names(&keys.successor(&pattern).to_string());
            }
        }
        let pairing = Pairing::new(&old, &new)
            .by(|it| (&it.identity, &it.file, &it.code))
            .by(|it| (&it.identity, &it.file))
            .by(|it| &it.identity)
            .by_test(|old, new| new.identity.succeeds(&old.identity) && !new.identity.other_keys.is_empty())
            .by(|it| (it.finding.rule, &it.identity.key, &it.identity.field, &it.file))
            // The same call, whose key or field has another name.
            .by(|it| (it.finding.rule, &it.file, it.function, &it.code))
            .by_test(|old, new| old.finding.is_about_total() && old.finding.rule == new.finding.rule);
        // A finding that has become more severe counts as new.
        let is_old = |(old, new): (Option<&Sighting>, &Sighting)| {
            old.is_some_and(|old| old.finding.severity >= new.finding.severity)
        };
        let (is_old, gone) = (pairing.pairs().map(is_old).collect(), pairing.gone().map(|(at, _)| at).collect());
        Self { base: trees.base, keys, old, new, is_old, gone }
    }

    pub fn are_old(&self) -> Vec<bool> {
        self.is_old.clone()
    }

    /// Whether a new warning already says that this write has no bound.
    pub fn reports(&self, analysis: &Analysis, loss: &Loss) -> bool {
        self.fresh().any(|it| {
            std::ptr::eq(it.analysis, analysis)
                && ABSENT_BOUND_RULES.contains(&it.finding.rule)
                && (it.is_about(&loss.key.pattern) || it.points_at(loss.write.anchor))
        })
    }

    /// A finding is not mended if it went with a bound, gave way to another, or is in a file that no longer parses.
    pub fn are_fixed(&self, skipped: &[PathBuf], edits: &Edits, losses: &[(usize, Loss)]) -> Vec<bool> {
        let (present, has_new_settings) = (edits.trees.present, LazyCell::new(|| edits.touch_settings()));
        let is_fixed = |old: &Sighting| {
            let is_unseen = skipped.iter().any(|place| old.file.starts_with(place))
                || old.identity.key.as_ref().is_some_and(|key| self.keys.unseen.contains(key));
            let is_at = |(project, loss): &(usize, Loss)| {
                let (analysis, site) = (&present[*project], loss.write.call.site);
                self.base.mirror(analysis.project().file(site.file).location()) == old.file
                    && function_at(analysis, site) == old.function
                    && !loss.key.pattern.has_text()
            };
            let has_lost_bound = losses.iter().any(|it| old.is_about(&it.1.key.pattern) || is_at(it));
            let is_replaced = self.fresh().any(|new| {
                new.identity.key.is_some()
                    && new.identity.key == old.identity.key
                    && ABSENT_BOUND_RULES.contains(&new.finding.rule)
            });
            self.base.is_target(&old.file)
                && !(is_unseen || has_lost_bound || is_replaced)
                && (self.is_near_edit(old, edits) || *has_new_settings)
        };
        (0..self.old.len()).map(|position| self.gone.contains(&position) && is_fixed(&self.old[position])).collect()
    }

    /// Whether the change has to do with a finding of the revision. If not, keylint has only lost sight of it.
    fn is_near_edit(&self, old: &Sighting, edits: &Edits) -> bool {
        let (program, finding) = (&old.analysis.program, old.finding);
        let function = |span| program.function_at(span).map_or(span, |function| program.item(function).span);
        let mut spans = finding.labels().map(|(span, _)| span).chain([finding.span]).map(function);
        let has_edited_use = |tree| {
            edits.trees.analyses(tree).iter().any(|analysis| {
                let keys = analysis.keyspace.keys.iter().filter(|key| old.is_about(&key.pattern));
                keys.flat_map(|key| analysis.keyspace.around(key))
                    .any(|it| edits.touch_use(tree, analysis.project(), it))
            })
        };
        let changed = self.keys.changed.iter().chain(self.keys.bumped()).map(|(_, new)| new);
        finding.key.is_none()
            || spans.any(|span| edits.touch(Tree::Old, &program.project, span))
            || changed.chain(&self.keys.added).chain(&self.keys.removed).any(|key| old.is_about(&key.pattern))
            || Tree::BOTH.into_iter().any(has_edited_use)
    }

    /// The new warnings and errors.
    fn fresh(&self) -> impl Iterator<Item = &Sighting<'a>> {
        let new = self.new.iter().zip(&self.is_old).filter(|(_, is_old)| !**is_old);
        new.map(|(it, _)| it).filter(|it| it.finding.severity > Severity::Info)
    }
}

impl Sighting<'_> {
    fn is_about(&self, pattern: &Pattern) -> bool {
        let name = without_names(&pattern.to_string());
        pattern.has_text() && self.identity.key.iter().chain(&self.identity.other_keys).any(|key| *key == name)
    }

    fn points_at(&self, span: Span) -> bool {
        self.finding.span == span || self.finding.related.iter().any(|it| it.span == span)
    }
}

fn sightings<'a>(trees: Trees<'a>, tree: Tree) -> Vec<Sighting<'a>> {
    let sighting = |analysis: &'a Analysis, finding: &'a Finding| Sighting {
        analysis,
        finding,
        identity: Identity::of(analysis.project(), finding),
        file: trees.comparable(tree, analysis.project().file(finding.span.file).location()),
        function: function_at(analysis, finding.span),
        code: identity::code_digest(analysis.project(), finding),
    };
    let analyses = trees.analyses(tree).iter();
    analyses.flat_map(|analysis| analysis.findings.iter().map(|finding| sighting(analysis, finding))).collect()
}

fn function_at(analysis: &Analysis, span: Span) -> Option<&str> {
    analysis.program.function_at(span).map(|function| analysis.program.item(function).name.as_str())
}
