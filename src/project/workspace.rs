//! A project with its settings and schema: everything that analysis starts from.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::mistake::Mistake;
use crate::base::source::FileId;
use crate::project::config::Config;
use crate::project::config::rule_options::RuleSpec;
use crate::project::schema::Schema;
use crate::project::{self, CONFIG_NAME, Project, Root};
use crate::redis::cost::Release;

/// How a workspace is read.
pub(crate) struct Reading<'a> {
    /// Settings to use in place of the project's own.
    pub config: Option<&'a PathBuf>,
    /// The server to use in place of the configured ones.
    pub server: Option<Release>,
    /// Whether an excluded path stays so even when it is named.
    pub force_exclude: bool,
    pub rules: Vec<RuleSpec>,
}

#[derive(Clone)]
pub(crate) struct Workspace {
    pub project: Project,
    pub config: Config,
    pub schema: Schema,
    /// The paths whose findings are shown; empty for all.
    pub targets: Vec<PathBuf>,
    /// Folders that hold projects of their own.
    pub nested: Vec<PathBuf>,
    /// What could not be listed, and why.
    pub unreadable: Vec<(PathBuf, String)>,
    /// The languages of files that use a Redis client, and that keylint cannot read.
    pub unread_languages: Vec<&'static str>,
    /// What leaves the settings less than whole.
    pub notes: Vec<String>,
}

impl Workspace {
    /// Reads a project from disk. Files that `project` already has, such as an editor's buffers, keep their text.
    pub fn open(mut project: Project, root: &Root, reading: &Reading) -> Result<Self> {
        let own = root.folder.join(CONFIG_NAME);
        let config_file = reading.config.or(own.exists().then_some(&own)).map(|path| project.add(path));
        let (config, schema) = read_config(&project, config_file, &reading.rules)?;
        let excluded = config.exclude.clone();
        let mut found = project::walk(&root.folder, &root.folder, move |path| excluded.is_match(path));
        let is_covered = |target: &Path, found: &[PathBuf]| found.iter().any(|file| file.starts_with(target));
        for target in root.targets.iter().filter(|target| **target != root.folder && !reading.force_exclude) {
            if !is_covered(target, &found.files) {
                let named = project::walk(&root.folder, target, |_| false);
                found.files.extend(named.files);
                found.failures.extend(named.failures);
            }
        }
        for file in &found.files {
            project.add(file);
        }
        found.nested.retain(|folder| root.targets.iter().any(|target| folder.starts_with(target)));
        let workspace = Self {
            project,
            config,
            schema,
            targets: root.targets.clone(),
            nested: found.nested,
            unreadable: found.failures,
            unread_languages: super::unread::languages_with_client(&found.unread),
            notes: Vec::new(),
        };
        workspace.completed(config_file, reading)
    }

    /// The same for a project whose files are all known already.
    pub fn of_project(project: Project, reading: &Reading) -> Result<Self> {
        let config_file = project.find(CONFIG_NAME);
        let (config, schema) = read_config(&project, config_file, &reading.rules)?;
        Self {
            project,
            config,
            schema,
            targets: Vec::new(),
            nested: Vec::new(),
            unreadable: Vec::new(),
            unread_languages: Vec::new(),
            notes: Vec::new(),
        }
        .completed(config_file, reading)
    }

    fn completed(mut self, config_file: Option<FileId>, reading: &Reading) -> Result<Self> {
        let is_schema = |path: &str| path.ends_with(".toml") && self.config.schemas.is_match(path);
        let mut schemas: Vec<_> = self
            .project
            .files()
            .filter(|(id, file)| Some(*id) != config_file && is_schema(&file.path))
            .map(|(id, _)| id)
            .collect();
        schemas.sort_by_key(|&file| self.project.path(file));
        for file in schemas {
            let merged =
                Schema::parse(file, text_of(&self.project, file)?).and_then(|schema| self.schema.merge(schema));
            merged.map_err(|mistake| self.project.error(mistake))?;
            self.config.sources.push(file);
        }
        self.config
            .validate(&self.schema)
            .and_then(|()| self.read_server_settings())
            .map_err(|mistake| self.project.error(mistake))?;
        // As a file of the project, it is read again when an editor changes it.
        self.config.baseline.iter().for_each(|path| _ = self.project.add(Path::new(path)));
        for store in self.config.stores.iter_mut().filter(|_| reading.server.is_some()) {
            (store.model, store.server_is_configured) = (store.model.on(reading.server.unwrap_or_default()), true);
        }
        Ok(self)
    }

    fn read_server_settings(&mut self) -> std::result::Result<(), Mistake> {
        for store in &mut self.config.stores {
            self.notes.extend(super::server_settings::read(store, &mut self.project, &mut self.config.sources)?);
        }
        Ok(())
    }
}

fn read_config(project: &Project, file: Option<FileId>, rules: &[RuleSpec]) -> Result<(Config, Schema)> {
    let Some(file) = file else { return Ok(Default::default()) };
    Config::parse(file, text_of(project, file)?, rules).map_err(|mistake| project.error(mistake))
}

fn text_of(project: &Project, file: FileId) -> Result<&str> {
    project
        .file(file)
        .text()
        .map(|text| &**text)
        .map_err(|reason| Error::new(format!("{} {reason}", project.path(file))))
}
