//! The interpreter's state: what it has learnt about the project, and the run in progress.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashSet;

use super::builder::Builder;
use super::symbol::{Symbol, hash};
use super::value::{Argument, Closure, Entry, Fields, ItemId, Presence, Sequence, Value};
use super::{Guard, Settings, Trace, caches, classes, names, receivers, script, search, survey};
use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::index::Program;
use crate::index::filter::WordHash;
use crate::ir::{Item, ItemKind, Module};

/// After this many steps in one root, only calls that reach Redis or make keys are followed.
const ROOT_STEPS: u64 = 4_000;
/// After this many times as many, none is.
const FAR_OUT: u64 = 5;
/// The same for a run that only looks for a value.
const SURVEY_STEPS: u64 = 400;
/// After this many, the root is abandoned.
pub(super) const MAX_STEPS: u64 = 2_000_000;
/// How deep runs that look for a value may nest.
const MAX_NESTED_RUNS: usize = 24;

pub(super) struct Machine<'p> {
    pub program: &'p Program,
    pub layout: &'p search::Layout,
    pub settings: Settings<'p>,
    pub run: Run,
    pub names: names::Memory,
    pub classes: classes::Memory,
    pub surveys: survey::Memory,
    pub search: search::Memory,
    pub receivers: receivers::Memory,
    pub scripts: script::Memory,
    pub caches: caches::Memory,
    pub economy: super::economy::Memory,
    /// Functions that reach Redis, or are suspected to.
    pub hot: FxHashSet<ItemId>,
    /// The names of the functions that do, and of their classes.
    pub hot_names: FxHashSet<(search::Unit, WordHash)>,
    /// The names of the fields that hold a client.
    pub hot_fields: FxHashSet<(search::Unit, Name)>,
    /// The steps of the present root, with those of every run that it has started.
    pub task_steps: u64,
    clock: u64,
    nested_runs: usize,
    /// Instances can hold each other, so their fields are cleared when the machine is dropped.
    instances: Vec<Weak<Fields>>,
}

#[derive(Default)]
pub(super) struct Run {
    /// A muted run looks for values and records no access.
    pub is_muted: bool,
    /// A survey is a muted run that puts off every call that it can.
    pub is_survey: bool,
    /// Where its root is.
    pub unit: search::Unit,
    /// Values made before this belong to another run, and are never changed.
    pub started: u64,
    pub steps: u64,
    pub frames: Vec<Frame>,
    pub guards: Vec<Guard>,
    /// The branches and loops that are open: when each began, and how often its inside runs.
    pub regions: Vec<(u64, Presence)>,
    pub trace: Trace,
    pub calls: u32,
    pub open_methods: u32,
    /// The calls whose replies were changed in place.
    pub changed_replies: Vec<u32>,
    /// Functions that were followed to their end.
    pub entered: Vec<ItemId>,
    /// Functions on the way to an access.
    pub effective: Vec<ItemId>,
    /// Functions that were not thought worth following.
    pub passed_over: Vec<ItemId>,
    /// Functions that reach Redis and were not followed, so that they must stand as roots.
    pub cut_offs: Vec<ItemId>,
    pub builders: Vec<Rc<Builder>>,
    pub closures: Vec<Closure>,
    pub escapes: Vec<Value>,
    pub notes: survey::Notes,
    /// The literals that each instance's text form is made of.
    pub rendered: Vec<(u64, Span)>,
    /// The origins of the symbols that are being turned into a pattern.
    pub unfolding: Vec<u64>,
    pub script: Option<script::Invocation>,
    /// The connection that a transcript is typed into.
    pub terminal: Option<Rc<super::client::Client>>,
    /// Whether a key's text or a TTL is left to the root's callers.
    pub is_open: bool,
    pub is_locked: bool,
    /// Whether a client was given to a function that is not known.
    pub has_passed_client: bool,
}

pub(super) struct Frame {
    pub locals: Locals,
    pub home: ItemId,
    pub language: Language,
    pub function: Option<ItemId>,
    pub call: Option<Rc<CallRecord>>,
    pub receiver: Option<Value>,
    pub flow: Flow,
    /// How many `return`s and `break`s have been passed.
    pub exits: u32,
    pub returned: Value,
    pub yielded: Option<Rc<Sequence>>,
    pub started: u64,
    /// The locals at each `break` of the loops that are open.
    pub breaks: Vec<Locals>,
    pub globals: Vec<Name>,
}

pub(super) struct CallRecord {
    pub site: Span,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flow {
    Normal,
    Break,
    Return,
    Raise,
}

#[derive(Clone, Default)]
pub(super) struct Locals(pub Vec<(Name, Value)>);

impl Locals {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().rev().find(|(local, _)| local == name).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: &Name, value: Value) {
        match self.0.iter_mut().rev().find(|(local, _)| local == name) {
            Some((_, slot)) => *slot = value,
            None => self.0.push((name.clone(), value)),
        }
    }

