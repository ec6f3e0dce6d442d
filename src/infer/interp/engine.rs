//! The two faces that the interpreter shows: [`Engine`] to the driver, and [`Eval`] to everything else.

use std::rc::Rc;

use super::Interpreter;
use super::known::Lineage;
use crate::base::Name;
use crate::base::source::Span;
use crate::index::Search;
use crate::infer::domain::{Argument, Entry, Sequence, Site, Symbol, Value};
use crate::infer::eval::{Depth, Eval};
use crate::infer::state::{LeadReader, Memo, Needs, Run};
use crate::ir::{Expr, ItemId, Type};
use crate::project::config::Wrapper;
use crate::trace::Sighting;

/// Runs roots, and answers what discovery asks about classes.
pub(crate) trait Engine<'p>: Eval<'p> {
    /// Forgets the runs that a panic has interrupted.
    fn recover(&mut self);
    /// What has been asked about since this was last called.
    fn take_needs(&self) -> Needs;
    /// Starts to note the receivers of the calls on a line.
    fn watch(&mut self, line: Span);
    fn sightings(&mut self) -> Vec<Sighting>;

    /// Calls a function with symbols for its parameters.
    fn run_root(&mut self, function: ItemId) -> Value;
    /// Runs some of the top-level statements of a file.
    fn run_statements(&mut self, file: ItemId, statements: &[ItemId]);

    /// What an expression in an item may be.
    fn value_at(&mut self, item: ItemId, expr: &Expr) -> Value;

    fn class_value(&mut self, class: ItemId) -> Value;
    /// Any value of a declared type.
    fn value_of_type(&mut self, declared: &Type, home: ItemId) -> Value;
    /// The client that a class derives from.
    fn client_base(&mut self, class: ItemId) -> Option<Value>;
    /// The class that an item belongs to: itself, or the one that it extends.
    fn extended(&mut self, owner: ItemId) -> Option<ItemId>;
    /// A class and its bases.
    fn lineage(&mut self, class: ItemId) -> Rc<Lineage>;
    /// A class and its subclasses.
    fn family(&mut self, class: ItemId) -> Rc<[ItemId]>;
    /// Whether a class has so many subclasses that its family leaves them out.
    fn is_taken_alone(&mut self, class: ItemId) -> bool;
    /// The structural types with this method that a class fits.
    fn ports(&mut self, class: ItemId, method: &str) -> Vec<ItemId>;
    fn find_member(&mut self, class: ItemId, name: &str) -> Option<ItemId>;
}

impl<'p> Engine<'p> for Interpreter<'p> {
    fn recover(&mut self) {
        self.run = Run::default();
        self.known.queries.abandon();
    }

    fn take_needs(&self) -> Needs {
        self.known.queries.log.take_since(0)
    }

    fn watch(&mut self, line: Span) {
        self.watched = Some((line, Vec::new()));
    }

    fn sightings(&mut self) -> Vec<Sighting> {
        self.watched.take().map(|(_, seen)| seen).unwrap_or_default()
    }

    fn run_root(&mut self, function: ItemId) -> Value {
        self.run_for_every_class(function)
    }

    fn run_statements(&mut self, file: ItemId, statements: &[ItemId]) {
        Interpreter::run_statements(self, file, statements)
    }

    fn value_at(&mut self, item: ItemId, expr: &Expr) -> Value {
        Interpreter::value_at(self, item, expr)
    }

    fn class_value(&mut self, class: ItemId) -> Value {
        Interpreter::class_value(self, class)
    }

    fn value_of_type(&mut self, declared: &Type, home: ItemId) -> Value {
        self.typed(declared, home, &Symbol::default())
    }

    fn client_base(&mut self, class: ItemId) -> Option<Value> {
        Interpreter::client_base(self, class)
    }

    fn extended(&mut self, owner: ItemId) -> Option<ItemId> {
        Interpreter::extended(self, owner)
    }

    fn lineage(&mut self, class: ItemId) -> Rc<Lineage> {
        Interpreter::lineage(self, class)
    }

    fn family(&mut self, class: ItemId) -> Rc<[ItemId]> {
        Interpreter::family(self, class)
    }

    fn is_taken_alone(&mut self, class: ItemId) -> bool {
        *Interpreter::family(self, class) == [class] && !self.subclasses(class).is_empty()
    }

    fn ports(&mut self, class: ItemId, method: &str) -> Vec<ItemId> {
        Interpreter::ports(self, class, method)
    }

    fn find_member(&mut self, class: ItemId, name: &str) -> Option<ItemId> {
        Interpreter::find_member(self, class, name)
    }
}

impl<'p> Eval<'p> for Interpreter<'p> {
    fn search(&self) -> &'p Search<'p> {
        self.search
    }

    fn wrappers(&self) -> &'p [Wrapper] {
        self.facts.wrappers
    }

    fn leads(&self) -> LeadReader<'_> {
        LeadReader::new(self.facts.leads, self.facts.loose_clients, &self.known.queries.log)
    }

    fn run(&self) -> &Run {
        &self.run
    }

    fn run_mut(&mut self) -> &mut Run {
        &mut self.run
    }

    fn memo(&mut self) -> &mut Memo {
        &mut self.known.memo
    }

    fn resolve(&mut self, depth: Depth, value: &Value) -> Value {
        Interpreter::resolve(self, depth, value)
    }

    fn member(&mut self, scope: ItemId, name: &Name) -> Option<Value> {
        Interpreter::member(self, scope, name)
    }

    fn class_and_base(&mut self, method: ItemId) -> Option<(Span, Span)> {
        Interpreter::class_and_base(self, method)
    }

    fn is_declared_collection(&self, symbol: &Symbol) -> bool {
        symbol.declared.is_some() && !self.is_declared_class(symbol)
    }

    fn call(&mut self, callee: &Value, arguments: Vec<Argument>, site: &Site) -> Value {
        Interpreter::call(self, callee, arguments, site)
    }

    fn method(&mut self, receiver: &Value, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        Interpreter::method(self, receiver, name, arguments, site)
    }

    fn attribute(&mut self, base: &Value, name: &Name, span: Span) -> Value {
        Interpreter::attribute(self, base, name, span)
    }

    fn index(&mut self, base: &Value, key: &Value, span: Span) -> Value {
        Interpreter::index(self, base, key, span)
    }

    fn symbol_item(&mut self, symbol: &Rc<Symbol>, key: &Value) -> Value {
        Interpreter::symbol_item(self, symbol, key)
    }

    fn slice(&mut self, base: &Value, start: Option<&Value>, stop: Option<&Value>) -> Value {
        Interpreter::slice(self, base, start, stop)
    }

    fn entries(&mut self, value: &Value) -> Vec<Entry> {
        Interpreter::entries(self, value)
    }

    fn pairs(&mut self, value: &Value) -> Vec<Entry> {
        Interpreter::pairs(self, value)
    }

    fn look_up(&mut self, map: &Sequence, key: &Value) -> (Value, bool) {
        Interpreter::look_up(self, map, key)
    }

    fn as_instance(&mut self, value: &Value, class: ItemId) -> (Value, Option<bool>) {
        Interpreter::as_instance(self, value, class)
    }

    fn text_form(&mut self, value: &Value) -> Value {
        Interpreter::text_form(self, value)
    }
}
