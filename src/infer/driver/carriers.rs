//! Follows names outward from the code that mentions Redis.
//!
//! A *carrier* is a name that holds or returns a client, or an instance whose methods reach one.
//! Whatever mentions a carrier is run, and may turn out to define the next carrier.

use super::reach::Reach;
use crate::base::Name;
use crate::base::source::FileId;
use crate::clients::Library;
use crate::infer::domain::{Callable, Value};
use crate::infer::eval::{Depth, InContext};
use crate::infer::guess;
use crate::infer::interp::Engine;
use crate::infer::limits::{LAST_HOPS, MAX_HOPS, POPULAR_FILES, RARE_FILES, SPECIFIC_FILES};
use crate::infer::state::Mode;
use crate::ir::{ItemId, ItemKind, Protocol};
use crate::lang::Usage;

impl Reach {
    /// How many more hops away the users of this value are, if it is a carrier.
    pub fn distance(&self, engine: &mut dyn Engine, value: &Value) -> Option<u8> {
        let language = engine.language();
        let is_client = |value: &Value| match value {
            Value::Client(_) | Value::Builder(_) | Value::Script(..) => Some(()),
            Value::External(path) => Library::of_path(language, path)?.export(path.rsplit('.').next()?).map(drop),
            _ => None,
        };
        let distances = value.alternatives().iter().filter_map(|value| match value {
            Value::Object(object) | Value::Class(object) => {
                let lineage = engine.lineage(object.class);
                lineage
                    .classes
                    .iter()
                    .any(|class| self.carriers.contains_key(class))
                    .then_some(u8::from(matches!(value, Value::Object(_))))
            }
            Value::Function(callable) => match &**callable {
                Callable::Closure(closure) => closure.item.filter(|item| self.carriers.contains_key(item)).map(|_| 0),
                Callable::Method(receiver, ..) | Callable::Partial(receiver, ..) => is_client(receiver).map(|()| 0),
            },
            Value::Symbol(symbol)
                if symbol.is_input && symbol.declared.is_none() && guess::names_client(&symbol.name) =>
            {
                Some(0)
            }
            Value::Symbol(symbol) if symbol.declared.is_some() && !engine.is_declared_collection(symbol) => {
                match engine.resolve(Depth::Class, value) {
                    Value::Symbol(_) => None,
                    forced => self.distance(engine, &forced.filter(|it| it.as_symbol().is_none())),
                }
            }
            other => other.find(1, &is_client).map(|()| 0),
        });
        distances.min()
    }

    pub fn examine_binding(&mut self, engine: &mut dyn Engine, scope: ItemId, name: &Name, hops: u8) {
        let distance = engine
            .separately(scope, Mode::Lookup, |engine| {
                engine.member(scope, name).and_then(|value| self.distance(engine, &value))
            })
            .0;
        if let Some(distance) = distance {
            self.expose(engine, scope, name, hops + distance);
        }
    }

    /// A class is a carrier if it derives from one, or declares a field that is one.
    pub fn examine_class(&mut self, engine: &mut dyn Engine, class: ItemId, hops: u8) {
        match engine.program().item(class).kind {
            ItemKind::Class => {}
            ItemKind::Extension
                if engine.separately(class, Mode::Lookup, |engine| engine.extended(class)).0.is_none() =>
            {
                return self.everything_in(engine, class, hops);
            }
            _ => return,
        }
        if engine.separately(class, Mode::Lookup, |engine| engine.client_base(class)).0.is_some() {
            self.everything_in(engine, class, hops);
        }
        let (found, _) = engine.separately(class, Mode::Lookup, |engine| {
            let fields = engine.program().class_code(class).map_or(&[][..], |code| &code.fields).iter();
            let typed = fields.map(|(name, declared)| (Some(name), engine.value_of_type(declared, class)));
            let mut values: Vec<_> = typed.collect();
            values.push((None, engine.client_base(class).unwrap_or_else(|| engine.class_value(class))));
            values
                .into_iter()
                .filter_map(|(name, value)| Some((name, self.distance(engine, &value)?)))
                .collect::<Vec<_>>()
        });
        for (field, distance) in found {
            match field {
                Some(field) => self.expose(engine, class, field, hops + distance),
                None if engine.search().spread_of(class.file, &engine.program().item(class).name) <= POPULAR_FILES
                    || hops == 0 =>
                {
                    self.expose_item(engine, class, hops)
                }
                None => {}
            }
        }
    }