    pub fn merge(&mut self, other: Locals) {
        for (position, (name, value)) in other.0.into_iter().enumerate() {
            // Both usually descend from one list, so names keep their positions.
            let aligned = self.0.get(position).is_some_and(|(local, _)| *local == name).then_some(position);
            match aligned.or_else(|| self.0.iter().position(|(local, _)| *local == name)) {
                Some(at) => self.0[at].1 = std::mem::take(&mut self.0[at].1).join(value),
                None => self.0.push((name, value)),
            }
        }
    }
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program, layout: &'p search::Layout, settings: Settings<'p>) -> Self {
        Self {
            layout,
            program,
            settings,
            run: Run::default(),
            names: Default::default(),
            classes: Default::default(),
            surveys: Default::default(),
            search: Default::default(),
            receivers: Default::default(),
            scripts: Default::default(),
            caches: Default::default(),
            economy: Default::default(),
            hot: FxHashSet::default(),
            hot_names: FxHashSet::default(),
            hot_fields: FxHashSet::default(),
            task_steps: 0,
            clock: 0,
            nested_runs: 0,
            instances: Vec::new(),
        }
    }

    pub fn module(&self, item: ItemId) -> &'p Module {
        self.program.module(item.file).expect("an item comes from a module that was loaded")
    }

    pub fn item(&self, item: ItemId) -> &'p Item {
        self.module(item).item(item.index)
    }

    pub fn text_of(&self, item: ItemId) -> &'p str {
        self.module(item).text_of(item.index)
    }

    pub fn parent(&self, item: ItemId) -> ItemId {
        ItemId { index: self.item(item).parent, ..item }
    }

    pub fn children(&self, item: ItemId) -> impl DoubleEndedIterator<Item = (ItemId, &'p Item)> + use<'p> {
        let module = self.module(item);
        module.item(item.index).children.iter().map(move |&index| (ItemId { index, ..item }, module.item(index)))
    }

    /// An item and those around it, ending with its file.
    pub fn enclosing(&self, item: ItemId) -> impl Iterator<Item = ItemId> + use<'p> {
        let module = self.module(item);
        std::iter::successors(Some(item), move |item| {
            (item.index != 0).then(|| ItemId { index: module.item(item.index).parent, ..*item })
        })
    }

    /// The class or `impl` block that an item is written in.
    pub fn owner(&self, item: ItemId) -> Option<ItemId> {
        self.enclosing(item).find(|&outer| matches!(self.item(outer).kind, ItemKind::Class | ItemKind::Extension))
    }

    pub fn frame(&self) -> &Frame {
        self.run.frames.last().expect("a run always has a frame")
    }

    pub fn frame_mut(&mut self) -> &mut Frame {
        self.run.frames.last_mut().expect("a run always has a frame")
    }

    pub fn language(&self) -> Language {
        self.frame().language
    }

    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// A symbol that equals no other.
    pub fn fresh(&mut self, name: &str) -> Symbol {
        Symbol::new(hash(("fresh", self.tick())), name)
    }

    pub fn unknown(&mut self) -> Value {
        self.fresh("value").into()
    }

    pub fn sequence(&mut self, entries: Vec<Entry>) -> Rc<Sequence> {
        Rc::new(Sequence { created: self.tick(), entries: RefCell::new(entries) })
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(self.sequence(items.into_iter().map(|item| Entry::item(item, Presence::Once)).collect()))
    }

    /// A list of any number of values like `item`.
    pub fn many(&mut self, item: Value) -> Value {
        Value::List(self.sequence(vec![Entry::item(item, Presence::Many(None))]))
    }

    pub fn new_fields(&mut self) -> Rc<Fields> {
        let fields = Rc::default();
        if self.instances.len() == self.instances.capacity() {
            self.instances.retain(|instance| instance.strong_count() > 0);
            self.instances.reserve(self.instances.len());
        }
        self.instances.push(Rc::downgrade(&fields));
        fields
    }

    /// How often the current point is reached for each time that something made at `created` is.
    pub fn presence_since(&self, created: u64) -> Presence {
        let inner = self.run.regions.iter().filter(|(began, _)| *began > created);
        inner.fold(Presence::Once, |outer, &(_, presence)| outer.and(presence))
    }

    pub fn is_shared(&self, created: u64) -> bool {
        created < self.run.started
    }

    pub fn is_out_of_steps(&self) -> bool {
        self.run.steps > if self.run.is_muted { SURVEY_STEPS } else { ROOT_STEPS }
    }

    pub fn is_far_out_of_steps(&self) -> bool {
        self.run.steps / FAR_OUT > if self.run.is_muted { SURVEY_STEPS } else { ROOT_STEPS }
    }

    pub fn push_frame(&mut self, home: ItemId, language: Language) {
        let frame = Frame {
            locals: Locals::default(),
            home,
            language,
            function: None,
            call: None,
            receiver: None,
            flow: Flow::Normal,
            exits: 0,
            returned: Value::Never,
            yielded: None,
            started: self.tick(),
            breaks: Vec::new(),
            globals: Vec::new(),
        };
        self.run.frames.push(frame);
    }

    /// Does `work` in a run of its own, with names looked up from `home`, and returns that run too.
    pub fn separately<T>(&mut self, home: ItemId, is_muted: bool, work: impl FnOnce(&mut Self) -> T) -> (T, Run) {
        let run = Run { is_muted, unit: self.unit_of(home.file), started: self.tick(), ..Run::default() };
        let outer = std::mem::replace(&mut self.run, run);
        self.nested_runs += 1;
        self.push_frame(home, self.module(home).language);
        let result = work(self);
        self.nested_runs -= 1;
        (result, std::mem::replace(&mut self.run, outer))
    }

    /// Looks for a value, unless such searches are already nested too deeply.
    pub fn quietly<T>(&mut self, home: ItemId, work: impl FnOnce(&mut Self) -> T) -> Option<(T, Run)> {
        (self.nested_runs < MAX_NESTED_RUNS).then(|| self.separately(home, true, work))
    }

    /// Forgets the runs that a panic interrupted.
    pub fn recover(&mut self) {
        (self.run, self.nested_runs) = (Run::default(), 0);
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        self.instances.iter().filter_map(Weak::upgrade).for_each(|fields| drop(fields.take()));
    }
}
