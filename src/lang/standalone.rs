//! The front end of a language whose files import nothing and define nothing that other files use.

use std::ops::Range;
use std::sync::Arc;

use super::Semantics;
use super::frontend::{CallStatement, Frontend, Imports, Package, PathStart, Sites, Tree};
use crate::base::Name;
use crate::base::source::FileId;
use crate::ir::Module;
use crate::project::Project;

pub(super) struct Standalone {
    pub semantics: &'static Semantics,
    pub line_comments: fn(&str) -> Vec<Range<usize>>,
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

    fn other_portion(&self, _: &Project, _: &[Name]) -> Option<String> {
        None
    }

    fn path_start(&self, _: &Tree, _: FileId, _: &str) -> Option<PathStart> {
        None
    }
}

impl Sites for Standalone {
    fn prose(&self, _: &str) -> Vec<Range<usize>> {
        Vec::new()
    }

    fn test_modules(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn may_be_decorated(&self, _: &str) -> bool {
        false
    }

    fn may_be_called(&self, _: &str) -> bool {
        true
    }

    fn may_be_stored(&self, _: &str) -> bool {
        true
    }

    fn line_comments(&self, text: &str) -> Vec<Range<usize>> {
        (self.line_comments)(text)
    }

    fn call_statements(&self, _: &str, _: Range<usize>) -> Vec<CallStatement> {
        Vec::new()
    }
}
