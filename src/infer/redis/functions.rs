//! The functions of a server's libraries, which a client calls by name.

use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{Argument, Site, TextPart, Value};
use crate::infer::eval::{Eval, InContext, MakesCalls};
use crate::lang::Script;

const REGISTER: &str = "register_function";
/// The local in which a library is told the name of the function that is being called. No source can spell it.
pub(super) const CALLED: &str = "<called>";

/// The project's library, in a file or in a string, that registers a function of this name.
pub(super) fn library_with(eval: &dyn Eval, function: &str) -> Option<Vec<TextPart>> {
    let program = eval.program();
    let registers = |text: &str| text.contains(REGISTER) && text.split(['"', '\'']).any(|quoted| quoted == function);
    let mut found: Vec<Vec<(Name, Span)>> = Vec::new();
    for file in program.files().filter(|&file| program.language(file) == Some(Script::LANGUAGE)) {
        let text = program.project.file(file).text_or_empty();
        found.extend(registers(text).then(|| vec![(Name::from(text), Span::new(file, 0..text.len()))]));
    }
    for file in eval.search().files_with(eval.frame().home.file, &[REGISTER, function]) {
        let texts = program.texts_with(file, REGISTER).into_iter();
        found.extend(
            texts.filter(|pieces| registers(&pieces.iter().map(|(text, _)| text.as_str()).collect::<String>())),
        );
    }
    let first = found.into_iter().min_by_key(|pieces| program.project.order(pieces[0].1))?;
    Some(first.into_iter().map(|(text, span)| TextPart::literal(text, span)).collect())
}

/// `redis.register_function(name, callback)`, or the same in one table. The function that is being called runs here.
pub(super) fn register(eval: &mut dyn Eval, arguments: &[Argument], site: &Site) -> Option<Value> {
    let [name, callback] = match arguments {
        [name, callback] => [name.value.clone(), callback.value.clone()],
        [table] => ["function_name", "callback"].map(|key| eval.attribute(&table.value, &key.into(), site.whole)),
        _ => return None,
    };
    let local = |name: &str| eval.frame().locals.get(name).cloned();
    let (called, inputs) = (local(CALLED)?, [local("KEYS")?, local("ARGV")?]);
    name.is(&called).then(|| eval.call_with(&callback, inputs, site.whole))
}
