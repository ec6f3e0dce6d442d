//! Follows names outward from the code that mentions Redis.
//!
//! A *carrier* is a name that holds or returns a client, or an instance whose methods reach one.
//! Whatever mentions a carrier is run, and may turn out to define the next carrier.

use super::nearness::Nearness;
use super::reach::{Reach, Task};
use crate::base::Name;
use crate::base::source::FileId;
use crate::infer::domain::{Callable, Value};
use crate::infer::eval::{Depth, InContext};
use crate::infer::guess;
use crate::infer::interp::Engine;
use crate::infer::limits::{LAST_HOPS, MAX_HOPS, POPULAR_FILES, RARE_FILES, SPECIFIC_FILES};
use crate::lang;
use crate::project::file_name;

use crate::index::{Program, Search, Usage};
use crate::ir::{ItemId, ItemKind, Protocol};

impl Reach {
    fn distance(&self, engine: &mut dyn Engine, value: &Value) -> Option<u8> {
        Nearness::of(engine, value).distance(&self.leads)
    }

    pub fn examine_binding(&mut self, engine: &mut dyn Engine, scope: ItemId, name: &Name, hops: u8) {
        let Some(value) = engine.member(scope, name).map(|value| engine.resolve(Depth::Fields, &value)) else { return };
        // A function with no name of its own is examined only because it mentions a carrier.
        let is_lambda = matches!(&value, Value::Function(callable) if matches!(&**callable, Callable::Closure(closure) if closure.item.is_none()));
        if let Some(distance) = self.distance(engine, &value).or(is_lambda.then_some(1)) {
            self.expose(engine, scope, name, hops + distance);
        }
    }

    /// A class is a carrier if it derives from one, or declares a field that is one.
    pub fn examine_class(&mut self, engine: &mut dyn Engine, class: ItemId, hops: u8) {
        let program = engine.program();
        if program.item(class).kind == ItemKind::Extension {
            if engine.extended(class).is_none() {
                self.open_up(program, class, hops);
            }
            return;
        }
        let client = engine.client_base(class);
        if client.is_some() {
            self.open_up(program, class, hops);
        }
        for (field, declared) in program.class_code(class).map_or(&[][..], |code| &code.fields) {
            let value = engine.value_of_type(declared, class);
            if let Some(distance) = self.distance(engine, &value) {
                self.expose(engine, class, field, hops + distance);
            }
        }
        let whole = client.unwrap_or_else(|| engine.class_value(class));
        if self.distance(engine, &whole).is_some() && (hops == 0 || !is_popular(engine, class)) {
            self.expose_item(engine, class, hops);
        }
    }

    /// Queues the members of a class whose instances are clients.
    fn open_up(&mut self, program: &Program, class: ItemId, hops: u8) {
        if self.is_nearer(class, &Name::default(), hops) {
            self.everything_in(program, class, hops);
        }
    }

    /// Notes that a name is reached in so many hops, and says whether that is news.
    fn is_nearer(&mut self, scope: ItemId, name: &Name, hops: u8) -> bool {
        let known = self.exposed.entry((scope, name.clone())).or_insert(u8::MAX);
        let is_nearer = hops < *known;
        *known = hops.min(*known);
        is_nearer && hops <= MAX_HOPS
    }

    /// Makes a function or a class a carrier.
    pub fn expose_item(&mut self, engine: &mut dyn Engine, item: ItemId, hops: u8) {
        let program = engine.program();
        if hops <= MAX_HOPS && self.leads.carriers.insert(item) {
            self.leads.add_name(engine.search(), item);
        }
        self.expose(engine, program.parent(item), &program.item(item).name, hops);
    }

    /// Queues whatever may use a name that a file or a class binds.
    pub fn expose(&mut self, engine: &mut dyn Engine, scope: ItemId, name: &Name, hops: u8) {
        let program = engine.program();
        if !self.is_nearer(scope, name, hops) {
            return;
        }
        if matches!(program.item(scope).kind, ItemKind::Class | ItemKind::Extension) {
            return engine.aside(scope, |engine| self.expose_member(engine, scope, name, hops));
        }
        let stem = lang::frontend(program.language_of(scope)).stem_of(program.project.path(scope.file));
        let has_plain_imports = scope.is_file() && program.semantics_of(scope).is_lowered_lazily;
        for file in engine.search().likely_importers(scope.file, name) {
            if has_plain_imports && file != scope.file {
                let users = program.items_at(file, program.references(file, file_name(stem), name));
                users.into_iter().for_each(|item| self.visit(program, item, Some(name), hops));
            } else {
                self.mention(program, file, name, hops, None);
            }
        }
    }

