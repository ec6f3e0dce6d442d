//! Calls that are put off until something needs their result. Most of what a constructor computes is never needed.

use std::cell::RefCell;
use std::rc::Rc;

use super::Interpreter;
use crate::infer::domain::{
    Argument, Closure, DeferredCall, DeferredCallee, Object, Origin, Site, Symbol, Value, named,
};
use crate::infer::eval::{Depth, InContext, MakesValues};
use crate::infer::state::{Flow, Mode, Role};
use crate::ir::{ItemId, Protocol};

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
            && !self.leads.functions.contains(&callee)
            && arguments.iter().all(|argument| is_inert(&argument.value))
    }

    fn deferred_result(&mut self, name: &str, callee: DeferredCallee, arguments: &[Argument], site: &Site) -> Value {
        let symbol = Symbol { name: name.into(), ..Symbol::derived(name, arguments.iter().map(|it| &it.value)) };
        let (arguments, site, home) = (arguments.to_vec(), site.clone(), self.frame().home);
        let origin =
            Origin::Deferred(Rc::new(DeferredCall { callee, arguments, site, home, result: RefCell::default() }));
        Symbol { id: self.fresh("").id, origin, ..symbol }.into()
    }

    /// What a symbol's call returns, if it has one that was put off.
    pub fn result_of(&mut self, symbol: &Symbol) -> Option<Value> {
        let Origin::Deferred(call) = &symbol.origin else { return None };
        if call.result.borrow().is_none() {
            call.result.replace(Some(Value::Never));
            // A survey makes the call itself, so that it counts towards its limits on steps and recursion.
            let result = if self.run.mode == Mode::Survey && self.frame().flow == Flow::Normal {
                (!self.run.is_far_out_of_steps()).then(|| self.make(call))
            } else {
                self.aside(call.home, Mode::Survey, |this| this.make(call)).map(|(result, _)| result)
            };
            call.result.replace(result);
        }
        let result = call.result.borrow().clone()?;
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
        self.resolve(Depth::Call, &result)
    }
}
