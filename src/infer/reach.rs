//! Decides what is worth running, by following names outward from the code that mentions Redis.
//!
//! A *carrier* is a name that holds or returns a client, or an instance whose methods reach one.
//! Whatever mentions a carrier is run, and may turn out to define the next carrier.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use super::edit::Edit;
use super::machine::Machine;
use super::receivers;
use super::search::is_in_comment;
use super::symbol::Symbol;
use super::value::{Callable, ItemId, Value};
use crate::base::source::FileId;
use crate::base::words;
use crate::base::{Language, Name};
use crate::clients::{self, Library};
use crate::index::filter::{WordFilter, WordHash};
use crate::ir::{ItemKind, Target};
use crate::lang::rust::modules;
use crate::project::{file_name, folder_of};

/// How many callers and holders away from a Redis call the search goes.
pub(super) const MAX_HOPS: u8 = 6;
/// Where callers can add only detail, the search starts this near to its end.
pub(super) const LAST_HOPS: u8 = MAX_HOPS - 1;
const POPULAR_FILES: usize = 24;
const STORE_WORDS: &[&str] = &["redis", "valkey", "cache", "store", "storage", "client", "state", "context", "pool"];
/// A method's name is searched for in its whole unit if no more files than this have it; a long name in more.
const RARE_FILES: usize = 24;
const SPECIFIC_FILES: usize = 200;

static CLIENT_WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(?i:redis|valkey)|fred::|rustis::|Glide(?:Cluster)?Client").expect("the expression is valid")
});
static DISTINCTIVE: LazyLock<Vec<(&str, WordHash)>> =
    LazyLock::new(|| clients::DISTINCTIVE.iter().map(|name| (*name, WordHash::of(name))).collect());

/// Whether a file names a client library, or calls a method that only a client has.
pub(crate) fn is_seed(text: &str, filter: &WordFilter) -> bool {
    let likely = DISTINCTIVE.iter().filter(|(_, hash)| filter.may_hold(*hash));
    client_words(text).next().is_some() || likely.into_iter().any(|(name, _)| method_calls(text, name).next().is_some())
}

fn client_words(text: &str) -> impl Iterator<Item = usize> {
    const OTHER_WORDS: [&str; 5] = ["tribut", "play", "cover", "patch", "count"];
    let is_other = |end: usize| {
        OTHER_WORDS.iter().any(|rest| {
            text.get(end..end + rest.len()).is_some_and(|it| it.eq_ignore_ascii_case(rest))
                && !text[end..].starts_with('C')
        })
    };
    CLIENT_WORD.find_iter(text.as_bytes()).filter(move |found| !is_other(found.end())).map(|found| found.start())
}

fn method_calls<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> {
    words::occurrences(text, name)
        .filter(move |&at| text[..at].ends_with('.') && text[at + name.len()..].starts_with(['(', ':']))
}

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
    carriers: FxHashMap<ItemId, u8>,
    exposed: FxHashMap<(ItemId, Name), u8>,
}

impl Reach {
    pub fn seed(&mut self, machine: &mut Machine) {
        let program = machine.program;
        let mut files: Vec<_> = program.files().filter(|&file| program.is_seed(file)).collect();
        files.sort_by_key(|&file| program.project.path(file));
        for file in files {
            let (Some(module), text) = (program.module(file), program.project.file(file).text_or_empty()) else {
                continue;
            };
            let likely = DISTINCTIVE.iter().filter(|(_, hash)| program.may_mention(file, *hash));
            let mut offsets: Vec<_> =
                client_words(text).chain(likely.flat_map(|(name, _)| method_calls(text, name))).collect();
            if module.language == Language::Python {
                offsets.extend(receivers::sibling_calls(text));
            }
            offsets.sort_unstable();
            offsets
                .into_iter()
                .filter(|&at| !is_in_comment(text, at) && !super::search::is_in_prose(text, at))
                .for_each(|at| self.visit(machine, file, at, 0));
            // Rust is parsed whole in any case, and a trait's import lets any function use it.
            if module.language != Language::Python {
                self.everything_in(machine, ItemId { file, index: 0 }, 0);
            }
        }
        let wrappers = machine.settings.wrappers.iter().filter_map(|wrapper| wrapper.path.rsplit(['.', ':']).next());
        let mut elsewhere: Vec<_> = wrappers.map(|name| (name, name)).collect();
        elsewhere
            .extend([("django", "cache"), ("django", "caches")].into_iter().filter(|_| machine.has_django_cache()));
        elsewhere.extend([("flask_caching", "Cache"), ("flask_cache", "Cache")]);
        for file in machine.sources() {
            if machine.settings.is_eager && program.module(file).is_some() {
                self.everything_in(machine, ItemId { file, index: 0 }, MAX_HOPS);
            }
            for (_, word) in
                elsewhere.iter().filter(|(sign, word)| program.mentions(file, sign) && program.mentions(file, word))
            {
                self.mention(machine, file, word, 0, false);
            }
        }
    }