    /// Makes a function or a class a carrier.
    pub fn expose_item(&mut self, engine: &mut dyn Engine, item: ItemId, hops: u8) {
        if self.carriers.get(&item).is_none_or(|&known| hops < known) {
            self.carriers.insert(item, hops);
            let (search, program) = (engine.search(), engine.program());
            engine.leads_mut().add_name(search, item);
            self.expose(engine, program.parent(item), &program.item(item).name, hops);
        }
    }

    /// Queues whatever may use a name that a file or a class binds.
    pub fn expose(&mut self, engine: &mut dyn Engine, scope: ItemId, name: &Name, hops: u8) {
        let key = (scope, name.clone());
        if hops > MAX_HOPS || self.exposed.get(&key).is_some_and(|&known| known <= hops) {
            return;
        }
        self.exposed.insert(key, hops);
        match engine.program().item(scope).kind {
            ItemKind::Class | ItemKind::Extension => {
                engine.separately(scope, Mode::Lookup, |engine| self.expose_member(engine, scope, name, hops)).0
            }
            _ => {
                for file in engine.search().likely_importers(scope.file, name) {
                    self.mention(engine, file, name, hops, None);
                }
            }
        }
    }

    fn expose_member(&mut self, engine: &mut dyn Engine, owner: ItemId, name: &Name, hops: u8) {
        let class = engine.extended(owner).unwrap_or(owner);
        let family = engine.family(class);
        let mut related: Vec<_> = family.iter().flat_map(|&member| engine.lineage(member).classes.clone()).collect();
        related.sort();
        related.dedup();
        for &relative in &related {
            engine
                .program()
                .occurrences_in(relative, name)
                .into_iter()
                .for_each(|at| self.visit(engine, relative.file, at, hops));
        }
        if engine.find_member(class, Protocol::MissingMember.member()).is_some() {
            self.expose_item(engine, class, hops);
        }
        let limit = if hops < LAST_HOPS && guess::is_specific(name) { SPECIFIC_FILES } else { RARE_FILES };
        if !guess::is_common_method(name)
            && !name.starts_with(char::is_numeric)
            && engine.search().spread_of(owner.file, name) <= limit
        {
            for file in engine.search().files_with(owner.file, &[name]) {
                self.mention(engine, file, name, hops, Some(Usage::Member));
            }
            let search = engine.search();
            engine.leads_mut().add_name(search, class);
            return;
        }
        // A model that half the project mentions is not made a carrier by one method or field, unless it is a store itself.
        let is_store = hops < LAST_HOPS && guess::is_store(&engine.program().item(class).name);
        if !is_store && engine.search().spread_of(class.file, &engine.program().item(class).name) > POPULAR_FILES {
            if hops < LAST_HOPS
                && !guess::is_common_method(name)
                && engine.search().spread_of(owner.file, name) <= SPECIFIC_FILES
            {
                engine
                    .search()
                    .files_with(owner.file, &[name])
                    .into_iter()
                    .for_each(|file| self.mention(engine, file, name, hops, Some(Usage::Member)));
            }
            return;
        }
        for port in engine.ports(class, name) {
            self.expose_item(engine, port, hops + 1);
        }
        // Callers usually know the class by a base or a trait.
        let program = engine.program();
        let declares_it =
            |base: ItemId| program.item(base).kind == ItemKind::Class && program.item_mentions(base, name);
        for base in engine.lineage(class).classes.iter().copied().filter(|&base| base == class || declares_it(base)) {
            if base == class || engine.search().spread_of(base.file, &engine.program().item(base).name) <= POPULAR_FILES
            {
                self.expose_item(engine, base, hops + u8::from(base != class));
            }
        }
    }

    /// A client that is stored on something unknown is recognised by its attribute's name from then on.
    /// Returns the functions that read an attribute of that name.
    pub fn expose_loose(&mut self, engine: &mut dyn Engine, file: FileId, name: &Name, value: &Value) -> Vec<ItemId> {
        let key = (engine.search().package_of(file), name.clone());
        let is_telling = guess::mentions_redis(name) || engine.search().spread_of(file, name) <= RARE_FILES;
        if !is_telling || engine.leads().loose_clients.contains_key(&key) {
            return Vec::new();
        }
        engine.leads_mut().loose_clients.insert(key, value.present());
        let readers = engine.search().users_of(file, name, Usage::Attribute);
        readers.into_iter().filter(|&item| engine.program().item(item).kind == ItemKind::Function).collect()
    }
}
