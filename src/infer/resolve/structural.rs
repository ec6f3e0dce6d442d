//! Structural types, which a class fits by having their methods rather than by naming them as a base.

use crate::base::source::FileId;
use crate::base::words;
use crate::infer::interp::Interpreter;
use crate::ir::{ItemId, ItemKind};

impl<'p> Interpreter<'p> {
    /// The classes that fit a port, in the files that mention Redis.
    pub fn adapters(&mut self, port: ItemId) -> Vec<ItemId> {
        let methods = self.method_names(port);
        if methods.is_empty() || !self.program.is_structural(port) {
            return Vec::new();
        }
        let program = self.program;
        let files = self.search.files_with(port.file, &methods).into_iter().filter(|&file| program.is_seed(file));
        files.flat_map(|file| self.classes_in(file)).filter(|&class| self.fits_port(class, port)).collect()
    }

    /// The *ports* with this method that a class fits: the structural types by which its users may know it.
    pub fn ports(&mut self, class: ItemId, method: &str) -> Vec<ItemId> {
        let mark = self.program.semantics_of(class).structural_base;
        let Some(mark) = mark.filter(|_| self.program.is_seed(class.file)) else { return Vec::new() };
        let files = self.search.files_with(class.file, &[mark, method]).into_iter();
        let ports = files.flat_map(|file| self.classes_in(file)).filter(|&other| self.program.is_structural(other));
        ports.filter(|&it| self.program.own_member(it, method).is_some() && self.fits_port(class, it)).collect()
    }

    /// Having the methods is not enough, as an in-memory twin has them too: the class must be named after the port.
    fn fits_port(&self, class: ItemId, port: ItemId) -> bool {
        let is_named_after = || {
            let own = words::name_parts(&self.program.item(class).name);
            words::name_parts(&self.program.item(port).name).iter().any(|part| own.contains(part))
        };
        !self.program.is_structural(class)
            && !self.program.item(port).name.starts_with('_')
            && self.method_names(port).iter().all(|name| self.program.own_member(class, name).is_some())
            && is_named_after()
    }

    fn method_names(&self, class: ItemId) -> Vec<&'p str> {
        let methods =
            self.program.children(class).filter(|(_, item)| item.kind == ItemKind::Function && !item.name.is_empty());
        methods.map(|(_, item)| item.name.as_str()).collect()
    }

    fn classes_in(&self, file: FileId) -> Vec<ItemId> {
        let items = self.program.module(file).into_iter().flat_map(|_| self.program.children(ItemId::of_file(file)));
        items.filter(|(_, item)| item.kind == ItemKind::Class).map(|(class, _)| class).collect()
    }
}
