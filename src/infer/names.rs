//! Looks up names: locals, module members and imports.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Kind;
use super::machine::Machine;
use super::symbol::{Symbol, hash};
use super::value::{Closure, ItemId, Value};
use crate::base::source::{FileId, Span};
use crate::base::words;
use crate::base::{Language, Name};
use crate::clients::{self, Library};
use crate::index::filter::WordHash;
use crate::ir::{Code, Expr, ExprKind, ItemKind, Target};
use crate::lang::python::imports;
use crate::lang::rust::modules;
use crate::project::{file_name, folder_of, join};

/// A project file of one of these names does not hide the library from absolute imports.
const STANDARD_MODULES: &[&str] = &[
    "json",
    "time",
    "uuid",
    "os",
    "datetime",
    "hashlib",
    "pickle",
    "typing",
    "secrets",
    "random",
    "functools",
    "asyncio",
    "logging",
];

#[derive(Default)]
pub(super) struct Memory {
    members: FxHashMap<(ItemId, WordHash), Option<Value>>,
    top_levels: FxHashMap<(FileId, Name), Option<Name>>,
}

impl<'p> Machine<'p> {
    pub fn name(&mut self, name: &Name) -> Value {
        match self.frame().locals.get(name) {
            Some(value) => value.clone(),
            // A marked name is a local that has no value on this path.
            None if name.contains(crate::ir::SHADOW_MARK) => self.fresh(crate::ir::written_name(name)).into(),
            None if self.language() == Language::Lua => Value::External(name.clone()),
            None => self.look_up_from(self.frame().home, name),
        }
    }

    pub fn look_up_from(&mut self, home: ItemId, name: &Name) -> Value {
        let language = self.module(home).language;
        for scope in self.enclosing(home) {
            let item = self.item(scope);
            let is_visible = match item.kind {
                ItemKind::Class => scope == home && language == Language::Python,
                ItemKind::Extension => false,
                _ => !item.children.is_empty(),
            };
            if is_visible && let Some(value) = self.member(scope, name) {
                return value;
            }
        }
        let special = (language == Language::Rust).then(|| self.rust_root(home, name)).flatten();
        special.unwrap_or_else(|| Value::External(name.clone()))
    }

    fn rust_root(&mut self, home: ItemId, name: &Name) -> Option<Value> {
        let stem = modules::stem_of(self.program.project.path(home.file));
        let inline = self.enclosing(home).find(|&scope| scope.index != 0 && self.item(scope).kind == ItemKind::Scope);
        let module = |stem: &str| Some(Value::Module(Language::Rust, stem.into()));
        match (name.as_str(), inline) {
            ("Self", _) => self.implementor(home).or_else(|| self.own_class(home)),
            ("crate", _) => module(&modules::crate_root(
                &self.program.project,
                modules::crate_folder(&self.program.project, home.file),
            )),
            ("self", Some(scope)) => Some(Value::Scope(scope)),
            ("self", None) => module(stem),
            ("super", Some(scope)) => Some(Value::Scope(self.parent(scope))),
            ("super", None) => module(folder_of(stem)),
            _ if name.starts_with(char::is_uppercase) => None,
            _ if !modules::files_of(&self.program.project, &join(stem, name)).is_empty() => module(&join(stem, name)),
            _ if Library::of_path(Language::Rust, name).is_some() => None,
            _ => module(&modules::crate_root(&self.program.project, &self.crate_named(name)?)),
        }
    }

    /// What a file, class or function binds to a name.
    pub fn member(&mut self, scope: ItemId, name: &Name) -> Option<Value> {
        let key = (scope, WordHash::of(name));
        if let Some(known) = self.names.members.get(&key) {
            return known.clone();
        }

        self.names.members.insert(key, None);
        let Some((value, _)) = self.quietly(scope, |machine| machine.find_member_value(scope, name)) else {
            self.names.members.remove(&key);
            return None;
        };
        self.names.members.insert(key, value.clone());
        value
    }

