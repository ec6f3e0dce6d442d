//! Finds what a field or a parameter can hold, by running the code that stores it or passes it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::calls::Site;
use super::machine::Machine;
use super::symbol::{Origin, Symbol, hash};
use super::value::{Argument, Closure, ItemId, Object, Presence, Value};
use crate::base::words;
use crate::base::{Language, Name};
use crate::ir::{self, Binding, Function, ItemKind, ParameterKind};

/// With more callers or constructions than this, a value is taken to be anything.
const MAX_SOURCES: usize = 20;

#[derive(Default)]
pub(super) struct Memory {
    /// None while the survey is under way.
    notes: FxHashMap<(ItemId, Option<ItemId>), Option<Rc<Notes>>>,
    /// Each with whether it is complete.
    fields: FxHashMap<(ItemId, Name), (Value, bool)>,
    storers: FxHashMap<(ItemId, Name), Rc<[ItemId]>>,
    /// Each with whether it is complete.
    pub resolved: FxHashMap<u64, (Value, bool)>,
    /// How often a search has met a cycle or a limit. What is found meanwhile may lack something.
    pub interruptions: u64,
    pub resolving: usize,
    /// Steps spent on the value that a root is waiting for.
    pub steps: u64,
}

/// What a run did besides reaching Redis.
#[derive(Default)]
pub(super) struct Notes {
    /// The class or file, the name and the value.
    pub stores: Vec<(ItemId, Name, Value)>,
    /// Attributes and items given to things of unknown type.
    pub loose_stores: Vec<(Name, Value)>,
    calls: Vec<(ItemId, Vec<Argument>)>,
}

