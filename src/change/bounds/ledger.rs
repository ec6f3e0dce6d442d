//! The writes of one tree and the commands that bound them, in terms that another tree can be compared with.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::base::source::Span;
use crate::change::identity::Pairing;
use crate::change::trees::{Tree, Trees};
use crate::keyspace::{Bound, Cover, Key, Use};
use crate::redis::commands::{DataType, Effect};
use crate::trace::Access;

#[derive(Default)]
pub(super) struct Ledger<'a> {
    pub writes: Vec<Entry<'a>>,
    /// The commands that set a bound or remove elements.
    pub limits: Vec<Entry<'a>>,
}

/// One command on one key, as reached by one chain of calls.
pub(super) struct Entry<'a> {
    /// Its position among the analyses.
    pub project: usize,
    pub analysis: &'a Analysis,
    pub key: &'a Key,
    pub access: &'a Use,
    /// The identity of the key's pattern; empty if its text is not known.
    pub name: String,
    /// The functions on the way, outermost first.
    pub route: Vec<Function>,
    /// The call's text without white space.
    pub code: String,
    /// How many like entries come before it on the same route.
    rank: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Function {
    pub file: PathBuf,
    /// Innermost first, with its class. Empty outside any function.
    pub names: Vec<String>,
}

impl<'a> Ledger<'a> {
    /// `name_of` gives a key a name that is the same in both trees.
    pub fn of(trees: Trees<'a>, tree: Tree, name_of: &dyn Fn(&Key) -> String) -> Self {
        let comparable = &|location: &Path| trees.comparable(tree, location);
        let (mut writes, mut limits) = (BTreeMap::new(), BTreeMap::new());
        for (project, analysis) in trees.analyses(tree).iter().enumerate() {
            let keys = analysis.keyspace.keys.iter().chain(&analysis.keyspace.nameless);
            for (key, access) in keys.flat_map(|key| key.uses.iter().map(move |it| (key, it))) {
                let is_limit = access.effect == Effect::Shrink || Bound::ALL.iter().any(|&it| access.sets(it));
                let is_write = access.creates() || access.effect == Effect::Replace;
                if access.is_one_off() || access.call.model.is_some() || !is_limit && !is_write {
                    continue;
                }
                let name = if key.pattern.has_text() { name_of(key) } else { String::new() };
                let spans: Vec<_> = access.call.route().map(|&span| analysis.project().order(span)).collect();
                let entry = || Entry {
                    project,
                    analysis,
                    key,
                    access,
                    name: name.clone(),
                    route: access.call.route().map(|&span| Function::at(span, analysis, comparable)).collect(),
                    code: analysis.project().snippet(access.call.site).split_whitespace().collect(),
                    rank: 0,
                };
                let place = || (project, name.clone(), spans.clone());
                if is_limit {
                    limits.entry(place()).or_insert_with(entry);
                }
                if is_write {
                    let known = writes.entry(place()).or_insert_with(entry);
                    if covers(access) > covers(known.access) {
                        (known.key, known.access) = (key, access);
                    }
                }
            }
        }
        Self { writes: ranked(writes.into_values().collect()), limits: ranked(limits.into_values().collect()) }
    }
}

impl Entry<'_> {
    /// The function that makes the call.
    pub fn function(&self) -> &Function {
        &self.route[self.route.len() - 1]
    }

    /// The function that gives the key its name.
    pub fn anchor_function(&self) -> &Function {
        let position = self.access.call.route().position(|&span| span == self.access.anchor);
        position.map_or(self.function(), |position| &self.route[position])
    }

    pub fn is_of(&self, access: &Access) -> bool {
        self.access.call.site == access.call.site && self.access.call.via == access.call.via
    }

    fn kind(&self) -> (&str, Option<DataType>) {
        (&self.name, self.access.call.command.data_type)
    }
}

/// Pairs each command with what it was, through edits to it, to its callers and to the place of its function.
pub(super) fn pair<'e, 'a>(old: &'e [Entry<'a>], new: &'e [Entry<'a>]) -> Pairing<'e, Entry<'a>> {
    let named = |it: &Entry| !it.name.is_empty();
    Pairing::new(old, new)
        .by(|it| (it.kind(), &it.route, &it.code, it.rank))
        .by(|it| (it.kind(), &it.route, &it.code))
        .by(|it| (it.kind(), &it.route))
        .by(|it| (it.kind(), it.function(), &it.code))
        .by(|it| (it.kind(), it.function()))
        .by(|it| (it.kind(), &it.function().names, (it.function().names.is_empty() || !named(it)).then_some(&it.code)))
        .by_test(|old, new| named(old) && old.kind() == new.kind() && old.function().file == new.function().file)
}

impl Function {
    fn at(span: Span, analysis: &Analysis, comparable: &dyn Fn(&Path) -> PathBuf) -> Self {
        let program = &analysis.program;
        let items = program.function_at(span).into_iter().flat_map(|function| program.enclosing(function));
        Self {
            file: comparable(program.project.file(span.file).location()),
            names: items.filter(|it| !it.is_file()).map(|it| program.item(it).name.to_string()).collect(),
        }
    }
}

fn covers(write: &Use) -> [Cover; 2] {
    Bound::ALL.map(|bound| write.cover(bound))
}

fn ranked(mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut seen = BTreeMap::new();
    for entry in &mut entries {
        let count = seen.entry((entry.name.clone(), entry.route.clone())).or_insert(0);
        (entry.rank, *count) = (*count, *count + 1);
    }
    entries
}
