//! Finds the project's script file that a path names.

use crate::base::source::{FileId, Span};
use crate::infer::domain::{TextPart, Value};
use crate::infer::eval::{Eval, InContext};
use crate::lang::Script;
use crate::project::file_name;

/// The text of the project's script file that a path names. Text that already is such a file stays as it is.
pub(crate) fn script_file(eval: &mut dyn Eval, path: &Value) -> Option<Value> {
    if is_script_file(eval, path) {
        return Some(path.clone());
    }
    let Value::Text(parts) = path else { return None };
    let ending: Vec<_> = parts
        .iter()
        .rev()
        .map_while(|it| if let TextPart::Literal(text, ..) = it { Some(text.as_str()) } else { None })
        .collect();
    let ending = ending
        .first()
        .is_some_and(|last| last.ends_with(Script::LANGUAGE.notation().extension))
        .then(|| ending.into_iter().rev().collect::<String>())?;
    let program = eval.program();
    let files = eval
        .memo()
        .script_files
        .get_or_insert_with(|| program.files().filter(|&it| program.language(it) == Some(Script::LANGUAGE)).collect())
        .clone();
    let here = program.project.path(eval.frame().home.file);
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

pub(crate) fn is_script_file(eval: &dyn Eval, value: &Value) -> bool {
    let Value::Text(parts) = value else { return false };
    matches!(&**parts, [TextPart::Literal(_, span, _)] if span.start == 0 && span.end > 0 && eval.program().language(span.file) == Some(Script::LANGUAGE))
}
