//! Calls the methods of the project's instances.

use std::rc::Rc;

use super::Interpreter;
use crate::base::Name;
use crate::clients::Dialect;
use crate::infer::domain::{Argument, Callable, Object, Origin, Site, Value};
use crate::infer::eval::{InContext, MakesCalls, MakesValues};
use crate::infer::models;
use crate::ir::Binding;
use crate::ir::ItemKind;
use crate::ir::{ItemId, Protocol};

impl Interpreter<'_> {
    pub fn call_method(&mut self, object: &Rc<Object>, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let receiver = Value::Object(object.clone());
        let is_open = self.is_open(object.class);
        let groups = self.members(object, name);
        let is_proxy = is_open && self.has_method(object, Protocol::MissingMember.member());
        // A pool stands for its connections, whose own method of that name takes a key.
        let checkout = Dialect::of(self.program.language_of(object.class)).checkout;
        let takes_key =
            |member: ItemId| self.program.function(member).is_some_and(|function| function.parameters.len() > 1);
        let is_checkout = |member: ItemId| checkout == Some(name.as_str()) && arguments.is_empty() && takes_key(member);
        // A proxy declares the methods that it hands on only for the sake of type checkers.
        let is_declared_only = |member: ItemId| is_proxy && self.program.is_stub(member);
        let is_member = groups
            .iter()
            .any(|(member, _)| member.is_some_and(|member| !is_checkout(member) && !is_declared_only(member)));
        if is_open && (is_member || object.field(name).is_some()) {
            let callee = self.instance_attribute(object, name, site.name);
            return self.call(&callee, arguments, site);
        }
        if is_member {
            let methods = groups
                .iter()
                .cloned()
                .filter_map(|(member, classes)| Some((member?, Value::Object(object.narrowed(classes)))));
            let callee = Value::any_of(
                methods.map(|(member, receiver)| self.bound(member, &receiver, site.name)).collect::<Vec<_>>(),
            );
            return self.call(&callee, arguments, site);
        }
        if is_open && self.is_stored(object, name) {
            let callee = self.field_symbol(object, name);
            return self.call(&callee, arguments, site);
        }
        if Protocol::Enter.is(name) && self.has_method(object, Protocol::EnterAsync.member()) {
            return self.call_method(object, &Protocol::EnterAsync.member().into(), arguments, site);
        }
        match models::is_conversion(self.language(), name) {
            true => models::plain_method(self, &receiver, name, arguments, site),
            false => self.delegate(object, name, arguments, site),
        }
    }

    /// Whether a method is called on a declared type without its receiver. The type then has no fields, and is its own
    /// only value.
    pub fn lacks_receiver(&mut self, class: &Object, name: &Name, arguments: &[Argument]) -> bool {
        let member = (!self.is_open(class.class)).then(|| self.find_member(class.class, name)).flatten();
        let method = member
            .filter(|&it| self.program.item(it).kind == ItemKind::Function)
            .and_then(|it| self.program.function(it));
        method.is_some_and(|it| it.binding == Binding::Instance && it.parameters.len() == arguments.len() + 1)
    }

    /// A method that the class lacks may belong to a client that it derives from, or to what it stands in for.
    fn delegate(&mut self, object: &Rc<Object>, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let (receiver, site) = (Value::Object(object.clone()), &Site { is_handed_on: true, ..site.clone() });
        if let Some(client) = self.client_base(object.class) {
            return match self.method(&client, name, arguments, site) {
                Value::Client(made) if made.batch.is_none() => receiver,
                result => result,
            };
        }
        if self.has_method(object, Protocol::Dereference.member()) {
            let target = self
                .invoke(&receiver, Protocol::Dereference.member(), Vec::new(), site.name)
                .filter(|target| !target.is(&receiver));
            if !matches!(target, Value::Never) {
                return self.method(&target, name, arguments, site);
            }
        }
        if self.has_method(object, Protocol::MissingMember.member()) && !Protocol::is_reserved(name) {
            let callee = self.invoke(
                &receiver,
                Protocol::MissingMember.member(),
                vec![Argument::new(Value::text(name, site.name), site.name)],
                site.name,
            );
            if let Value::Function(callable) = &callee.filter(|it| matches!(it, Value::Function(_))) {
                return match &**callable {
                    Callable::Method(target, ..) => self.method(target, name, arguments, site),
                    _ => self.call(&Value::Function(callable.clone()), arguments, site),
                };
            }
            let is_forwarded = |it: &Value| matches!(it.as_symbol().map(|it| &it.origin), Some(Origin::Attribute(_, own)) if own == name);
            if let Some(forwarded) = callee.alternatives().iter().find(|it| is_forwarded(it)) {
                return self.call(forwarded, arguments, site);
            }
        }
        self.guess_receiver(&receiver, name, &arguments, site)
            .unwrap_or_else(|| models::plain_method(self, &receiver, name, arguments, site))
    }

    /// Calls the method that the enclosing class inherits.
    pub fn call_inherited(&mut self, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let receiver = self
            .run
            .stack
            .frames
            .iter()
            .rev()
            .find(|frame| frame.function.is_some())
            .and_then(|frame| frame.receiver.clone());
        let (Some(receiver), Some(owner)) = (receiver, self.program.owner(self.frame().home)) else {
            return self.unknown();
        };
        let (Value::Object(object) | Value::Class(object)) = &receiver else { return self.unknown() };
        let actual = self.classes_of(object).first().copied().unwrap_or(owner);
        let lineage = self.lineage(actual);
        let mut later = lineage.classes.iter().skip_while(|&&class| class != owner).skip(1);
        match later.find_map(|&class| self.program.own_member(class, name)) {
            Some(member) => {
                let callee = self.bound(member, &receiver, site.name);
                self.call(&callee, arguments, site)
            }
            None if Protocol::Construct.is(name)
                && let Some(lock) = self.lock_base(owner) =>
            {
                self.call(&lock, arguments, site)
            }
            None => match self.client_base(owner) {
                Some(client) => self.method(&client, name, arguments, site),
                None => self.unknown(),
            },
        }
    }
}
