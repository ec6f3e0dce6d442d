//! Decides which calls are worth following. Following them all would cost a run of the whole program per root.
//!
//! A light function is always followed. A heavy one is followed only with arguments that it has not seen and that
//! could change its keys; otherwise it stands as a root of its own, and the caller's trace is marked as partial.

use std::cell::RefCell;
use std::mem::replace;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::Program;
use crate::infer::domain::{Argument, Callable, Site, TextPart, Value, hash};
use crate::infer::eval::{Depth, Eval, FollowPolicy, InContext, MakesValues, Verdict};
use crate::infer::guess;
use crate::infer::limits::{
    FINGERPRINT_DEPTH, FINGERPRINT_ITEMS, LIGHT_STEPS, MAX_CONSTRUCTOR_BYTES, MAX_CONTEXTS, MAX_HELPER_BYTES,
    MAX_HELPER_DEPTH, NEAR_HELPER_BYTES, SHALLOW_DEPTH, TINY_HELPER_BYTES,
};
use crate::infer::state::{Frame, Mode, Role};
use crate::ir::{ItemId, ItemKind};
use crate::trace::Kind;

/// Judging a call can run code, which asks about other calls, so the history is shared.
#[derive(Default)]
pub(super) struct Policy {
    history: RefCell<History>,
    /// Functions that reach Redis with keys and TTLs that no caller can change.
    pub closed: RefCell<FxHashSet<ItemId>>,
}

#[derive(Default)]
struct History {
    summaries: FxHashMap<ItemId, Summary>,
    /// The root that followed a function with these arguments, and when its run began.
    contexts: FxHashMap<(ItemId, u64), (ItemId, u64)>,
}

#[derive(Default)]
struct Summary {
    /// The steps and the result of its costliest call.
    steps: u64,
    result: Value,
    /// How many sets of arguments it has been followed with since it became heavy.
    contexts: u32,
    /// It has returned text, or something that holds text, which a key or the fields of a Hash may be made of.
    makes_text: bool,
    /// Its last call returned only a flag, so following it again is unlikely to give a key.
    gives_only_flags: bool,
}

impl FollowPolicy for Policy {
    fn judge(&self, eval: &mut dyn Eval, callee: ItemId, arguments: &[Argument], site: &Site) -> Verdict {
        let Some(root) = eval.run().stack.base() else { return Verdict::Follow };
        if eval.frame().role == Role::Base && root == callee {
            return Verdict::Follow;
        }
        if !self.may_matter(eval, callee, arguments, site) || eval.is_called_from_example(callee, root.file) {
            return Verdict::PassOver;
        }
        let (program, is_lead) = (eval.program(), eval.leads().functions.contains(&callee));
        if eval.run().is_out_of_steps() && !is_lead && !guess::may_make_data(&program.item(callee).name) {
            return Verdict::PassOver;
        }
        let is_closed = self.closed.borrow().contains(&callee)
            && arguments.iter().all(|argument| argument.value.taint().is_none())
            && !brings_undeclared_client(program, callee, arguments);
        let light = if is_closed { LIGHT_STEPS / 2 } else { LIGHT_STEPS };
        if self.history.borrow().summaries.get(&callee).is_none_or(|summary| summary.steps <= light) {
            return Verdict::Follow;
        }
        let told = arguments
            .iter()
            .filter_map(|argument| fingerprint(&as_far_as_useful(eval, &argument.value), FINGERPRINT_DEPTH));
        let context = told.fold(0, |sum, own| hash((sum, own)));
        let History { summaries, contexts } = &mut *self.history.borrow_mut();
        let (summary, run) = (summaries.entry(callee).or_default(), eval.run().started);
        let is_new = context != 0 && !is_closed && summary.contexts < MAX_CONTEXTS && {
            // A root that runs again replaces its earlier trace, so the context is still its own.
            let first = contexts.entry((callee, hash((context, eval.is_recording())))).or_insert((root, 0));
            first.0 == root && replace(&mut first.1, run) != run
        };
        summary.contexts += u32::from(is_new);
        match is_new || (summary.makes_text && site.is_used && !is_lead) {
            true => Verdict::Follow,
            false => Verdict::Summarised(summary.result.clone()),
        }
    }

    fn remember(&self, eval: &dyn Eval, callee: ItemId, steps: u64, result: &Value) {
        let is_flag_or_none = |value: &Value| match value {
            Value::Symbol(symbol) => symbol.kind == Kind::Flag,
            other => matches!(other, Value::None | Value::Bool(_)),
        };
        let is_record = matches!(result, Value::Map(_)) && guess::may_make_data(&eval.program().item(callee).name);
        let holds_key = || result.find(SHALLOW_DEPTH, &|value| value.may_be_key().then_some(())).is_some();
        let mut history = self.history.borrow_mut();
        let summary = history.summaries.entry(callee).or_default();
        summary.makes_text |= is_record || !matches!(result, Value::Object(_)) && holds_key();
        summary.gives_only_flags = result.alternatives().iter().all(is_flag_or_none)
            && result.alternatives().iter().any(|value| !value.is_absent());
        if steps >= summary.steps {
            (summary.steps, summary.result) = (steps, result.clone());
        }
    }
}

