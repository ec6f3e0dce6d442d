//! What the working tree changes against a git revision. Both are analysed whole, and one is subtracted from the other.

mod base;
pub(crate) mod baseline;
mod bounds;
mod edits;
mod findings;
mod git;
mod hazards;
pub(crate) mod identity;
mod key_state;
mod keys;
mod renames;
mod snapshot;
mod trees;
mod versions;
mod writes;

pub(crate) use self::base::Base;
use self::edits::Edits;
use self::findings::Findings;
pub(crate) use self::hazards::{Hazard, VERSION_BUMP};
pub(crate) use self::key_state::KeyState;
pub(crate) use self::keys::KeyChanges;
use self::trees::{Tree, Trees};
use self::writes::Writes;
use crate::analysis::{self, Analysis};
use crate::project::config::Increase;
use crate::project::{CONFIG_NAME, Project};
use crate::rules::finding::Finding;
use crate::rules::{Addition, Selection};

pub(crate) struct Change {
    pub base: Base,
    /// For each finding of the working tree, whether the revision has it too.
    pub is_old: Vec<bool>,
    pub keys: KeyChanges,
    pub hazards: Vec<Hazard>,
    /// For each finding of the revision, whether it has been mended.
    is_fixed: Vec<bool>,
    /// For each analysis of the working tree, the findings of the rules about a change.
    own_findings: Vec<Vec<Finding>>,
}

impl Change {
    /// `limit` takes the place of each project's `max-increase`, and holds for them all together.
    pub fn between(base: Base, present: &[Analysis], selection: &Selection, limit: Option<Increase>) -> Self {
        let trees = Trees { base: &base, present };
        let skipped: Vec<_> = present.iter().flat_map(|it| &it.skipped).map(|it| base.mirror(&it.location)).collect();
        let [old, new] = Tree::BOTH.map(|tree| key_state::states(trees, tree));
        let edits = Edits::between(trees);
        let keys = KeyChanges::between(&old, &new, &Writes::between(&edits, &old, &new), &skipped);
        let losses = bounds::losses(trees, &keys);
        let findings = Findings::between(trees, &keys);
        let own_findings = present.iter().enumerate().map(|(position, analysis)| {
            let own = losses.iter().filter(|(project, _)| *project == position).map(|(_, loss)| loss);
            let unreported: Vec<_> = own.filter(|loss| !findings.reports(analysis, loss)).collect();
            let addition = addition(&base, &keys, (position, analysis), limit);
            let mut found = analysis.subject().check_change(&unreported, addition.as_ref(), selection);
            let is_shown = |span| base.is_target(&base.mirror(analysis.project().file(span).location()));
            // The limit is on the whole project, as the total is.
            found.retain(|it| {
                it.is_about_total() || is_shown(it.span.file) || it.labels().any(|(span, _)| is_shown(span.file))
            });
            found
        });
        Self {
            own_findings: own_findings.collect(),
            is_old: findings.are_old(),
            is_fixed: findings.are_fixed(&skipped, &edits, &losses),
            hazards: hazards::find(&keys),
            keys,
            base,
        }
    }

    /// Adds the findings of the rules about a change. Do it last, since `is_old` goes by position.
    pub fn add_findings(&mut self, present: &mut [Analysis]) {
        for (analysis, found) in present.iter_mut().zip(self.own_findings.drain(..)) {
            analysis.findings.extend(found);
            analysis.findings.sort_by_key(|finding| analysis.program.project.order(finding.span));
        }
    }

    /// Findings of the revision, at the places that they had there.
    pub fn fixed(&self) -> impl Iterator<Item = (&Project, &Finding)> {
        analysis::findings(&self.base.analyses).zip(&self.is_fixed).filter(|(_, is_fixed)| **is_fixed).map(|(it, _)| it)
    }
}

/// None unless there is a limit, and the key that adds the most under it is this project's.
fn addition<'a>(
    base: &Base,
    keys: &KeyChanges,
    (position, analysis): (usize, &'a Analysis),
    shared_limit: Option<Increase>,
) -> Option<Addition<'a>> {
    let settings = base.mirror(&analysis.project().root.join(CONFIG_NAME));
    let (limit, set_at, scope) = match shared_limit {
        Some(limit) => (limit, None, None),
        None => analysis.config.max_increase.map(|(limit, span)| (limit, Some(span), Some(settings.as_path())))?,
    };
    let (total, (key, bytes)) = (keys.total(scope), keys.dearest(scope).filter(|(key, _)| key.origin.0 == position)?);
    let dearest = (&analysis.keyspace.keys[key.origin.1], bytes);
    Some(Addition { bytes: total.bytes, money: total.money, dearest, limit, set_at })
}
