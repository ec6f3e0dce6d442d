//! Scripts: finds their text, and runs them with the keys and arguments of each invocation.

use std::rc::Rc;
use std::sync::Arc;

use super::builder::{builder_method, send_words, start_builder};
use super::constructors::guessed_client;
use super::filling::fill;
use super::functions::{CALLED, library_with};
use super::send::{place_of, send};
use super::slots::Bound;
use crate::base::source::Span;
use crate::base::{Name, words};
use crate::clients::{Library, ScriptMethod};
use crate::infer::domain::{
    Argument, Client, Closure, Entry, Origin, Place, Site, TextPart, Value, by_keyword_or_position,
};
use crate::infer::eval::{Depth, Eval, InContext, MakesCalls, MakesValues};
use crate::infer::guess;
use crate::infer::limits::MAX_SCRIPT_NESTING;
use crate::infer::state::Invocation;
use crate::ir::Protocol;
use crate::lang::Script;
use crate::redis::commands;
use crate::redis::commands::Slot;

pub(crate) fn script_method(
    eval: &mut dyn Eval,
    text: &Rc<Value>,
    owner: Option<&Rc<Client>>,
    name: &str,
    arguments: Vec<Argument>,
    site: &Site,
) -> Value {
    let passed = arguments
        .iter()
        .find_map(|it| eval.resolve(Depth::Class, &it.value).alternatives().iter().find_map(Value::as_client).cloned());
    let client = passed.or(owner.cloned()).unwrap_or_else(|| guessed_client(eval));
    let keys_at = match client.library.script_method(name) {
        _ if Protocol::Call.is(name) => 0,
        Some(ScriptMethod::Run { keys }) => keys,
        Some(ScriptMethod::Build) => {
            let builder = start_builder(eval, client, Some(Value::clone(text)), Vec::new(), site);
            return builder_method(eval, &builder, &name.into(), arguments, site);
        }
        Some(ScriptMethod::Choose) if let [function] = arguments.as_slice() => {
            return Value::Script(Rc::new(function.value.clone()), owner.cloned());
        }
        Some(ScriptMethod::Choose) | None => return Value::Script(text.clone(), owner.cloned()),
    };
    let mut bound = Bound { script: Some(Value::clone(text)), ..Bound::default() };
    for (slot, keyword, position) in [(Slot::Key, "keys", keys_at), (Slot::Argument, "args", keys_at + 1)] {
        if let Some(argument) = by_keyword_or_position(&arguments, keyword, position) {
            let value = if eval.dialect().takes_maps {
                let entries = eval.entries(&argument.value);
                Value::List(eval.sequence(entries))
            } else {
                argument.value.clone()
            };
            fill(eval, &mut bound, slot, &Argument { value, ..argument.clone() });
        }
    }
    let place = place_of(eval, site, None);
    send_script(eval, &client, bound, &place)
}

pub(super) fn send_script(eval: &mut dyn Eval, client: &Rc<Client>, bound: Bound, place: &Place) -> Value {
    match commands::find("EVAL") {
        Some(command) => send(eval, client, command, command.name.into(), bound, place),
        None => eval.unknown(),
    }
}

/// The scripts that a value may be, as functions; none if any of them cannot be read.
pub(super) fn scripts_in(eval: &mut dyn Eval, value: &Value, depth: usize) -> Option<Vec<Closure>> {
    let mut scripts = Vec::new();
    let resolved = eval.resolve(Depth::Callers, value).present();
    let is_known = |value: &Value| value.as_symbol().is_none_or(|symbol| matches!(symbol.origin, Origin::DigestOf(_)));
    for alternative in resolved.filter(is_known).alternatives() {
        match alternative {
            Value::Script(text, _) if depth < MAX_SCRIPT_NESTING => scripts.extend(scripts_in(eval, text, depth + 1)?),
            Value::Symbol(symbol) if let Origin::DigestOf(text) = &symbol.origin => {
                scripts.extend(scripts_in(eval, text, depth + 1)?)
            }
            Value::Text(_) if let Some(name) = alternative.as_literal().filter(|text| is_one_word(text)) => {
                let text = library_with(eval, &name)?;
                let library = lower_script(eval, &text)?;
                scripts.push(Closure { captured: Rc::new([(CALLED.into(), alternative.clone())]), ..library });
            }
            Value::Text(parts) if !parts.is_empty() => scripts.push(lower_script(eval, parts)?),
            _ => {}
        }
    }
    (!scripts.is_empty()).then_some(scripts)
}