impl Machine<'_> {
    pub fn note_call(&mut self, callee: ItemId, arguments: &[Argument]) {
        if self.run.is_survey && self.run.frames.iter().filter(|frame| frame.function.is_some()).count() <= 2 {
            self.run.notes.calls.push((callee, arguments.to_vec()));
        }
    }

    /// Runs a function or a statement for its notes. A method's receiver is of exactly `class`, if that is given.
    fn survey(&mut self, item: ItemId, class: Option<ItemId>) -> Rc<Notes> {
        if let Some(known) = self.surveys.notes.get(&(item, class)) {
            self.surveys.interruptions += u64::from(known.is_none());
            return known.clone().unwrap_or_default();
        }
        self.surveys.notes.insert((item, class), None);
        let is_function = self.item(item).kind == ItemKind::Function;
        let run = self.quietly(if is_function { item } else { self.parent(item) }, |machine| {
            machine.run.is_survey = true;
            match is_function {
                true => drop(machine.run_function(item, class)),
                false => machine.statement(item).into_iter().for_each(|statement| machine.discard(statement)),
            }
        });
        let Some(((), run)) = run else {
            self.surveys.notes.remove(&(item, class));
            self.surveys.interruptions += 1;
            return Rc::default();
        };
        self.surveys.steps += run.steps;
        let notes = Rc::new(Notes { loose_stores: Vec::new(), ..run.notes });
        self.surveys.notes.insert((item, class), Some(notes.clone()));
        notes
    }

    /// Calls a function with symbols for its parameters, then the closures in it that nothing called.
    pub fn run_function(&mut self, item: ItemId, class: Option<ItemId>) -> Value {
        let Some(function) = self.function(item).cloned() else { return Value::Never };
        let receiver = self.own_receiver(item, &function, class);
        let arguments = self.symbolic_arguments(item, &function, receiver.is_some(), class);
        let closure = self.closure_of(item, receiver);
        let site = Site::at(function.span);
        let mut result = Value::Never;
        if !self.run.is_muted && self.has_redis_decorator(item) {
            // A parameter that is declared as a client is the decorator's to supply.
            let passed =
                arguments.iter().filter(|argument| !matches!(argument.value, Value::Client(_))).cloned().collect();
            result = self.call_closure(&closure, passed, &site);
        }
        if !self.run.entered.contains(&item) {
            result = self.call_closure(&Closure { code: Some(function), ..closure }, arguments, &site);
        }
        let mut next = 0;
        while let Some(closure) = self.run.closures.get(next).cloned().filter(|_| !self.is_far_out_of_steps()) {
            if !closure.was_called.get() {
                self.maybe(None, |machine| machine.call_back(&closure.into(), Vec::new(), site.whole));
            }
            next += 1;
        }
        result
    }

    fn own_receiver(&mut self, item: ItemId, function: &Function, class: Option<ItemId>) -> Option<Value> {
        let owner = self.owner(item).filter(|_| function.binding != Binding::Static)?;
        let id = hash(("self", owner));
        let Some(declaring) = self.extended(owner) else {
            return Some(self.typed(self.extended_type(owner)?, self.parent(owner), &Symbol::new(id, "self")));
        };
        let among = match class {
            Some(class) => Rc::from([class]),
            None => {
                let name = &self.item(item).name;
                let inheriting: Rc<[_]> = self
                    .family(declaring)
                    .iter()
                    .copied()
                    .filter(|&it| self.find_member(it, name) == Some(item))
                    .collect();
                if inheriting.is_empty() { self.family(declaring) } else { inheriting }
            }
        };
        let fields = self.new_fields();
        let object = Rc::new(Object {
            id,
            class: class.unwrap_or(declaring),
            among: Some(among),
            created: None,
            fields,
            is_input: false,
            taint: None,
        });
        Some(if function.binding == Binding::Class { Value::Class(object) } else { Value::Object(object) })
    }

    fn symbolic_arguments(
        &mut self,
        item: ItemId,
        function: &Function,
        has_receiver: bool,
        class: Option<ItemId>,
    ) -> Vec<Argument> {
        let parameters = function.parameters.iter().enumerate().skip(usize::from(has_receiver));
        let arguments = parameters.map(|(position, parameter)| {
            let name = ir::written_name(&parameter.name);
            let mut symbol =
                Symbol { is_named: true, ..Symbol::new(hash((item, position)), name.trim_start_matches('_')) };
            match self.run.is_muted {
                true => {
                    symbol.origin = Origin::Parameter(item, position, class.filter(|_| function.name == "__init__"))
                }
                false => symbol.is_input = true,
            }
            let (keyword, presence) = match parameter.kind {
                ParameterKind::Plain => (None, Presence::Once),
                ParameterKind::KeywordOnly => (Some(name.into()), Presence::Once),
                ParameterKind::Rest => (None, Presence::Many(None)),
                ParameterKind::Keywords => (Some(Name::default()), Presence::Many(None)),
            };
            if presence != Presence::Once {
                (symbol.origin, symbol.is_item) = (Origin::Unknown, true);
            }
            let value = self.optional(symbol, parameter);
            let value = match &parameter.annotation {
                Some(declared) if presence == Presence::Once => self.declared(Some(value), declared, item),
                _ => value,
            };
            Argument { keyword, value, presence, span: function.span }
        });
        arguments.collect()
    }

    /// The methods of a class and its bases that look as if they assign a field.
    fn storers(&mut self, class: ItemId, field: &Name) -> Rc<[ItemId]> {
        let key = (class, field.clone());
        if let Some(known) = self.surveys.storers.get(&key) {
            return known.clone();
        }
        let assigns = |text: &str, at: usize| {
            let after = text[at + field.len()..].trim_start_matches(' ');
            text[..at].ends_with('.')
                && match after.as_bytes() {
                    [b'=', b'=', ..] => false,
                    [b'=', ..] | [b'+' | b'-', b'=', ..] => true,
                    [b',' | b':', ..] => after.lines().next().is_some_and(|line| line.contains(" = ")),
                    _ => false,
                }
        };
        let mut found = Vec::new();
        for &owner in &self.lineage(class).classes {
            let module = self.module(owner);
            for at in self.occurrences_in(owner, field).into_iter().filter(|&at| assigns(&module.text, at)) {
                let method =
                    self.enclosing(ItemId { index: module.item_at(at), ..owner }).find(|&it| self.parent(it) == owner);
                found.extend(method.filter(|&it| self.item(it).kind == ItemKind::Function));
            }
        }
        found.dedup();
        let found: Rc<[_]> = found.into();
        self.surveys.storers.entry(key).or_insert(found).clone()
    }

    pub fn is_stored(&mut self, object: &Object, field: &Name) -> bool {
        self.classes_of(object).iter().any(|&class| !self.storers(class, field).is_empty())
    }

    pub fn is_stored_outside_constructor(&mut self, class: ItemId, field: &Name) -> bool {
        self.storers(class, field).iter().any(|&method| self.item(method).name != "__init__")
    }

    /// Everything that is stored in a field of a class. Parameters in it are still symbols.
    pub fn field_value(&mut self, class: ItemId, field: &Name) -> Value {
        let key = (class, field.clone());
        let is_for_root = !self.run.is_muted;
        if let Some((known, is_complete)) =
            self.surveys.fields.get(&key).filter(|(_, is_complete)| *is_complete || !is_for_root)
        {
            self.surveys.interruptions += u64::from(!is_complete);
            return known.clone();
        }
        self.surveys.fields.insert(key.clone(), (Value::Never, false));
        let interruptions = self.surveys.interruptions;
        let value = match self.module(class).language {
            Language::Rust => self.struct_field(class, field),
            _ => self.instance_field(class, field),
        };
        let is_known = value
            .alternatives()
            .iter()
            .any(|it| !it.is_absent() && it.as_symbol().is_none_or(|it| it.declared.is_some()));
        let value = if !is_known && self.is_used_as_client(class, field) { self.guessed_client() } else { value };
        self.surveys.fields.insert(key, (value.clone(), is_for_root || self.surveys.interruptions == interruptions));
        value
    }

    fn stored_by(&mut self, item: ItemId, receiver: Option<ItemId>, class: ItemId, field: &Name) -> Value {
        let notes = self.survey(item, receiver);
        let lineage = self.lineage(class);
        let stores = notes.stores.iter().filter(|(owner, name, _)| name == field && lineage.classes.contains(owner));
        Value::any_of(stores.map(|(_, _, value)| self.settled(value)))
    }

    fn instance_field(&mut self, class: ItemId, field: &Name) -> Value {
        let constructor = self.find_member(class, "__init__");
        let mut value = Value::Never;
        for &method in self.storers(class, field).iter() {
            // A base's constructor counts with what the subclass passes to it.
            let through = constructor.filter(|_| self.item(method).name == "__init__").unwrap_or(method);
            value = value.join(match self.stored_by(through, Some(class), class, field) {
                Value::Never => self.stored_by(method, Some(class), class, field),
                stored => stored,
            });
        }
        let Some(member) = self.find_member(class, field) else { return value };
        let is_annotated =
            self.text_of(member)[field.len().min(self.text_of(member).len())..].trim_start().starts_with(':');
        if constructor.is_none() && is_annotated {
            let makers = self.users(class, &self.item(class).name, |_, after| after.starts_with('('));
            value = self.stored_by_any(makers, class, field).join(value);
        }
        let declared = self.member(self.parent(member), field).unwrap_or_default();
        // A bare annotation says less than what is stored.
        let is_bare = !self.text_of(member).contains('=')
            && value.alternatives().iter().any(|it| !it.is_absent() && it.as_symbol().is_none());
        if is_bare { value.filter(|it| it.as_symbol().is_none()) } else { value.join(declared) }
    }

    fn struct_field(&mut self, class: ItemId, field: &Name) -> Value {
        let opens =
            |after: &str| after.trim_start().starts_with(if field.starts_with(char::is_numeric) { '(' } else { '{' });
        let mut makers = self
            .users(class, &self.item(class).name, |before, after| opens(after) && !before.trim_end().ends_with('>'));
        let lineage = self.lineage(class);
        let methods = lineage.classes.iter().flat_map(|&block| self.children(block)).map(|(method, _)| method);
        let builds = |text: &str| {
            words::occurrences(text, "Self").any(|at| opens(&text[at + 4..]) && !text[..at].trim_end().ends_with('>'))
        };
        makers.extend(methods.filter(|&method| builds(self.text_of(method))));
        makers.extend(self.storers(class, field).iter());
        let stored = self.stored_by_any(makers, class, field);
        let declared = self.class_code(class).and_then(|code| code.fields.iter().find(|(name, _)| name == field));
        let Some((_, declared)) = declared else { return stored };
        let unknown = Symbol::new(hash((class, field)), field);
        match stored {
            Value::Never => self.typed(declared, class, &unknown),
            stored => self.declared(Some(stored), declared, class),
        }
    }

    fn stored_by_any(&mut self, items: Vec<ItemId>, class: ItemId, field: &Name) -> Value {
        if items.len() > MAX_SOURCES {
            return Value::Never;
        }
        let runnable: Vec<_> = items.into_iter().filter(|&item| self.is_runnable(item)).collect();
        Value::any_of(runnable.into_iter().map(|item| self.stored_by(item, None, class, field)).collect::<Vec<_>>())
    }

    fn is_runnable(&self, item: ItemId) -> bool {
        matches!(
            self.item(item).kind,
            ItemKind::Function | ItemKind::Assignment | ItemKind::Compound | ItemKind::Statement
        )
    }

    /// The items, in the files that can see `definition`, that use a word in a way that fits.
    fn users(&mut self, definition: ItemId, word: &str, fits: impl Fn(&str, &str) -> bool) -> Vec<ItemId> {
        const MAX_FILES: usize = 120;
        if self.spread_of(definition.file, word) > MAX_FILES {
            return vec![definition; MAX_SOURCES + 1];
        }
        let mut files = self.files_likely_with(definition.file, &[word]);
        files.retain(|&file| !self.is_shown_off(definition, file));
        files.into_iter().flat_map(|file| self.items_with(file, word, &fits)).take(MAX_SOURCES + 1).collect()
    }

    pub fn global_stores(&mut self, file: ItemId, name: &Name) -> Value {
        let rebinding = self.items_with(file.file, name, |before, _| {
            before.rsplit('\n').next().is_some_and(|line| words::first_word(line.trim_start()) == "global")
        });
        let notes: Vec<_> = rebinding.into_iter().map(|function| self.survey(function, None)).collect();
        let stores =
            notes.iter().flat_map(|notes| &notes.stores).filter(|(owner, stored, _)| *owner == file && stored == name);
        Value::any_of(stores.map(|(_, _, value)| self.settled(value)))
    }

    /// Everything that the project passes for a parameter; nothing if it has no caller, or too many.
    pub fn passed_for(&mut self, function: ItemId, position: usize, class: Option<ItemId>) -> Value {
        let Some(code) = self.function(function).cloned() else { return Value::Never };
        let callers = self.callers(function, class);
        if callers.len() > MAX_SOURCES {
            return Value::Never;
        }
        let mut passed = Vec::new();
        for caller in callers.into_iter().filter(|&caller| caller != function) {
            if self.surveys.steps > super::resolve::MAX_SEARCH_STEPS {
                passed.push(Symbol::new(hash((function, position)), "value").into());
                break;
            }
            if !self.is_runnable(caller) {
                continue;
            }
            for (_, arguments) in self.survey(caller, None).calls.iter().filter(|(callee, _)| *callee == function) {
                let is_of = |class: ItemId| matches!(arguments.first().map(|it| &it.value), Some(Value::Object(made)) if made.among.as_ref().is_some_and(|among| among.contains(&class)));
                if class.is_none_or(is_of) {
                    let values = self.quietly(function, |machine| machine.match_arguments(&code, arguments));
                    passed.extend(values.and_then(|(values, _)| Some(self.settled(values.get(position)?))));
                }
            }
        }
        Value::any_of(passed)
    }

    fn callers(&mut self, function: ItemId, class: Option<ItemId>) -> Vec<ItemId> {
        let name = &self.item(function).name;
        let is_called = |before: &str, after: &str| {
            after.starts_with(['(', '[']) && !before.ends_with("def ") && !before.ends_with("fn ")
                || after.starts_with("::<")
        };
        let Some(owner) = class.or_else(|| self.owner(function)) else { return self.users(function, name, is_called) };
        let class_name = &self.item(owner).name;
        let own_methods = |machine: &mut Self, call: &str| {
            let class = machine.extended(owner).unwrap_or(owner);
            let lineage = machine.lineage(class);
            let methods = lineage.classes.iter().flat_map(|&block| machine.children(block)).map(|(method, _)| method);
            methods.filter(|&method| machine.text_of(method).contains(call)).collect::<Vec<_>>()
        };
        if name == "__init__" {
            return [self.users(owner, class_name, is_called), own_methods(self, "cls(")].concat();
        }
        if self.binding_of(function) != Binding::Static || self.module(function).language != Language::Rust {
            return self.users(function, name, is_called);
        }
        let is_qualified = |_: &str, after: &str| {
            after.strip_prefix("::").is_some_and(|rest| rest.starts_with('<') || words::first_word(rest) == name)
        };
        [self.users(owner, class_name, is_qualified), own_methods(self, &format!("Self::{name}"))].concat()
    }
}
