//! Safe fixes. Each applies only where the calls are plain statements, and mean the same for every caller.

use crate::base::source::{FileId, Span};
use crate::clients::{Dialect, Fixes, Quirks};
use crate::index::{Program, Statement};
use crate::keyspace::Use;
use crate::redis::commands::{DataType, TtlForm};
use crate::rules::context::Context;
use crate::rules::finding::{Edit, Fix};
use crate::trace::Access;

pub(super) fn hset_for_hmset(context: &Context, access: &Access) -> Option<Fix> {
    // HMSET answers OK and HSET a count, so the reply must be unused.
    let (statement, spelling) = plain(context, access)?;
    let (wanted, (package, version)) = spelling.hset_keyword?;
    let ([_, mapping], [_, (keyword, _)]) = (&statement.arguments[..], &access.call.syntax.as_ref()?.arguments[..])
    else {
        return None;
    };
    let between = context.project.snippet(Span { start: statement.method.end, end: mapping.start, ..*mapping });
    let text = format!("hset{between}{}", keyword.as_ref().map_or_else(|| format!("{wanted}="), |_| String::new()));
    let edit = Edit { span: Span { end: mapping.start, ..statement.method }, text };
    let is_available = !context.project.may_have_older(mapping.file, package, version);
    let is_safe = is_available && !context.program.has_stand_in(&statement, &access.call.spelling);
    is_safe.then(|| Fix { title: format!("use `hset({wanted}=...)`"), edit })
}

/// The two may come in either order.
pub(super) fn merge_set_and_expire(context: &Context, set: &Access, expire: &Access) -> Option<Fix> {
    let Pair { write, ttl, whole, .. } = Pair::of(context, set, expire).filter(|_| set.call.spelling == "set")?;
    let ([_, value], [_, _]) = (&write.arguments[..], &expire.call.syntax.as_ref()?.arguments[..]) else {
        return None;
    };
    let text = |start: u32, end: u32| context.project.snippet(Span { start, end, ..whole });
    let spell = set.call.library.spec().remedies.fixes.as_ref()?.set_with_ttl;
    let given = expire.key_ttl()?;
    let (method, argument) = spell(given.form, given.number?, context.project.snippet(ttl))?;
    let (before, after) = (text(write.whole.start, write.method.start), text(value.end, write.whole.end));
    let text = format!("{before}{method}{}, {argument}{after}", text(write.method.end, value.end));
    let has_value = set.call.syntax.as_ref()?.arguments[1].0.as_ref().is_none_or(|keyword| keyword == "value");
    has_value.then(|| Fix { title: "give the TTL in the same command".to_owned(), edit: Edit { span: whole, text } })
}

pub(super) fn move_expire_after(context: &Context, expire: &Access, write: &Access) -> Option<Fix> {
    // After a write to a String, the EXPIRE would be a finding of `non-atomic-ttl`.
    if write.call.command.data_type == Some(DataType::String) {
        return merge_set_and_expire(context, write, expire);
    }
    let (pair, text) = (Pair::of(context, write, expire)?, |span| context.project.snippet(span));
    // Neither call may take the key from the other.
    let borrows = |statement: &Statement| text(statement.arguments[0]).starts_with(['&', '"']);
    let moves_key = expire.call.library.has(Quirks::MOVES_KEYS) && !(borrows(&pair.expire) && borrows(&pair.write));
    let between = Span { start: pair.expire.whole.end, end: pair.write.whole.start, ..pair.whole };
    let edit = Edit { span: pair.whole, text: [pair.write.whole, between, pair.expire.whole].map(text).concat() };
    (!moves_key).then(|| Fix { title: "move the EXPIRE after the write".to_owned(), edit })
}

/// A write and an EXPIRE that follow each other, are written alike on one client and one key, and have no comment.
struct Pair {
    write: Statement,
    expire: Statement,
    /// The expression that gives the time.
    ttl: Span,
    whole: Span,
}

impl Pair {
    fn of(context: &Context, write: &Access, access: &Access) -> Option<Self> {
        let ((first, _), (second, _)) = (plain(context, write)?, plain(context, access)?);
        let whole = Span {
            start: first.whole.start.min(second.whole.start),
            end: first.whole.end.max(second.whole.end),
            ..first.whole
        };
        let are_adjacent = first.whole.file == second.whole.file
            && (first.next == Some(second.whole.start) || second.next == Some(first.whole.start));
        let text = |start: u32, end: u32| context.project.snippet(Span { start, end, ..whole });
        let outline = |statement: &Statement, access: &Access| {
            let key = context.project.snippet(*statement.arguments.first()?).trim_start_matches('&');
            let tail = text(access.call.site.end, statement.whole.end);
            Some((text(statement.whole.start, statement.method.start), key, tail))
        };
        let (_, ttl) = *access.call.syntax.as_ref()?.arguments.get(1)?;
        let is_safe = are_adjacent
            && outline(&first, write)? == outline(&second, access)?
            && !context.program.has_comment(whole)
            // A call in the key may give another value each time.
            && !context.program.makes_call(first.arguments[0])
            && !context.program.has_stand_in(&second, &write.call.spelling)
            && context.program.is_constant(ttl)
            && context.keyspace.uses_at(access.call.site).all(is_surely_positive);
        is_safe.then_some(Self { write: first, expire: second, ttl, whole })
    }
}

/// EXPIRE takes zero to mean a delete, which SET refuses and which must not move past a write.
/// Some clients take a number as text only in EXPIRE.
fn is_surely_positive(expire: &Use) -> bool {
    expire.key_ttl().is_some_and(|ttl| {
        let least_millis = if ttl.form == TtlForm::Seconds { 1000 } else { 1 };
        ttl.number.is_some_and(|number| number > 0)
            && ttl.millis >= Some(least_millis)
            && !ttl.is_text
            && !ttl.is_setting
            && !ttl.is_optional
    })
}

/// The call as a statement, if every caller sends it at once and through this library. A pipeline's replies may be read later.
fn plain(context: &Context, access: &Access) -> Option<(Statement, &'static Fixes)> {
    let (program, library) = (context.program, access.call.library);
    let spelling = library.spec().remedies.fixes.as_ref()?;
    let statement = program.statement_of(access.call.syntax.as_ref()?.whole)?;
    let is_direct = |it: &Use| it.call.batch.is_none() && it.call.syntax.as_ref().is_some_and(|it| it.is_on_client);
    let is_plain = has_commands_in_scope(program, statement.whole.file)
        && context.project.snippet(statement.method) == access.call.spelling
        && context.keyspace.uses_at(access.call.site).all(|it| is_direct(it) && it.call.library == library)
        && !spelling.lookalikes.iter().any(|package| program.imports_from_outside(package));
    is_plain.then_some((statement, spelling))
}

/// Without the client's trait, a method that is spelt like a command is the project's own.
fn has_commands_in_scope(program: &Program, file: FileId) -> bool {
    let traits = program.language(file).map_or(&[][..], |language| Dialect::of(language).command_traits);
    traits.is_empty() || program.has_glob_import(file) || traits.iter().any(|name| program.mentions(file, name))
}
