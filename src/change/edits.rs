//! Which lines a change touches, in the revision and in the working tree.

use std::cell::RefCell;
use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use similar::{DiffTag, TextDiff};

use super::Base;
use crate::analysis::Analysis;
use crate::base::file::File;
use crate::base::source::Span;
use crate::project::Project;
use crate::trace::Access;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tree {
    Old,
    New,
}

impl Tree {
    pub fn other(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }
}

/// They count from 0. An empty range is where the other tree has more.
type EditedLines = Vec<Range<usize>>;

pub(super) struct Edits<'a> {
    base: &'a Base,
    present: &'a [Analysis],
    files: FxHashMap<(Tree, PathBuf), &'a File>,
    /// For each file that has been asked about.
    lines: RefCell<FxHashMap<(Tree, PathBuf), EditedLines>>,
}

impl<'a> Edits<'a> {
    pub fn between(base: &'a Base, present: &'a [Analysis]) -> Self {
        let mut edits = Self { base, present, files: FxHashMap::default(), lines: RefCell::default() };
        for tree in [Tree::Old, Tree::New] {
            for (_, file) in edits.analyses(tree).iter().flat_map(|it| it.project().files()) {
                edits.files.insert((tree, edits.comparable(tree, file)), file);
            }
        }
        edits
    }

    pub fn analyses(&self, tree: Tree) -> &'a [Analysis] {
        if tree == Tree::Old { &self.base.analyses } else { self.present }
    }

    /// A name for a file that is the same in both trees.
    pub fn comparable(&self, tree: Tree, file: &File) -> PathBuf {
        match tree {
            Tree::Old => self.base.renamed(file.location()),
            Tree::New => self.base.mirror(file.location()),
        }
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

    /// Whether they touch the settings, a schema or a statistics file.
    pub fn touch_settings(&self) -> bool {
        let mut settings = self.files.iter().filter(|(_, file)| file.language.is_none());
        settings.any(|(&(tree, _), file)| !self.edited_lines(tree, file).is_empty())
    }

    fn edited_lines(&self, tree: Tree, file: &File) -> EditedLines {
        let twin = self.files.get(&(tree.other(), self.comparable(tree, file)));
        let [own, other] = [Some(&file), twin].map(|it| it.and_then(|file| file.text().ok()));
        let [own, other]: [Vec<_>; 2] = [&own, &other].map(|it| it.iter().flat_map(|text| text.lines()).collect());
        let diff = TextDiff::from_slices(&own, &other);
        diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal).map(|it| it.old_range()).collect()
    }
}
