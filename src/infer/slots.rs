//! Sorts the arguments of a method, or the words of a raw command, by what they mean.

use super::machine::Machine;
use super::symbol::Symbol;
use super::value::{Argument, Entry, Presence, Value};
use crate::base::source::Span;
use crate::clients::{self, Library, Method};
use crate::redis::commands::{Command, DataType, Effect, Flags, Slot, TtlForm};

const MAX_NESTING: usize = 3;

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
    pub is_glob: bool,
}

impl Machine<'_> {
    pub fn bind_method(&mut self, library: Library, method: &Method, name: &str, arguments: &[Argument]) -> Bound {
        let mut bound = Bound::default();
        let positional: Vec<_> = arguments.iter().filter(|argument| argument.keyword.is_none()).cloned().collect();
        let used = self.bind_in_order(&mut bound, &method.signature.0, &positional, false);
        positional[used..].iter().for_each(|argument| self.take_options(&mut bound, argument, false));
        // A field's name comes before its value, in whatever order the keywords were written.
        let mut keywords: Vec<_> =
            arguments.iter().filter_map(|argument| Some((argument.keyword.as_deref()?, argument))).collect();
        keywords.sort_by_key(|(keyword, _)| *keyword == "value");
        for (keyword, argument) in keywords {
            match clients::keyword_slot(library, method.command, keyword) {
                Some(Slot::Field)
                    if bound.keys.is_empty()
                        && keyword == "key"
                        && !arguments.iter().any(|it| it.keyword.as_deref() == Some("name")) =>
                {
                    self.fill(&mut bound, Slot::Key, argument)
                }
                Some(slot) => self.fill(&mut bound, slot, argument),
                None if keyword.is_empty() => bound.flags |= Flags::UNKNOWN,
                None => {}
            }
        }
        // redis-py 2 took a member and a score without a map.
        if method.command.name == "ZADD" && library.is_like_redis_py() && positional.len() == 3 {
            bound.flags.remove(Flags::NX);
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
            bound.flags.contains(Flags::NX)
                || (library.is_cache() && (name.ends_with("add") || name.ends_with("or_set"))),
        );
        bound
    }

    pub fn bind_words(&mut self, command: &Command, words: &[Argument]) -> Bound {
        let mut bound = Bound::default();
        self.bind_in_order(&mut bound, &command.signature.0, words, true);
        bound
    }

    /// Returns how many arguments the slots took.
    fn bind_in_order(
        &mut self,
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
                Slot::KeyCount => (key_count, at) = (Some(count_of(&argument.value)), at + 1),
                Slot::Options if is_wire => at += self.take_option_words(bound, rest, position + 1 == slots.len()),
                _ if repeats => {
                    let fixed_after = slots[position + 1..]
                        .iter()
                        .filter(|(slot, repeats)| !repeats && *slot != Slot::Options)
                        .count();
                    let taken = match key_count.take() {
                        Some(Some(count)) => counted(rest, count * if slot == Slot::KeyPairs { 2 } else { 1 }),
                        // The count was computed, so the keys are the list that was spread first.
                        Some(None) => rest.iter().take_while(|it| it.span == argument.span).count(),
                        None => rest.len().saturating_sub(fixed_after).max(1),
                    };
                    self.fill_repeated(bound, slot, &rest[..taken], is_wire);
                    at += taken;
                }
                _ => {
                    self.fill(bound, slot, argument);
                    if is_spread && matches!(slot, Slot::Options | Slot::Ttl(_)) {
                        bound.flags |= Flags::UNKNOWN;
                    }
                    at += usize::from(!is_spread || position + 1 == slots.len());
                }
            }
        }
        at
    }

    fn fill_repeated(&mut self, bound: &mut Bound, slot: Slot, arguments: &[Argument], is_wire: bool) {
        let stride: &[Slot] = match slot {
            Slot::Pairs if arguments.len() > 1 => &[Slot::Field, Slot::Value],
            Slot::KeyPairs if arguments.len() > 1 => &[Slot::Key, Slot::Value],
            Slot::Documents if arguments.len() > 1 => &[Slot::Key, Slot::Ignored, Slot::Value],
            Slot::Scored if arguments.len() > 1 => &[Slot::Ignored, Slot::Value],
            Slot::Located if arguments.len() > 1 => &[Slot::Ignored, Slot::Ignored, Slot::Value],
            Slot::Streams if is_wire => {
                return arguments[..arguments.len().div_ceil(2)].iter().for_each(|it| self.fill(bound, Slot::Key, it));
            }
            _ => &[slot],
        };
        arguments.iter().zip(stride.iter().cycle()).for_each(|(argument, &slot)| self.fill(bound, slot, argument));
    }

    /// Takes words such as `NX` or `EX 60`, and returns how many. As the last slot it takes everything.
    fn take_option_words(&mut self, bound: &mut Bound, words: &[Argument], is_last: bool) -> usize {
        let mut at = 0;
        while let Some(word) = words.get(at) {
            let spellings: Vec<_> = word
                .value
                .alternatives()
                .iter()
                .filter_map(Value::as_literal)
                .map(|it| it.to_ascii_uppercase())
                .collect();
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
                ("NOACK" | "NOMKSTREAM" | "CH" | "INCR" | "FNX" | "FXX" | "KEEPREF" | "DELREF" | "ACKED", _) => 0,
                (_, Some(Slot::Flag(flag))) => {
                    bound.flags |= flag;
                    0
                }
                (_, Some(slot)) => {
                    operand(1).iter().for_each(|operand| self.fill(bound, slot, operand));
                    1 + usize::from(has_marker)
                }
                _ if !is_last => return at,
                _ => {
                    bound.flags.set(Flags::UNKNOWN, bound.flags.contains(Flags::UNKNOWN) || !word.value.is_constant());
                    self.take_options(bound, word, false);
                    0
                }
            };
        }
        words.len()
    }

    pub fn fill(&mut self, bound: &mut Bound, slot: Slot, argument: &Argument) {
        let with = |value: Value, presence: Presence| Argument {
            value,
            presence: argument.presence.and(presence),
            ..argument.clone()
        };
        let is_absent = argument.value.alternatives().iter().all(Value::is_absent);
        match slot {
            Slot::Ttl(form) if !is_absent || bound.ttl.is_none() => {
                let is_earlier_given = bound
                    .ttl
                    .as_ref()
                    .is_some_and(|(earlier, _)| !earlier.value.alternatives().iter().any(Value::is_absent));
                if !is_earlier_given {
                    bound.ttl = Some((argument.clone(), form));
                }
            }
            _ if is_absent && !slot.holds_keys() => {}
            Slot::Key | Slot::OtherKey(_) => {
                let effect = if let Slot::OtherKey(effect) = slot { Some(effect) } else { None };
                bound.keys.extend(self.flattened(argument, true, 0).into_iter().map(|key| (key, effect)));
            }
            Slot::Glob => {
                bound.is_glob = true;
                bound.keys.push((argument.clone(), None));
            }
            Slot::Streams => {
                let keys = if self.language() == crate::base::Language::Python {
                    self.entries(&argument.value)
                } else {
                    vec![Entry::item(argument.value.clone(), Presence::Once)]
                };
                keys.into_iter().for_each(|key| self.fill(bound, Slot::Key, &with(key.value, key.presence)));
            }
            Slot::Field => {
                bound.fields.extend(self.flattened(argument, false, 0).into_iter().map(|field| (field, None)))
            }
            Slot::Value | Slot::Amount => match bound.fields.last_mut() {
                Some((_, value @ None)) => *value = Some(argument.clone()),
                _ => bound.values.extend(self.flattened(argument, false, 0)),
            },
            Slot::Pairs | Slot::KeyPairs | Slot::Scored => {
                for Entry { key, value, presence } in self.written_pairs(&argument.value) {
                    let is_map = self.language() == crate::base::Language::Python;
                    match slot {
                        Slot::Pairs => bound.fields.push((with(key, presence), Some(with(value, presence)))),
                        Slot::Scored => {
                            bound.values.push(with(self.member_of(if is_map { key } else { value }), presence))
                        }
                        _ => {
                            bound.keys.push((with(key, presence), None));
                            bound.values.push(with(value, presence));
                        }
                    }
                }
            }
            Slot::Documents => {
                bound.keys.extend(self.pairs(&argument.value).into_iter().map(|it| (with(it.key, it.presence), None)))
            }
            Slot::Located => {
                bound.values.push(with(Symbol::derived("member", [&argument.value]).into(), Presence::Once))
            }
            Slot::Flag(flag) if argument.value.truth() == Some(true) => bound.flags |= flag,
            // A flag that may be set is taken as set where that excuses more.
            Slot::Flag(flag) if argument.value.truth().is_none() => {
                bound.flags |= flag.intersection(Flags::NX | Flags::KEEPTTL)
            }
            Slot::Limit => bound.flags |= Flags::LIMITED,
            Slot::Start | Slot::Stop => bound.range[usize::from(slot == Slot::Stop)] = Some(argument.value.clone()),
            Slot::Script => bound.script = Some(argument.value.clone()),
            Slot::Argument => bound.script_arguments.extend(self.flattened(argument, false, 0)),
            Slot::Options => self.take_options(bound, argument, true),
            Slot::Ignored => self.take_options(bound, argument, false),
            Slot::Ttl(_) | Slot::Flag(_) | Slot::KeyCount => {}
        }
    }

    /// The keys of an unknown map are a record's fields in a Hash, but run-time members in a sorted set.
    fn member_of(&mut self, member: Value) -> Value {
        if member.nature() == Some(crate::redis::pattern::Nature::RecordField) {
            self.fresh("member").into()
        } else {
            member
        }
    }

    /// A map, a list of pairs, one pair, or names and values in turn.
    fn written_pairs(&mut self, value: &Value) -> Vec<Entry> {
        let Value::List(list) = value else { return self.pairs(value) };
        let entries = list.snapshot();
        if entries.len() % 2 == 1 || entries.iter().all(|entry| matches!(entry.value, Value::List(_))) {
            return self.pairs(value);
        }
        entries.chunks_exact(2).map(|pair| Entry { key: pair[0].value.clone(), ..pair[1].clone() }).collect()
    }

    /// The values in an argument, which may be a list of them.
    pub fn flattened(&mut self, argument: &Argument, is_key: bool, depth: usize) -> Vec<Argument> {
        let is_traceable = is_key && argument.value.as_symbol().is_some_and(|symbol| symbol.is_traceable());
        let value = if is_traceable { self.resolve(&argument.value) } else { argument.value.clone() };
        let is_list = |value: &Value| match value {
            Value::Symbol(symbol) => symbol.declared.is_some() && !self.is_deferred(symbol),
            other => matches!(other, Value::List(_) | Value::Map(_)),
        };
        let (lists, single) = (value.filter(is_list), value.filter(|it| !is_list(it)));
        if matches!(lists, Value::Never) || depth == MAX_NESTING {
            return vec![argument.clone()];
        }
        let items = self.entries(&lists).into_iter().map(|entry| Argument {
            value: entry.value,
            presence: argument.presence.and(entry.presence),
            ..argument.clone()
        });
        let mut values: Vec<_> = items
            .collect::<Vec<_>>()
            .iter()
            .flat_map(|item| self.flattened(item, is_key, depth + 1))
            .take(256)
            .collect();
        if !single.alternatives().iter().all(Value::is_absent) {
            values.push(Argument { value: single, presence: Presence::Maybe, ..argument.clone() });
        }
        values
    }
}

impl Bound {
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
        .and_then(|count| usize::try_from(count.min(1 << 20)).ok())
}

/// How many arguments hold `count` values, when one of them may stand for many.
fn counted(arguments: &[Argument], count: usize) -> usize {
    let spread = arguments.iter().position(|argument| matches!(argument.presence, Presence::Many(_)));
    spread.map_or(count, |spread| count.min(spread + 1)).min(arguments.len())
}

impl Argument {
    pub fn word(text: &str, span: Span) -> Self {
        Argument::new(Value::text(text, span), span)
    }
}
