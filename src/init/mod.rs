//! Drafts a `keylint.toml` from the inferred keyspace.
//!
//! A declaration is evidence to the rules, so it could hide a finding or cause one. The draft is therefore checked
//! against the project, and says less about any key whose findings it would change.

mod text;

use std::collections::BTreeSet;

use crate::analysis::{self, Analysis, Options};
use crate::base::Severity;
use crate::base::error::Result;
use crate::keyspace::Key;
use crate::project::workspace::Workspace;
use crate::project::{CONFIG_NAME, Project, Root};
use crate::redis::pattern::Pattern;

/// A key needs two rounds to be left out, and leaving it out can change the findings of a related key.
const MOST_ROUNDS: usize = 6;

pub(crate) struct Draft {
    pub text: String,
    /// How many key patterns it describes.
    pub keys: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Full,
    /// Sizes and the TTL are comments.
    TypeOnly,
    /// The whole declaration is a comment.
    Comment,
}

/// Analyses the folder as if `config` were its `keylint.toml`.
pub(crate) fn analyse_with(root: &Root, config: &str, previous: Option<&Analysis>) -> Result<Analysis> {
    let location = root.folder.join(CONFIG_NAME);
    let mut project = previous.map_or_else(|| Project::new(root.folder.clone()), |it| it.project().clone());
    project.set_text(&location, config);
    let options = Options { config: Some(location), ..Options::default() };
    let mut workspace = Workspace::open(project, root, &options.reading())?;
    Ok(analysis::on_large_stack(|| {
        let program = analysis::load(std::mem::take(&mut workspace.project), previous.map(|it| &it.program));
        Analysis::of_program(program, workspace, &options, &|| false)
    }))
}

/// `bare` is the analysis with an empty `keylint.toml`.
pub(crate) fn draft(root: &Root, bare: &Analysis) -> Result<Draft> {
    let mut taken: BTreeSet<_> = bare.schema.keys.iter().map(|declared| declared.pattern.identity()).collect();
    let undeclared = bare.keyspace.keys.iter().filter(|key| key.is_stored() && taken.insert(key.pattern.identity()));
    let mut keys: Vec<(&Key, Detail)> = undeclared
        .map(|key| (key, if can_be_written(&key.pattern) { Detail::Full } else { Detail::Comment }))
        .collect();
    // Where two keys overlap the later one is left out, so families go before single keys.
    keys.sort_by_key(|(key, _)| !key.is_family());
    let expected = verdicts(bare);
    for _ in 0..MOST_ROUNDS {
        let found = verdicts(&analyse_with(root, &text::render(bare, &keys), Some(bare))?);
        let changed: BTreeSet<_> = expected.symmetric_difference(&found).map(|(pattern, ..)| pattern).collect();
        let mut is_settled = true;
        for (key, detail) in keys.iter_mut().filter(|(_, detail)| *detail != Detail::Comment) {
            if changed.contains(&key.pattern.to_string()) {
                *detail = if *detail == Detail::Full { Detail::TypeOnly } else { Detail::Comment };
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
    }
    Ok(Draft { text: text::render(bare, &keys), keys: keys.len() })
}

/// The findings about keys, without their wording, which a declaration may well change.
fn verdicts(analysis: &Analysis) -> BTreeSet<(String, &'static str, Option<String>, Severity)> {
    let findings = analysis.findings.iter();
    findings.filter_map(|it| Some((it.key.clone()?, it.rule, it.field.clone(), it.severity))).collect()
}

/// A control character is shown as an escape that a schema would read as plain text.
fn can_be_written(pattern: &Pattern) -> bool {
    Pattern::parse(&pattern.to_string()).is_ok_and(|read| read.identity() == pattern.identity())
}
