//! What `check` and `diff` share: which findings count, where reports go, and the exit code.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::shared::{Outcome, ProjectArguments, Terminal};
use crate::analysis::{self, Analysis, Options};
use crate::base::Severity;
use crate::base::error::{Error, Result};
use crate::change::Change;
use crate::report::{self, View};
use crate::rules::{RULES, Selection};

#[derive(Args)]
#[group(id = "reporting")]
pub(super) struct Arguments {
    /// The format of the report on stdout
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write a report to a file, as in `sarif=keylint.sarif`. May be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = parse_output)]
    output: Vec<(Format, PathBuf)>,
    /// Run only these rules, or `all`
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    select: Vec<String>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// List findings of this severity and above; count the rest
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    min_severity: Severity,
    /// Exit with 1 on a finding of this severity or above
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Severity,
    /// Exit with 0 even if there are findings
    #[arg(long)]
    pub exit_zero: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
    Rdjson,
    Markdown,
}

impl Arguments {
    pub fn options(&self, project: &ProjectArguments) -> Result<Options> {
        Ok(Options { selection: Selection::new(&self.select, &self.ignore)?, ..project.settings.options() })
    }

    /// Whether this run checks a rule. A rule that no longer exists counts as checked, so its entries become stale.
    pub fn runs(&self, rule: &str, configured: Option<Option<Severity>>) -> bool {
        let has = |names: &[String]| names.iter().any(|name| name == rule || name == "all");
        let is_on = |default: Option<Severity>| configured.unwrap_or(default).is_some();
        RULES.iter().find(|known| known.name == rule).is_none_or(|known| {
            !has(&self.ignore) && if self.select.is_empty() { is_on(known.level) } else { has(&self.select) }
        })
    }

    pub fn report(&self, analyses: &[Analysis], change: Option<&Change>, terminal: &Terminal) -> Result<Outcome> {
        let view = View { min_severity: self.min_severity.min(self.fail_on), ..terminal.view() };
        let fails =
            !self.exit_zero && analysis::findings(analyses).any(|(_, finding)| finding.severity >= self.fail_on);
        terminal.print(&self.format.render(analyses, change, fails, &view))?;
        for (format, file) in &self.output {
            std::fs::write(file, format.render(analyses, change, fails, &View { has_color: false, ..view.clone() }))
                .map_err(|error| Error::new(format!("cannot write {}: {error}", file.display())))?;
        }
        Ok(if fails { Outcome::Findings } else { Outcome::Clean })
    }
}

/// Drops each finding that is true in any list. A list has one flag for every finding, or is empty.
pub(super) fn leave_out(analyses: &mut [Analysis], lists: &[Vec<bool>]) {
    let mut is_kept = (0..).map(|position| lists.iter().all(|marks| marks.get(position) != Some(&true)));
    for analysis in analyses {
        analysis.findings.retain(|_| is_kept.next() == Some(true));
    }
}

impl Format {
    fn render(self, analyses: &[Analysis], change: Option<&Change>, fails: bool, view: &View) -> String {
        match (self, change) {
            (Format::Human, None) => report::human::render(analyses, view),
            (Format::Concise, None) => report::concise::render(analyses, view),
            (Format::Human | Format::Concise, Some(change)) => {
                report::change::human::render(analyses, change, view) + &self.render(analyses, None, fails, view)
            }
            (Format::Json, None) => report::json::render(analyses, view),
            (Format::Json, Some(change)) => report::change::json::render(analyses, change, view),
            (Format::Markdown, None) => report::markdown::render(analyses, view),
            (Format::Markdown, Some(change)) => report::change::markdown::render(analyses, change, fails, view),
            (Format::Sarif, _) => report::sarif::render(analyses, &from_repository(view)),
            (Format::Github, _) => report::github::render(analyses, change, &from_repository(view)),
            (Format::Gitlab, _) => report::gitlab::render(analyses, &from_repository(view)),
            (Format::Rdjson, _) => report::rdjson::render(analyses, view),
        }
    }
}

/// Code hosts resolve paths from the top of the repository, wherever the job runs.
fn from_repository(view: &View) -> View {
    let top = view.folder.ancestors().find(|folder| folder.join(".git").exists());
    View { folder: top.unwrap_or(&view.folder).to_owned(), ..view.clone() }
}

fn parse_output(text: &str) -> std::result::Result<(Format, PathBuf), String> {
    let (name, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("write a format and a file, as in `sarif=keylint.sarif`")?;
    let format = Format::from_str(name, false).map_err(|_| {
        let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
        format!("the formats are {}", known.map(|it| it.get_name().to_owned()).collect::<Vec<_>>().join(", "))
    })?;
    Ok((format, file.into()))
}
