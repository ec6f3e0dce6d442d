//! `keylint verify`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::progress;
use super::shared::{Outcome, ProjectArguments, Terminal};
use crate::analysis;
use crate::base::error::{Error, Result};
use crate::fix::{self, Change};
use crate::live::{self, Address, Dumps, Manners, Request, Sampling, Source, TlsFiles, write_counts};
use crate::project::statistics::Statistics;
use crate::project::values::syntax::{Kind, Scalar};
use crate::project::values::units::Time;
use crate::report::verify::{self, Report};

#[derive(Args)]
pub(super) struct Arguments {
    /// The server: redis://, rediss:// or unix://. For a cluster, any of its nodes
    #[arg(long, env = "KEYLINT_REDIS_URL", hide_env_values = true)]
    url: Option<String>,
    /// Read this dump in place of a server. For a cluster, repeat it with one dump from each primary
    #[arg(long, value_name = "FILE", conflicts_with_all = ["sample", "rate", "timeout", "cacert", "cert"])]
    rdb: Vec<PathBuf>,
    /// Count the keys of every database, and not only of one
    #[arg(long)]
    all_databases: bool,
    /// Mask the parts of key names that vary. The formats html, markdown and csv always do
    #[arg(long)]
    redact: bool,
    /// List every row, and for each family what was measured against what was predicted
    #[arg(long)]
    details: bool,
    /// How many keys to sample
    #[arg(long, value_name = "KEYS", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(1..))]
    sample: u64,
    /// The most commands to send in a second
    #[arg(long, value_name = "COMMANDS", default_value_t = 20_000, value_parser = clap::value_parser!(u64).range(1..))]
    rate: u64,
    /// How long to wait for a connection or a reply
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = parse_duration)]
    timeout: Duration,
    /// The store that the server holds. Default: the one that claims the URL's database, else [deployment]
    #[arg(long, value_name = "NAME")]
    store: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Keep the statistics, without key names or values, for `--stats`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Put the measured counts and sizes into the schema
    #[arg(long)]
    write_counts: bool,
    /// Trust the authorities in this PEM file, in place of the system's
    #[arg(long, value_name = "FILE")]
    cacert: Option<PathBuf>,
    /// The client's certificate, as PEM
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The client's private key, as PEM
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectArguments,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Html,
    Markdown,
    Csv,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let progress = progress_bar(arguments);
    let source = arguments.source(&progress)?;
    arguments.save.as_deref().map(refuse_to_overwrite_other_files).transpose()?;
    let (options, paths) = (arguments.project.settings.options(), &arguments.project.paths);
    let analyses = terminal.analyse(paths, &options)?;
    let request = Request {
        store: arguments.store.as_deref(),
        server: options.server,
        has_all_databases: arguments.all_databases,
        is_redacted: arguments.redact || !matches!(arguments.format, Format::Human | Format::Json),
    };
    progress.set_draw_target(ProgressDrawTarget::stderr());
    let survey = live::survey(&analyses, source, &request, &progress);
    progress.finish_and_clear();
    let survey = survey?;
    let priced =
        progress::during("Pricing the findings", || analysis::analyse_paths(paths, &survey.pricing(&options)))?;

    let report = Report { survey: &survey, advice: &survey.advice(&priced), view: &terminal.view() };
    terminal.print(&match arguments.format {
        Format::Human => verify::human::render(&report, arguments.details),
        Format::Json => verify::json::render(&report),
        Format::Html => verify::html::render(&report),
        Format::Markdown => verify::markdown::render(&report),
        Format::Csv => verify::csv::render(&report),
    })?;
    if let Some(file) = &arguments.save {
        create(file)
            .and_then(|()| fix::replace(file, &survey.statistics(&survey.store.name, SystemTime::now()).render()))
            .map_err(cannot_write(file))?;
        terminal.note(&format!("Saved the statistics. `--stats {}` prices with them.", file.display()));
    }
    if arguments.write_counts {
        write(&write_counts::changes(&survey, &analyses, options.config.as_deref())?, terminal)?;
    }
    Ok(Outcome::Clean)
}

