//! Decides which calls are worth following. Following them all would cost a run of the whole program per root.
//!
//! A call that reaches Redis is followed while the run has steps, and after that if it can give new keys. Any other is
//! followed if it is short and gives a value. The verdict rests only on the present run and the frozen leads.

use crate::index::Program;
use crate::infer::domain::{Argument, Callable, Inputs, Site, TextPart, Value, by_keyword, hash, input_at, positional};
use crate::infer::eval::{Depth, Eval, InContext, MakesValues, Verdict};
use crate::infer::guess;
use crate::infer::limits::{
    CONSTRUCTOR_NODES, FINGERPRINT_DEPTH, FINGERPRINT_ITEMS, HELPER_STEPS, KEY_HELPER_NODES, NEAR_HELPER_NODES,
    SEARCH_DEPTH, TINY_HELPER_NODES,
};
use crate::infer::state::{Frame, Mode, Role};
use crate::ir::{ItemId, ItemKind, ParameterKind, written_name};

pub(super) fn judge(eval: &mut dyn Eval, callee: ItemId, arguments: &[Argument], site: &Site) -> Verdict {
    let Some(root) = eval.run().stack.base().filter(|&root| root != callee || eval.frame().role != Role::Base) else {
        return Verdict::Follow;
    };
    let program = eval.program();
    let may_change_argument = program.is_constructor(callee)
        || is_lent_text(program, callee, arguments)
        || arguments.iter().any(|argument| is_made_here(eval, &argument.value));
    if !eval.is_recording() && !site.is_used && !may_change_argument || eval.is_called_from_example(callee, root.file) {
        return Verdict::PassOver;
    }
    let is_active =
        |value: &Value| matches!(value, Value::Client(_) | Value::Builder(_) | Value::Script(..) | Value::Function(_));
    let leads = eval.leads();
    if let Some(client) = leads
        .given(callee)
        .filter(|_| site.is_used && !leads.is_standalone(callee) && !arguments.iter().any(|it| is_active(&it.value)))
    {
        return Verdict::Gives(client.value());
    }
    if leads.is_giver(callee)
        || eval.is_recording() && leads.has_function(callee)
        || program.item(program.parent(callee)).kind == ItemKind::Function
        || arguments.iter().any(|argument| as_far_as_useful(eval, &argument.value).alternatives().iter().any(is_active))
    {
        return judge_lead(eval, callee, arguments);
    }
    if may_change_argument || site.is_used && program.traits_of(callee).gives_value {
        judge_helper(eval, callee, arguments)
    } else {
        Verdict::PassOver
    }
}

fn judge_lead(eval: &mut dyn Eval, callee: ItemId, arguments: &[Argument]) -> Verdict {
    if !eval.is_recording() {
        return Verdict::Follow;
    }
    if eval.leads().is_heavy(callee)
        && let Some(inputs) = handed_on(eval, callee, arguments)
    {
        return Verdict::Apart(inputs);
    }
    let leads = eval.leads();
    if !eval.run().is_out_of_steps() || leads.is_giver(callee) && !leads.is_standalone(callee) {
        return Verdict::Follow;
    }
    if leads.is_closed(callee) && !brings_undeclared_client(eval.program(), callee, arguments) {
        return Verdict::Apart(0);
    }
    let told =
        arguments.iter().map(|argument| fingerprint(&as_far_as_useful(eval, &argument.value), FINGERPRINT_DEPTH));
    let context = told.fold(0, |sum, own| hash((sum, own)));
    if eval.observations().contexts.insert((callee, context)) { Verdict::Follow } else { Verdict::Repeat }
}

/// The inputs of the root that a call hands on to the parameters which decide its callee's keys and TTLs. None if it
/// tells the callee something, so that the callee would not do the same alone.
fn handed_on(eval: &mut dyn Eval, callee: ItemId, arguments: &[Argument]) -> Option<Inputs> {
    let (program, open) = (eval.program(), eval.leads().opening(callee).map_or(0, |opening| opening.inputs));
    if brings_undeclared_client(program, callee, arguments)
        || arguments.iter().any(|argument| matches!(argument.value, Value::Function(_)))
    {
        return None;
    }
    // A wrapper that was made without a client does nothing with its key.
    let is_in_hand = matches!(arguments.first().map(|first| &first.value), Some(Value::Object(receiver)) if receiver.created.is_some());
    if open != 0 && is_in_hand {
        return None;
    }
    let parameters = &program.function(callee)?.parameters;
    let mut inputs = 0;
    for (position, parameter) in parameters.iter().enumerate().filter(|(position, _)| open & input_at(*position) != 0) {
        let named = by_keyword(arguments, written_name(&parameter.name));
        let is_spare = |it: &&Argument| {
            it.keyword.as_ref().is_some_and(|keyword| parameters.iter().all(|other| other.name != *keyword))
        };
        let given: Vec<_> = match parameter.kind {
            ParameterKind::Rest => positional(arguments).skip(position).collect(),
            ParameterKind::Keywords => arguments.iter().filter(is_spare).filter(may_be_about_key).collect(),
            ParameterKind::KeywordOnly => vec![named.or(by_keyword(arguments, ""))?],
            ParameterKind::Plain => vec![named.or(positional(arguments).nth(position)).or(by_keyword(arguments, ""))?],
        };
        for argument in given {
            let says_something = |value: &Value| {
                (!matches!(value, Value::Symbol(_) | Value::List(_) | Value::Map(_) | Value::Choice(_) | Value::Never))
                    .then_some(())
            };
            let value = eval.resolve(Depth::Callers, &argument.value).present();
            if matches!(value, Value::Never)
                || value.find(SEARCH_DEPTH, &|part| says_something(part).filter(|()| !is_bare_instance(part))).is_some()
            {
                return None;
            }
            inputs |= argument.value.inputs();
        }
    }
    Some(inputs)
}

