//! Which lines a change touches, in the revision and in the working tree.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use similar::{DiffTag, TextDiff};

use super::trees::{Tree, Trees};
use crate::base::file::File;
use crate::base::source::Span;
use crate::project::Project;
use crate::trace::Access;

/// They count from 0. An empty range is where the other tree has more.
type EditedLines = Vec<Range<usize>>;

pub(super) struct Edits<'a> {
    pub trees: Trees<'a>,
    /// By their comparable names. Most changes touch no key, and never need it.
    files: OnceCell<FxHashMap<(Tree, PathBuf), &'a File>>,
    /// For each file that has been asked about.
    lines: RefCell<FxHashMap<(Tree, PathBuf), EditedLines>>,
}

impl<'a> Edits<'a> {
    pub fn between(trees: Trees<'a>) -> Self {
        Self { trees, files: OnceCell::new(), lines: RefCell::default() }
    }

    pub fn touch(&self, tree: Tree, project: &Project, span: Span) -> bool {
        let file = project.file(span.file);
        let mut lines = self.lines.borrow_mut();
        let edited = lines.entry((tree, file.location().to_owned())).or_insert_with(|| self.edited_lines(tree, file));
        let own = project.start(span).line - 1..project.end(span).line;
        edited.iter().any(|it| it.start < own.end && own.start < it.end)
    }

    /// Whether they touch a command, a call that leads to it, or the text of its key.
    pub fn touch_use(&self, tree: Tree, project: &Project, access: &Access) -> bool {
        access.call.route().chain(&access.sources).any(|&span| self.touch(tree, project, span))
    }

    /// Whether they touch a `keylint.toml`, a schema or a server's settings.
    pub fn touch_settings(&self) -> bool {
        let is_edited = |tree| {
            let analyses = self.trees.analyses(tree).iter();
            let mut settings = analyses.flat_map(|it| it.config.sources.iter().map(|&file| it.project().file(file)));
            settings.any(|file| !self.edited_lines(tree, file).is_empty())
        };
        Tree::BOTH.into_iter().any(is_edited)
    }

    /// The same file in the other tree.
    fn twin(&self, tree: Tree, file: &File) -> Option<&'a File> {
        let trees = self.trees;
        let named = move |tree| {
            let files = trees.analyses(tree).iter().flat_map(|it| it.project().files());
            files.map(move |(_, file)| ((tree, trees.comparable(tree, file.location())), &**file))
        };
        let files = self.files.get_or_init(|| Tree::BOTH.into_iter().flat_map(named).collect());
        files.get(&(tree.other(), trees.comparable(tree, file.location()))).copied()
    }

    fn edited_lines(&self, tree: Tree, file: &File) -> EditedLines {
        let [own, other] = [Some(file), self.twin(tree, file)].map(|it| it.and_then(|file| file.text().ok()));
        let [own, other]: [Vec<_>; 2] = [&own, &other].map(|it| it.iter().flat_map(|text| text.lines()).collect());
        let diff = TextDiff::from_slices(&own, &other);
        diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal).map(|it| it.old_range()).collect()
    }
}
