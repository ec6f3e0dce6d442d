//! The revision and the working tree, side by side.

use std::path::{Path, PathBuf};

use super::Base;
use crate::analysis::Analysis;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tree {
    Old,
    New,
}

impl Tree {
    pub const BOTH: [Self; 2] = [Self::Old, Self::New];

    pub fn other(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Trees<'a> {
    pub base: &'a Base,
    pub present: &'a [Analysis],
}

impl<'a> Trees<'a> {
    pub fn analyses(self, tree: Tree) -> &'a [Analysis] {
        if tree == Tree::Old { &self.base.analyses } else { self.present }
    }

    /// A name for a place in one tree that is the same in both.
    pub fn comparable(self, tree: Tree, location: &Path) -> PathBuf {
        match tree {
            Tree::Old => self.base.renamed(location),
            Tree::New => self.base.mirror(location),
        }
    }
}
