//! Sorts the arguments of a method, or the words of a raw command, by what they mean.

use super::filling::fill;
use super::options::take_options;
use crate::clients;
use crate::clients::{Library, Method, Quirks};
use crate::infer::domain::kind_of;
use crate::infer::domain::{Argument, Presence, Value, by_keyword, positional};
use crate::infer::eval::Eval;
use crate::infer::guess;
use crate::infer::limits::MAX_KEY_COUNT;
use crate::redis::commands::{Command, DataType, Effect, Flags, Slot, TtlForm};
use crate::redis::pattern::Nature;
use crate::trace::Kind;

#[derive(Default)]
pub(super) struct Bound {
    /// Each key, with its effect if that is not the command's own.
    pub keys: Vec<(Argument, Option<Effect>)>,
    pub fields: Vec<(Argument, Option<Argument>)>,
    pub values: Vec<Argument>,
    pub ttl: Option<(Argument, TtlForm)>,
    pub flags: Flags,
    pub range: [Option<Value>; 2],
    pub script: Option<Value>,
    pub script_arguments: Vec<Argument>,
    /// The effect that its options give the command, if that is not its usual one.
    pub effect: Option<Effect>,
}

pub(super) fn bind_method(
    eval: &mut dyn Eval,
    library: Library,
    method: &Method,
    name: &str,
    arguments: &[Argument],
) -> Bound {
    let mut bound = Bound::default();
    let positional: Vec<_> = positional(arguments).cloned().collect();
    let used = bind_in_order(eval, &mut bound, &method.signature.0, &positional, false);
    positional[used..].iter().for_each(|argument| take_options(eval, &mut bound, argument, false));
    // A field's name comes before its value, in whatever order the keywords were written.
    let mut keywords: Vec<_> =
        arguments.iter().filter_map(|argument| Some((argument.keyword.as_deref()?, argument))).collect();
    keywords.sort_by_key(|(keyword, _)| *keyword == "value");
    for (keyword, argument) in keywords {
        match clients::keyword_slot(library, method.command, keyword) {
            Some(Slot::Field)
                if bound.keys.is_empty() && keyword == "key" && by_keyword(arguments, "name").is_none() =>
            {
                fill(eval, &mut bound, Slot::Key, argument)
            }
            Some(slot) => fill(eval, &mut bound, slot, argument),
            None if keyword.is_empty() => bound.flags |= Flags::UNKNOWN,
            None => {}
        }
    }

    if method.command.name == "ZADD" && library.has(Quirks::BARE_ZADD) && positional.len() == 3 {
        bound.flags.remove(Flags::NX);
        // Old versions differ in whether the score or the member comes first.
        let is_score = |it: &Argument| {
            matches!(kind_of(&it.value), Kind::Int | Kind::Float)
                || it.value.nature() == Some(Nature::Clock) && kind_of(&it.value) != Kind::Text
        };
        if let [_, a, b] = &positional[..]
            && is_score(a) != is_score(b)
            && !matches!(a.value, Value::Map(_))
        {
            bound.values = vec![if is_score(a) { b.clone() } else { a.clone() }];
        }
    }
    if name.ends_with("_mkstream") {
        bound.flags |= Flags::MKSTREAM;
    }
    if library.has(Quirks::UNKNOWN_SIGNATURES) {
        take_loose_ttl(&mut bound, method.command, arguments);
    }
    if name.ends_with("_all")
        || (method.command.name.starts_with('X')
            && method.command.signature.has(Slot::Start)
            && bound.range[0].is_none())
    {
        bound.flags |= Flags::WHOLE;
    }
    bound.flags.set(
        Flags::NX,
        bound.flags.contains(Flags::NX) || (library.is_cache() && (name.ends_with("add") || name.ends_with("or_set"))),
    );
    bound
}

pub(super) fn bind_words(eval: &mut dyn Eval, command: &Command, words: &[Argument]) -> Bound {
    let mut bound = Bound::default();
    bind_in_order(eval, &mut bound, &command.signature.0, words, true);
    let may_write = |word: &Argument| {
        word.presence != Presence::Once
            || word.value.has_literal(|it| ["SET", "INCRBY"].iter().any(|verb| it.eq_ignore_ascii_case(verb)))
    };
    if command.name == "BITFIELD"
        && words.len() > 1
        && words[1].value.as_literal().is_some()
        && !words[1..].iter().any(may_write)
    {
        bound.effect = Some(Effect::Read);
    }
    bound
}