    fn find_member_value(&mut self, scope: ItemId, name: &Name) -> Option<Value> {
        let mut value: Option<Value> = None;
        let mut compound_end = 0;
        let mentions = self.program.occurrences(scope.file, name);
        let is_named_in = |span: Span| {
            mentions
                .get(mentions.partition_point(|&at| at < span.start as usize))
                .is_some_and(|&at| at < span.end as usize)
        };
        for (child, item) in self.children(scope) {
            match item.kind {
                ItemKind::Function | ItemKind::Class | ItemKind::Scope
                    if item.name == *name && item.span.start >= compound_end =>
                {
                    value = Some(self.definition(child));
                }
                ItemKind::Assignment | ItemKind::Import if item.name == *name => {
                    value = self.run_bindings(child, name, value)
                }
                ItemKind::Import | ItemKind::Compound if item.name.is_empty() && is_named_in(item.span) => {
                    compound_end = item.span.end;
                    value = self.run_bindings(child, name, value);
                }
                ItemKind::Statement
                    if matches!(value, Some(Value::List(_) | Value::Map(_)))
                        && words::first_word(self.text_of(child)) == name =>
                {
                    self.frame_mut().locals.set(name, value.clone()?);
                    self.discard(self.statement(child)?);
                }
                _ => {}
            }
        }
        match value {
            Some(value) => Some(self.with_later_changes(scope, name, value)),
            None => self.through_globs(scope, name),
        }
    }

