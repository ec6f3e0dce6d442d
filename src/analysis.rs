//! The one entry point that every command shares: a workspace in, a keyspace and findings out.

use std::mem::take;
use std::path::PathBuf;
use std::sync::LazyLock;

use rayon::prelude::*;

use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::index::{Edit, Program};
use crate::infer::{self, Exploration, Settings};
use crate::keyspace::Keyspace;
use crate::libraries;
use crate::project::config::Config;
use crate::project::schema::Schema;
use crate::project::statistics::Statistics;
use crate::project::workspace::{Reading, Workspace};
use crate::project::{self, Project, Root};
use crate::redis::cost::Release;
use crate::rules::finding::Finding;
use crate::rules::{self, Selection, Subject};
use crate::trace::{Cause, Gap, Guesses, Sighting};

/// Parsers and the interpreter recurse; their depth limits are set to fit this. Only touched pages take memory.
const STACK_BYTES: usize = 256 << 20;
const MAX_THREADS: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Options {
    pub config: Option<PathBuf>,
    pub server: Option<Release>,
    pub statistics: Vec<Statistics>,
    pub force_exclude: bool,
    pub selection: Selection,
    pub is_eager: bool,
    /// A file and a line in it, counted from 1, whose calls are to be described.
    pub watched: Option<(PathBuf, usize)>,
}

impl Options {
    pub fn reading(&self) -> Reading<'_> {
        Reading {
            config: self.config.as_ref(),
            server: self.server,
            force_exclude: self.force_exclude,
            rules: rules::specs(),
        }
    }
}

pub(crate) struct Analysis {
    pub program: Program,
    pub config: Config,
    pub schema: Schema,
    pub keyspace: Keyspace,
    /// The paths whose findings are shown; empty for all.
    pub targets: Vec<PathBuf>,
    /// Those under the targets, in path and line order.
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// Libraries in use that may keep keys which are not in the keyspace.
    pub unmodelled: Vec<&'static str>,
    /// The languages of files that use a Redis client, and that keylint cannot read.
    pub unread_languages: Vec<&'static str>,
    /// What leaves the settings less than whole.
    pub notes: Vec<String>,
    pub guesses: &'static Guesses,
    /// The line that was asked about, if this project has it, and what its methods are called on.
    pub watched: Option<(Span, Vec<Sighting>)>,
    exploration: Exploration,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Skipped {
    pub location: PathBuf,
    pub reason: String,
}

/// Runs `work` where analysis has the stack that it needs.
pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|threads| threads.parse().ok());
        let threads =
            asked.or(std::thread::available_parallelism().ok().map(usize::from)).unwrap_or(1).clamp(1, MAX_THREADS);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .build()
            .expect("threads can be started")
    });
    POOL.install(work)
}

/// Analyses the projects that these paths belong to, and the projects nested under them.
pub(crate) fn analyse_paths(paths: &[PathBuf], options: &Options) -> Result<Vec<Analysis>> {
    analyse_roots(roots_of(paths)?, options)
}

pub(crate) fn roots_of(paths: &[PathBuf]) -> Result<Vec<Root>> {
    project::find_roots(paths).map_err(|(path, error)| Error::new(format!("cannot open {}: {error}", path.display())))
}

pub(crate) fn analyse_roots(mut roots: Vec<Root>, options: &Options) -> Result<Vec<Analysis>> {
    let mut analyses = Vec::new();
    while let Some(root) = roots.get(analyses.len()) {
        let workspace = Workspace::open(Project::new(root.folder.clone()), root, &options.reading())?;
        for folder in &workspace.nested {
            if roots.iter().all(|root| root.folder != *folder) {
                roots.push(Root { folder: folder.clone(), targets: vec![folder.clone()] });
            }
        }
        analyses.push(on_large_stack(|| Analysis::run(workspace, options)));
    }
    Ok(analyses)
}

pub(crate) fn findings(analyses: &[Analysis]) -> impl Iterator<Item = (&Project, &Finding)> {
    analyses.iter().flat_map(|analysis| analysis.findings.iter().map(|finding| (analysis.project(), finding)))
}

/// Files that `previous` has already parsed are not parsed again.
pub(crate) fn load(project: Project, previous: Option<&Program>) -> Program {
    Program::load(project, previous, &infer::CLIENT_SIGNS)
}