    /// Moves what it knows of a file's items to where an edit has put them.
    pub fn follow(&mut self, edit: &Edit) {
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

    fn everything_in(&mut self, machine: &mut Machine, scope: ItemId, hops: u8) {
        for (child, item) in machine.children(scope) {
            match item.kind {
                ItemKind::Function => self.push(machine, Task::Function(child), hops),
                ItemKind::Class | ItemKind::Extension | ItemKind::Scope => {
                    self.push(machine, Task::Class(child), hops);
                    self.everything_in(machine, child, hops);
                }
                ItemKind::Import | ItemKind::GlobImport => {}
                _ => self.visit(machine, child.file, item.span.start as usize, hops),
            }
        }
    }

    pub fn push(&mut self, machine: &mut Machine, task: Task, hops: u8) {
        if hops > MAX_HOPS || self.queued.get(&task).is_some_and(|&known| known <= hops) {
            return;
        }
        if let (Task::Function(function), None) = (&task, self.queued.get(&task)) {
            machine.hot.insert(*function);
        }
        self.queued.insert(task.clone(), hops);
        self.queue.push_back((task, hops));
    }

    fn mention(&mut self, machine: &mut Machine, file: FileId, word: &str, hops: u8, is_member: bool) {
        if !machine.program.mentions(file, word) {
            return;
        }
        let text = machine.program.project.file(file).text_or_empty();
        let fits = |at: &usize| {
            !is_in_comment(text, *at)
                && !super::search::is_in_prose(text, *at)
                && (!is_member || text[..*at].ends_with(['.', ':', '"', '\'']))
        };
        machine
            .program
            .occurrences(file, word)
            .into_iter()
            .filter(fits)
            .for_each(|at| self.visit(machine, file, at, hops));
    }

    /// Queues the item around a mention.
    fn visit(&mut self, machine: &mut Machine, file: FileId, offset: usize, hops: u8) {
        let Some(id) = machine.runnable_at(file, offset).filter(|_| hops <= MAX_HOPS) else { return };
        let (item, scope) = (machine.item(id), machine.parent(id));
        match item.kind {
            ItemKind::Function => return self.push(machine, Task::Function(id), hops),
            ItemKind::Class | ItemKind::Extension => return self.push(machine, Task::Class(id), hops),
            ItemKind::Scope | ItemKind::GlobImport => return,
            ItemKind::Import | ItemKind::Statement | ItemKind::Assignment | ItemKind::Compound => {}
        }
        if item.kind != ItemKind::Import
            && scope.index == 0
            && self.statements.entry(file).or_default().insert(id.index)
        {
            self.stale_bodies.insert(file);
        }
        let mut names = Vec::new();
        match machine.statement(id).filter(|_| item.name.is_empty() && item.kind != ItemKind::Statement) {
            Some(statement) => statement.each_assignment(&mut |target, _, whole| {
                // The module's own name lies before the names that are imported from it.
                let is_about = whole.span.range().contains(&offset)
                    || (item.kind == ItemKind::Import && offset < machine.imported_names_start(id));
                let is_on_line = offset < whole.span.start as usize
                    && !machine.module(id).text[offset..whole.span.start as usize].contains('\n');
                if let (Target::Name(name), true) =
                    (target, is_about || (is_on_line && item.kind == ItemKind::Compound))
                {
                    names.push(name.clone());
                }
            }),
            None => names.extend((!item.name.is_empty()).then(|| item.name.clone())),
        }
        names.into_iter().for_each(|name| self.push(machine, Task::Binding(scope, name), hops));
    }

    /// How many more hops away the users of this value are, if it is a carrier.
    pub fn distance(&self, machine: &mut Machine, value: &Value) -> Option<u8> {
        let language = machine.language();
        let is_client = |value: &Value| match value {
            Value::Client(_) | Value::Builder(_) | Value::Script(..) => Some(()),
            Value::External(path) => Library::of_path(language, path)?.export(path.rsplit('.').next()?).map(drop),
            _ => None,
        };
        let distances = value.alternatives().iter().filter_map(|value| match value {
            Value::Object(object) | Value::Class(object) => {
                let lineage = machine.lineage(object.class);
                lineage
                    .classes
                    .iter()
                    .any(|class| self.carriers.contains_key(class))
                    .then_some(u8::from(matches!(value, Value::Object(_))))
            }
            Value::Function(callable) => match &**callable {
                Callable::Closure(closure) => closure.item.filter(|item| self.carriers.contains_key(item)).map(|_| 0),
                Callable::Method(receiver, ..) | Callable::Partial(receiver, ..) => is_client(receiver).map(|()| 0),
            },
            Value::Symbol(symbol)
                if symbol.is_input && symbol.declared.is_none() && receivers::names_client(&symbol.name) =>
            {
                Some(0)
            }
            Value::Symbol(symbol) if machine.is_deferred(symbol) => match machine.force(value) {
                Value::Symbol(_) => None,
                forced => self.distance(machine, &forced.filter(|it| it.as_symbol().is_none())),
            },
            other => other.find(1, &is_client).map(|()| 0),
        });
        distances.min()
    }

    pub fn examine_binding(&mut self, machine: &mut Machine, scope: ItemId, name: &Name, hops: u8) {
        let distance = machine
            .separately(scope, true, |machine| {
                machine.member(scope, name).and_then(|value| self.distance(machine, &value))
            })
            .0;
        if let Some(distance) = distance {
            self.expose(machine, scope, name, hops + distance);
        }
    }

    /// A class is a carrier if it derives from one, or declares a field that is one.
    pub fn examine_class(&mut self, machine: &mut Machine, class: ItemId, hops: u8) {
        match machine.item(class).kind {
            ItemKind::Class => {}
            ItemKind::Extension if machine.separately(class, true, |machine| machine.extended(class)).0.is_none() => {
                return self.everything_in(machine, class, hops);
            }
            _ => return,
        }
        if machine.separately(class, true, |machine| machine.client_base(class)).0.is_some() {
            self.everything_in(machine, class, hops);
        }
        let (found, _) = machine.separately(class, true, |machine| {
            let fields = machine.class_code(class).map_or(&[][..], |code| &code.fields).iter();
            let typed = fields.map(|(name, declared)| (Some(name), machine.typed(declared, class, &Symbol::default())));
            let mut values: Vec<_> = typed.collect();
            values.push((None, machine.client_base(class).unwrap_or_else(|| machine.class_value(class))));
            values
                .into_iter()
                .filter_map(|(name, value)| Some((name, self.distance(machine, &value)?)))
                .collect::<Vec<_>>()
        });
        for (field, distance) in found {
            match field {
                Some(field) => self.expose(machine, class, field, hops + distance),
                None if machine.spread_of(class.file, &machine.item(class).name) <= POPULAR_FILES || hops == 0 => {
                    self.expose_item(machine, class, hops)
                }
                None => {}
            }
        }
    }

    /// Makes a function or a class a carrier.
    pub fn expose_item(&mut self, machine: &mut Machine, item: ItemId, hops: u8) {
        if self.carriers.get(&item).is_none_or(|&known| hops < known) {
            self.carriers.insert(item, hops);
            let name = machine.item(item).name.clone();
            machine.heat_name(item);
            self.expose(machine, machine.parent(item), &name, hops);
        }
    }

    /// Queues whatever may use a name that a file or a class binds.
    pub fn expose(&mut self, machine: &mut Machine, scope: ItemId, name: &Name, hops: u8) {
        let key = (scope, name.clone());
        if hops > MAX_HOPS || self.exposed.get(&key).is_some_and(|&known| known <= hops) {
            return;
        }
        self.exposed.insert(key, hops);
        match machine.item(scope).kind {
            ItemKind::Class | ItemKind::Extension => {
                machine.separately(scope, true, |machine| self.expose_member(machine, scope, name, hops)).0
            }
            _ => self.expose_global(machine, scope.file, name, hops),
        }
    }

    fn expose_global(&mut self, machine: &mut Machine, file: FileId, name: &str, hops: u8) {
        let program = machine.program;
        let path = program.project.path(file);
        let stem = if path.ends_with("__init__.py") {
            folder_of(path)
        } else {
            modules::stem_of(path).trim_end_matches(".py")
        };
        let is_importer = |other: FileId| {
            program.mentions(other, file_name(stem))
                || program.project.path(other).starts_with(stem)
                || stem == folder_of(program.project.path(other))
                || file_name(stem) == "src"
        };
        for other in
            machine.files_likely_with(file, &[name]).into_iter().filter(|&other| other == file || is_importer(other))
        {
            self.mention(machine, other, name, hops, false);
        }
    }

    fn expose_member(&mut self, machine: &mut Machine, owner: ItemId, name: &Name, hops: u8) {
        let class = machine.extended(owner).unwrap_or(owner);
        let family = machine.family(class);
        let mut related: Vec<_> = family.iter().flat_map(|&member| machine.lineage(member).classes.clone()).collect();
        related.sort();
        related.dedup();
        for &relative in &related {
            machine
                .occurrences_in(relative, name)
                .into_iter()
                .for_each(|at| self.visit(machine, relative.file, at, hops));
        }
        if machine.find_member(class, "__getattr__").is_some() {
            self.expose_item(machine, class, hops);
        }
        let limit = if hops < LAST_HOPS && name.len() >= 8 && name.trim_start_matches('_').contains('_') {
            SPECIFIC_FILES
        } else {
            RARE_FILES
        };
        if !receivers::is_common(name)
            && !name.starts_with(char::is_numeric)
            && machine.spread_of(owner.file, name) <= limit
        {
            for file in machine.files_with(owner.file, &[name]) {
                self.mention(machine, file, name, hops, true);
            }
            machine.heat_name(class);
            return;
        }
        // A model that half the project mentions is not made a carrier by one method or field, unless it is a store itself.
        let class_name = machine.item(class).name.to_lowercase();
        let is_store = hops < LAST_HOPS && STORE_WORDS.iter().any(|word| class_name.contains(word));
        if !is_store && machine.spread_of(class.file, &machine.item(class).name) > POPULAR_FILES {
            if hops < LAST_HOPS && !receivers::is_common(name) && machine.spread_of(owner.file, name) <= SPECIFIC_FILES
            {
                machine
                    .files_with(owner.file, &[name])
                    .into_iter()
                    .for_each(|file| self.mention(machine, file, name, hops, true));
            }
            return;
        }
        for port in machine.ports(class, name) {
            self.expose_item(machine, port, hops + 1);
        }
        // Callers usually know the class by a base or a trait.
        let is_declared_above = |machine: &Machine, base: ItemId| {
            machine.item(base).kind == ItemKind::Class && words::mentions(machine.text_of(base), name)
        };
        for base in machine
            .lineage(class)
            .classes
            .iter()
            .copied()
            .filter(|&base| base == class || is_declared_above(machine, base))
            .collect::<Vec<_>>()
        {
            if base == class || machine.spread_of(base.file, &machine.item(base).name) <= POPULAR_FILES {
                self.expose_item(machine, base, hops + u8::from(base != class));
            }
        }
    }

    /// A client that is stored on something unknown is recognised by its attribute's name from then on.
    /// Returns the functions that read an attribute of that name.
    pub fn expose_loose(&mut self, machine: &mut Machine, file: FileId, name: &Name, value: &Value) -> Vec<ItemId> {
        let key = (machine.unit_of(file), name.clone());
        let is_telling = name.to_lowercase().contains("redis") || machine.spread_of(file, name) <= RARE_FILES;
        if !is_telling || machine.receivers.loose.contains_key(&key) {
            return Vec::new();
        }
        machine.receivers.loose.insert(key, value.present());
        let files = machine.files_with(file, &[name]).into_iter();
        let readers: Vec<_> = files
            .flat_map(|other| machine.items_with(other, name, |before, _| before.ends_with(['.', '"', '\''])))
            .collect();
        readers.into_iter().filter(|&item| machine.item(item).kind == ItemKind::Function).collect()
    }
}

impl Machine<'_> {
    pub fn index_method(&mut self, method: ItemId) {
        let key = (self.unit_of(method.file), self.item(method).name.clone());
        let known = self.receivers.methods.entry(key).or_default();
        if !known.contains(&method) {
            known.push(method);
        }
    }

    fn imported_names_start(&self, import: ItemId) -> usize {
        self.item(import).span.start as usize + words::occurrences(self.text_of(import), "import").next().unwrap_or(0)
    }

    fn has_django_cache(&mut self) -> bool {
        let program = self.program;
        self.sources().into_iter().any(|file| program.is_seed(file) && program.mentions(file, "CACHES"))
    }
}