    pub fn statement(&self, item: ItemId) -> Option<&'p Expr> {
        if let Code::Statement(statement) = self.module(item).code(item.index) { Some(statement) } else { None }
    }

    /// Runs only the assignments to one name, so that nothing else has to be loaded.
    fn run_bindings(&mut self, item: ItemId, name: &Name, mut value: Option<Value>) -> Option<Value> {
        let mut assignments = Vec::new();
        self.statement(item)?.each_assignment(&mut |target, _, whole| {
            let mut binds =
                matches!(target, Target::Index(base, _) if matches!(&base.kind, ExprKind::Name(base) if base == name));
            target.each_name(&mut |bound| binds |= bound == name);
            assignments.extend(binds.then_some(whole));
        });
        let is_conditional = self.item(item).kind == ItemKind::Compound;
        for assignment in assignments {
            if let Some(value) = &value {
                self.frame_mut().locals.set(name, value.clone());
            }
            self.eval(assignment);
            let assigned = std::mem::take(&mut self.frame_mut().locals).get(name).cloned();
            value = match (value, assigned) {
                (Some(earlier), Some(assigned)) if is_conditional => Some(earlier.join(assigned)),
                (earlier, assigned) => assigned.or(earlier),
            };
        }
        value
    }

    /// A Python global may be rebound by a function, and a flag or a none by any other module.
    fn with_later_changes(&mut self, scope: ItemId, name: &Name, mut value: Value) -> Value {
        if self.module(scope).language != Language::Python {
            return value;
        }
        if scope.index == 0
            && self.program.mentions(scope.file, "global")
            && !matches!(value, Value::Function(_) | Value::Class(_) | Value::Module(..) | Value::External(_))
        {
            value = value.join(self.global_stores(scope, name));
        }
        let unknown = || Symbol { is_named: true, ..Symbol::new(hash((scope, name)), name) };
        match value {
            Value::Bool(_) => unknown().of_kind(Kind::Flag).into(),
            Value::None if scope.index == 0 => value.join(unknown().into()),
            other => other,
        }
    }

    fn through_globs(&mut self, scope: ItemId, name: &Name) -> Option<Value> {
        let language = self.module(scope).language;
        for (child, _) in self.children(scope).filter(|(_, item)| item.kind == ItemKind::GlobImport) {
            let Some(statement) = self.statement(child) else { continue };
            let found = match self.eval(statement) {
                Value::Module(_, stem) => self.module_member(language, &stem, name),
                Value::Scope(other) => self.member(other, name),
                Value::Class(class) => self.member(class.class, name),
                Value::External(path) => {
                    let is_exported =
                        |library: Library| library.export(name).is_some() || clients::is_option_type(name);
                    Library::of_path(language, &path)
                        .is_some_and(is_exported)
                        .then(|| Value::External(format!("{path}.{name}").into()))
                }
                _ => None,
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    pub fn definition(&mut self, item: ItemId) -> Value {
        match self.item(item).kind {
            ItemKind::Class => self.class_value(item),
            ItemKind::Scope => Value::Scope(item),
            _ => self.closure_of(item, None).into(),
        }
    }

    pub fn closure_of(&self, item: ItemId, receiver: Option<Value>) -> Closure {
        let language = self.module(item).language;
        Closure {
            item: Some(item),
            code: None,
            home: item,
            language,
            captured: Rc::new([]),
            receiver,
            was_called: Rc::default(),
        }
    }

    pub fn module_member(&mut self, language: Language, stem: &str, name: &Name) -> Option<Value> {
        if language == Language::Rust && name == "super" {
            return Some(Value::Module(language, folder_of(stem).into()));
        }
        let inner = join(stem, name);
        let (files, has_submodule) = match language {
            Language::Python => (
                imports::file_of(&self.program.project, stem).into_iter().collect(),
                imports::exists(&self.program.project, &inner),
            ),
            _ => (
                modules::files_of(&self.program.project, stem),
                !modules::files_of(&self.program.project, &inner).is_empty(),
            ),
        };
        let submodule = has_submodule.then(|| Value::Module(language, inner.into()));
        if submodule.is_some() && language == Language::Rust {
            return submodule;
        }
        let program = self.program;
        let mut loaded = files.into_iter().filter(|&file| program.module(file).is_some());
        let member = loaded.find_map(|file| self.member(ItemId { file, index: 0 }, name));
        // A module called `redis` hides the crate of that name, which code then reaches as `::redis`.
        let hidden = || {
            Library::of_path(language, file_name(stem))
                .map(|_| Value::External(format!("{}.{name}", file_name(stem)).into()))
        };
        member.or(submodule).or_else(|| hidden().filter(|_| language == Language::Rust))
    }

    pub fn import(&mut self, dots: u32, path: &[Name]) -> Value {
        let file = self.frame().home.file;
        let (start, rest) = match path.split_first() {
            _ if dots > 0 => (imports::relative(&self.program.project, file, dots).map(Name::from), path),
            Some((first, rest)) => (self.top_level(file, first), rest),
            None => (None, path),
        };
        let stem = start.map(|start| rest.iter().fold(start.to_string(), |stem, name| join(&stem, name)));
        match stem.filter(|stem| imports::exists(&self.program.project, stem)) {
            Some(stem) => Value::Module(Language::Python, stem.into()),
            None => Value::External(path.join(".").into()),
        }
    }

    pub fn top_level(&mut self, importer: FileId, name: &Name) -> Option<Name> {
        if Library::of_path(Language::Python, name).is_some() && !self.is_own_package(importer, name)
            || STANDARD_MODULES.contains(&name.as_str())
        {
            return None;
        }
        let key = (importer, name.clone());
        if !self.names.top_levels.contains_key(&key) {
            let stem = imports::top_level(&self.program.project, importer, name).or_else(|| self.package_named(name));
            self.names.top_levels.insert(key.clone(), stem.map(Name::from));
        }
        self.names.top_levels[&key].clone()
    }

    /// Whether the importer is itself part of a package that is named like a client.
    fn is_own_package(&self, importer: FileId, name: &str) -> bool {
        let (folder, package) = imports::unit_of(&self.program.project, importer);
        package == name && file_name(folder) == name && !matches!(name, "redis" | "valkey")
    }
}
