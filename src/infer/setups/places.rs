//! The calls and the settings that a model names, as the project writes them.

use crate::base::source::{FileId, Span};
use crate::base::{Name, words};
use crate::index::{Program, WordHash};
use crate::infer::domain::Value;
use crate::infer::eval::InContext;
use crate::infer::guess;
use crate::infer::interp::Engine;
use crate::ir::{Call, Expr, ExprKind, ItemId, ItemKind, Node};

/// A call, a decorator, a base class or a setting.
pub(super) struct Place<'p> {
    /// The name under which the model knows it.
    pub group: &'static str,
    /// Which of the group's paths it is.
    pub path: &'static str,
    pub item: ItemId,
    pub span: Span,
    pub call: Option<&'p Call>,
    /// The methods that are called on its result, as on a builder.
    pub chained: Vec<&'p Call>,
    pub is_decorator: bool,
}

pub(super) fn files_with<'p>(engine: &dyn Engine<'p>, word: &str) -> impl Iterator<Item = FileId> + use<'p> {
    let (search, program) = (engine.search(), engine.program());
    let mut files: Vec<_> = program.likely_files(WordHash::of(word)).collect();
    files.retain(|&file| !search.is_test_only(file) && program.mentions(file, word) && program.module(file).is_some());
    files.sort_by_key(|&file| program.project.path(file));
    files.into_iter()
}

/// The uses of a function or a class. Its package may have any modules in it, and `*` stands for any receiver.
pub(super) fn calls<'p>(engine: &mut dyn Engine<'p>, group: &'static str, path: &'static str) -> Vec<Place<'p>> {
    let program = engine.program();
    let (package, rest) = path.split_once('.').unwrap_or(("*", path));
    let name = rest.rsplit('.').next().unwrap_or(rest);
    let mut places = Vec::new();
    for file in files_with(engine, if package == "*" { name } else { package }) {
        for spelling in spellings(program, file, name) {
            let mut offsets = program.occurrences(file, &spelling);
            let text = program.project.file(file).text_or_empty();
            offsets.retain(|&at| package != "*" || text[..at].ends_with('.'));
            for item in program.items_at(file, offsets) {
                let mut found = uses_in(program, item, &spelling, (group, path));
                found.retain(|(callee, _)| match package {
                    "*" => matches!(callee.kind, ExprKind::Attribute(..)),
                    _ => leads_to(engine, item, callee, (package, rest)),
                });
                places.extend(found.into_iter().map(|(_, place)| place));
            }
        }
    }
    places
}

/// A name, and those under which a file imports it.
fn spellings(program: &Program, file: FileId, name: &str) -> Vec<Name> {
    let imports = program.items_at(file, program.occurrences(file, name));
    let imports = imports.into_iter().filter(|&item| program.item(item).kind == ItemKind::Import);
    let mut names = vec![Name::from(name)];
    for import in imports.filter_map(|item| program.statement(item)) {
        import.each_assignment(&mut |target, value, _| {
            let is_it = match &value.kind {
                ExprKind::Import(_, path) => path.last().is_some_and(|last| last == name),
                _ => value.last_name().is_some_and(|last| last == name),
            };
            target.each_name(&mut |bound| names.extend((is_it && bound != name).then(|| bound.clone())));
        });
    }
    names
}

/// Each with the expression that names what is used.
fn uses_in<'p>(
    program: &'p Program,
    item: ItemId,
    name: &str,
    (group, path): (&'static str, &'static str),
) -> Vec<(&'p Expr, Place<'p>)> {
    let mut calls = Vec::new();
    program.code(item).walk(&mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Call(call), span }) = node {
            calls.push((&**call, *span));
        }
    });
    let decorators = if program.item(item).kind == ItemKind::Function { program.decorators_of(item) } else { &[] };
    let is_named = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(it) | ExprKind::Attribute(_, it) if it == name);
    let place = |span: Span, whole: Span, call| {
        let outer = calls.iter().filter(|(_, other)| other.start == whole.start && other.end > whole.end);
        let is_decorator = decorators.iter().any(|it| it.span == whole);
        Place { group, path, item, span, call, chained: outer.map(|(call, _)| *call).collect(), is_decorator }
    };
    let called = calls.iter().filter(|(call, _)| is_named(&call.callee));
    let called = called.map(|&(call, whole)| (&call.callee, place(call.name_span.to(whole), whole, Some(call))));
    let bases = program.class_code(item).map_or(&[][..], |class| &class.bases);
    let bare = decorators.iter().chain(bases).filter(|it| is_named(it));
    called.chain(bare.map(|expr| (expr, place(expr.span, expr.span, None)))).collect()
}

