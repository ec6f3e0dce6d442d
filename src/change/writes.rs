//! Tells a change to what is written from a change in how keylint spells it.
//!
//! Patterns are inferred from the whole project. An edit far away can join two into a family, or hide the caller that
//! gave a placeholder its value, while the program writes what it always did.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::KeyState;
use super::edits::Edits;
use super::trees::Tree;
use crate::analysis::Analysis;
use crate::base::source::Span;
use crate::keyspace::{Key, Use};
use crate::redis::pattern::Pattern;

pub(super) struct Writes<'a> {
    edits: &'a Edits<'a>,
    old: Side<'a>,
    new: Side<'a>,
}

struct Side<'a> {
    analyses: &'a [Analysis],
    states: &'a [KeyState],
    /// The identities of each state's writes, by its origin.
    identities: FxHashMap<(usize, usize), BTreeSet<String>>,
    /// The positions of the states that have a write with this identity.
    by_identity: FxHashMap<String, BTreeSet<usize>>,
    /// The same by the text of the client call.
    by_call: FxHashMap<&'a str, BTreeSet<usize>>,
}

#[derive(Clone, Copy)]
struct Write<'a> {
    tree: Tree,
    analysis: &'a Analysis,
    access: &'a Use,
}

impl<'a> Writes<'a> {
    pub fn between(edits: &'a Edits<'a>, old: &'a [KeyState], new: &'a [KeyState]) -> Self {
        let side = |tree, states| Side::of(edits.trees.analyses(tree), states);
        Self { edits, old: side(Tree::Old, old), new: side(Tree::New, new) }
    }

    /// Whether one of the keys that `old` stands for is among those of `new`.
    pub fn are_shared(&self, old: &KeyState, new: &KeyState) -> bool {
        old.project == new.project && !self.old.identities(old).is_disjoint(self.new.identities(new))
    }

    /// Whether the other tree makes each write of this key too, under whatever pattern.
    pub fn persist(&self, tree: Tree, key: &KeyState) -> bool {
        let own = self.side(tree).key(key);
        own.declaration.is_none()
            && own.measured.is_none()
            && self.of(tree, key).all(|write| self.has_copy(write, key) || self.has_other_reading(write, key))
    }

    /// Whether that also holds for every key that it shares a write with, so that no memory has moved between them.
    pub fn persist_all_round(&self, tree: Tree, key: &KeyState) -> bool {
        self.persist(tree, key) && self.sharers(tree, key).all(|it| self.persist(tree.other(), it))
    }

    /// Whether the two differ only in how the same writes are spelt, or in how much is known of them.
    pub fn are_respelt(&self, old: &KeyState, new: &KeyState) -> bool {
        // Readers shape a family too.
        let spellings = |tree, key: &KeyState| {
            let joined: BTreeSet<_> = self.side(tree).key(key).spellings.iter().map(Pattern::identity).collect();
            (key.pattern.identity(), joined, self.of(tree, key).map(Write::spelling).collect::<BTreeSet<_>>())
        };
        let is_untouched = |tree, key| !self.of(tree, key).any(|write| self.is_edited(write));
        let is_only_seen_otherwise =
            || old.has_other_unknowns(new) && is_untouched(Tree::Old, old) && is_untouched(Tree::New, new);
        old.is_kept_like(new)
            && (spellings(Tree::Old, old) != spellings(Tree::New, new) || is_only_seen_otherwise())
            && self.persist_all_round(Tree::Old, old)
            && self.persist_all_round(Tree::New, new)
    }

    fn has_copy(&self, write: Write, key: &KeyState) -> bool {
        let (tree, spelling) = (write.tree.other(), write.spelling());
        let mut twins = self.side(tree).listed(self.side(tree).by_identity.get(&spelling.0));
        twins.any(|twin| twin.is_kept_like(key) && self.of(tree, twin).any(|it| it.spelling() == spelling))
    }

