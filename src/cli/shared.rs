//! What the commands share: the options that choose a project, and the two output streams.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::progress;
use crate::analysis::{self, Analysis, Options};
use crate::base::Severity;
use crate::base::error::{Error, Result};
use crate::base::wording::counted;
use crate::base::wording::printable;
use crate::keyspace::Key;
use crate::project::statistics::Statistics;
use crate::redis::cost::Release;
use crate::report::{self, View};

pub(super) enum Outcome {
    Clean,
    Findings,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Args, Clone)]
pub(super) struct ProjectArguments {
    /// Files or folders. The whole project around them is analysed.
    #[arg(default_value = ".", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub settings: SettingsArguments,
}

#[derive(Args, Clone)]
pub(super) struct SettingsArguments {
    /// Read this file in place of the project's keylint.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Assume this server: redis-X.Y or valkey-X.Y
    #[arg(long, value_name = "NAME", value_parser = parse_server)]
    server: Option<Release>,
    /// Take counts and sizes from this file, which `keylint verify --save` wrote. May be repeated, once a store
    #[arg(long, value_name = "FILE", value_parser = Statistics::read)]
    stats: Vec<Statistics>,
    /// Skip excluded files even when they are named
    #[arg(long)]
    force_exclude: bool,
    /// Run every function of every file. Slower, and meant for testing that the default misses nothing
    #[arg(long, hide = true)]
    eager: bool,
}

pub(super) fn parse_server(name: &str) -> std::result::Result<Release, &'static str> {
    Release::named(name).ok_or(Release::FORMS)
}

impl SettingsArguments {
    pub fn options(&self) -> Options {
        let config = self.config.as_ref().map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()));
        Options {
            config,
            server: self.server,
            statistics: self.stats.clone(),
            force_exclude: self.force_exclude,
            is_eager: self.eager,
            ..Options::default()
        }
    }
}

pub(super) struct Terminal {
    color: Color,
}

impl Terminal {
    pub fn new(color: Color) -> Self {
        Self { color }
    }

    /// For reports, which go to stdout.
    pub fn view(&self) -> View {
        self.view_of(&io::stdout())
    }

    fn view_of(&self, stream: &impl IsTerminal) -> View {
        let has_color = match self.color {
            Color::Auto => stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            Color::Always => true,
            Color::Never => false,
        };
        View { folder: std::env::current_dir().unwrap_or_default(), has_color, min_severity: Severity::Warning }
    }

    /// Analyses with a progress line, and names the files that were skipped.
    pub fn analyse(&self, paths: &[PathBuf], options: &Options) -> Result<Vec<Analysis>> {
        let analyses = progress::during("Analysing", || analysis::analyse_paths(paths, options))?;
        for skipped in analyses.iter().flat_map(|analysis| &analysis.skipped) {
            self.note(&format!("skipped {}: {}", self.view().path(&skipped.location), skipped.reason));
        }
        analyses.iter().flat_map(|analysis| &analysis.notes).for_each(|note| self.note(note));
        options.statistics.iter().for_each(|statistics| self.note(&summary_of(statistics, &analyses)));
        Ok(analyses)
    }

    /// A reader that has gone away, as `head` does, is no error.
    pub fn print(&self, report: &str) -> Result<()> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(report.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write the report: {error}")))
            }
            _ => Ok(()),
        }
    }

    pub fn note(&self, message: &str) {
        let _ = writeln!(io::stderr(), "{}", printable(message));
    }

    pub fn report_error(&self, error: &Error) {
        let _ = write!(io::stderr(), "{}", report::human::error(error, &self.view_of(&io::stderr())));
    }
}

/// Says how many patterns the statistics apply to, so that the user notices a file that matches none.
fn summary_of(statistics: &Statistics, analyses: &[Analysis]) -> String {
    let used = analyses.iter().flat_map(|analysis| {
        let is_own = |key: &&Key| key.measured.is_some() && analysis.config.stores[key.store].name == statistics.store;
        analysis.keyspace.keys.iter().filter(is_own)
    });
    let patterns = counted(used.count() as u64, "key pattern");
    format!("Store {}: the counts and sizes of {patterns} are as measured at {}.", statistics.store, statistics.taken)
}
