//! Lua scripts: finds their text, and runs them with the keys and arguments of each invocation.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::calls::Site;
use super::client::Client;
use super::machine::Machine;
use super::record::Place;
use super::slots::Bound;
use super::symbol::Origin;
use super::value::{Argument, Closure, Entry, TextPart, Value};
use crate::base::source::{FileId, Span};
use crate::base::{Language, Name};
use crate::clients::Library;
use crate::ir::Function;
use crate::lang::lua;
use crate::project::file_name;
use crate::redis::commands::{self, Slot};

#[derive(Default)]
pub(super) struct Memory {
    lowered: FxHashMap<lua::Script, Option<Arc<Function>>>,
    files: Option<Vec<FileId>>,
}

#[derive(Clone)]
pub(super) struct Invocation {
    pub site: Span,
    pub client: Rc<Client>,
}

impl Machine<'_> {
    pub fn script_method(
        &mut self,
        text: &Rc<Value>,
        owner: Option<&Rc<Client>>,
        name: &str,
        arguments: Vec<Argument>,
        site: &Site,
    ) -> Value {
        let passed = arguments.iter().find_map(|it| {
            self.force(&it.value)
                .alternatives()
                .iter()
                .find_map(|it| if let Value::Client(client) = it { Some(client.clone()) } else { None })
        });
        let Value::Client(guessed) = self.guessed_client() else { return self.unknown() };
        let client = passed.or(owner.cloned()).unwrap_or(guessed);
        let (keys_at, arguments_at) = match name {
            "__call__" | "execute" => (0, 1),
            _ if name.starts_with("evalsha") => (1, 2),
            "key" | "arg" | "prepare_invoke" | "invoke" | "invoke_async" => {
                let builder = self.start_builder(client, Some(Value::clone(text)), Vec::new(), site);
                return self.builder_method(&builder, &name.into(), arguments, site);
            }
            _ => return Value::Script(text.clone(), owner.cloned()),
        };
        let mut bound = Bound { script: Some(Value::clone(text)), ..Bound::default() };
        for (slot, keyword, position) in [(Slot::Key, "keys", keys_at), (Slot::Argument, "args", arguments_at)] {
            let by_position = arguments.get(position).filter(|it| it.keyword.is_none());
            if let Some(argument) = arguments.iter().find(|it| it.keyword.as_deref() == Some(keyword)).or(by_position) {
                // In Python these are always lists, even when nothing else is known about them.
                let value = if self.language() == Language::Python {
                    Value::List({
                        let entries = self.entries(&argument.value);
                        self.sequence(entries)
                    })
                } else {
                    argument.value.clone()
                };
                self.fill(&mut bound, slot, &Argument { value, ..argument.clone() });
            }
        }
        let place = self.place(site, None);
        self.send_script(&client, bound, &place)
    }

    pub fn send_script(&mut self, client: &Rc<Client>, bound: Bound, place: &Place) -> Value {
        match commands::find("EVAL") {
            Some(eval) => self.send(client, eval, eval.name.into(), bound, place),
            None => self.unknown(),
        }
    }

    /// The scripts that a value may be, as functions; none if any of them cannot be read.
    pub fn scripts_in(&mut self, value: &Value, depth: usize) -> Option<Vec<Closure>> {
        let mut scripts = Vec::new();
        let resolved = self.resolve(value).present();
        let is_known =
            |value: &Value| value.as_symbol().is_none_or(|symbol| matches!(symbol.origin, Origin::DigestOf(_)));
        for alternative in resolved.filter(is_known).alternatives() {
            match alternative {
                Value::Script(text, _) if depth < 4 => scripts.extend(self.scripts_in(text, depth + 1)?),
                Value::Symbol(symbol) if let Origin::DigestOf(text) = &symbol.origin => {
                    scripts.extend(self.scripts_in(text, depth + 1)?)
                }
                Value::Text(parts) if !parts.is_empty() => scripts.push(self.lower_script(parts)?),
                _ => {}
            }
        }
        (!scripts.is_empty()).then_some(scripts)
    }

    fn lower_script(&mut self, parts: &[TextPart]) -> Option<Closure> {
        let (mut script, mut holes) = (lua::Script::default(), Vec::new());
        self.assemble(parts, &mut script, &mut holes, 0);
        let code =
            self.scripts.lowered.entry(script).or_insert_with_key(|script| script.lower().map(Arc::new)).clone()?;
        let (home, was_called) = (self.frame().home, Rc::default());
        Some(Closure {
            item: None,
            code: Some(code),
            home,
            language: Language::Lua,
            captured: holes.into(),
            receiver: None,
            was_called,
        })
    }

    fn assemble(&mut self, parts: &[TextPart], script: &mut lua::Script, holes: &mut Vec<(Name, Value)>, depth: usize) {
        for part in parts {
            match part {
                TextPart::Literal(text, span) => script.push_text(text, *span),
                TextPart::Value(value, ..) => {
                    // A value with spaces in it is a fragment of code, and the first alternative stands for all.
                    let is_code = |value: &&Value| matches!(value, Value::Text(parts) if parts.iter().any(|it| matches!(it, TextPart::Literal(text, _) if text.contains(' '))));
                    match self.resolve(value).alternatives().iter().find(is_code) {
                        Some(Value::Text(inner)) if depth < 4 => self.assemble(inner, script, holes, depth + 1),
                        _ => holes.push((script.push_hole(), value.clone())),
                    }
                }
            }
        }
    }

    pub fn run_scripts(&mut self, scripts: Vec<Closure>, client: &Client, bound: &Bound, site: Span) {
        let entry = |argument: &Argument| Entry::item(argument.value.clone(), argument.presence);
        let keys = Value::List(self.sequence(bound.keys.iter().map(|(key, _)| entry(key)).collect()));
        let arguments = Value::List(self.sequence(bound.script_arguments.iter().map(entry).collect()));
        let client = Client { library: Library::Lua, ..client.clone() }.batched(self.fresh("").id, true);
        let outer = self.run.script.replace(Invocation { site, client });
        let with_inputs = |script: Closure| {
            let inputs = [("KEYS".into(), keys.clone()), ("ARGV".into(), arguments.clone())];
            Value::from(Closure { captured: script.captured.iter().cloned().chain(inputs).collect(), ..script })
        };
        let first = self.run.trace.accesses.len();
        self.call_with(&Value::any_of(scripts.into_iter().map(with_inputs)), [], site);
        // A number as a key means that the arguments are not in the order that the script expects on this path.
        let made = &mut self.run.trace.accesses[first..];
        if made.iter().any(|access| access.key.as_literal().is_some_and(|key| key.parse::<i64>().is_ok())) {
            made.iter_mut().for_each(|access| access.is_dormant = true);
        }
        self.run.script = outer;
    }

    /// `redis.call(...)`.
    pub fn script_command(&mut self, words: &[Argument], site: &Site) -> Value {
        let Some(invocation) = self.run.script.clone() else { return self.unknown() };
        let place = self.place(site, None);
        self.send_words(&invocation.client, words, &place)
    }

    /// The text of the project's Lua file that a path names. Text that already is such a file stays as it is.
    pub fn lua_file(&mut self, path: &Value) -> Option<Value> {
        if self.is_lua_file(path) {
            return Some(path.clone());
        }
        let Value::Text(parts) = path else { return None };
        let ending: Vec<_> = parts
            .iter()
            .rev()
            .map_while(|it| if let TextPart::Literal(text, _) = it { Some(text.as_str()) } else { None })
            .collect();
        let ending = ending
            .first()
            .is_some_and(|last| last.ends_with("lua"))
            .then(|| ending.into_iter().rev().collect::<String>())?;
        let program = self.program;
        let files = self
            .scripts
            .files
            .get_or_insert_with(|| program.files().filter(|&it| program.language(it) == Some(Language::Lua)).collect());
        let here = program.project.path(self.run.frames.last()?.home.file);
        let closeness = |file: FileId| {
            let path = program.project.path(file);
            let shared_ending = path.rsplit('/').zip(ending.rsplit('/')).take_while(|(a, b)| a == b).count();
            (
                shared_ending,
                path.split('/').zip(here.split('/')).take_while(|(a, b)| a == b).count(),
                std::cmp::Reverse(path),
            )
        };
        let file = files
            .iter()
            .copied()
            .filter(|&it| file_name(program.project.path(it)) == file_name(&ending))
            .max_by_key(|&it| closeness(it))?;
        let text = program.project.file(file).text().ok()?;
        Some(Value::text(text, Span::new(file, 0..text.len())))
    }

    pub fn is_lua_file(&self, value: &Value) -> bool {
        let Value::Text(parts) = value else { return false };
        matches!(&**parts, [TextPart::Literal(_, span)] if span.start == 0 && span.end > 0 && self.program.language(span.file) == Some(Language::Lua))
    }
}
