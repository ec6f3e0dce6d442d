//! The queue of what is worth running, by how many hops it is from the code that mentions Redis.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::base::Name;
use crate::base::source::FileId;
use crate::index::Edit;
use crate::infer::eval::InContext;
use crate::infer::interp::Engine;
use crate::infer::limits::MAX_HOPS;
use crate::ir::{ItemId, ItemKind, Target};
use crate::lang::Usage;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Task {
    Function(ItemId),
    /// A name that a file or a class binds.
    Binding(ItemId, Name),
    Class(ItemId),
}

#[derive(Default)]
pub(super) struct Reach {
    pub queue: VecDeque<(Task, u8)>,
    /// The fewest hops at which each task was queued.
    pub queued: FxHashMap<Task, u8>,
    /// The top-level statements to run, and the files whose set has grown since they last ran.
    pub statements: BTreeMap<FileId, BTreeSet<u32>>,
    pub stale_bodies: BTreeSet<FileId>,
    /// The functions and classes that hold or give a client, with their hops.
    pub carriers: FxHashMap<ItemId, u8>,
    /// The names whose users have been queued.
    pub exposed: FxHashMap<(ItemId, Name), u8>,
}

impl Reach {
    /// Moves what it knows of a file's items to where an edit has put them.
    pub fn follow_edit(&mut self, edit: &Edit) {
        let moved = |task: Task| match task {
            Task::Function(item) => edit.item(item).map(Task::Function),
            Task::Binding(scope, name) => edit.item(scope).map(|scope| Task::Binding(scope, name)),
            Task::Class(item) => edit.item(item).map(Task::Class),
        };
        self.queued = self.queued.drain().filter_map(|(task, hops)| Some((moved(task)?, hops))).collect();
        self.carriers = self.carriers.drain().filter_map(|(item, hops)| Some((edit.item(item)?, hops))).collect();
        self.exposed =
            self.exposed.drain().filter_map(|((scope, name), hops)| Some(((edit.item(scope)?, name), hops))).collect();
        if let Some(chosen) = self.statements.get_mut(&edit.file) {
            *chosen =
                chosen.iter().filter_map(|&index| Some(edit.item(ItemId { file: edit.file, index })?.index)).collect();
        }
    }

    pub fn everything_in(&mut self, engine: &mut dyn Engine, scope: ItemId, hops: u8) {
        for (child, item) in engine.program().children(scope) {
            match item.kind {
                ItemKind::Function => self.push(engine, Task::Function(child), hops),
                ItemKind::Class | ItemKind::Extension | ItemKind::Scope => {
                    self.push(engine, Task::Class(child), hops);
                    self.everything_in(engine, child, hops);
                }
                ItemKind::Import | ItemKind::GlobImport => {}
                _ => self.visit(engine, child.file, item.span.start as usize, hops),
            }
        }
    }

    pub fn push(&mut self, engine: &mut dyn Engine, task: Task, hops: u8) {
        if hops > MAX_HOPS || self.queued.get(&task).is_some_and(|&known| known <= hops) {
            return;
        }
        if let (Task::Function(function), None) = (&task, self.queued.get(&task)) {
            engine.leads_mut().functions.insert(*function);
        }
        self.queued.insert(task.clone(), hops);
        self.queue.push_back((task, hops));
    }

    /// Queues the items of a file that use a word, in any way or in this one.
    pub fn mention(&mut self, engine: &mut dyn Engine, file: FileId, word: &str, hops: u8, usage: Option<Usage>) {
        for offset in engine.program().mentions_in_code(file, word, usage) {
            self.visit(engine, file, offset, hops);
        }
    }

    /// Queues the item around a mention.
    pub fn visit(&mut self, engine: &mut dyn Engine, file: FileId, offset: usize, hops: u8) {
        let Some(id) = engine.program().runnable_at(file, offset).filter(|_| hops <= MAX_HOPS) else { return };
        let (item, scope) = (engine.program().item(id), engine.program().parent(id));
        match item.kind {
            ItemKind::Function => return self.push(engine, Task::Function(id), hops),
            ItemKind::Class | ItemKind::Extension => return self.push(engine, Task::Class(id), hops),
            ItemKind::Scope | ItemKind::GlobImport => return,
            ItemKind::Import | ItemKind::Statement | ItemKind::Assignment | ItemKind::Compound => {}
        }
        if item.kind != ItemKind::Import && scope.is_file() && self.statements.entry(file).or_default().insert(id.index)
        {
            self.stale_bodies.insert(file);
        }
        let mut names = Vec::new();
        match engine.program().statement(id).filter(|_| item.name.is_empty() && item.kind != ItemKind::Statement) {
            Some(statement) => statement.each_assignment(&mut |target, _, whole| {
                // The module's own name lies before the names that are imported from it.
                let is_about = whole.span.range().contains(&offset)
                    || (item.kind == ItemKind::Import && offset < engine.program().imported_names_start(id));
                let is_on_line = engine.program().leads_on_line(offset, whole.span);
                if let (Target::Name(name), true) =
                    (target, is_about || (is_on_line && item.kind == ItemKind::Compound))
                {
                    names.push(name.clone());
                }
            }),
            None if item.name.is_empty() => {}
            None => names.push(item.name.clone()),
        }
        names.into_iter().for_each(|name| self.push(engine, Task::Binding(scope, name), hops));
    }
}
