//! An order of items by what they are, on which the order of files and of definitions has no effect where they differ.

use std::cmp::Ordering;

use super::Program;
use crate::base::Name;
use crate::ir::ItemId;

struct NameOrder<'p> {
    program: &'p Program,
    item: ItemId,
    /// Its own, and those of the items around it.
    names: Vec<&'p Name>,
}

impl Program {
    pub fn name_order(&self, item: ItemId) -> impl Ord + '_ {
        NameOrder { program: self, item, names: self.enclosing(item).map(|outer| &self.item(outer).name).collect() }
    }

    pub fn sort_by_name(&self, items: &mut [ItemId]) {
        items.sort_by_cached_key(|&item| self.name_order(item));
    }
}

impl Ord for NameOrder<'_> {
    /// Only items of one name are parsed for their sizes.
    fn cmp(&self, other: &Self) -> Ordering {
        let rest =
            |item: ItemId| (self.program.traits_of(item).nodes, self.program.project.path(item.file), item.index);
        self.names.cmp(&other.names).then_with(|| rest(self.item).cmp(&rest(other.item)))
    }
}

impl PartialOrd for NameOrder<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for NameOrder<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.item == other.item
    }
}

impl Eq for NameOrder<'_> {}