/// Of the options that are handed down as one map, most have nothing to do with the key that is read from it.
fn may_be_about_key(option: &&Argument) -> bool {
    option.keyword.as_deref().is_some_and(|name| {
        name.is_empty() || guess::may_make_data(name) || guess::is_ttl(name) || guess::is_cache(name)
    }) || option.value.may_be_key()
}

fn is_bare_instance(value: &Value) -> bool {
    matches!(value, Value::Object(object) if object.created.is_none())
}

fn judge_helper(eval: &dyn Eval, callee: ItemId, arguments: &[Argument]) -> Verdict {
    let (program, run) = (eval.program(), eval.run());
    let is_helper = |frame: &&Frame| {
        frame.role == Role::Callee && frame.function.is_some_and(|function| !eval.leads().has_function(function))
    };
    let spent = run
        .stack
        .frames
        .iter()
        .rev()
        .take_while(is_helper)
        .last()
        .map_or(0, |outermost| run.steps - outermost.steps_before);
    let is_near = program.is_seed(callee.file) || run.stack.base().is_some_and(|root| root.file == callee.file);
    let is_in_constructor = || eval.frame().function.is_some_and(|function| program.is_constructor(function));
    let most_nodes = match program.is_constructor(callee) {
        true if is_near || is_in_constructor() || eval.reaches_redis(&program.item(program.parent(callee)).name) => {
            CONSTRUCTOR_NODES
        }
        _ if may_give_key(program, callee, arguments) => KEY_HELPER_NODES,
        _ if is_near => NEAR_HELPER_NODES,
        _ => TINY_HELPER_NODES,
    };
    let has_steps = spent <= HELPER_STEPS && (!run.is_out_of_steps() || most_nodes >= KEY_HELPER_NODES);
    if has_steps && program.traits_of(callee).nodes <= most_nodes { Verdict::Follow } else { Verdict::PutOff }
}

fn may_give_key(program: &Program, helper: ItemId, arguments: &[Argument]) -> bool {
    let owner = &program.item(program.parent(helper)).name;
    let gives_key_type = || {
        let declared = program.function(helper).and_then(|function| function.returns.as_ref());
        declared.is_some_and(|it| {
            guess::may_make_key(if Some(it.name()) == program.semantics_of(helper).own_class {
                owner
            } else {
                it.name()
            })
        })
    };
    guess::may_make_data(if program.is_constructor(helper) { owner } else { &program.item(helper).name })
        || gives_key_type()
        || arguments.iter().any(|argument| argument.value.may_be_key())
        || program.traits_of(helper).spells_path
        || is_lent_text(program, helper, arguments)
}

fn is_made_here(eval: &dyn Eval, value: &Value) -> bool {
    match value {
        Value::Object(object) => object.created.is_some_and(|created| !eval.is_shared(created)),
        Value::List(sequence) | Value::Map(sequence) => !eval.is_shared(sequence.created),
        _ => false,
    }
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
            let bytes = parts
                .iter()
                .flat_map(|part| if let TextPart::Literal(text, ..) = part { text.as_bytes() } else { b"\0" });
            is_name.then(|| hash(bytes.collect::<Vec<_>>()))
        }
        Value::Client(_) => Some(1),
        Value::None | Value::Omitted | Value::Bool(_) => Some(value.identity()),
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

fn is_lent_text(program: &Program, callee: ItemId, arguments: &[Argument]) -> bool {
    let parameters = || program.function(callee).map_or(&[][..], |function| &function.parameters);
    !program.semantics_of(callee).is_lowered_lazily
        && parameters()
            .iter()
            .zip(arguments)
            .any(|(own, given)| own.is_lent && matches!(given.value.alternatives(), [Value::Text(_), ..]))
}
