//! Helpers for unit tests.

#[path = "../tests/common/server.rs"]
pub(crate) mod server;

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

use crate::analysis::{Analysis, Options};
use crate::project::Project;
use crate::workspace::Workspace;

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x6b65_796c), failure_persistence: None, ..Config::default() }
}

/// Analyses a project that exists only in memory.
pub(crate) fn analyse(files: &[(&str, &str)], options: &Options) -> Analysis {
    let mut project = Project::new(PathBuf::from("/project"));
    for (path, text) in files {
        project.set_text(Path::new(path), text);
    }
    let workspace = Workspace::of_project(project, options).unwrap_or_else(|error| panic!("{}", error.message));
    crate::analysis::on_large_stack(|| Analysis::run(workspace, options, None, &|| false))
}