/// Returns how many arguments the slots took.
fn bind_in_order(
    eval: &mut dyn Eval,
    bound: &mut Bound,
    slots: &[(Slot, bool)],
    arguments: &[Argument],
    is_wire: bool,
) -> usize {
    let (mut at, mut key_count) = (0, None);
    for (position, &(slot, repeats)) in slots.iter().enumerate() {
        let Some(argument) = arguments.get(at) else { break };
        let rest = &arguments[at..];
        let is_spread = matches!(argument.presence, Presence::Many(_));
        match slot {
            // redis-rs 2 counts the keys itself.
            Slot::KeyCount if !is_wire && slots.len() == position + 2 && is_keys(&argument.value) => {}
            Slot::KeyCount => (key_count, at) = (Some(count_of(&argument.value)), at + 1),
            Slot::Options if is_wire => at += take_option_words(eval, bound, rest, position + 1 == slots.len()),
            _ if repeats => {
                let fixed_after =
                    slots[position + 1..].iter().filter(|(slot, repeats)| !repeats && *slot != Slot::Options).count();
                let taken = match key_count.take() {
                    Some(Some(count)) => counted(rest, count * if slot == Slot::KeyPairs { 2 } else { 1 }),
                    // The count was computed, so the keys are the list that was spread first.
                    Some(None) => rest.iter().take_while(|it| it.span == argument.span).count(),
                    None => rest.len().saturating_sub(fixed_after).max(1),
                };
                fill_repeated(eval, bound, slot, &rest[..taken], is_wire);
                at += taken;
            }
            _ => {
                fill(eval, bound, slot, argument);
                if is_spread && matches!(slot, Slot::Options | Slot::Ttl(_)) {
                    bound.flags |= Flags::UNKNOWN;
                }
                at += usize::from(!is_spread || position + 1 == slots.len());
            }
        }
    }
    at
}

fn fill_repeated(eval: &mut dyn Eval, bound: &mut Bound, slot: Slot, arguments: &[Argument], is_wire: bool) {
    let stride: &[Slot] = match slot {
        Slot::Pairs if arguments.len() > 1 => &[Slot::Field, Slot::Value],
        Slot::KeyPairs if arguments.len() > 1 => &[Slot::Key, Slot::Value],
        Slot::Documents if arguments.len() > 1 => &[Slot::Key, Slot::Ignored, Slot::Value],
        Slot::Scored if arguments.len() > 1 => &[Slot::Ignored, Slot::Value],
        Slot::Located if arguments.len() > 1 => &[Slot::Ignored, Slot::Ignored, Slot::Value],
        Slot::Streams if is_wire => {
            return arguments[..arguments.len().div_ceil(2)].iter().for_each(|it| fill(eval, bound, Slot::Key, it));
        }
        _ => &[slot],
    };
    arguments.iter().zip(stride.iter().cycle()).for_each(|(argument, &slot)| fill(eval, bound, slot, argument));
}

/// Takes words such as `NX` or `EX 60`, and returns how many. As the last slot it takes everything.
fn take_option_words(eval: &mut dyn Eval, bound: &mut Bound, words: &[Argument], is_last: bool) -> usize {
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let spellings: Vec<_> =
            word.value.alternatives().iter().filter_map(Value::as_literal).map(|it| it.to_ascii_uppercase()).collect();
        let spelling = spellings.first().map_or("", String::as_str);
        let operand = |offset: usize| {
            words.get(at + offset).map(|it| Argument { presence: word.presence.and(it.presence), ..it.clone() })
        };
        let has_marker = operand(1).and_then(|it| it.value.as_literal()).is_some_and(|it| it == "~" || it == "=");
        at += 1 + match (spelling, clients::option_slot(spelling)) {
            ("STREAMS", _) => return at + 1,
            ("FIELDS", _) => return at + 2.min(words.len() - at),
            ("GROUP", _) => 2,
            ("BLOCK" | "CLAIM", _) => 1,
            ("NOACK" | "CH" | "INCR" | "FNX" | "FXX", _) => 0,
            (_, Some(Slot::Flag(flag))) => {
                bound.flags |= flag;
                usize::from(flag == Flags::COMPARES)
            }
            (_, Some(slot)) => {
                operand(1).iter().for_each(|operand| fill(eval, bound, slot, operand));
                1 + usize::from(has_marker)
            }
            _ if !is_last => return at,
            _ => {
                bound.flags.set(Flags::UNKNOWN, bound.flags.contains(Flags::UNKNOWN) || !word.value.is_constant());
                take_options(eval, bound, word, false);
                0
            }
        };
    }
    words.len()
}

