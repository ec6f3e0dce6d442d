//! Applies fixes in memory, and keeps only those whose result passes another analysis.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Change, Plan};
use crate::analysis::{self, Analysis, Options};
use crate::base::error::Result;
use crate::base::source::{FileId, Span};
use crate::project::workspace::Workspace;
use crate::project::{Project, Root};
use crate::rules::Selection;
use crate::rules::finding::{Edit, Finding};

/// It goes on until nothing is left to fix, since one fix can bring out the next.
pub(crate) fn plan(analysis: Analysis, options: &Options) -> Result<Plan> {
    let original = analysis.project().clone();
    let (mut current, mut fixes) = (analysis, BTreeMap::<PathBuf, usize>::new());
    let refused = loop {
        let mut round = Round { before: &current, options, accepted: Vec::new(), after: None, refused: Vec::new() };
        round.admit(&apart(&current))?;
        let Round { accepted, after, refused, .. } = round;
        let Some(after) = after else { break refused };
        accepted.iter().for_each(|it| *fixes.entry(location_of(&current, it.edit.span.file)).or_default() += 1);
        current = after;
    };
    let change = |(location, fixes): (PathBuf, usize)| {
        let text = |project: &Project| Some(project.file(project.find_location(&location)?).text_or_empty().to_owned());
        Some(Change { before: text(&original)?, after: text(current.project())?, location, fixes })
    };
    Ok(Plan { changes: fixes.into_iter().filter_map(change).collect(), refused })
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    rule: &'static str,
    edit: &'a Edit,
}

/// In the order of their places. Of two that touch the same text, the second waits for the next round.
fn apart(analysis: &Analysis) -> Vec<Candidate<'_>> {
    let fixable =
        analysis.findings.iter().filter_map(|it| Some(Candidate { rule: it.rule, edit: &it.fix.as_ref()?.edit }));
    let mut candidates: Vec<_> = fixable.collect();
    candidates.sort_by_key(|it| it.edit.span);
    candidates.dedup_by(|later, first| overlap(first.edit.span, later.edit.span));
    candidates
}

struct Round<'a> {
    before: &'a Analysis,
    options: &'a Options,
    accepted: Vec<Candidate<'a>>,
    /// With all that are accepted.
    after: Option<Analysis>,
    refused: Vec<(PathBuf, String)>,
}

impl<'a> Round<'a> {
    /// Tries them all at once, and by halves if that fails.
    fn admit(&mut self, candidates: &[Candidate<'a>]) -> Result<()> {
        if candidates.is_empty() {
            return Ok(());
        }
        let all = [&self.accepted, candidates].concat();
        let (after, places) = self.analyse_with(&all)?;
        match (self.objection(&after, &all, &places), candidates) {
            (None, _) => (self.accepted, self.after) = (all, Some(after)),
            (Some(reason), [Candidate { edit, .. }]) => {
                let line = self.before.project().start(edit.span).line;
                self.refused.push((location_of(self.before, edit.span.file), format!("line {line}: {reason}")));
            }
            (Some(_), _) => candidates.chunks(candidates.len().div_ceil(2)).try_for_each(|half| self.admit(half))?,
        }
        Ok(())
    }

    /// Also gives where the new text of each edit is.
    fn analyse_with(&self, candidates: &[Candidate]) -> Result<(Analysis, Vec<Span>)> {
        let (mut project, mut places) = (self.before.project().clone(), Vec::new());
        for in_file in candidates.chunk_by(|a, b| a.edit.span.file == b.edit.span.file) {
            let id = in_file[0].edit.span.file;
            let (file, mut text, mut copied) = (self.before.project().file(id), String::new(), 0);
            for Candidate { edit, .. } in in_file {
                text += &file.text_or_empty()[copied..edit.span.start as usize];
                places.push(Span::new(id, text.len()..text.len() + edit.text.len()));
                (text, copied) = (text + &edit.text, edit.span.end as usize);
            }
            project.set_text(file.location(), &(text + &file.text_or_empty()[copied..]));
        }
        let root = Root { folder: project.root.clone(), targets: self.before.targets.clone() };
        let workspace = Workspace::open(project, &root, &self.options.reading())?;
        Ok((analysis::on_large_stack(|| Analysis::run(workspace, self.options)), places))
    }

    fn objection(&self, after: &Analysis, candidates: &[Candidate], places: &[Span]) -> Option<String> {
        if !analysis::on_large_stack(|| places.iter().all(|place| after.program.is_sound(place.file))) {
            return Some("the file would not parse".to_owned());
        }
        let remains = |(candidate, &place): (&Candidate, &Span)| {
            let mut alike = after.findings.iter().filter(|it| it.rule == candidate.rule);
            alike.any(|it| {
                it.related.iter().map(|related| related.span).chain([it.span]).any(|span| overlap(span, place))
            })
        };
        if candidates.iter().zip(places).any(remains) {
            return Some("the finding would remain".to_owned());
        }
        // A rule reports a key once, so the next place with the same fault is no new finding.
        let mut known = self.all_findings(self.before);
        self.all_findings(after).into_iter().find_map(|new| {
            let is_same = |old: &Finding| (old.rule, &old.key) == (new.rule, &new.key) && old.severity >= new.severity;
            let old = known.iter().position(is_same).map(|position| known.swap_remove(position));
            old.is_none().then(|| format!("it would bring a finding of `{}`", new.rule))
        })
    }

    /// Also those that this run was told not to show.
    fn all_findings(&self, analysis: &Analysis) -> Vec<Finding> {
        let selections = [&Selection::default(), &self.options.selection];
        let mut all = analysis::on_large_stack(|| selections.map(|it| analysis.subject().check(it)).concat());
        all.sort_by_key(|it| std::cmp::Reverse(it.severity));
        all
    }
}

fn overlap(a: Span, b: Span) -> bool {
    a.file == b.file && a.start < b.end && b.start < a.end
}

fn location_of(analysis: &Analysis, file: FileId) -> PathBuf {
    analysis.project().file(file).location().to_owned()
}
