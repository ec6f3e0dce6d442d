//! A script that `keylint migrate` has printed.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::common::{Ran, keylint, project};

pub struct Script {
    pub text: String,
    folder: TempDir,
}

impl Script {
    pub fn new(folder: &Path, arguments: &[&str]) -> Self {
        let ran = keylint(folder, &[&["migrate"], arguments].concat());
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        Self { folder: project(&[("migration.py", &ran.stdout)]), text: ran.stdout }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("migration.py")
    }

    pub fn command(&self, options: &[&str]) -> Command {
        let mut command = Command::new("python3");
        command.arg(self.path()).args(options).current_dir(&self.folder).env_remove("KEYLINT_REDIS_URL");
        command
    }

    pub fn run(&self, url: &str, options: &[&str]) -> Ran {
        let output = self.command(&[&["--url", url, "--pause", "0"], options].concat()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The read-through code in the header.
    pub fn example(&self) -> String {
        let lines = self.text.lines().skip_while(|line| !line.starts_with("# Read-through")).skip(2);
        lines
            .take_while(|line| line.starts_with('#'))
            .map(|line| format!("{}\n", line.get(6..).unwrap_or("")))
            .collect()
    }
}

#[track_caller]
pub fn assert_says(ran: &Ran, code: i32, phrases: &[&str]) {
    let text = format!("{}{}", ran.stdout, ran.stderr);
    assert!(ran.code == code && phrases.iter().all(|phrase| text.contains(phrase)), "exit {}: {text}", ran.code);
}