impl Policy {
    fn may_matter(&self, eval: &mut dyn Eval, callee: ItemId, arguments: &[Argument], site: &Site) -> bool {
        let is_made_here = |value: &Value| match value {
            Value::Object(object) => object.created.is_some_and(|created| !eval.is_shared(created)),
            Value::List(sequence) | Value::Map(sequence) => !eval.is_shared(sequence.created),
            _ => false,
        };
        let program = eval.program();
        let is_constructor = program.is_constructor(callee);
        let may_change_argument = is_constructor || arguments.iter().any(|argument| is_made_here(&argument.value));
        if !eval.is_recording() && !site.is_used && !may_change_argument {
            return false;
        }
        let is_active = |value: &Value| {
            matches!(value, Value::Client(_) | Value::Builder(_) | Value::Script(..) | Value::Function(_))
        };
        if eval.leads().functions.contains(&callee)
            || program.item(program.parent(callee)).kind == ItemKind::Function
            || arguments
                .iter()
                .any(|argument| as_far_as_useful(eval, &argument.value).alternatives().iter().any(is_active))
        {
            return true;
        }
        let is_helper =
            |frame: &&Frame| !frame.function.is_some_and(|function| eval.leads().functions.contains(&function));
        let helpers = eval.run().stack.frames.iter().rev().take_while(is_helper).count();
        let most_bytes = if is_constructor { MAX_CONSTRUCTOR_BYTES } else { MAX_HELPER_BYTES };
        if helpers > MAX_HELPER_DEPTH
            || program.bytes_of(callee) > most_bytes
            || !is_worth_parsing(eval, callee, arguments)
        {
            return false;
        }
        match self.history.borrow().summaries.get(&callee) {
            _ if may_change_argument => true,
            Some(summary) => site.is_used && !summary.gives_only_flags,
            None => site.is_used && program.may_give_value(callee),
        }
    }
}

/// Whether a helper could give a key, a TTL or a stored value. Parsing the others is most of the cost.
fn is_worth_parsing(eval: &dyn Eval, callee: ItemId, arguments: &[Argument]) -> bool {
    let program = eval.program();
    let (bytes, is_constructor) = (program.bytes_of(callee), program.is_constructor(callee));
    let is_near = program.is_seed(callee.file) || eval.run().stack.base().is_some_and(|root| root.file == callee.file);
    let name = &program.item(if is_constructor { program.parent(callee) } else { callee }).name;
    let is_in_constructor = || eval.frame().function.is_some_and(|function| program.is_constructor(function));
    !program.semantics_of(callee).is_lowered_lazily
        || bytes <= if is_near { NEAR_HELPER_BYTES } else { TINY_HELPER_BYTES }
        || guess::may_make_data(name)
        || arguments.iter().any(|argument| argument.value.may_be_key())
        || (is_constructor && (is_near || eval.reaches_redis(name) || is_in_constructor()))
        || (bytes <= NEAR_HELPER_BYTES && program.item_contains_any(callee, guess::KEY_SPELLINGS))
}

/// Whether a call brings a client to a function that does not declare one, and so may have missed calls on it.
fn brings_undeclared_client(program: &Program, callee: ItemId, arguments: &[Argument]) -> bool {
    let parameters = program.function(callee).map_or(&[][..], |function| &function.parameters);
    arguments.iter().enumerate().filter(|(_, argument)| argument.value.holds_client()).any(|(position, argument)| {
        let parameter = match &argument.keyword {
            Some(keyword) => parameters.iter().find(|parameter| parameter.name == *keyword),
            None => parameters.get(position),
        };
        parameter.is_some_and(|parameter| parameter.annotation.is_none())
    })
}

/// An argument as far as it is worth knowing to judge a call. A survey would start more surveys by looking.
fn as_far_as_useful(eval: &mut dyn Eval, value: &Value) -> Value {
    if eval.run().mode == Mode::Survey { value.clone() } else { eval.resolve(Depth::Fields, value) }
}

/// A hash of what an argument could contribute to a key, a value or a command; none if nothing.
fn fingerprint(value: &Value, depth: u8) -> Option<u64> {
    let of_all = |values: &mut dyn Iterator<Item = &Value>| {
        values.filter_map(|value| fingerprint(value, depth.checked_sub(1)?)).reduce(|a, b| hash((a, b)))
    };
    match value {
        Value::Text(parts) => {
            let is_name = !value.has_literal(guess::is_code) || value.has_literal(guess::is_script);
            is_name.then(|| {
                parts.iter().fold(
                    1,
                    |sum, part| if let TextPart::Literal(text, _) = part { hash((sum, text)) } else { sum + 1 },
                )
            })
        }
        Value::Client(_) => Some(1),
        Value::Builder(_) | Value::Script(..) | Value::Options(_) => Some(value.identity()),
        Value::Function(callable) if let Callable::Closure(closure) = &**callable => {
            Some(hash((closure.item, closure.code.as_ref().map(|code| code.span))))
        }
        Value::Symbol(symbol) => {
            symbol.format.map(hash).or_else(|| guess::may_make_key(&symbol.name).then(|| hash(&symbol.name)))
        }
        Value::Choice(alternatives) => of_all(&mut alternatives.iter()),
        Value::List(items) | Value::Map(items) => of_all(
            &mut items.entries.borrow().iter().take(FINGERPRINT_ITEMS).flat_map(|entry| [&entry.key, &entry.value]),
        ),
        Value::Object(object) => of_all(
            &mut object.fields.borrow().iter().filter(|(name, _)| guess::may_make_key(name)).map(|(_, value)| value),
        ),
        _ => None,
    }
}
