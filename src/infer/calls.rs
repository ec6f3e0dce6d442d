//! Calls: finds what is called, and steps into the project's functions with the caller's values.

use std::rc::Rc;
use std::sync::Arc;

use super::economy::Verdict;
use super::machine::{CallRecord, Flow, Machine};
use super::naming;
use super::symbol::Symbol;
use super::value::{Argument, Callable, Closure, Entry, ItemId, Presence, Value};
use crate::base::source::Span;
use crate::base::words;
use crate::base::{Language, Name};
use crate::ir::{self, Code, Expr, ExprKind, Function, ParameterKind, Passing};

const MAX_CALL_DEPTH: usize = 14;
const MAX_OPEN_METHODS: u32 = 64;

#[derive(Clone)]
pub(super) struct Site {
    pub name: Span,
    pub whole: Span,
    /// The last name in the receiver's expression.
    pub receiver: Name,
    pub is_used: bool,
}

impl Site {
    pub fn at(span: Span) -> Self {
        Self { name: span, whole: span, receiver: Name::default(), is_used: true }
    }

    /// From the name to the end of the call.
    pub fn span(&self) -> Span {
        self.name.to(self.whole)
    }
}

impl Machine<'_> {
    pub fn call_expr(&mut self, call: &ir::Call, span: Span, is_used: bool) -> Value {
        let mut site = Site { name: call.name_span, whole: span, receiver: Name::default(), is_used };
        if let ExprKind::Name(name) | ExprKind::Attribute(_, name) = &call.callee.kind {
            self.run.is_locked |= name.ends_with("_lock") && !name.contains("release");
        }
        let ExprKind::Attribute(base, name) = &call.callee.kind else {
            let (callee, arguments) = (self.eval(&call.callee), self.arguments(&call.arguments));
            return self.call(&callee, arguments, &site);
        };
        if matches!(&base.kind, ExprKind::Call(inner) if matches!(&inner.callee.kind, ExprKind::Name(name) if name == "super"))
        {
            let arguments = self.arguments(&call.arguments);
            return self.call_inherited(name, arguments, &site);
        }
        let (receiver, arguments) = (self.eval(base), self.arguments(&call.arguments));
        if let (ExprKind::Name(local), [added]) = (&base.kind, arguments.as_slice())
            && matches!(name.as_str(), "push" | "extend" | "extend_from_slice")
            && receiver.alternatives().iter().all(|it| matches!(it, Value::Text(_)))
        {
            let parts = [receiver, added.value.clone()]
                .map(|part| super::value::TextPart::Value(part, ir::Style::default(), Name::default()));
            let longer = self.concatenate(parts);
            self.frame_mut().locals.set(local, longer);
            return Value::None;
        }
        site.receiver = last_name(base);
        self.method(&receiver, name, arguments, &site)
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

    pub fn call_with<const N: usize>(&mut self, callee: &Value, values: [Value; N], span: Span) -> Value {
        self.call(callee, values.map(|value| Argument::new(value, span)).into(), &Site::at(span))
    }

    /// Calls a function as unknown code would: with these arguments, and unknown ones for the rest.
    pub fn call_back(&mut self, callee: &Value, mut arguments: Vec<Argument>, span: Span) -> Value {
        if matches!(callee, Value::Function(callable) if matches!(**callable, Callable::Closure(_)))
            && arguments.is_empty()
        {
            arguments.push(Argument { keyword: Some(Name::default()), ..Argument::new(self.unknown(), span) });
        }
        self.call(callee, arguments, &Site::at(span))
    }

    pub fn invoke(&mut self, receiver: &Value, name: &str, arguments: Vec<Argument>, span: Span) -> Value {
        self.method(receiver, &name.into(), arguments, &Site::at(span))
    }

    pub fn call(&mut self, callee: &Value, arguments: Vec<Argument>, site: &Site) -> Value {
        if self.frame().flow != Flow::Normal {
            return Value::Never;
        }
        let callee = self.callable(callee, &arguments);
        let (is_single, mut arguments) = (callee.alternatives().len() == 1, arguments);
        self.for_each(&callee, |machine, callee| {
            let arguments = if is_single { std::mem::take(&mut arguments) } else { arguments.clone() };
            match callee {
                Value::Function(callable) => match &**callable {
                    Callable::Closure(closure) => machine.call_closure(closure, arguments, site),
                    Callable::Method(receiver, name, span) => {
                        machine.method(receiver, name, arguments, &Site { name: *span, whole: *span, ..site.clone() })
                    }
                    Callable::Partial(function, first, _) => {
                        machine.call(function, [first.clone(), arguments].concat(), site)
                    }
                },
                Value::Class(class) => machine
                    .put_off_construction(class, &arguments, site)
                    .unwrap_or_else(|| machine.construct(class, arguments, site)),
                Value::External(path) => machine.call_foreign(path, arguments, site),
                Value::Client(_) => callee.clone(),
                Value::Symbol(symbol) if let super::symbol::Origin::Attribute(parent, name) = &symbol.origin => {
                    machine.method(&Value::Symbol(parent.clone()), name, arguments, site)
                }
                other => {
                    if other.as_symbol().is_some_and(|symbol| symbol.is_input && symbol.owner.is_none()) {
                        arguments.iter().for_each(|argument| machine.note_lending(&argument.value));
                    }
                    machine.dispatch(other, &"__call__".into(), arguments, site)
                }
            }
        })
    }

    /// Notes that the root's callers decide what is done with a client, by passing a function or a method's name.
    pub fn note_lending(&mut self, value: &Value) {
        if !self.run.is_muted && self.peek(value).alternatives().iter().any(|it| matches!(it, Value::Client(_))) {
            self.run.is_open = true;
            self.run.effective.extend(self.run.frames.iter().filter_map(|frame| frame.function));
        }
    }

    fn callable(&mut self, callee: &Value, arguments: &[Argument]) -> Value {
        let passes_keys = arguments.iter().any(|argument| argument.keyword.as_deref() == Some("keys"));
        let matters =
            |value: &Value| value.as_symbol().is_some_and(|symbol| passes_keys || naming::may_make_key(&symbol.name));
        let callee = if callee.alternatives().iter().any(matters) { self.resolve(callee) } else { self.force(callee) };
        self.unwrapped(&callee)
    }

    pub fn method(&mut self, receiver: &Value, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        if self.frame().flow != Flow::Normal {
            return Value::Never;
        }
        if !site.is_used {
            self.note_change(receiver);
        }
        // Proxies can hand a call round in a circle without entering any function.
        if self.run.open_methods > MAX_OPEN_METHODS {
            return self.unknown();
        }
        self.run.open_methods += 1;
        let result = self.open_method(receiver, name, arguments, site);
        self.run.open_methods -= 1;
        result
    }

    fn open_method(&mut self, receiver: &Value, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let is_own = receiver
            .alternatives()
            .iter()
            .any(|value| matches!(value, Value::Object(object) if self.has_method(object, name)));
        if !is_own && let Some(result) = self.universal_method(receiver, name, &arguments, site.whole) {
            return result;
        }
        let receiver = self.receiver(receiver, name);
        match receiver.alternatives() {
            [single] => self.dispatch(single, name, arguments, site),
            _ => {
                self.for_each(&receiver, |machine, receiver| machine.dispatch(receiver, name, arguments.clone(), site))
            }
        }
    }

    fn dispatch(&mut self, receiver: &Value, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        match receiver {
            Value::Object(object) => self.call_method(object, name, arguments, site),
            Value::Client(client) => self.client_method(client, name, arguments, site),
            Value::Builder(builder) => self.builder_method(builder, name, arguments, site),
            Value::Script(text, client) => self.script_method(text, client.as_ref(), name, arguments, site),
            // A function that is used as a client has been made a lazy proxy by its decorator.
            Value::Function(_)
                if crate::clients::may_send(self.language(), name) && self.language() == Language::Python =>
            {
                let made = self.call_with(receiver, [], site.name).filter(|it| !matches!(it, Value::Function(_)));
                let made = self.unwrapped(&made);
                self.method(&made, name, arguments, site)
            }
            Value::Options(words) => super::options::extended(words, name, &arguments),
            Value::Symbol(_) | Value::External(_)
                if let Some(result) = self.guess(receiver, name, &arguments, site) =>
            {
                result
            }
            Value::Class(_) | Value::Module(..) | Value::Scope(_) | Value::External(_) if name != "__call__" => {
                match self.attribute(receiver, name, site.name) {
                    Value::Symbol(_) if matches!(receiver, Value::Class(_)) => {
                        self.missing_constructor(receiver, name, arguments, site)
                    }
                    callee => self.call(&callee, arguments, site),
                }
            }
            _ => self.plain_method(receiver, name, arguments, site),
        }
    }

    pub fn code_of(&self, closure: &Closure) -> Option<Arc<Function>> {
        closure.code.clone().or_else(|| self.function(closure.item?).cloned())
    }

    pub fn call_closure(&mut self, closure: &Closure, mut arguments: Vec<Argument>, site: &Site) -> Value {
        closure.was_called.set(true);
        if let Some(receiver) = &closure.receiver {
            arguments.insert(0, Argument::new(receiver.clone(), Span::default()));
        }
        if let Some(item) = closure.item {
            if let Some(decorated) = closure.code.is_none().then(|| self.decorated(item, closure)).flatten() {
                return self.call(&decorated, arguments, site);
            }
            self.note_call(item, &arguments);
            match self.judge(item, &arguments, site) {
                Verdict::Follow if let Some(result) = self.put_off_call(closure, &arguments, site) => return result,
                Verdict::Follow => {}
                Verdict::PassOver => {
                    self.run.passed_over.push(item);
                    return self.unfollowed(closure, &arguments, site);
                }
                Verdict::Summarised(result) => {
                    self.cut_off(item, closure);
                    return self.as_returned(result, self.code_of(closure).as_deref(), closure.home);
                }
            }
        }
        self.follow_call(closure, arguments, site)
    }

    pub fn follow_call(&mut self, closure: &Closure, arguments: Vec<Argument>, site: &Site) -> Value {
        let is_recursive = closure.item.is_some() && self.run.frames.iter().any(|frame| frame.function == closure.item);
        let is_cut_off = self.run.frames.len() > MAX_CALL_DEPTH
            || (self.is_far_out_of_steps() && self.run.frames.len() > 1 && closure.item.is_some());
        match self.code_of(closure).filter(|_| !is_recursive && !is_cut_off) {
            Some(function) => self.enter(closure, &function, arguments, site),
            None => {
                closure.item.filter(|_| is_cut_off).into_iter().for_each(|item| self.cut_off(item, closure));
                self.unfollowed(closure, &arguments, site)
            }
        }
    }

    fn cut_off(&mut self, item: ItemId, closure: &Closure) {
        self.run.cut_offs.extend(self.hot.contains(&item).then_some(item));
        // An instance whose method was not followed may have any of its fields changed.
        if let Some(Value::Object(object)) = &closure.receiver
            && object.created.is_some_and(|created| !self.is_shared(created))
        {
            object
                .fields
                .borrow_mut()
                .retain(|(_, value)| !value.is_constant() || value.as_literal().is_some_and(|text| !text.is_empty()));
        }
    }

    fn unfollowed(&mut self, closure: &Closure, arguments: &[Argument], site: &Site) -> Value {
        let name = closure.item.map(|item| self.item(item).name.clone()).unwrap_or_default();
        for argument in arguments {
            if !site.is_used && !super::receivers::is_common(&name) {
                self.note_change(&argument.value);
            }
            if let Value::List(sequence) | Value::Map(sequence) = &argument.value
                && sequence.entries.borrow().is_empty()
            {
                let entry = Entry { key: self.unknown(), value: self.unknown(), presence: Presence::Many(None) };
                self.add(sequence, entry);
            }
        }
        let result = Value::from(Symbol::derived(&name, arguments.iter().map(|argument| &argument.value)));
        // Python code would have to be parsed just for its annotation.
        let function = (site.is_used && closure.language == Language::Rust).then(|| self.code_of(closure)).flatten();
        self.as_returned(result, function.as_deref(), closure.home)
    }

    fn as_returned(&mut self, result: Value, function: Option<&Function>, home: ItemId) -> Value {
        let Some(function) = function else { return result };
        let result = match &function.returns {
            Some(declared) => self.declared(Some(result), declared, home),
            None => result,
        };
        naming::with_unit_of(&function.name, result)
    }

    fn enter(&mut self, closure: &Closure, function: &Function, arguments: Vec<Argument>, site: &Site) -> Value {
        let (guards, cut_offs, steps) = (self.run.guards.len(), self.run.cut_offs.len(), self.run.steps);
        self.push_frame(closure.home, closure.language);
        self.frame_mut().locals.0.reserve(closure.captured.len() + function.parameters.len() + 4);
        self.frame_mut().locals.0.extend_from_slice(&closure.captured);
        let values = self.match_arguments(function, &arguments);
        for (parameter, value) in function.parameters.iter().zip(values) {
            let value = match &parameter.annotation {
                Some(declared) if matches!(parameter.kind, ParameterKind::Plain | ParameterKind::KeywordOnly) => {
                    self.passed_as(value, declared, closure.home)
                }
                _ => value,
            };
            self.frame_mut().locals.set(&parameter.name, naming::named(&parameter.name, &value));
        }
        let is_item = closure.item.is_some() && self.run.frames.len() > 2;
        let frame = self.frame_mut();
        frame.function = closure.item;
        frame.receiver = arguments.first().map(|first| first.value.clone());
        let passed = arguments.into_iter().skip(usize::from(closure.receiver.is_some())).collect();
        frame.call = is_item.then(|| Rc::new(CallRecord { site: site.span(), arguments: passed }));

        let last = if function.returns_body { self.eval(&function.body) } else { self.run_statement(&function.body) };
        self.run.guards.truncate(guards);
        let Some(frame) = self.run.frames.pop() else { return Value::Never };
        if self.run.cut_offs.len() == cut_offs {
            self.run.entered.extend(closure.item);
        }
        let result = match (frame.yielded, frame.returned.join(last)) {
            (Some(yielded), _) => Value::List(yielded),
            (None, Value::Never) if closure.language == Language::Rust => Value::Failure,
            (None, Value::Never) => Value::None,
            (None, result) => result,
        };
        // An abstract method says nothing of what its overrides return.
        let result = if result.is_absent() && frame.flow == Flow::Raise { self.unknown() } else { result };
        let result = self.as_returned(result, Some(function), closure.home);
        if let (Some(Value::Object(object)), true) = (&frame.receiver, function.name == crate::lang::rust::TO_TEXT) {
            self.note_rendering(object.id, &result);
        }
        closure.item.into_iter().for_each(|item| self.remember(item, self.run.steps - steps, &result));
        result
    }

    fn run_statement(&mut self, body: &Expr) -> Value {
        match &body.kind {
            ExprKind::Block(statements) => {
                for statement in statements {
                    self.discard(statement);
                    if self.frame().flow != Flow::Normal {
                        return Value::Never;
                    }
                }
            }
            _ => self.discard(body),
        }
        Value::None
    }

    /// The value of each parameter. Defaults are evaluated in the current frame.
    pub fn match_arguments(&mut self, function: &Function, arguments: &[Argument]) -> Vec<Value> {
        let mut positional = arguments.iter().filter(|argument| argument.keyword.is_none()).peekable();
        let unknown_keywords = arguments.iter().find(|argument| argument.keyword.as_deref() == Some(""));
        let mut values = Vec::with_capacity(function.parameters.len());
        for parameter in &function.parameters {
            let name = ir::written_name(&parameter.name);
            let by_keyword = arguments.iter().rev().find(|argument| argument.keyword.as_deref() == Some(name));
            let given = match parameter.kind {
                ParameterKind::Rest => {
                    let rest = positional
                        .by_ref()
                        .map(|argument| Entry::item(argument.value.clone(), argument.presence))
                        .collect();
                    values.push(Value::List(self.sequence(rest)));
                    continue;
                }
                ParameterKind::Keywords => {
                    let is_spare = |it: &&Argument| {
                        it.keyword
                            .as_ref()
                            .is_some_and(|keyword| function.parameters.iter().all(|other| other.name != *keyword))
                    };
                    let entries = self.map_entries(&arguments.iter().filter(is_spare).cloned().collect::<Vec<_>>());
                    values.push(Value::Map(self.sequence(entries)));
                    continue;
                }
                ParameterKind::Plain if by_keyword.is_none() => {
                    positional.next_if(|it| !matches!(it.presence, Presence::Many(_)))
                }
                _ => by_keyword,
            };
            let spread =
                positional.peek().copied().filter(|_| parameter.kind == ParameterKind::Plain).or(unknown_keywords);
            values.push(match (given, spread) {
                (Some(given), _) if given.presence == Presence::Once => given.value.clone(),
                (None, Some(spread)) => {
                    let unknown = Symbol { is_input: spread.value.is_input(), is_named: true, ..self.fresh(name) };
                    self.optional(unknown, parameter)
                }
                _ => {
                    let default = parameter.default.as_ref().map(|default| self.eval(default));
                    let default =
                        default.map(|value| if matches!(value, Value::None) { Value::Omitted } else { value });
                    match given.map(|given| given.value.clone()).unwrap_or_default().join(default.unwrap_or_default()) {
                        Value::Never => self.fresh(name).into(),
                        value => value,
                    }
                }
            });
        }
        values
    }

    /// What a parameter holds when a caller that is not known may or may not pass it.
    pub fn optional(&mut self, symbol: Symbol, parameter: &ir::Parameter) -> Value {
        match parameter.default.as_ref().map(|default| self.eval(default)) {
            Some(Value::None) => Value::from(symbol).join(Value::Omitted),
            Some(injected)
                if injected.alternatives().iter().any(|it| matches!(it, Value::Client(_) | Value::Object(_))) =>
            {
                injected
            }
            Some(default) => Symbol { default: Some(default), ..symbol }.into(),
            None => symbol.into(),
        }
    }

    pub fn function(&self, item: ItemId) -> Option<&Arc<Function>> {
        if let Code::Function(function) = self.module(item).code(item.index) { Some(function) } else { None }
    }

    pub fn has_redis_decorator(&self, item: ItemId) -> bool {
        let text = self.text_of(item);
        let header =
            if text.starts_with('@') { &text[..words::occurrences(text, "def").next().unwrap_or(0)] } else { "" };
        let mut matters = false;
        words::each_word(header, |word, _| matters |= self.is_hot_name(word) || super::caches::is_decorator(word));
        matters
    }

    /// A function as its decorators leave it. Only those that reach Redis are applied.
    fn decorated(&mut self, item: ItemId, closure: &Closure) -> Option<Value> {
        let function = (self.has_redis_decorator(item) && self.run.frames.len() < MAX_CALL_DEPTH)
            .then(|| self.code_of(closure))??;
        let bare = Value::from(Closure { code: Some(function.clone()), receiver: None, ..closure.clone() });
        self.push_frame(self.parent(item), Language::Python);
        self.frame_mut().locals.0 = closure.captured.to_vec();
        let decorated = function.decorators.iter().rfold(bare.clone(), |inner, decorator| {
            let named = last_name(decorator);
            if !self.is_hot_name(&named) && !super::caches::is_decorator(&named) {
                return inner;
            }
            let wrap = self.eval(decorator);
            let wrapped = self.call_with(&wrap, [inner.clone()], decorator.span);
            match wrapped.filter(|value| matches!(value, Value::Function(_) | Value::Object(_))) {
                Value::Never => inner,
                wrapped => wrapped,
            }
        });
        self.run.frames.pop();
        (!decorated.is(&bare)).then_some(decorated)
    }
}

fn last_name(expr: &Expr) -> Name {
    match &expr.kind {
        ExprKind::Name(name) | ExprKind::Attribute(_, name) => ir::written_name(name).into(),
        ExprKind::Call(call) => last_name(&call.callee),
        ExprKind::Unwrap(inner) => last_name(inner),
        ExprKind::Index(_, key)
            if let ExprKind::Template(pieces) = &key.kind
                && let [ir::Piece::Literal(name, _)] = &pieces[..] =>
        {
            name.clone()
        }
        _ => Name::default(),
    }
}
