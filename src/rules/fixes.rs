//! Safe fixes. Each applies only where the calls are plain statements, written directly on a client.

use crate::base::Name;
use crate::base::source::Span;
use crate::clients::Quirks;
use crate::index::{Program, Statement};

use crate::rules::finding::{Edit, Fix};
use crate::trace::Access;

fn statement<'a>(program: &'a Program, access: &Access) -> Option<Statement<'a>> {
    access.call.library.spec().remedies.fixes.as_ref()?;
    program.statement_of(access.call.syntax.as_ref()?.whole, access.call.site)
}

/// Each argument's keyword, if it has one, and its value.
fn arguments(access: &Access) -> &[(Option<Name>, Span)] {
    access.call.syntax.as_ref().map_or(&[], |syntax| &syntax.arguments)
}

/// Two statements of one block, on one receiver and one key, with nothing between them.
fn neighbours<'a>(
    program: &'a Program,
    first: &'a Access,
    second: &'a Access,
) -> Option<(Statement<'a>, Statement<'a>)> {
    let (a, b) = (statement(program, first)?, statement(program, second)?);
    let key = |access: &Access| {
        arguments(access).first().map(|(_, span)| program.project.snippet(*span).trim_start_matches('&'))
    };
    let are_adjacent =
        a.lines.file == b.lines.file && a.lines.end == b.lines.start && first.call.guards == second.call.guards;
    (are_adjacent && a.lead == b.lead && key(first) == key(second)).then_some((a, b))
}

fn name_span(access: &Access) -> Span {
    Span { end: access.call.site.start + access.call.spelling.len() as u32, ..access.call.site }
}

pub(super) fn hset_for_hmset(program: &Program, access: &Access) -> Option<Fix> {
    let (syntax, wanted) =
        (access.call.syntax.as_ref()?, access.call.library.spec().remedies.fixes.as_ref()?.hset_keyword?);
    let [_, (keyword, mapping)] = syntax.arguments.as_slice() else { return None };
    // HMSET answers OK and HSET a count, so the reply must be unused. In a pipeline it may be read later.
    statement(program, access).filter(|_| access.call.batch.is_none())?;
    let before = program.project.snippet(Span { start: syntax.whole.start, end: mapping.start, ..*mapping }).trim_end();
    let mut edits = vec![Edit { span: name_span(access), text: "hset".to_owned() }];
    if keyword.is_none() {
        edits.push(
            before
                .ends_with(',')
                .then(|| Edit { span: Span { end: mapping.start, ..*mapping }, text: format!("{wanted}=") })?,
        );
    }
    Some(Fix { title: format!("use `hset({wanted}=...)`"), edits })
}

pub(super) fn merge_set_and_expire(program: &Program, set: &Access, expire: &Access) -> Option<Fix> {
    let (first, second) = neighbours(program, set, expire).filter(|_| set.call.spelling == "set")?;
    let ([_, (_, value)], [_, (_, ttl)]) = (arguments(set), arguments(expire)) else {
        return None;
    };
    // EXPIRE accepts zero and negative times, which SET refuses.
    let given = expire.key_ttl().filter(|ttl| ttl.number.is_some_and(|number| number > 0))?;
    let spell = set.call.library.spec().remedies.fixes.as_ref()?.set_with_ttl;
    let (method, argument) = spell(given.form, program.project.snippet(*ttl))?;
    let closes = program
        .project
        .snippet(Span { start: value.end, end: set.call.syntax.as_ref()?.whole.end, ..*value })
        .trim_matches([',', ' ', '\t', '\r', '\n'])
        == ")";
    let edits = vec![
        Edit { span: name_span(set), text: method.to_owned() },
        Edit { span: Span { start: value.end, ..*value }, text: format!(", {argument}") },
        Edit { span: second.lines, text: String::new() },
    ];
    (closes && first.tail == second.tail).then(|| Fix { title: "give the TTL in the same command".to_owned(), edits })
}

pub(super) fn move_expire_after(program: &Program, expire: &Access, write: &Access) -> Option<Fix> {
    let (first, second) = neighbours(program, expire, write)?;
    // Neither call may take the key from the other, and a pipeline's replies must keep their order.
    let borrows = |access: &Access| {
        arguments(access).first().is_some_and(|(_, key)| program.project.snippet(*key).starts_with(['&', '"']))
    };
    if expire.call.batch.is_some()
        || (expire.call.library.has(Quirks::MOVES_KEYS) && !(borrows(expire) && borrows(write)))
    {
        return None;
    }
    let without_break = |lines: Span| Span {
        end: lines.start + program.project.snippet(lines).trim_end_matches(['\r', '\n']).len() as u32,
        ..lines
    };
    let (a, b) = (without_break(first.lines), without_break(second.lines));
    let edits = vec![
        Edit { span: a, text: program.project.snippet(b).to_owned() },
        Edit { span: b, text: program.project.snippet(a).to_owned() },
    ];
    Some(Fix { title: "move the EXPIRE after the write".to_owned(), edits })
}
