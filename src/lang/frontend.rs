//! What a language must provide. No method has a default, so the compiler names what a new one lacks.

use std::ops::Range;
use std::sync::Arc;

use super::Semantics;
use crate::base::Name;
use crate::base::source::FileId;
use crate::ir::Module;
use crate::project::Project;

pub(crate) trait Frontend: Imports + Sites + Sync {
    fn semantics(&self) -> &'static Semantics;

    /// A larger file is refused.
    fn max_bytes(&self) -> usize;

    /// Finds the items of a file. Their code may be lowered now, or when it is first asked for.
    fn outline(&self, file: FileId, text: Arc<str>) -> Result<Module, String>;
}

/// Where imports lead. A module is known by its *stem*: its path, without the extension or a name such as `mod.rs`.
pub(crate) trait Imports {
    /// The folder of the package that a file belongs to. None for a language whose files stand alone.
    fn package_folder<'p>(&self, project: &'p Project, file: FileId) -> Option<&'p str>;

    /// The packages that other code can name, given the folders of all of them.
    fn packages(&self, project: &Project, folders: &[&str]) -> Vec<Package>;

    /// The name that a file of another package must write to use this file.
    fn public_name<'t>(&self, tree: &Tree<'t>, file: FileId) -> &'t str;

    fn stem_of<'p>(&self, path: &'p str) -> &'p str;

    fn files_of(&self, project: &Project, stem: &str) -> Vec<FileId>;

    fn is_module(&self, project: &Project, stem: &str) -> bool;

    /// The stem that the first name of an absolute import statement leads to, if that is in the project.
    fn import_start(&self, tree: &Tree, importer: FileId, name: &str) -> Option<String>;

    /// The stem of a module in another folder of the same name as a package that may be spread over several.
    fn other_portion(&self, project: &Project, path: &[Name]) -> Option<String>;
    /// What a name that no scope binds means at the start of a path.
    fn path_start(&self, tree: &Tree, file: FileId, name: &str) -> Option<PathStart>;
}

/// The little that is asked of source text. Everything else is answered from the IR.
pub(crate) trait Sites {
    /// The comments and documentation in a file, in order. A word in them never counts.
    fn prose(&self, text: &str) -> Vec<Range<usize>>;

    /// The modules that a file declares for tests only.
    fn test_modules(&self, text: &str) -> Vec<String>;
    /// Whether a function, given its text, may have decorators. If not, it need not be parsed to be called.
    fn may_be_decorated(&self, function: &str) -> bool;

    /// Whether a name that this text follows may be called there. If it is nowhere, its item need not be parsed.
    fn may_be_called(&self, after: &str) -> bool;
    /// The same for being assigned.
    fn may_be_stored(&self, after: &str) -> bool;

    /// The comments that run to the end of their line, in order.
    fn line_comments(&self, text: &str) -> Vec<Range<usize>>;

    /// The method calls in an item that are whole statements, and whose results are dropped.
    fn call_statements(&self, text: &str, item: Range<usize>) -> Vec<CallStatement>;
}

/// A statement that is one method call with no attribute on it, as ranges of its file.
pub(crate) struct CallStatement {
    pub whole: Range<usize>,
    /// Where the call's arguments end.
    pub call_end: usize,
    pub method: Range<usize>,
    /// Each with its keyword, if it has one. None is spread, binds a name or yields.
    pub arguments: Vec<Range<usize>>,
    /// Where the next statement of its block starts.
    pub next: Option<usize>,
}

/// A project, as far as imports go.
pub(crate) struct Tree<'t> {
    pub project: &'t Project,
    /// Those of the importer's language.
    pub packages: &'t [Package],
    pub library_claim: &'t dyn Fn(&str) -> Claim,
}

#[derive(Default)]
pub(crate) struct Package {
    pub name: String,
    pub folder: String,
    /// The stems of the files that its programs and its library start from, where its manifest names them.
    pub roots: Vec<String>,
    /// The dependencies that it knows by other names: each name, and the real one.
    pub renames: Vec<(String, String)>,
}

/// Whether a name means a library from outside, even if the project has a module of that name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Claim {
    None,
    /// Except inside a package of that name, which may be the library itself.
    Usual,
    Always,
}

pub(crate) enum PathStart {
    OwnClass,
    /// The enclosing module, which is this one unless the code is in a module written inside the file.
    OwnModule(String),
    /// The one around that.
    OuterModule(String),
    Module(String),
    /// A library from outside, by its real name.
    Renamed(String),
}