impl Arguments {
    fn source(&self, progress: &ProgressBar) -> Result<Source> {
        let is_url = |path: &PathBuf| path.to_string_lossy().contains("://");
        if self.rdb.is_empty() || self.project.paths.iter().any(is_url) {
            let manners = Manners { commands_per_second: self.rate, timeout: self.timeout };
            return Ok(Source::Server(Box::new(Sampling { address: self.address()?, manners, size: self.sample })));
        }
        // A URL from the environment gives way, since it is set for other runs too.
        if self.url.is_some() && self.url != std::env::var("KEYLINT_REDIS_URL").ok() || self.rdb.iter().any(is_url) {
            return Err(
                Error::new("`--rdb` takes a file, in place of a URL").help("give either `--rdb FILE` or `--url URL`")
            );
        }
        // A shell's glob after one `--rdb` leaves the other dumps among the paths.
        if let Some(path) = self.project.paths.iter().find(|path| path.extension().is_some_and(|it| it == "rdb")) {
            return Err(
                Error::new(format!("{} is given as code to read", path.display())).help("put `--rdb` before each dump")
            );
        }
        Dumps::open(&self.rdb, progress).map(Source::Dumps)
    }

    fn address(&self) -> Result<Address> {
        let help = "give `--url redis://HOST:PORT` or `--rdb FILE`, or set KEYLINT_REDIS_URL";
        // Refuse a URL here, since the error for a missing path would print it with its password.
        if self.project.paths.iter().any(|path| path.to_string_lossy().contains("://")) {
            return Err(Error::new("a URL is given in place of a path").help(help));
        }
        let url = self.url.as_deref().filter(|url| !url.is_empty());
        let certificate_and_key = self.cert.as_deref().zip(self.key.as_deref());
        let tls = TlsFiles { authority: self.cacert.as_deref(), certificate_and_key };
        Address::parse(url.ok_or_else(|| Error::new("no server is named").help(help))?, &tls)
    }
}

/// As `keylint.toml` spells a duration.
pub(super) fn parse_duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = Time::read(&Scalar::Text(text.to_owned())).ok();
    duration
        .filter(|it| (1..=u128::from(u64::MAX >> 16)).contains(&it.as_millis()))
        .ok_or("write a duration, as in 10s or 30d")
}

/// It stays hidden until the analysis is done, and then shows only on a terminal.
fn progress_bar(arguments: &Arguments) -> ProgressBar {
    let style = ProgressStyle::with_template(match arguments.rdb.is_empty() {
        true => "{spinner} Sampling {bar:30} {human_pos}/{human_len} keys ({eta} left)",
        false => "{spinner} Reading {bar:30} {decimal_bytes}/{decimal_total_bytes} ({eta} left)",
    });
    ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

fn refuse_to_overwrite_other_files(file: &Path) -> Result<()> {
    let Ok(bytes) = std::fs::read(file) else { return Ok(()) };
    match Statistics::parse(&String::from_utf8_lossy(&bytes)) {
        Err(cause) if !bytes.is_empty() => {
            Err(Error::new(format!("will not replace {}: {cause}", file.display()))
                .help("name another file, or delete it"))
        }
        _ => Ok(()),
    }
}

fn write(changes: &[Change], terminal: &Terminal) -> Result<()> {
    for change in changes {
        let shown = terminal.view().path(&change.location);
        create(&change.location).map_err(cannot_write(&change.location))?;
        if !change.write()? {
            return Err(Error::new(format!("{shown} changed meanwhile, and was left alone")));
        }
        terminal.note(&format!("Wrote the measured counts and sizes to {shown}."));
    }
    if changes.is_empty() {
        terminal.note("The schema is unchanged: nothing new was measured.");
    }
    Ok(())
}

/// Creates the file if it is missing, so that the atomic write has default permissions to copy.
fn create(file: &Path) -> std::io::Result<()> {
    File::options().create(true).append(true).open(file).map(drop)
}

fn cannot_write(file: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::new(format!("cannot write {}: {error}", file.display()))
}