fn leads_to(engine: &mut dyn Engine, item: ItemId, callee: &Expr, (package, rest): (&str, &str)) -> bool {
    let (subject, member) = match &callee.kind {
        ExprKind::Attribute(base, member) => (&**base, format!(".{member}")),
        _ => (callee, String::new()),
    };
    let path_of = |value: &Value| match value {
        Value::External(path) => Some(path.to_string()),
        other => other.as_symbol()?.foreign_path(),
    };
    let value = engine.value_at(item, subject);
    let mut paths = value.alternatives().iter().filter_map(path_of).map(|path| path + &member);
    paths.any(|path| words::first_word(&path) == package && path.ends_with(&format!(".{rest}")))
        || value.as_symbol().is_some() && member.is_empty() && is_imported(engine.program(), item.file, package, rest)
}

/// A project may keep its set-up in a folder that is named after the library. What that folder lacks is the library's.
fn is_imported(program: &Program, file: FileId, package: &str, name: &str) -> bool {
    let is_it = |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Import(0, path), .. }) if path.first().is_some_and(|it| it == package));
    program.items_at(file, program.occurrences(file, name)).into_iter().any(|item| program.code(item).has(is_it))
}

/// What is assigned to a setting, in the file that is most likely to be in force for code in `near`.
pub(super) fn setting<'p>(engine: &dyn Engine<'p>, name: &str, near: Option<FileId>) -> Vec<(ItemId, &'p Expr)> {
    let program = engine.program();
    let written = files_with(engine, name).flat_map(|file| program.written_settings(file, name));
    let mut written: Vec<_> = written
        .filter_map(|expr| Some((*program.items_at(expr.span.file, [expr.span.start as usize]).first()?, expr)))
        .collect();
    let rank = |&(item, _): &(ItemId, &Expr)| {
        let path = program.project.path(item.file);
        (stage_of(program, item), Some(item.file) != near, !guess::is_settings_file(path), path)
    };
    let best = written.iter().map(rank).min();
    written.retain(|it| Some(rank(it)) == best);
    written
}

/// As [`guess::stage_of`] gives it for the file and the class that an item is in.
pub(super) fn stage_of(program: &Program, item: ItemId) -> u8 {
    let class = program.owner(item).map_or("", |class| &program.item(class).name);
    guess::stage_of(&format!("{}/{class}", program.project.path(item.file)))
}

/// Whether a function returns a value, and some call of it throws that away.
pub(super) fn has_unread_result(engine: &dyn Engine, function: ItemId) -> bool {
    let program = engine.program();
    let name = &program.item(function).name;
    let gives = |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Return(it), .. }) if !matches!(it.kind, ExprKind::None));
    let is_call = |expr: &Expr| match &expr.kind {
        ExprKind::Call(call) => match &call.callee.kind {
            ExprKind::Attribute(task, _) if task.last_name() == Some(name) => true,
            _ => call.callee.last_name() == Some(name),
        },
        _ => false,
    };
    let drops = |node: Node| match node {
        Node::Expr(Expr { kind: ExprKind::Block(statements), .. }) => statements.iter().any(is_call),
        _ => false,
    };
    let mut users = files_with(engine, name).flat_map(|file| program.items_at(file, program.occurrences(file, name)));
    program.code(function).has(gives)
        && users.any(|user| {
            let body = program.function(user).map(|it| &it.body).or_else(|| program.statement(user));
            program.code(user).has(drops) || body.is_some_and(is_call)
        })
}