/// No script is only a word, so such a text names a function.
fn is_one_word(text: &str) -> bool {
    !text.is_empty() && words::first_word(text) == text
}

fn lower_script(eval: &mut dyn Eval, parts: &[TextPart]) -> Option<Closure> {
    let (mut script, mut holes) = (Script::default(), Vec::new());
    assemble(eval, parts, &mut script, &mut holes, 0);
    let code = eval.memo().scripts.entry(script).or_insert_with_key(|script| script.lower().map(Arc::new)).clone()?;
    let (home, was_called) = (eval.frame().home, Rc::default());
    Some(Closure {
        item: None,
        code: Some(code),
        home,
        language: Script::LANGUAGE,
        captured: holes.into(),
        outer: None,
        receiver: None,
        was_called,
    })
}

fn assemble(
    eval: &mut dyn Eval,
    parts: &[TextPart],
    script: &mut Script,
    holes: &mut Vec<(Name, Value)>,
    depth: usize,
) {
    for part in parts {
        match part {
            TextPart::Literal(text, span, _) => script.push_text(text, *span),
            TextPart::Value(value, ..) => {
                // Of several fragments of code, the first stands for all.
                let is_code = |value: &&Value| value.has_literal(guess::is_code);
                match eval.resolve(Depth::Callers, value).alternatives().iter().find(is_code) {
                    Some(Value::Text(inner)) if depth < MAX_SCRIPT_NESTING => {
                        assemble(eval, inner, script, holes, depth + 1)
                    }
                    _ => holes.push((script.push_hole(), value.clone())),
                }
            }
        }
    }
}

pub(super) fn run_scripts(eval: &mut dyn Eval, scripts: Vec<Closure>, client: &Client, bound: &Bound, site: Span) {
    let entry = |argument: &Argument| Entry::item(argument.value.clone(), argument.presence);
    let keys = Value::List(eval.sequence(bound.keys.iter().map(|(key, _)| entry(key)).collect()));
    let arguments = Value::List(eval.sequence(bound.script_arguments.iter().map(entry).collect()));
    let client = Client { library: Library::Script, ..client.clone() }.batched(eval.fresh("").id, true);
    let outer = eval.recorder().script.replace(Invocation { site, client });
    let with_inputs = |script: Closure| {
        let inputs = [("KEYS".into(), keys.clone()), ("ARGV".into(), arguments.clone())];
        Value::from(Closure { captured: script.captured.iter().cloned().chain(inputs).collect(), ..script })
    };
    let first = eval.recorder().trace.accesses.len();
    eval.call_with(&Value::any_of(scripts.into_iter().map(with_inputs)), [], site);
    // A number as a key means that the arguments are not in the order that the script expects on this path.
    let made = &mut eval.recorder().trace.accesses[first..];
    if made.iter().any(|access| access.key.as_literal().is_some_and(|key| key.parse::<i64>().is_ok())) {
        made.iter_mut().for_each(|access| access.is_dormant = true);
    }
    eval.recorder().script = outer;
}

/// `redis.call(...)`.
pub(super) fn script_command(eval: &mut dyn Eval, words: &[Argument], site: &Site) -> Value {
    let Some(invocation) = eval.recorder().script.clone() else { return eval.unknown() };
    let place = place_of(eval, site, None);
    send_words(eval, &invocation.client, words, &place)
}
