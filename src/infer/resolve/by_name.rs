//! Finds the class of an unknown value from the name of a member that only one of the project's classes has.

use std::rc::Rc;

use crate::base::Name;
use crate::base::source::{FileId, Span};
use crate::index::Usage;
use crate::infer::domain::{Argument, Site, Symbol, Value, agreed};
use crate::infer::eval::Eval;
use crate::infer::eval::InContext;
use crate::infer::guess;
use crate::infer::interp::Interpreter;
use crate::infer::redis;
use crate::ir::ItemKind;
use crate::ir::{Binding, ItemId};
use crate::lang::Classes;
use crate::trace::Kind;

impl Interpreter<'_> {
    /// A method whose name only one family of classes has is taken to be that family's.
    pub fn method_named(&mut self, name: &Name) -> Option<ItemId> {
        // Where files are parsed whole in any case, any method that formats text is worth finding.
        let is_cheap = !self.semantics().is_lowered_lazily;
        let makes_key = guess::gives_key(name) || (is_cheap && guess::is_own_operation(name));
        if guess::is_common_method(name) || !(makes_key || self.reaches_redis(name)) {
            return None;
        }
        let file = self.frame().home.file;
        let mut known = self.lead_methods(name);
        if makes_key {
            known.extend(self.key_methods(file, name).iter());
        }
        self.program.sort_by_name(&mut known);
        let classes: Vec<_> =
            known.iter().map(|&method| (method, self.extended(self.program.parent(method)))).collect();
        let is_base_of_all = |this: &mut Self, base: Option<ItemId>| {
            classes.iter().all(|(_, class)| {
                class == &base
                    || class.zip(base).is_some_and(|(class, base)| this.lineage(class).classes.contains(&base))
            })
        };
        classes.iter().find(|(_, class)| is_base_of_all(self, *class)).map(|(method, _)| *method)
    }

    /// A method that reaches Redis, and that the project adds to a type from outside.
    pub fn extension_method(&mut self, name: &Name) -> Option<ItemId> {
        let mut known = self.lead_methods(name);
        known.retain(|&method| self.extended(self.program.parent(method)).is_none());
        self.program.sort_by_name(&mut known);
        known.first().copied()
    }

    /// The methods of a name that reach Redis: those of this package, or else those of the packages that it uses.
    fn lead_methods(&self, name: &Name) -> Vec<ItemId> {
        let package = self.search.package_of(self.frame().home.file);
        let (own, others): (Vec<_>, _) = self
            .leads()
            .methods(package, name)
            .iter()
            .partition(|method| self.search.package_of(method.file) == package);
        if own.is_empty() { others } else { own }
    }

    /// The methods of a name that may make a key.
    fn key_methods(&mut self, file: FileId, name: &Name) -> Rc<[ItemId]> {
        let (program, search, is_lazy) = (self.program, self.search, self.semantics().is_lowered_lazily);
        let find = || {
            let files = search
                .files_with(file, &[name])
                .into_iter()
                .filter(|&other| !is_lazy || program.is_seed(other) || other == file);
            let formats = |method: ItemId| is_lazy || program.traits_of(method).formats_text;
            let defined = files.flat_map(|other| program.items_with(other, name, Usage::Definition));
            defined
                .filter(|&method| {
                    program.item(method).name == *name && program.owner(method).is_some() && formats(method)
                })
                .collect()
        };
        self.known.key_methods.entry((file, name.clone())).or_insert_with(find).clone()
    }

    pub fn by_method_name(
        &mut self,
        symbol: &Symbol,
        name: &Name,
        arguments: &[Argument],
        site: &Site,
    ) -> Option<Value> {
        let method =
            self.method_named(name).filter(|_| symbol.foreign_path().is_none() && symbol.kind == Kind::Unknown)?;
        let class = self
            .extended(self.program.parent(method))
            .filter(|_| self.program.binding_of(method) != Binding::Property)?;
        let instance = self.instance_for(symbol, class).filter(|it| matches!(it, Value::Object(_)));
        (!matches!(instance, Value::Never)).then(|| self.method(&instance, name, arguments.to_vec(), site))
    }

    /// The one class, in the files that mention Redis, that stores a field of this name.
    pub fn class_with_field(&mut self, name: &Name) -> Option<ItemId> {
        let file = self.frame().home.file;
        let key = (file, name.clone());
        if let Some(&known) = self.known.field_owners.get(&key) {
            return known;
        }
        let files: Vec<_> =
            self.search.files_with(file, &[name]).into_iter().filter(|&other| self.program.is_seed(other)).collect();
        // A prefix that is only handed on is held by whatever hands it on, too.
        let usage = Usage::OwnStore { except: guess::is_prefix(name).then_some(name) };
        let is_class_data = |&item: &ItemId| {
            let own = self.program.item(item);
            own.kind == ItemKind::Assignment && own.name == *name && self.program.has_value(item)
        };
        let declared = files
            .iter()
            .flat_map(|&other| self.program.items_at(other, self.program.occurrences(other, name)))
            .filter(is_class_data);
        let stores = files.iter().flat_map(|&other| self.program.items_with(other, name, usage)).chain(declared);
        let mut owners: Vec<_> = stores.filter_map(|method| self.program.owner(method)).collect();
        owners.sort();
        owners.dedup();
        let only = owners.first().copied().filter(|_| owners.len() == 1 && self.semantics().classes == Classes::Open);
        self.known.field_owners.insert(key, only);
        only
    }

    /// The text that the project gives to an entry of a map of settings, such as Flask's `config`.
    pub fn written_setting(&mut self, name: &Name) -> Option<Value> {
        if name.contains(char::is_lowercase) || !guess::may_configure_redis(name) || guess::is_secret(name) {
            return None;
        }
        let (program, files) = (self.program, self.search.files_with(self.frame().home.file, &[name]));
        let stage = |file: FileId| guess::stage_of(program.project.path(file));
        let written: Vec<_> = files.into_iter().flat_map(|file| program.written_settings(file, name)).collect();
        let nearest = written.iter().map(|it| stage(it.span.file)).min()?;
        let chosen = || written.iter().filter(|it| stage(it.span.file) == nearest);
        let text = agreed(chosen().map(|it| it.as_text()))?;
        Some(Value::text(&text, chosen().map(|it| it.span).min_by_key(|&span| program.project.order(span))?))
    }

    /// What unknown code gives for a class that reaches Redis, if it is a registry of services.
    pub fn service_for(&mut self, function: &str, arguments: &[Argument]) -> Option<Value> {
        let wanted = &arguments
            .first()
            .filter(|it| matches!(it.value, Value::Class(_) | Value::External(_)))
            .filter(|_| self.semantics().classes == Classes::Open && guess::looks_up_service(function))?
            .value;
        let service = Symbol::derived("service", [wanted]);
        match wanted {
            Value::Class(class) if self.reaches_redis(&self.program.item(class.class).name) => {
                Some(self.instance_for(&service, class.class))
            }
            Value::External(path) => redis::client_of_type(self.language(), path, service.id)
                .filter(|_| path.rsplit('.').next().is_some_and(|name| name.starts_with(char::is_uppercase))),
            _ => None,
        }
    }

    /// An attribute of an unknown value that can be told by its name alone.
    pub fn attribute_by_name(&mut self, symbol: &Symbol, name: &Name) -> Option<Value> {
        let makes_key = guess::holds_key_text(name);
        if let Some(client) = self.loose_client(name) {
            return Some(client);
        }
        if !makes_key && !self.reaches_redis(name) {
            return None;
        }
        let has_properties = self.semantics().classes == Classes::Open;
        let property = self.method_named(name).filter(|_| has_properties).map(|it| self.program.parent(it));
        let class = property
            .or_else(|| (makes_key && symbol.foreign_path().is_none()).then(|| self.class_with_field(name))?)?;
        let instance = self.instance_for(symbol, class).filter(|it| matches!(it, Value::Object(_)));
        (!matches!(instance, Value::Never)).then(|| self.attribute(&instance, name, Span::default()))
    }
}