    fn expose_member(&mut self, engine: &mut dyn Engine, owner: ItemId, name: &Name, hops: u8) {
        let (search, program) = (engine.search(), engine.program());
        self.too_common.remove(&(owner, name.clone()));
        let class = engine.extended(owner).unwrap_or(owner);
        let family = engine.family(class);
        if engine.is_taken_alone(class) {
            self.taken_alone.insert(class);
        }
        let mut related: Vec<_> = family.iter().flat_map(|&member| engine.lineage(member).classes.clone()).collect();
        related.sort();
        related.dedup();
        for relative in related {
            for item in program.items_at(relative.file, program.occurrences_in(relative, name)) {
                self.visit(program, item, Some(name), hops);
            }
        }
        if engine.find_member(class, Protocol::MissingMember.member()).is_some() {
            self.expose_item(engine, class, hops);
        }
        let is_within = |most: usize| {
            !guess::is_common_method(name)
                && !name.starts_with(char::is_numeric)
                && !search.is_widespread(owner.file, name, most)
        };
        let mention_everywhere = |this: &mut Self| {
            search
                .files_with(owner.file, &[name])
                .into_iter()
                .for_each(|file| this.mention(program, file, name, hops, Some(Usage::Member)));
        };
        let is_store = hops < LAST_HOPS && guess::is_store(&program.item(class).name);
        if is_within(if hops < LAST_HOPS && guess::is_specific(name) { SPECIFIC_FILES } else { RARE_FILES }) {
            self.leads.add_name(search, class);
            mention_everywhere(self);
            // That finds the member's users, but not the code that hands a store to them under another type.
            if !is_store || hops > 0 {
                return;
            }
        }
        // A model that half the project mentions is not made a carrier by one method or field, unless it is a store itself.
        if !is_store && is_popular(engine, class) {
            if hops < LAST_HOPS && is_within(SPECIFIC_FILES) {
                mention_everywhere(self);
            } else {
                self.too_common.insert((owner, name.clone()));
            }
            return;
        }
        for port in engine.ports(class, name) {
            self.expose_item(engine, port, hops + 1);
        }
        // Callers usually know the class by a base, a trait, or the enum that hands calls on to it.
        for &base in &engine.lineage(class).classes {
            let hands_on = || program.own_member(base, Protocol::Dereference.member()).is_some();
            let declares_it =
                || program.item(base).kind == ItemKind::Class && (program.item_mentions(base, name) || hands_on());
            if base == class || declares_it() && !is_popular(engine, base) {
                self.expose_item(engine, base, hops + u8::from(base != class));
            }
        }
    }

    /// Queues the users of a client from another package.
    pub fn expose_outside(&mut self, search: &Search, path: &Name) {
        let (program, package) = (search.program(), path.split('.').next().unwrap_or(path));
        let Some((owner, name)) = path.rsplit_once('.').filter(|_| self.leads.outside_clients.insert(path.clone()))
        else {
            return;
        };
        for file in search.sources().filter(|&file| program.mentions(file, package)) {
            self.mention(program, file, name, 0, None);
        }
        // A module that keeps its client to itself is a wrapper of that client.
        if name.starts_with('_') {
            self.expose_outside(search, &owner.into());
        }
    }

    /// Queues the functions that read an attribute, under whose name a client was stored on something unknown.
    pub fn expose_loose(&mut self, search: &Search, file: FileId, name: &Name, hops: u8) {
        for reader in search.users_of(file, name, Usage::Member) {
            if search.program().item(reader).kind == ItemKind::Function {
                self.push(Task::Function(reader), hops);
            }
        }
    }
}

fn is_popular(engine: &dyn Engine, class: ItemId) -> bool {
    engine.search().is_widespread(class.file, &engine.program().item(class).name, POPULAR_FILES)
}
