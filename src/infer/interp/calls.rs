//! Finds what a call calls.

use std::rc::Rc;

use super::Interpreter;
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{Argument, Callable, Client, Entry, Origin, Site, Symbol, TextPart, Value, by_keyword};
use crate::infer::eval::{Depth, Eval, InContext, MakesCalls, MakesValues, TakesPaths};
use crate::infer::limits::MAX_OPEN_CALLS;
use crate::infer::state::Flow;
use crate::infer::{guess, models, redis};
use crate::ir;
use crate::ir::{ExprKind, Passing, Protocol};
use crate::trace::Cause;

impl Interpreter<'_> {
    /// `next` is the method that is called on the result, if one is.
    pub fn call_expr(&mut self, call: &ir::Call, span: Span, is_used: bool, next: Name) -> Value {
        let mut site = Site { name: call.name_span, is_used, is_awaited: call.is_awaited, next, ..Site::at(span) };
        if let ExprKind::Name(name) | ExprKind::Attribute(_, name) | ExprKind::Inherited(name) = &call.callee.kind {
            self.run.recorder.is_locked |= guess::takes_lock(name);
        }
        let (base, name) = match &call.callee.kind {
            ExprKind::Attribute(base, name) => (base, name),
            ExprKind::Operation(base, protocol) => (base, &Name::new_static(protocol.member())),
            ExprKind::Inherited(name) => {
                let arguments = self.arguments(&call.arguments);
                return self.call_inherited(name, arguments, &site);
            }
            _ => {
                let (callee, arguments) = (self.eval(&call.callee), self.arguments(&call.arguments));
                let result = self.call(&callee, arguments, &site);
                self.take_back(&call.arguments);
                return result;
            }
        };
        let receiver = match &base.kind {
            ExprKind::Call(inner) if !inner.is_awaited => self.call_expr(inner, base.span, true, name.clone()),
            _ => self.eval(base),
        };
        self.note_value(base.span, &receiver);
        let arguments = self.arguments(&call.arguments);
        if let (ExprKind::Name(local), [added]) = (&base.kind, arguments.as_slice())
            && models::appends_text(self.language(), name)
            && let Some(start) = self.buffer_text(&receiver, name, &added.value)
        {
            let longer = self.concatenate([start, added.value.clone()].map(TextPart::plain));
            self.frame_mut().locals.set(local, longer);
            return Value::None;
        }
        site.receiver = base.receiver_name();
        let result = self.method(&receiver, name, arguments, &site);
        self.take_back(&call.arguments);
        result
    }

    pub fn arguments(&mut self, written: &[ir::Argument]) -> Vec<Argument> {
        let mut arguments = Vec::with_capacity(written.len());
        for argument in written {
            let plain = Argument::new(self.eval(&argument.value), argument.value.span);
            let spread = |entry: Entry, keyword| Argument {
                keyword,
                value: entry.value,
                presence: entry.presence,
                span: argument.value.span,
            };
            match &argument.passing {
                Passing::Position => arguments.push(plain),
                Passing::Keyword(keyword) => arguments.push(Argument { keyword: Some(keyword.clone()), ..plain }),
                Passing::Spread => {
                    arguments.extend(self.entries(&plain.value).into_iter().map(|entry| spread(entry, None)))
                }
                // An empty keyword stands for keywords that are not known.
                Passing::SpreadKeywords => arguments.extend(self.pairs(&plain.value).into_iter().map(|entry| {
                    let keyword = entry.key.as_literal().unwrap_or_default();
                    spread(entry, Some(keyword))
                })),
            }
        }
        arguments
    }

    pub fn call(&mut self, callee: &Value, arguments: Vec<Argument>, site: &Site) -> Value {
        self.within_limits(site, |this| this.open_call(callee, arguments, site))
    }

    fn within_limits(&mut self, site: &Site, call: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.frame().flow != Flow::Normal {
            return Value::Never;
        }
        if self.run.stack.open_calls > MAX_OPEN_CALLS {
            self.cut_trace(site.span(), Cause::CallDepth, Vec::new());
        }
        if self.run.stack.open_calls > MAX_OPEN_CALLS || self.run.is_abandoned() {
            return self.unknown();
        }
        self.run.step();
        self.run.stack.open_calls += 1;
        let result = call(self);
        self.run.stack.open_calls -= 1;
        result
    }

    fn open_call(&mut self, callee: &Value, arguments: Vec<Argument>, site: &Site) -> Value {
        let callee = self.callable(callee, &arguments);
        let (is_single, mut arguments) = (callee.alternatives().len() == 1, arguments);
        self.for_each(&callee, |this, callee| {
            let arguments = if is_single { std::mem::take(&mut arguments) } else { arguments.clone() };
            match callee {
                Value::Function(callable) => match &**callable {
                    Callable::Closure(closure) => this.call_closure(closure, arguments, site),
                    Callable::Method(receiver, name, span) => {
                        this.method(receiver, name, arguments, &Site { name: *span, whole: *span, ..site.clone() })
                    }
                    // A field that is given a partial of its own earlier value seems to hold itself.
                    Callable::Partial(_, _, made) if this.run.stack.partials.contains(made) => this.unknown(),
                    Callable::Partial(function, first, made) => {
                        this.run.stack.partials.push(*made);
                        let result = this.call(function, [first.clone(), arguments].concat(), site);
                        this.run.stack.partials.pop();
                        result
                    }
                },
                Value::Class(class) => this
                    .defer_construction(class, &arguments, site)
                    .unwrap_or_else(|| this.construct(class, arguments, site)),
                Value::External(path)
                    if let Some(service) = this.service_for(path.rsplit('.').next().unwrap_or(path), &arguments) =>
                {
                    service
                }
                Value::External(path) => models::call_foreign(this, path, arguments, site),
                Value::Client(_) => callee.clone(),
                Value::Symbol(symbol) if let Origin::Attribute(parent, name) = &symbol.origin => {
                    this.method(&Value::Symbol(parent.clone()), name, arguments, site)
                }
                other => {
                    if let Some(symbol) = other.as_symbol().filter(|symbol| symbol.owner.is_none()) {
                        arguments.iter().for_each(|argument| this.note_lending(&argument.value, symbol.inputs));
                    }
                    this.dispatch(other, &Protocol::Call.member().into(), arguments, site)
                }
            }
        })
    }

    fn callable(&mut self, callee: &Value, arguments: &[Argument]) -> Value {
        let passes_keys = by_keyword(arguments, "keys").is_some();
        let gives_client = |symbol: &Symbol| matches!(&symbol.origin, Origin::Field(_, name) if self.leads().is_client_field(self.run.package, name));
        let matters = |value: &Value| {
            value.as_symbol().is_some_and(|it| passes_keys || guess::may_make_key(&it.name) || gives_client(it))
        };
        let callee = if callee.alternatives().iter().any(matters) {
            self.resolve(Depth::Callers, callee)
        } else {
            self.resolve(Depth::Class, callee)
        };
        self.unwrapped(&callee)
    }

    pub fn method(&mut self, receiver: &Value, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        self.within_limits(site, |this| this.open_method(receiver, name, arguments, site))
    }

    fn open_method(&mut self, receiver: &Value, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        if !site.is_used {
            self.note_change(receiver);
        }
        let is_own = receiver
            .alternatives()
            .iter()
            .any(|value| matches!(value, Value::Object(object) if self.has_method(object, name)));
        if !is_own && let Some(result) = models::optional_method(self, receiver, name, &arguments, site.whole) {
            return result;
        }
        let receiver = self.receiver(receiver, name);
        match receiver.alternatives() {
            [single] => self.dispatch(single, name, arguments, site),
            _ => self.for_each(&receiver, |this, receiver| this.dispatch(receiver, name, arguments.clone(), site)),
        }
    }

    fn dispatch(&mut self, receiver: &Value, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        self.note_receiver(receiver, name, site);
        match receiver {
            Value::Object(object) if Protocol::ClassOf.is(name) => Value::Class(object.clone()),
            Value::Object(object) if let Some(result) = self.builder_method(object, name, &arguments) => result,
            Value::Object(object) => self.call_method(object, name, arguments, site),
            Value::Class(class) if self.lacks_receiver(class, name, &arguments) => {
                self.call_method(class, name, arguments, site)
            }
            Value::Client(client) => self.client_method(client, name, arguments, site),
            Value::Builder(builder) => redis::builder_method(self, builder, name, arguments, site),
            Value::Script(text, client) => redis::script_method(self, text, client.as_ref(), name, arguments, site),
            // A function that is used as a client has been made a lazy proxy by its decorator.
            Value::Function(_) if self.semantics().has_decorators && self.dialect().may_send(name) => {
                let made = self.call_with(receiver, [], site.name).filter(|it| !matches!(it, Value::Function(_)));
                let made = self.unwrapped(&made);
                self.method(&made, name, arguments, site)
            }
            Value::Options(words) => redis::with_option(words, name, &arguments),
            Value::Symbol(_) | Value::External(_) if let Some(service) = self.service_for(name, &arguments) => service,
            Value::Symbol(_) | Value::External(_)
                if let Some(result) = self.guess_receiver(receiver, name, &arguments, site) =>
            {
                result
            }
            Value::Class(_) | Value::Module(..) | Value::Scope(_) | Value::External(_) if !Protocol::Call.is(name) => {
                match self
                    .overload(receiver, name, &arguments)
                    .unwrap_or_else(|| self.attribute(receiver, name, site.name))
                {
                    Value::Symbol(_) if matches!(receiver, Value::Class(_)) => {
                        self.missing_constructor(receiver, name, arguments, site)
                    }
                    callee => self.call(&callee, arguments, site),
                }
            }
            Value::Text(_) | Value::Symbol(_) if let Some(method) = self.text_extension(receiver, name) => {
                self.call_closure(&self.closure_of(method, Some(receiver.clone())), arguments, site)
            }
            _ => models::plain_method(self, receiver, name, arguments, site),
        }
    }

    pub fn client_method(&mut self, client: &Rc<Client>, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let known = models::cache_method(self, client, name, &arguments, site);
        if let Some(result) = known.or_else(|| redis::known_method(self, client, name, &arguments, site)) {
            return result;
        }
        // A project can add methods to a type from outside, by extending it.
        match self.extension_method(name) {
            Some(method) => {
                self.call_closure(&self.closure_of(method, Some(Value::Client(client.clone()))), arguments, site)
            }
            None => redis::wrapped_method(self, client, name, &arguments, site)
                .unwrap_or_else(|| redis::other_method(self, client, name)),
        }
    }
}
