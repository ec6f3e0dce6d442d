//! Python's protocols, which a class fits by having their methods rather than by naming them as a base.

use super::machine::Machine;
use super::value::ItemId;
use crate::base::Language;
use crate::base::source::FileId;
use crate::base::words;
use crate::ir::ItemKind;

impl<'p> Machine<'p> {
    pub fn is_protocol(&self, class: ItemId) -> bool {
        let header = self.text_of(class).split(':').next().unwrap_or_default();
        self.module(class).language == Language::Python && words::mentions(header, "Protocol")
    }

    /// The classes that fit a protocol, in the files that mention Redis.
    pub fn adapters(&mut self, protocol: ItemId) -> Vec<ItemId> {
        let methods = self.method_names(protocol);
        if methods.is_empty() || !self.is_protocol(protocol) {
            return Vec::new();
        }
        let program = self.program;
        let files = self.files_with(protocol.file, &methods).into_iter().filter(|&file| program.is_seed(file));
        files.flat_map(|file| self.classes_in(file)).filter(|&class| self.fits_protocol(class, protocol)).collect()
    }

    /// The protocols that a class fits.
    pub fn ports(&mut self, class: ItemId, method: &str) -> Vec<ItemId> {
        if self.module(class).language != Language::Python || !self.program.is_seed(class.file) {
            return Vec::new();
        }
        let files = self.files_with(class.file, &["Protocol", method]).into_iter();
        let protocols = files.flat_map(|file| self.classes_in(file)).filter(|&other| self.is_protocol(other));
        protocols.filter(|&it| self.own_member(it, method).is_some() && self.fits_protocol(class, it)).collect()
    }

    /// Having the methods is not enough, as an in-memory twin has them too: the class must be named after the protocol.
    fn fits_protocol(&self, class: ItemId, protocol: ItemId) -> bool {
        let is_named_after = || {
            let own = words::name_parts(&self.item(class).name);
            words::name_parts(&self.item(protocol).name).iter().any(|part| own.contains(part))
        };
        !self.is_protocol(class)
            && !self.item(protocol).name.starts_with('_')
            && self.method_names(protocol).iter().all(|name| self.own_member(class, name).is_some())
            && is_named_after()
    }

    fn method_names(&self, class: ItemId) -> Vec<&'p str> {
        let methods = self.children(class).filter(|(_, item)| item.kind == ItemKind::Function && !item.name.is_empty());
        methods.map(|(_, item)| item.name.as_str()).collect()
    }

    fn classes_in(&self, file: FileId) -> Vec<ItemId> {
        let items = self.program.module(file).into_iter().flat_map(|_| self.children(ItemId { file, index: 0 }));
        items.filter(|(_, item)| item.kind == ItemKind::Class).map(|(class, _)| class).collect()
    }
}
