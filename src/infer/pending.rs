//! Calls that are put off until something needs their result. Most of what a constructor computes is never needed.

use std::cell::RefCell;
use std::rc::Rc;

use super::calls::Site;
use super::machine::{Flow, Machine};
use super::naming;
use super::symbol::{Origin, Symbol};
use super::value::{Argument, Closure, ItemId, Object, Value};
use crate::base::Language;

pub(super) struct Pending {
    callee: Callee,
    arguments: Vec<Argument>,
    site: Site,
    home: ItemId,
    /// `Never` while the call is being made.
    result: RefCell<Option<Value>>,
}

enum Callee {
    Function(Closure),
    Class(Rc<Object>),
}

impl Machine<'_> {
    /// `arguments` start with the closure's receiver, if it has one.
    pub fn put_off_call(&mut self, closure: &Closure, arguments: &[Argument], site: &Site) -> Option<Value> {
        let item = closure.item.filter(|&item| self.may_put_off(site) && self.item(item).name != "__init__")?;
        let may_fill = |argument: &Argument| matches!(&argument.value, Value::List(items) | Value::Map(items) if !self.is_shared(items.created));
        if arguments.iter().any(may_fill) || !self.run.is_survey && !self.is_incidental(item, arguments) {
            return None;
        }
        self.run.passed_over.push(item);
        Some(self.pending(&self.item(item).name, Callee::Function(closure.clone()), arguments, site))
    }

    pub fn put_off_construction(&mut self, class: &Rc<Object>, arguments: &[Argument], site: &Site) -> Option<Value> {
        if !self.run.is_survey || !self.may_put_off(site) {
            return None;
        }
        let groups = self.members(class, "__init__");
        for (constructor, classes) in groups.iter() {
            let instance = Argument::new(Value::Object(class.narrowed(classes.clone())), site.name);
            self.note_call((*constructor)?, &[&[instance], arguments].concat());
        }
        Some(self.pending("value", Callee::Class(class.clone()), arguments, site))
    }

    fn may_put_off(&self, site: &Site) -> bool {
        site.is_used && self.run.frames.len() > 1 && self.language() == Language::Python
    }

    /// Whether this is a helper that some constructor calls on a root's way, and that has nothing to do with Redis.
    fn is_incidental(&self, callee: ItemId, arguments: &[Argument]) -> bool {
        let is_inert = |value: &Value| {
            value.taint().is_none()
                && !value.alternatives().iter().any(|it| matches!(it, Value::Client(_) | Value::Function(_)))
        };
        self.run.frames.len() > 2
            && self.frame().function.is_some_and(|function| self.item(function).name == "__init__")
            && !self.hot.contains(&callee)
            && arguments.iter().all(|argument| is_inert(&argument.value))
    }

    fn pending(&mut self, name: &str, callee: Callee, arguments: &[Argument], site: &Site) -> Value {
        let symbol = Symbol { name: name.into(), ..Symbol::derived(name, arguments.iter().map(|it| &it.value)) };
        let (arguments, site, home) = (arguments.to_vec(), site.clone(), self.frame().home);
        let origin = Origin::Pending(Rc::new(Pending { callee, arguments, site, home, result: RefCell::default() }));
        Symbol { id: self.fresh("").id, origin, ..symbol }.into()
    }

    /// What a symbol's call returns, if it has one that was put off.
    pub fn result_of(&mut self, symbol: &Symbol) -> Option<Value> {
        let Origin::Pending(pending) = &symbol.origin else { return None };
        if pending.result.borrow().is_none() {
            pending.result.replace(Some(Value::Never));
            // A survey makes the call itself, so that it counts towards its limits on steps and recursion.
            let result = if self.run.is_survey && self.frame().flow == Flow::Normal {
                (!self.is_far_out_of_steps()).then(|| self.make(pending))
            } else {
                self.quietly(pending.home, |machine| machine.make(pending)).map(|(result, _)| result)
            };
            pending.result.replace(result);
        }
        let result = pending.result.borrow().clone()?;
        let result = if symbol.is_named { naming::named(&symbol.name, &result) } else { result };
        Some(match symbol.declared.as_deref() {
            Some((declared, home)) => self.passed_as(result, declared, *home),
            None => result,
        })
    }

    fn make(&mut self, pending: &Pending) -> Value {
        self.run.is_survey = true;
        let (arguments, site) = (pending.arguments.clone(), &pending.site);
        let result = match &pending.callee {
            Callee::Class(class) => self.construct(class, arguments, site),
            Callee::Function(closure) => self.follow_call(closure, arguments, site),
        };
        self.run.steps += 1;
        self.settled(&result)
    }

    pub fn settled(&mut self, value: &Value) -> Value {
        self.map_symbols(value, |machine, symbol| machine.result_of(symbol))
    }
}
