//! Calls that are put off until something needs their result. Most of what a constructor computes is never needed.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Interpreter, Query};
use crate::infer::domain::{
    Argument, Closure, DeferredCall, DeferredCallee, Object, Origin, Site, Symbol, Value, hash, named,
};
use crate::infer::eval::Eval;
use crate::infer::eval::{Depth, InContext, MakesValues};
use crate::infer::guess;
use crate::infer::state::{Flow, Mode, Role};
use crate::ir::{ItemId, Protocol};
use crate::trace::Cause;

impl Interpreter<'_> {
    /// `arguments` start with the closure's receiver, if it has one.
    pub fn defer_call(&mut self, closure: &Closure, arguments: &[Argument], site: &Site) -> Option<Value> {
        let item = closure.item.filter(|&item| self.may_defer(site) && !self.program.is_constructor(item))?;
        let may_fill = |argument: &Argument| matches!(&argument.value, Value::List(items) | Value::Map(items) if !self.is_shared(items.created));
        if arguments.iter().any(may_fill) || self.run.mode != Mode::Survey && !self.is_incidental(item, arguments) {
            return None;
        }
        self.run.observations.passed_over.push(item);
        Some(self.deferred_result(
            &self.program.item(item).name,
            DeferredCallee::Function(closure.clone()),
            arguments,
            site,
        ))
    }

    pub fn defer_construction(&mut self, class: &Rc<Object>, arguments: &[Argument], site: &Site) -> Option<Value> {
        if self.run.mode != Mode::Survey || !self.may_defer(site) {
            return None;
        }
        let groups = self.members(class, Protocol::Construct.member());
        for (constructor, classes) in groups.iter() {
            let instance = Argument::new(Value::Object(class.narrowed(classes.clone())), site.name);
            self.note_call((*constructor)?, &[&[instance], arguments].concat());
        }
        Some(self.deferred_result("value", DeferredCallee::Class(class.clone()), arguments, site))
    }

    fn may_defer(&self, site: &Site) -> bool {
        site.is_used && self.frame().role != Role::Base && self.semantics().is_lowered_lazily
    }

    /// Whether this is a helper that some constructor calls on a root's way, and that has nothing to do with Redis.
    fn is_incidental(&self, callee: ItemId, arguments: &[Argument]) -> bool {
        let is_inert = |value: &Value| {
            value.taint().is_none()
                && !value.alternatives().iter().any(|it| matches!(it, Value::Client(_) | Value::Function(_)))
        };
        self.frame().role == Role::Callee
            && self.frame().function.is_some_and(|function| self.program.is_constructor(function))
            && !self.leads().has_function(callee)
            && arguments.iter().all(|argument| is_inert(&argument.value))
    }

    pub fn deferred_result(
        &mut self,
        name: &str,
        callee: DeferredCallee,
        arguments: &[Argument],
        site: &Site,
    ) -> Value {
        let symbol = Symbol { name: name.into(), ..Symbol::derived(name, arguments.iter().map(|it| &it.value)) };
        let origin = Origin::Deferred(self.deferred_call(callee, arguments, site));
        Symbol { id: self.fresh("").id, origin, ..symbol }.into()
    }

    pub fn deferred_call(&mut self, callee: DeferredCallee, arguments: &[Argument], site: &Site) -> Rc<DeferredCall> {
        let (arguments, site, home) = (arguments.to_vec(), site.clone(), self.frame().home);
        let (created, is_private) = (self.tick(), self.run.is_private);
        Rc::new(DeferredCall { callee, arguments, site, home, created, is_private, result: RefCell::default() })
    }

    /// What a symbol's call returns, if it has one that was deferred.
    pub fn result_of(&mut self, symbol: &Symbol) -> Option<Value> {
        let Origin::Deferred(call) = &symbol.origin else { return None };
        self.result_of_call(symbol, call)
    }

    /// The same for a long call, or for a part of what one gives. An id is only an id, however it is found.
    pub fn result_of_long_call(&mut self, symbol: &Symbol) -> Option<Value> {
        if guess::is_id(&symbol.name) {
            return None;
        }
        let mut whole = |parent: &Symbol| {
            Some(self.result_of_long_call(parent)?.filter(|it| it.as_symbol().is_none() && !it.is_absent()))
        };
        let result = match &symbol.origin {
            Origin::PutOff(call) => self.result_of_call(symbol, call)?,
            Origin::Element(parent) => {
                let items = whole(parent)?;
                self.any_item(&items)
            }
            Origin::Attribute(parent, name) => {
                let parent = whole(parent)?;
                self.part_named(&parent, name)
            }
            _ => return None,
        };
        Some(result).filter(|found| {
            found.alternatives().iter().any(|it| it.as_symbol().is_none_or(|it| it.is_traceable() || it.cut.is_some()))
        })
    }

    fn result_of_call(&mut self, symbol: &Symbol, call: &DeferredCall) -> Option<Value> {
        // The survey that put it off makes the call itself, so that it may go on to change what the call gives.
        let is_own =
            self.run.mode == Mode::Survey && !self.is_shared(call.created) && self.frame().flow == Flow::Normal;
        if is_own && call.result.borrow().is_none() {
            if self.run.is_far_out_of_steps() {
                return None;
            }
            call.result.replace(Some(Value::Never));
            let result = self.make(call);
            call.result.replace(Some(result));
        }
        let made = call.result.borrow().clone();
        let result = made.or_else(|| {
            let given = call
                .arguments
                .iter()
                .fold(hash(call.site.whole), |sum, argument| hash((sum, argument.value.identity())));
            let query = Query::Deferred { created: call.created, given, is_private: call.is_private };
            self.value_of(query, call.home, Mode::Survey, |this| Some(this.make(call)))
        })?;
        let result = if symbol.is_named { named(&symbol.name, &result) } else { result };
        Some(match symbol.declared.as_deref() {
            Some((declared, home)) => self.passed_as(result, declared, *home),
            None => result,
        })
    }

    fn make(&mut self, call: &DeferredCall) -> Value {
        let (arguments, site) = (call.arguments.clone(), &call.site);
        let result = match &call.callee {
            DeferredCallee::Class(class) => self.construct(class, arguments, site),
            DeferredCallee::Function(closure) => self.follow_call(closure, arguments, site),
        };
        self.run.steps += 1;
        let result = self.resolve(Depth::Call, &result);
        // A long call that hands on the result of another is made here, so that a chain of them shares one budget.
        self.map_symbols(&result, |this, symbol| {
            let Origin::PutOff(inner) = &symbol.origin else { return None };
            (!this.is_shared(inner.created)).then(|| {
                this.result_of_call(symbol, inner).unwrap_or_else(|| {
                    Symbol { origin: Origin::Unknown, cut: Some(Cause::LongHelper), ..Symbol::clone(symbol) }.into()
                })
            })
        })
    }
}
