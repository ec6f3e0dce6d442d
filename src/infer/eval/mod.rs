//! What `models`, `redis` and `driver` may ask of the interpreter, which they never see.
//!
//! The interpreter implements [`Eval`]. The other traits here are conveniences that are built on it.

mod calls;
mod context;
mod paths;
mod policy;
mod values;

use std::rc::Rc;

pub(super) use self::calls::MakesCalls;
pub(super) use self::context::InContext;
pub(super) use self::paths::TakesPaths;
pub(super) use self::policy::{FollowPolicy, Verdict};
pub(super) use self::values::MakesValues;
use crate::base::Name;
use crate::base::source::Span;
use crate::index::Search;
use crate::infer::domain::{Argument, Entry, Sequence, Site, Symbol, Value};
use crate::infer::state::{LeadReader, Memo, Run};
use crate::ir::ItemId;
use crate::project::config::Wrapper;

/// How hard to look for what a symbol stands for. Each depth up to `Callers` includes those before it.
#[derive(Clone, Copy)]
pub(crate) enum Depth {
    /// Makes the call that gives it, if that was put off.
    Call,
    /// Looks through fields, as far as the class's own code goes. It is cheap.
    Fields,
    /// Turns a symbol of a declared class into an instance or a client, which is needed to know a receiver.
    Class,
    /// Follows parameters to their callers.
    Callers,
    /// Follows fields and parameters for a number, where a constant is an answer and not a starting value.
    Number,
}

pub(crate) trait Eval<'p> {
    fn search(&self) -> &'p Search<'p>;
    fn wrappers(&self) -> &'p [Wrapper];
    fn leads(&self) -> LeadReader<'_>;
    fn run(&self) -> &Run;
    fn run_mut(&mut self) -> &mut Run;

    fn memo(&mut self) -> &mut Memo;

    /// Replaces the symbols in a value by what the rest of the project says they are.
    fn resolve(&mut self, depth: Depth, value: &Value) -> Value;
    /// What a file, class or function binds to a name.
    fn member(&mut self, scope: ItemId, name: &Name) -> Option<Value>;
    /// The class of a method and that class's furthest base in the project, by their places.
    fn class_and_base(&mut self, method: ItemId) -> Option<(Span, Span)>;
    /// Whether a symbol is declared as a list, a map or a tuple.
    fn is_declared_collection(&self, symbol: &Symbol) -> bool;

    fn call(&mut self, callee: &Value, arguments: Vec<Argument>, site: &Site) -> Value;
    fn method(&mut self, receiver: &Value, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value;
    fn attribute(&mut self, base: &Value, name: &Name, span: Span) -> Value;
    fn index(&mut self, base: &Value, key: &Value, span: Span) -> Value;
    /// An item of an unknown collection.
    fn symbol_item(&mut self, symbol: &Rc<Symbol>, key: &Value) -> Value;
    fn slice(&mut self, base: &Value, start: Option<&Value>, stop: Option<&Value>) -> Value;
    /// What iterating over a value gives.
    fn entries(&mut self, value: &Value) -> Vec<Entry>;
    /// The keys and values of a map, or of a list of pairs.
    fn pairs(&mut self, value: &Value) -> Vec<Entry>;
    /// What a map may hold under a key, and whether it surely holds something.
    fn look_up(&mut self, map: &Sequence, key: &Value) -> (Value, bool);
    /// The part of a value that is of a class, and whether all or none of it is.
    fn as_instance(&mut self, value: &Value, class: ItemId) -> (Value, Option<bool>);
    /// What a value becomes inside a text.
    fn text_form(&mut self, value: &Value) -> Value;
}
