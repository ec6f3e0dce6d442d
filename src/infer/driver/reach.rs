//! The queue of what is worth running, by how many hops it is from the code that mentions Redis.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use super::exploration::moved;
use crate::base::Name;
use crate::base::source::FileId;
use crate::index::{Edit, Program, Usage};
use crate::infer::limits::MAX_HOPS;
use crate::infer::state::Leads;
use crate::ir::{Expr, ExprKind, ItemId, ItemKind, Node};
use crate::trace::{Cause, Gap};

/// The hops of what nothing leads to, and is run only because everything is.
pub(super) const UNREACHED: u8 = MAX_HOPS + 1;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Task {
    Function(ItemId),
    /// A name that a file or a class binds.
    Binding(ItemId, Name),
    Class(ItemId),
}

#[derive(Default)]
pub(super) struct Reach {
    /// What the next round will be given.
    pub leads: Leads,
    pub pending: FxHashSet<Task>,
    /// The fewest hops at which each task was queued.
    pub hops: FxHashMap<Task, u8>,
    /// The top-level statements to run.
    pub statements: BTreeMap<FileId, BTreeSet<u32>>,
    /// The names whose users have been queued, with their hops.
    pub exposed: FxHashMap<(ItemId, Name), u8>,
    /// Those of them that are members whose name and class are both in too many files to look through.
    pub too_common: FxHashSet<(ItemId, Name)>,
    /// The classes with such a member that have too many subclasses to look through.
    pub taken_alone: FxHashSet<ItemId>,
}

impl Task {
    pub fn item(&self) -> ItemId {
        let (Task::Function(item) | Task::Binding(item, _) | Task::Class(item)) = self;
        *item
    }

    fn after_edit(self, edit: &Edit) -> Option<Task> {
        let item = edit.item(self.item())?;
        Some(match self {
            Task::Function(_) => Task::Function(item),
            Task::Binding(_, name) => Task::Binding(item, name),
            Task::Class(_) => Task::Class(item),
        })
    }
}

impl Reach {
    /// Moves what it knows of a file's items to where an edit has put them.
    pub fn follow_edit(&mut self, edit: &Edit) {
        self.hops = self.hops.drain().filter_map(|(task, hops)| Some((task.after_edit(edit)?, hops))).collect();
        self.exposed =
            self.exposed.drain().filter_map(|((scope, name), hops)| Some(((edit.item(scope)?, name), hops))).collect();
        self.taken_alone = moved(take(&mut self.taken_alone), edit);
        if let Some(chosen) = self.statements.get_mut(&edit.file) {
            *chosen =
                chosen.iter().filter_map(|&index| Some(edit.item(ItemId { file: edit.file, index })?.index)).collect();
        }
        let Leads { functions, standalone, open, heavy, givers, given, carriers, methods, .. } = &mut self.leads;
        *given = given.drain().filter_map(|(item, client)| Some((edit.item(item)?, client))).collect();
        *open = open.drain().filter_map(|(item, opening)| Some((edit.item(item)?, opening))).collect();
        [functions, standalone, heavy, givers, carriers]
            .into_iter()
            .for_each(|items| *items = moved(take(items), edit));
        methods.values_mut().for_each(|known| *known = moved(take(known), edit));
    }

    /// The classes and files at which a limit stopped the search.
    pub fn gaps(&self, program: &Program) -> impl Iterator<Item = Gap> {
        let too_far = self.exposed.iter().filter(|(_, hops)| **hops > MAX_HOPS);
        let too_far =
            too_far.map(|((scope, name), _)| (program.own_member(*scope, name).unwrap_or(*scope), Cause::Holders));
        // An import only passes a name on.
        let too_far = too_far.filter(|(item, _)| !item.is_file() && program.item(*item).kind != ItemKind::Import);
        let too_wide = self.taken_alone.iter().map(|&class| (class, Cause::Subclasses));
        too_far.chain(too_wide).map(|(item, cause)| Gap::at(program.item(item).span, cause))
    }

    /// Takes the pending tasks of one kind, in an order that files and positions have no part in.
    pub fn take_pending(&mut self, program: &Program, is_wanted: impl Fn(&Task) -> bool) -> Vec<(Task, u8)> {
        let mut tasks: Vec<_> = self.pending.extract_if(is_wanted).collect();
        tasks.sort_by_cached_key(|task| {
            (if let Task::Binding(_, name) = task { Some(name.clone()) } else { None }, program.name_order(task.item()))
        });
        tasks.into_iter().map(|task| (task.clone(), self.hops[&task])).collect()
    }

    pub fn everything_in(&mut self, program: &Program, scope: ItemId, hops: u8) {
        for (child, item) in program.children(scope) {
            if !matches!(item.kind, ItemKind::Import | ItemKind::GlobImport) {
                self.visit(program, child, None, hops);
            }
            if matches!(item.kind, ItemKind::Class | ItemKind::Extension | ItemKind::Scope) {
                self.everything_in(program, child, hops);
            }
        }
    }

    /// Has a task done, or done again.
    pub fn push(&mut self, task: Task, hops: u8) {
        self.hops.entry(task.clone()).and_modify(|known| *known = hops.min(*known)).or_insert(hops);
        self.pending.insert(task);
    }

    /// Queues the items of a file that use a word, in any way or in this one.
    pub fn mention(&mut self, program: &Program, file: FileId, word: &str, hops: u8, usage: Option<Usage>) {
        for item in program.items_at(file, program.occurrences(file, word)) {
            if usage.is_none_or(|usage| program.uses(item, word, usage)) {
                self.visit(program, item, Some(word), hops);
            }
        }
    }

    /// Queues an item, and the names that it binds to something with this word in it.
    pub fn visit(&mut self, program: &Program, inner: ItemId, word: Option<&str>, hops: u8) {
        let id = program.outermost(inner);
        let (item, scope) = (program.item(id), program.parent(id));
        match item.kind {
            ItemKind::Function => return self.push(Task::Function(id), hops),
            ItemKind::Class | ItemKind::Extension => return self.push(Task::Class(id), hops),
            ItemKind::Scope | ItemKind::GlobImport => return,
            ItemKind::Import | ItemKind::Statement | ItemKind::Assignment | ItemKind::Compound => {}
        }
        if item.kind != ItemKind::Import && scope.is_file() {
            self.statements.entry(id.file).or_default().insert(id.index);
            self.push(Task::Function(scope), hops);
        }
        if !item.name.is_empty() {
            return self.push(Task::Binding(scope, item.name.clone()), hops);
        }
        let Some(statement) = program.statement(id).filter(|_| item.kind != ItemKind::Statement) else { return };
        let offsets = word.map(|word| program.occurrences_in(id, word));
        statement.each_assignment(&mut |target, value, whole| {
            let imports_it = |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Import(_, path), .. }) if path.iter().any(|step| Some(&**step) == word));
            if offsets.as_ref().is_none_or(|offsets| offsets.iter().any(|at| whole.span.range().contains(at))) || value.has(imports_it) {
                target.each_name(&mut |name| self.push(Task::Binding(scope, name.clone()), hops));
            }
        });
    }
}
