//! The front end of a language whose files import nothing and define nothing that other files use.

use std::sync::Arc;

use super::frontend::{Frontend, Imports, Package, PathStart, Sites, Tree};
use super::{Semantics, Usage};
use crate::base::source::FileId;
use crate::ir::{Binding, Module};
use crate::project::Project;

pub(super) struct Standalone {
    pub semantics: &'static Semantics,
    pub outline: fn(FileId, Arc<str>) -> Result<Module, String>,
}

impl Frontend for Standalone {
    fn semantics(&self) -> &'static Semantics {
        self.semantics
    }

    fn max_bytes(&self) -> usize {
        4 << 20
    }

    fn outline(&self, file: FileId, text: Arc<str>) -> Result<Module, String> {
        (self.outline)(file, text)
    }
}

impl Imports for Standalone {
    fn package_folder<'p>(&self, _: &'p Project, _: FileId) -> Option<&'p str> {
        None
    }

    fn packages(&self, _: &Project, _: &[&str]) -> Vec<Package> {
        Vec::new()
    }

    fn public_name<'t>(&self, _: &Tree<'t>, _: FileId) -> &'t str {
        ""
    }

    fn stem_of<'p>(&self, path: &'p str) -> &'p str {
        path
    }

    fn files_of(&self, _: &Project, _: &str) -> Vec<FileId> {
        Vec::new()
    }

    fn is_module(&self, _: &Project, _: &str) -> bool {
        false
    }

    fn import_start(&self, _: &Tree, _: FileId, _: &str) -> Option<String> {
        None
    }

    fn path_start(&self, _: &Tree, _: FileId, _: &str) -> Option<PathStart> {
        None
    }
}

impl Sites for Standalone {
    fn is_usage(&self, _: Usage, _: &str, _: &str) -> bool {
        false
    }

    fn binding(&self, _: &Module, _: u32) -> Binding {
        Binding::Static
    }

    fn decorators<'t>(&self, _: &'t str) -> &'t str {
        ""
    }

    fn may_give_value(&self, _: &str) -> bool {
        true
    }

    fn may_format(&self, _: &str) -> bool {
        true
    }

    fn calls_own(&self, _: &str, _: &str) -> bool {
        false
    }

    fn builds_own(&self, _: &str, _: bool) -> bool {
        false
    }

    fn is_annotated(&self, _: &str, _: &str) -> bool {
        false
    }

    fn structural_mark(&self) -> Option<&'static str> {
        None
    }

    fn global_mark(&self) -> Option<&'static str> {
        None
    }

    fn imported_names_start(&self, _: &str) -> usize {
        0
    }

    fn is_awaited(&self, _: &str) -> bool {
        false
    }

    fn is_bare_statement(&self, _: &str, _: &str, _: &str) -> bool {
        false
    }
}