impl Analysis {
    /// Call it, like [`load`], through [`on_large_stack`].
    pub fn run(mut workspace: Workspace, options: &Options) -> Self {
        Self::of_program(load(take(&mut workspace.project), None), workspace, options, &|| false)
    }

    /// The same for a program that is loaded already. Once it is cancelled, the result is meant to be thrown away.
    pub fn of_program(
        program: Program,
        workspace: Workspace,
        options: &Options,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Self {
        Self::of(program, workspace, options, None, is_cancelled)
    }

    /// Whether a full run takes long enough for an editor to want [`Self::revised`] first.
    pub fn is_slow(&self) -> bool {
        self.exploration.is_slow()
    }

    /// A quick and provisional analysis of the program that an edit has made of this one's. It uses up this one.
    pub fn revised(&mut self, edit: Edit, program: Program, workspace: Workspace, options: &Options) -> Self {
        Self::of(program, workspace, options, Some((take(&mut self.exploration), edit)), &|| false)
    }

    fn of(
        program: Program,
        workspace: Workspace,
        options: &Options,
        earlier: Option<(Exploration, Edit)>,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Self {
        let Workspace { config, schema, targets, unreadable, unread_languages, notes, .. } = workspace;
        let seeds: Vec<_> = program.files().filter(|&file| program.is_seed(file)).collect();
        seeds.par_iter().for_each(|&file| _ = program.module(file));
        let watched = options.watched.as_ref().and_then(|(location, line)| program.project.line_at(location, *line));
        let settings = Settings { wrappers: &config.wrappers, is_eager: options.is_eager, watched, is_cancelled };
        let (mut inference, exploration) = infer::infer(&program, settings, earlier);

        let watched = watched.map(|line| (line, take(&mut inference.sightings)));

        let mut problems: Vec<_> = program.files().filter_map(|file| program.problem(file)).collect();
        let unread = problems.iter().map(|(span, _)| Gap::at(*span, Cause::UnreadFile));
        inference.gaps.extend(unread);
        let failures = inference.gaps.iter().filter(|gap| gap.cause == Cause::Failure);
        problems.extend(failures.map(|gap| (gap.span, "keylint failed while analysing it, which is a bug".to_owned())));
        let (guesses, settled) = (inference.guesses, take(&mut inference.libraries.settled));
        let mut keyspace = Keyspace::build(inference, &program, &config, &schema);
        options.statistics.iter().for_each(|statistics| keyspace.apply(statistics, &config, &schema));
        if !options.statistics.is_empty() {
            keyspace.weigh(&program, &config, &schema, guesses);
        }
        let subject = Subject { keyspace: &keyspace, guesses, program: &program, config: &config, schema: &schema };
        let mut findings = subject.check(&options.selection);
        let is_shown =
            |span: Span| targets.iter().any(|target| program.project.file(span.file).location().starts_with(target));
        findings.retain(|finding| {
            targets.is_empty() || is_shown(finding.span) || finding.related.iter().any(|related| is_shown(related.span))
        });

        let problems =
            problems.into_iter().map(|(span, reason)| (program.project.file(span.file).location().to_owned(), reason));
        let mut skipped: Vec<_> =
            problems.chain(unreadable).map(|(location, reason)| Skipped { location, reason }).collect();
        skipped.sort();
        skipped.dedup_by(|a, b| a.location == b.location);
        let mut unmodelled = libraries::imported(&program);
        unmodelled.retain(|title| !settled.contains(title));
        Self {
            program,
            config,
            schema,
            keyspace,
            targets,
            findings,
            skipped,
            unmodelled,
            unread_languages,
            notes,
            guesses,
            watched,
            exploration,
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        let Self { keyspace, guesses, program, config, schema, .. } = self;
        Subject { keyspace, guesses, program, config, schema }
    }

    pub fn project(&self) -> &Project {
        &self.program.project
    }
}

/// Analyses a project that exists only in memory.
#[cfg(test)]
pub(crate) fn analyse(files: &[(&str, &str)], options: &Options) -> Analysis {
    let mut project = Project::new(PathBuf::from("/project"));
    for (path, text) in files {
        project.set_text(std::path::Path::new(path), text);
    }
    let workspace =
        Workspace::of_project(project, &options.reading()).unwrap_or_else(|error| panic!("{}", error.message));
    on_large_stack(|| Analysis::run(workspace, options))
}
