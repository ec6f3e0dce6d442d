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
        match stem.filter(|stem| lang::frontend(language).is_module(project, stem)) {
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
                let hidden = Library::of_path(language, file_name(stem));
                hidden.map(|_| Value::External(format!("{}.{name}", file_name(stem)).into()))
            }),
            Modules::Objects | Modules::None => member().or(submodule),
        }
    }

    pub fn through_globs(&mut self, scope: ItemId, name: &Name) -> Option<Value> {
        let language = self.program.language_of(scope);
        for (child, _) in self.program.children(scope).filter(|(_, item)| item.kind == ItemKind::GlobImport) {
            let Some(statement) = self.program.statement(child) else { continue };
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
}
