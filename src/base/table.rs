//! Tables from names to meanings, written as rows of names.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

const ANY: &str = "*";

/// Each row is some names, separated by spaces, and what they all mean.
///
/// A name may have the module that it comes from before it, as in `math.floor`. Either part may be `*`.
pub(crate) struct NameTable<T: 'static> {
    rows: &'static [(&'static str, T)],
    by_name: OnceLock<FxHashMap<&'static str, Vec<(&'static str, T)>>>,
}

impl<T: Copy> NameTable<T> {
    pub const fn new(rows: &'static [(&'static str, T)]) -> Self {
        Self { rows, by_name: OnceLock::new() }
    }

    /// The first meaning of a name that has no module.
    pub fn get(&self, name: &str) -> Option<T> {
        self.entries(name).iter().find(|(module, _)| module.is_empty()).map(|&(_, meaning)| meaning)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Every meaning of a name in a module: first the rows that spell the name out, in order.
    pub fn all_in(&self, module: &str, name: &str) -> impl Iterator<Item = T> {
        let entries = self.entries(name).iter().chain(self.entries(ANY));
        entries.filter(move |(own, _)| *own == ANY || *own == module).map(|&(_, meaning)| meaning)
    }

    fn entries(&self, name: &str) -> &[(&'static str, T)] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for &(paths, meaning) in self.rows {
                for path in paths.split_whitespace() {
                    let (module, name) = path.split_once('.').unwrap_or(("", path));
                    by_name.entry(name).or_default().push((module, meaning));
                }
            }
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    static TABLE: NameTable<u8> = NameTable::new(&[("Cow.*", 1), ("len math.floor", 2), ("*.floor *.new", 3)]);

    #[test]
    fn a_bare_name_is_found_only_where_it_has_no_module() {
        assert_eq!(["len", "floor", "new", "other"].map(|name| TABLE.get(name)), [Some(2), None, None, None]);
    }

    #[test]
    fn rows_that_spell_a_name_out_come_before_those_for_a_whole_module() {
        let all = |module, name| TABLE.all_in(module, name).collect::<Vec<_>>();
        assert_eq!([all("math", "floor"), all("Cow", "new"), all("math", "len")], [vec![2, 3], vec![3, 1], vec![]]);
    }
}
