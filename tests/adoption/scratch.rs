//! Scratch git repositories, and code to put in them.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{self, Ran};

/// Key text that tries to break a table, mention someone, add markup and start workflow commands.
pub const HOSTILE_KEY: &str = r"a|b\\|`` ` @octocat <img src=x> [x](y) %0A\n::error::x ##[error]y";

/// A module with one function of `uid`.
pub fn python(name: &str, statement: &str) -> String {
    format!("import redis\n\nr = redis.Redis()\n\n\ndef {name}(uid):\n    {statement}\n")
}

pub fn leak(prefix: &str) -> String {
    python("save", &format!(r#"r.set(f"{prefix}:{{uid}}", "x")"#))
}

pub fn expiring(prefix: &str) -> String {
    python("save", &format!(r#"r.set(f"{prefix}:{{uid}}", "x", ex=3600)"#))
}

/// A write whose only EXPIRE is in another file.
pub fn write_and_expire() -> Repository {
    let expire = python("touch", r#"r.expire(f"cart:{uid}", 3600)"#);
    Repository::with(&[("cart.py", &leak("cart")), ("touch.py", &expire)])
}

pub fn column<'a>(list: &'a Value, name: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[name].as_str().unwrap()).collect()
}

/// A program in a folder, free of the user's git settings.
pub fn command(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
    }
    command
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let ran = run(command);
    assert_eq!(ran.code, 0, "{:?}\n{}{}", command.get_program(), ran.stdout, ran.stderr);
    ran.stdout.trim().to_owned()
}

/// A PATH on which the keylint under test comes first.
pub fn path_with_keylint() -> String {
    let folder = Path::new(env!("CARGO_BIN_EXE_keylint")).parent().unwrap();
    format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())
}

pub struct Repository(TempDir);

impl Repository {
    pub fn empty() -> Self {
        let repository = Self(common::project(&[]));
        repository.git(&["init", "--initial-branch=main"]);
        repository
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let repository = Self::empty();
        files.iter().for_each(|(path, text)| repository.write(path, text));
        repository.commit();
        repository
    }

    pub fn shallow_clone(&self) -> Self {
        self.clone_with("--depth=1")
    }

    pub fn clone_with(&self, option: &str) -> Self {
        let clone = Self(common::project(&[]));
        clone.git(&["clone", option, &self.url(), "."]);
        clone
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.path().display())
    }

    pub fn write(&self, path: &str, text: &str) {
        common::write(&self.path().join(path), text.as_bytes());
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path().join(path)).unwrap()
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        succeed(command("git", self.path()).args(arguments))
    }

    pub fn commit(&self) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=Change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Arguments are separated by spaces.
    pub fn keylint(&self, arguments: &str) -> Ran {
        common::keylint(self.path(), &Vec::from_iter(arguments.split(' ')))
    }

    pub fn report(&self, arguments: &str) -> Value {
        common::report(self.path(), &Vec::from_iter(arguments.split(' ')))
    }
}
