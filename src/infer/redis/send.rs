//! Sends a command: records it, runs its script, and makes up its reply.

use std::rc::Rc;

use super::cache::apply_cache;
use super::describe::describe;
use super::record::record;
use super::script::{run_scripts, scripts_in};
use super::slots::Bound;
use crate::base::{Name, words};
use crate::infer::domain::{Argument, Client, Place, Presence, Site, Symbol, Value, replaced};
use crate::infer::eval::{Depth, Eval, InContext, MakesValues};
use crate::infer::guess;
use crate::infer::limits::MAX_ACCESSES;
use crate::redis::commands::{Command, Effect};
use crate::trace::{Call, Cause, Syntax, Taint};

pub(super) fn place_of(eval: &dyn Eval, site: &Site, arguments: Option<&[Argument]>) -> Place {
    let is_plain = |arguments: &&[Argument]| {
        arguments.windows(2).all(|pair| pair[0].span != pair[1].span)
            && arguments.iter().all(|it| it.presence == Presence::Once)
    };
    let written =
        |arguments: &[Argument]| arguments.iter().map(|argument| (argument.keyword.clone(), argument.span)).collect();
    Place {
        site: site.span(),
        syntax: arguments.filter(is_plain).filter(|_| site.name != site.whole).map(|it| Syntax {
            whole: site.whole,
            arguments: written(it),
            is_on_client: !site.is_handed_on,
        }),
        calls: eval.run().stack.frames.iter().filter_map(|frame| frame.call.clone()).collect(),
        functions: eval.run().stack.functions().collect(),
        guards: eval.run().recorder.guards.clone(),
    }
}

pub(super) fn send(
    eval: &mut dyn Eval,
    client: &Rc<Client>,
    command: &'static Command,
    spelling: Name,
    mut bound: Bound,
    place: &Place,
) -> Value {
    bound.apply_options();
    // A cache takes its prefix off the keys that it lists.
    let glob = bound.keys.first().filter(|_| command.effect == Effect::Glob).map(|(glob, _)| glob.value.clone());
    if let Some(cache) = &client.cache {
        apply_cache(eval, cache, command, &spelling, &mut bound, place.site);
    }
    if command.effect == Effect::Glob && bound.keys.is_empty() {
        bound.keys.push((Argument::word("*", place.site), None));
    }
    let order = eval.recorder().calls;
    // Iterators such as `scan_iter` give keys; one page of a scan comes with its cursor.
    let has_cursor = eval.dialect().gives_cursor(&spelling);
    if eval.recorder().trace.accesses.len() >= MAX_ACCESSES {
        eval.cut_trace(place.site, Cause::Commands, bound.keys.iter().map(|(key, _)| key.value.clone()).collect());
    } else if eval.is_recording() {
        eval.recorder().calls += 1;
        let scripts = bound.script.as_ref().and_then(|script| scripts_in(eval, script, 0));
        let call = describe(eval, client, command, spelling, &bound, place, scripts.is_some());
        record(eval, Call { order, ..call }, &bound, place);
        if let Some(scripts) = scripts {
            run_scripts(eval, scripts, client, &bound, place.site);
        } else if command.effect == Effect::Script {
            eval.lose_track(
                place.site,
                Cause::UnreadScript,
                bound.keys.iter().map(|(key, _)| key.value.clone()).collect(),
            );
        }
    }
    match (command.effect, bound.keys.first()) {
        (Effect::Glob, Some((any, _))) => matching_keys(eval, glob.as_ref().unwrap_or(&any.value), has_cursor, order),
        _ => unknown_reply(eval, order).into(),
    }
}

pub(super) fn unknown_reply(eval: &mut dyn Eval, call: u32) -> Symbol {
    let taint = (eval.is_recording()).then_some(Taint { call, is_parsed: false, is_changed: false });
    Symbol { taint, is_wide: true, ..eval.fresh("reply") }
}

/// The keys that KEYS or SCAN gives: the glob, with a placeholder for each wildcard.
fn matching_keys(eval: &mut dyn Eval, glob: &Value, has_cursor: bool, call: u32) -> Value {
    let glob = eval.resolve(Depth::Callers, glob);
    // What follows `queue:` is a queue's name, and so a setting.
    let stem = glob.as_literal().map(|glob| Name::from(words::last_word(glob.trim_end_matches([':', '*']))));
    let name = stem.filter(|stem| guess::is_config(stem)).unwrap_or("id".into());
    let rest = Value::from(Symbol { name, is_named: true, ..unknown_reply(eval, call) });
    let key = Value::any_of(
        glob.alternatives()
            .iter()
            .map(|glob| match glob {
                Value::Text(parts) => eval.concatenate(replaced(parts, "*", &rest)),
                _ => rest.clone(),
            })
            .collect::<Vec<_>>(),
    );
    let keys = eval.many(key);
    if has_cursor {
        let cursor = unknown_reply(eval, call).into();
        return eval.list([cursor, keys]);
    }
    keys
}