impl Bound {
    /// Applies the options that change what a command does to its key, or how its TTL is read.
    pub fn apply_options(&mut self) {
        if self.flags.contains(Flags::MKSTREAM) {
            (self.effect, self.flags) = (Some(Effect::Write), self.flags | Flags::LIMITED);
        }
        if let Some((_, form)) = self.ttl.as_mut().filter(|_| self.flags.contains(Flags::ABSTTL)) {
            *form = TtlForm::AtMillis;
        }
    }

    /// Whether the range is every element: `0 -1`, `-inf +inf` or `- +`, with no limit.
    pub fn takes_whole_range(&self, command: &Command) -> bool {
        let spelling = |bound: &Option<Value>| match bound.as_ref()? {
            Value::Int(number, _) => Some(number.to_string()),
            other => other.as_literal().map(|text| text.trim_start_matches('+').to_owned()),
        };
        let is_by_rank = !command.name.contains("BY") && command.data_type != Some(DataType::Stream);
        let ends = self.range.each_ref().map(spelling);
        let is_whole = match [ends[0].as_deref(), ends[1].as_deref()] {
            [Some("0"), Some("-1")] => is_by_rank,
            [Some("-inf"), Some("inf")]
            | [Some("inf"), Some("-inf")]
            | [Some("-"), Some("")]
            | [Some(""), Some("-")] => true,
            _ => self.flags.contains(Flags::WHOLE),
        };
        is_whole && !self.flags.contains(Flags::LIMITED)
    }
}

fn count_of(value: &Value) -> Option<usize> {
    value
        .as_int()
        .or_else(|| value.as_literal()?.parse().ok())
        .and_then(|count| usize::try_from(count.min(MAX_KEY_COUNT)).ok())
}

/// How many arguments hold `count` values, when one of them may stand for many.
fn counted(arguments: &[Argument], count: usize) -> usize {
    let spread = arguments.iter().position(|argument| matches!(argument.presence, Presence::Many(_)));
    spread.map_or(count, |spread| count.min(spread + 1)).min(arguments.len())
}

fn is_keys(value: &Value) -> bool {
    value.alternatives().iter().all(|it| matches!(it, Value::List(_)) || kind_of(it) == Kind::Text)
}

/// A wrapper from another package spells its TTL in its own way, so an argument that is named as one is taken for it.
fn take_loose_ttl(bound: &mut Bound, command: &Command, arguments: &[Argument]) {
    let is_ttl = |(position, argument): &(usize, &Argument)| match &argument.keyword {
        Some(keyword) => guess::is_ttl(keyword),
        None => {
            *position > 1 && argument.value.as_symbol().is_some_and(|it| guess::is_ttl(&it.name))
                || *position == 2
                    && command.name == "SADD"
                    && argument.value.as_int().is_some()
                    && arguments[1].value.as_int().is_none()
        }
    };
    if let Some((_, ttl)) = arguments
        .iter()
        .enumerate()
        .rfind(is_ttl)
        .filter(|_| bound.ttl.is_none() && (command.effect.creates() || command.effect == Effect::Expire))
    {
        bound.values.retain(|value| value.span != ttl.span);
        bound.ttl = Some((ttl.clone(), TtlForm::Seconds));
    }
    // The server refuses a TTL of 0, so a wrapper that accepts it means none.
    bound.ttl.take_if(|(ttl, _)| command.effect.creates() && ttl.value.as_int() == Some(0));
}
