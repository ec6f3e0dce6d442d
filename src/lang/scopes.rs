//! Gives a local that shadows another a name of its own, since the IR has one flat scope per function.

use rustc_hash::FxHashMap;

use crate::base::Name;
use crate::ir::SHADOW_MARK;

#[derive(Default)]
pub(super) struct Scopes {
    /// For each written name, what it stands for in each scope that binds it, with that scope's depth.
    bound: FxHashMap<Name, Vec<(usize, Name)>>,
    open: Vec<Vec<Name>>,
}

impl Scopes {
    pub fn enter(&mut self) {
        self.open.push(Vec::new());
    }

    pub fn leave(&mut self) {
        for name in self.open.pop().unwrap_or_default() {
            self.bound.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub fn declare(&mut self, written: &str) -> Name {
        let depth = self.open.len();
        let bindings = self.bound.entry(written.into()).or_default();
        if let Some((_, name)) = bindings.last().filter(|(declared_at, _)| *declared_at == depth) {
            return name.clone();
        }
        let name = Name::from(format!("{written}{SHADOW_MARK}{depth}"));
        bindings.push((depth, name.clone()));
        if let Some(scope) = self.open.last_mut() {
            scope.push(written.into());
        }
        name
    }

    /// Makes a written name another name for a local.
    pub fn alias(&mut self, written: &str, local: Name) {
        self.bound.entry(written.into()).or_default().push((usize::MAX, local));
        if let Some(scope) = self.open.last_mut() {
            scope.push(written.into());
        }
    }

    pub fn find(&self, written: &str) -> Option<Name> {
        self.bound.get(written)?.last().map(|(_, name)| name.clone())
    }

    pub fn resolve(&self, written: &str) -> Name {
        self.find(written).unwrap_or_else(|| written.into())
    }
}
