//! Safe fixes. Each applies only where the calls are plain statements, written directly on a client.

use crate::base::source::Span;
use crate::clients::Library;
use crate::project::Project;
use crate::redis::commands::TtlForm;
use crate::rules::finding::{Edit, Fix};
use crate::trace::{Access, Syntax};

/// A call that is a whole statement, alone on its lines.
struct Statement<'a> {
    syntax: &'a Syntax,
    /// With its indentation and its line break.
    lines: Span,
    /// What stands before the method's name, such as `await self.db.` or `let _: () = con.`.
    lead: &'a str,
    tail: &'a str,
}

fn statement<'a>(project: &'a Project, access: &'a Access) -> Option<Statement<'a>> {
    let (syntax, site) = (access.call.syntax.as_ref()?, access.call.site);
    let file = project.file(site.file);
    let (text, index) = (file.text_or_empty(), file.lines());
    let (first, last) = (index.line_of(syntax.whole.start), index.line_of(syntax.whole.end));
    let (start, end) = (index.range(first, text).start, index.range(last, text).end);
    let (before, tail) =
        (text.get(start..syntax.whole.start as usize)?, text.get(syntax.whole.end as usize..end)?.trim());
    let is_plain = match access.call.library {
        Library::RedisRs => {
            matches!(before.trim(), "let _: () =" | "")
                && matches!(tail, "?;" | ".await?;" | ".unwrap();" | ".await.unwrap();")
        }
        library => library.is_like_redis_py() && matches!(before.trim(), "" | "await") && tail.is_empty(),
    };
    // The line before must be complete, or this one is an argument or the rest of an expression.
    let earlier = text[..start].trim_end();
    let is_continued = earlier.ends_with(['(', '[', ',', '\\', '=', '.', '+'])
        || (access.call.library != Library::RedisRs && earlier.ends_with('{'));
    let lead = text
        .get(start..site.start as usize)
        .filter(|lead| !lead.contains(['\n', '\r']) && !lead.trim_start_matches(before).contains('('))?;
    let lines = Span::new(site.file, start..index.range(last + 1, text).start);
    (is_plain && !is_continued).then_some(Statement { syntax, lines, lead, tail })
}

/// Two statements of one block, on one receiver and one key, with nothing between them.
fn neighbours<'a>(
    project: &'a Project,
    first: &'a Access,
    second: &'a Access,
) -> Option<(Statement<'a>, Statement<'a>)> {
    let (a, b) = (statement(project, first)?, statement(project, second)?);
    let key = |statement: &Statement| {
        statement.syntax.arguments.first().map(|(_, span)| project.snippet(*span).trim_start_matches('&'))
    };
    let are_adjacent =
        a.lines.file == b.lines.file && a.lines.end == b.lines.start && first.call.guards == second.call.guards;
    (are_adjacent && a.lead == b.lead && key(&a) == key(&b)).then_some((a, b))
}

fn name_span(access: &Access) -> Span {
    Span { end: access.call.site.start + access.call.spelling.len() as u32, ..access.call.site }
}

pub(super) fn hset_for_hmset(project: &Project, access: &Access) -> Option<Fix> {
    let syntax = access.call.syntax.as_ref().filter(|_| access.call.library.is_like_redis_py())?;
    let [_, (keyword, mapping)] = syntax.arguments.as_slice() else { return None };
    // HMSET answers OK and HSET a count, so the reply must be unused. In a pipeline it may be read later.
    statement(project, access).filter(|_| access.call.batch.is_none())?;
    let before = project.snippet(Span { start: syntax.whole.start, end: mapping.start, ..*mapping }).trim_end();
    let mut edits = vec![Edit { span: name_span(access), text: "hset".to_owned() }];
    if keyword.is_none() {
        edits.push(
            before
                .ends_with(',')
                .then(|| Edit { span: Span { end: mapping.start, ..*mapping }, text: "mapping=".to_owned() })?,
        );
    }
    Some(Fix { title: "use `hset(mapping=...)`".to_owned(), edits })
}

pub(super) fn merge_set_and_expire(project: &Project, set: &Access, expire: &Access) -> Option<Fix> {
    let (first, second) = neighbours(project, set, expire).filter(|_| set.call.spelling == "set")?;
    let ([_, (_, value)], [_, (_, ttl)]) = (first.syntax.arguments.as_slice(), second.syntax.arguments.as_slice())
    else {
        return None;
    };
    // EXPIRE accepts zero and negative times, which SET refuses.
    let given = expire.key_ttl().filter(|ttl| ttl.number.is_some_and(|number| number > 0))?;
    let (time, is_rust) = (project.snippet(*ttl), set.call.library == Library::RedisRs);
    let (method, argument) = match (is_rust, given.form) {
        (false, TtlForm::Seconds) => ("set", format!(", ex={time}")),
        (false, TtlForm::Millis) => ("set", format!(", px={time}")),
        (true, form @ (TtlForm::Seconds | TtlForm::Millis)) => {
            let is_literal = time.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
            let is_name = time.bytes().all(crate::base::words::is_word_byte);
            let time = if is_literal {
                time.to_owned()
            } else if is_name {
                format!("{time} as u64")
            } else {
                format!("({time}) as u64")
            };
            (if form == TtlForm::Seconds { "set_ex" } else { "pset_ex" }, format!(", {time}"))
        }
        _ => return None,
    };
    let closes = project
        .snippet(Span { start: value.end, end: first.syntax.whole.end, ..*value })
        .trim_matches([',', ' ', '\t', '\r', '\n'])
        == ")";
    let edits = vec![
        Edit { span: name_span(set), text: method.to_owned() },
        Edit { span: Span { start: value.end, ..*value }, text: argument },
        Edit { span: second.lines, text: String::new() },
    ];
    (closes && first.tail == second.tail).then(|| Fix { title: "give the TTL in the same command".to_owned(), edits })
}

pub(super) fn move_expire_after(project: &Project, expire: &Access, write: &Access) -> Option<Fix> {
    let (first, second) = neighbours(project, expire, write)?;
    // Rust's two calls must both borrow the key, and a pipeline's replies must keep their order.
    let borrows = |statement: &Statement| {
        statement.syntax.arguments.first().is_some_and(|(_, key)| project.snippet(*key).starts_with(['&', '"']))
    };
    if expire.call.batch.is_some()
        || (expire.call.library == Library::RedisRs && !(borrows(&first) && borrows(&second)))
    {
        return None;
    }
    let without_break = |lines: Span| Span {
        end: lines.start + project.snippet(lines).trim_end_matches(['\r', '\n']).len() as u32,
        ..lines
    };
    let (a, b) = (without_break(first.lines), without_break(second.lines));
    let edits = vec![
        Edit { span: a, text: project.snippet(b).to_owned() },
        Edit { span: b, text: project.snippet(a).to_owned() },
    ];
    Some(Fix { title: "move the EXPIRE after the write".to_owned(), edits })
}