    /// Whether the same code, which no edit touches, writes a wider or a narrower pattern in the other tree.
    fn has_other_reading(&self, write: Write, key: &KeyState) -> bool {
        let tree = write.tree.other();
        let mut twins = self.side(tree).listed(self.side(tree).by_call.get(write.code(write.access.call.site)));
        !self.is_edited(write)
            && twins.any(|twin| {
                let is_reading = |other: Write| {
                    let patterns = [(&write.access.key, &twin.pattern), (&other.access.key, &key.pattern)];
                    patterns.iter().any(|(own, family)| own.may_overlap(family))
                        && write.fields().all(|own| other.fields().any(|field| field.may_overlap(own)))
                        && self.places(other) == self.places(write)
                        && !self.is_edited(other)
                };
                twin.is_kept_like(key) && self.of(tree, twin).any(is_reading)
            })
    }

    fn is_edited(&self, write: Write) -> bool {
        self.edits.touch_use(write.tree, write.analysis.project(), write.access)
    }

    /// The client call, and the call that names the family.
    fn places<'w>(&self, write: Write<'w>) -> [(PathBuf, &'w str); 2] {
        [write.access.call.site, write.access.family_anchor].map(|span| {
            let location = write.analysis.project().file(span.file).location();
            (self.edits.trees.comparable(write.tree, location), write.code(span))
        })
    }

    /// The keys of the other tree that have a write in common with this one.
    fn sharers(&self, tree: Tree, key: &KeyState) -> impl Iterator<Item = &'a KeyState> {
        let other = self.side(tree.other());
        let positions = self.side(tree).identities(key).iter().filter_map(|it| other.by_identity.get(it));
        let positions: BTreeSet<_> = positions.flatten().collect();
        positions.into_iter().map(|&at| &other.states[at]).filter(|it| it.project == key.project)
    }

    fn of(&self, tree: Tree, key: &KeyState) -> impl Iterator<Item = Write<'a>> + use<'a> {
        let side = self.side(tree);
        let analysis = &side.analyses[key.origin.0];
        stored_by(side.key(key)).map(move |access| Write { tree, analysis, access })
    }

    fn side(&self, tree: Tree) -> &Side<'a> {
        if tree == Tree::Old { &self.old } else { &self.new }
    }
}

impl<'a> Side<'a> {
    fn of(analyses: &'a [Analysis], states: &'a [KeyState]) -> Self {
        let (identities, by_identity, by_call) = Default::default();
        let mut side = Self { analyses, states, identities, by_identity, by_call };
        for (position, state) in states.iter().enumerate() {
            let mut identities = BTreeSet::new();
            for access in stored_by(side.key(state)) {
                let code = analyses[state.origin.0].project().snippet(access.call.site);
                side.by_call.entry(code).or_default().insert(position);
                identities.insert(access.key.identity());
            }
            for identity in &identities {
                side.by_identity.entry(identity.clone()).or_default().insert(position);
            }
            side.identities.insert(state.origin, identities);
        }
        side
    }

    fn identities(&self, state: &KeyState) -> &BTreeSet<String> {
        &self.identities[&state.origin]
    }

    fn key(&self, state: &KeyState) -> &'a Key {
        &self.analyses[state.origin.0].keyspace.keys[state.origin.1]
    }

    fn listed(&self, positions: Option<&BTreeSet<usize>>) -> impl Iterator<Item = &'a KeyState> {
        positions.into_iter().flatten().map(|&at| &self.states[at])
    }
}

impl<'a> Write<'a> {
    /// The identities of its key and of its fields.
    fn spelling(self) -> (String, BTreeSet<String>) {
        (self.access.key.identity(), self.fields().map(Pattern::identity).collect())
    }

    fn fields(self) -> impl Iterator<Item = &'a Pattern> {
        self.access.call.fields.iter().map(|field| &field.name)
    }

    fn code(self, span: Span) -> &'a str {
        self.analysis.project().snippet(span)
    }
}

fn stored_by(key: &Key) -> impl Iterator<Item = &Use> {
    key.uses.iter().filter(|it| it.creates() && !it.is_dormant)
}
