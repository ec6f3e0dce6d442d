//! Follows imports and paths to modules, and finds their members.

use crate::base::{Language, Name};
use crate::clients::Library;
use crate::infer::domain::Value;
use crate::infer::eval::InContext;
use crate::infer::interp::Interpreter;
use crate::ir::{ItemId, ItemKind};
use crate::lang::{Modules, PathStart};
use crate::project::{ancestors, file_name, folder_of};
use crate::{clients, lang, project};

impl Interpreter<'_> {
    pub fn import(&mut self, dots: u32, path: &[Name]) -> Value {
        let (home, project) = (self.frame().home, &self.program.project);
        let (start, rest) = match path.split_first() {
            _ if dots > 0 => {
                (ancestors(folder_of(project.path(home.file))).nth(dots as usize - 1).map(Name::from), path)
            }
            Some((first, rest)) => (self.search.import_start(home.file, first), rest),
            None => (None, path),
        };
        let language = self.program.language_of(home);
        let stem = start.map(|start| rest.iter().fold(start.to_string(), |stem, name| project::join(&stem, name)));
        let stem = stem.filter(|stem| lang::frontend(language).is_module(project, stem));
        match stem.or_else(|| (dots == 0).then(|| self.search.other_portion(language, path))?) {
            Some(stem) => Value::Module(language, stem.into()),
            None => Value::External(path.join(".").into()),
        }
    }

    /// What a name that no scope binds means at the start of a path.
    pub fn path_start(&mut self, home: ItemId, name: &Name) -> Option<Value> {
        let (start, program) = (self.search.path_start(home.file, name)?, self.program);
        let inline =
            program.enclosing(home).find(|&scope| !scope.is_file() && program.item(scope).kind == ItemKind::Scope);
        match (start, inline) {
            (PathStart::Renamed(library), _) => Some(Value::External(library.into())),
            (PathStart::OwnClass, _) => self.implementor(home).or_else(|| self.own_class(home)),
            (PathStart::OwnModule(_), Some(scope)) => Some(Value::Scope(scope)),
            (PathStart::OuterModule(_), Some(scope)) => Some(Value::Scope(program.parent(scope))),
            (PathStart::OwnModule(stem) | PathStart::OuterModule(stem) | PathStart::Module(stem), _) => {
                Some(Value::Module(program.language_of(home), stem.into()))
            }
        }
    }

    pub fn module_member(&mut self, language: Language, stem: &str, name: &Name) -> Option<Value> {
        let (frontend, program) = (lang::frontend(language), self.program);
        let inner = project::join(stem, name);
        let submodule = frontend.is_module(&program.project, &inner).then(|| Value::Module(language, inner.into()));
        let mut member = || {
            let files = frontend.files_of(&program.project, stem).into_iter();
            files
                .filter(|&file| program.module(file).is_some())
                .find_map(|file| self.member(ItemId::of_file(file), name))
        };
        match frontend.semantics().modules {
            Modules::Paths { outer } if name == outer => Some(Value::Module(language, folder_of(stem).into())),
            // A module called `redis` hides the library of that name, which code then reaches by a path from the root.
            Modules::Paths { .. } => submodule.or_else(member).or_else(|| {
                // The modules of a crate's root lie beside it, whatever that file is called.
                let beside = project::join(folder_of(stem), name);
                if !program.project.has_folder(stem)
                    && beside != stem
                    && frontend.is_module(&program.project, &beside)
                    && self.search.is_root(language, stem)
                {
                    return Some(Value::Module(language, beside.into()));
                }
                let hidden = Library::of_path(language, file_name(stem));
                hidden.map(|_| Value::External(format!("{}.{name}", file_name(stem)).into()))
            }),
            Modules::Objects | Modules::None => member().or(submodule).or_else(|| {
                let is_namespace = frontend.files_of(&program.project, stem).is_empty();
                let portion = is_namespace
                    .then(|| self.search.other_portion(language, &[file_name(stem).into(), name.clone()]))?;
                portion.map(|stem| Value::Module(language, stem.into()))
            }),
        }
    }

    /// What a glob import binds to a name.
    pub fn through_glob(&mut self, import: ItemId, name: &Name) -> Option<Value> {
        let (language, statement) = (self.program.language_of(import), self.program.statement(import)?);
        match self.eval(statement) {
            Value::Module(_, stem) => {
                self.module_member(language, &stem, name).filter(|_| self.is_exported(language, &stem, name))
            }
            Value::Scope(other) => self.member(other, name),
            Value::Class(class) => self.member(class.class, name),
            Value::External(path) => {
                let is_exported = |library: Library| library.export(name).is_some() || clients::is_option_type(name);
                Library::of_path(language, &path)
                    .is_some_and(is_exported)
                    .then(|| Value::External(format!("{path}.{name}").into()))
            }
            _ => None,
        }
    }

    /// A module may list the names that a glob import takes from it. Otherwise that takes all but the private ones.
    fn is_exported(&mut self, language: Language, stem: &str, name: &Name) -> bool {
        let Some(list) = lang::semantics(language).export_list else { return true };
        let mut files = lang::frontend(language).files_of(&self.program.project, stem).into_iter();
        let own = files.find(|&file| self.program.mentions(file, list));
        match own.and_then(|file| self.member(ItemId::of_file(file), &list.into())) {
            Some(Value::List(names)) if !names.snapshot().is_empty() => {
                names.snapshot().iter().any(|it| it.value.as_literal().is_none_or(|listed| listed == *name))
            }
            Some(_) => true,
            None => !name.starts_with('_'),
        }
    }
}
