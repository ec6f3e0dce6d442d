//! Questions about what the author of a function or a file had in mind.

use super::Program;
use super::WordHash;
use crate::base::Name;
use crate::base::source::{FileId, Span};
use crate::base::words::last_word;
use crate::ir::{Expr, ExprKind, Item, ItemId, ItemKind, Node, Piece, Target, written_name};

impl Program {
    /// The outermost function around a place.
    pub fn function_at(&self, span: Span) -> Option<ItemId> {
        let item = self.outermost(*self.items_at(span.file, [span.start as usize]).first()?);
        (self.item(item).kind == ItemKind::Function).then_some(item)
    }

    /// The last name before the dot of a method's call.
    pub fn receiver_at(&self, site: Span) -> Option<&str> {
        let end = self.before_dot(site.file, site.start as usize)?;
        Some(last_word(&self.project.file(site.file).text_or_empty()[..end]))
    }

    /// The calls of the function around an argument that are given the same expression.
    pub fn calls_given(&self, argument: Span) -> Vec<Span> {
        let (text, mut calls) = (self.project.snippet(argument), Vec::new());
        let Some(function) = self.function_at(argument).and_then(|item| self.function(item)) else { return calls };
        function.body.walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Call(call), span }) = node
                && call.arguments.iter().any(|it| self.project.snippet(it.value.span) == text)
            {
                calls.push(*span);
            }
        });
        calls
    }

    /// Whether a function has no decorator to register it, and its name stands nowhere else in the project.
    pub fn is_never_named(&self, function: ItemId) -> bool {
        let name = &self.item(function).name;
        self.occurrences(function.file, name).len() == 1
            && self.decorators_of(function).is_empty()
            && self.likely_files(WordHash::of(name)).all(|file| file == function.file || !self.mentions(file, name))
    }

    /// How often the code of some files has a function's name.
    pub fn namings(&self, function: ItemId, is_wanted: impl Fn(FileId) -> bool) -> usize {
        let name = &self.item(function).name;
        let files = self.likely_files(WordHash::of(name)).filter(|&file| is_wanted(file));
        files.map(|file| self.occurrences(file, name).len()).sum()
    }

    /// Whether a function makes a lock object only to ask who holds it, or to release it.
    pub fn only_probes_lock(&self, function: ItemId) -> bool {
        let has = |word| !self.occurrences_in(function, word).is_empty();
        ["locked", "owned", "release", "do_release"].into_iter().any(has) && !has("acquire") && !has("with")
    }

    pub fn is_generator(&self, function: ItemId) -> bool {
        let yields = |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Yield(_), .. }));
        self.function(function).is_some_and(|code| code.body.has(yields))
    }

    /// Whether a file can be run as a program.
    pub fn is_script(&self, file: FileId) -> bool {
        self.may_mention(file, WordHash::of("__main__"))
    }

    /// The constants of a file and of its classes, its own or imported, that fit a test and that nothing reads.
    pub fn unused_constants(&self, file: FileId, is_wanted: &dyn Fn(&Item) -> bool) -> Vec<(Name, Span)> {
        let items = self.module(file).into_iter().flat_map(|module| &module.items);
        let constants = items.filter(|it| !it.name.contains(char::is_lowercase) && is_wanted(it));
        let unused = constants.filter_map(|item| {
            let [at] = self.occurrences(file, &item.name)[..] else { return None };
            let mut others = self.likely_files(WordHash::of(&item.name)).filter(|&other| other != file);
            let is_unused = item.kind == ItemKind::Import || !others.any(|other| self.mentions(other, &item.name));
            is_unused.then(|| (item.name.clone(), Span::new(file, at..at + item.name.len())))
        });
        unused.collect()
    }

    /// A parameter, a local, or a field that a pattern takes apart, which fits a test and which the function never reads.
    pub fn ignored_value(&self, function: ItemId, is_wanted: &dyn Fn(&str) -> bool) -> Option<(Name, Span)> {
        let code = self.function(function)?;
        let mut names: Vec<Name> = code.parameters.iter().map(|it| written_name(&it.name).into()).collect();
        code.body.walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Assign(target, _), .. }) = node
                && let Target::Name(name) = &**target
            {
                names.push(written_name(name).into());
            }
            if let Node::Target(Target::Variant(_, fields)) = node {
                names.extend(
                    fields.iter().filter(|(_, target)| matches!(target, Target::Ignore)).map(|(name, _)| name.clone()),
                );
            }
        });
        names.into_iter().filter(|name| is_wanted(name)).find_map(|name| {
            let [at] = self.occurrences_in(function, &name)[..] else { return None };
            Some((name.clone(), Span::new(function.file, at..at + name.len())))
        })
    }

    /// The URL of a server whose host name has a value in it that fits a test.
    pub fn address_with(&self, is_wanted: fn(&str) -> bool) -> Option<Span> {
        let has_it = |pieces: &[Piece]| match pieces {
            [Piece::Literal(start, _), Piece::Value(value, _), rest @ ..] => {
                let is_login = rest.iter().any(|it| matches!(it, Piece::Literal(text, _) if text.contains('@')));
                start.split_once("://").is_some_and(|(scheme, host)| scheme.starts_with("redis") && !host.contains('/'))
                    && !is_login
                    && value.last_name().is_some_and(|name| is_wanted(written_name(name)))
            }
            _ => false,
        };
        let mut found = Vec::new();
        for file in self.files().filter(|&file| self.is_seed(file)) {
            let text = self.project.file(file).text_or_empty();
            for item in self.items_at(file, text.match_indices("redis://").map(|(at, _)| at)) {
                self.code(item).walk(&mut |node| {
                    if let Node::Expr(Expr { kind: ExprKind::Template(pieces), span }) = node
                        && has_it(pieces)
                    {
                        found.push(*span);
                    }
                });
            }
        }
        found.into_iter().min_by_key(|&span| self.project.order(span))
    }
}
