//! A comment that silences one finding.

use crate::rules::finding::{Edit, Finding};

use crate::base::source::Span;
use crate::lsp::half_typed::is_broken;
use crate::lsp::snapshot::Document;

const REASON_TO_FILL_IN: &str = "TODO: say why";

pub(super) fn edit(document: Document, finding: &Finding) -> Option<Edit> {
    if finding.rule == "unused-suppression" {
        return None;
    }
    let (file, text) = (document.file, document.file.text_or_empty());
    let line = file.lines().range(file.lines().line_of(finding.span.start), text);
    let indent = &text[line.start..line.end - text[line.clone()].trim_start().len()];
    let own_marker = file.language.map_or("#", |language| language.notation().comment);
    // A script's line may start inside its string or before it. Lua's marker parses only in the first case.
    let mut uses = document.analysis.keyspace.keys.iter().flat_map(|key| &key.uses);
    let is_in_script = uses.any(|it| it.call.script.is_some() && it.call.site.contains(finding.span));
    let marker_choices = is_in_script.then_some("--").into_iter().chain([own_marker]);
    let continues_a_line = text[..line.start].trim_end_matches(['\r', '\n']).ends_with('\\');

    let candidates = marker_choices.map(|marker| {
        let comment = format!("{marker} keylint: ignore[{}] {REASON_TO_FILL_IN}", finding.rule);
        match continues_a_line && marker == "#" {
            true => (line.end, format!("  {comment}")),
            false => (line.start, format!("{indent}{comment}{}", line_ending(text))),
        }
    });
    let mut sound = candidates
        .filter(|(at, added)| !is_broken(file.location(), text, &format!("{}{added}{}", &text[..*at], &text[*at..])));
    sound.next().map(|(at, text)| Edit { span: Span::new(document.id, at..at), text })
}

pub(super) fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
