//! Each way to install keylint, pre-commit's among them, from a copy of the sources outside the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use tempfile::TempDir;

use crate::common;
use crate::scratch::{Repository, command, expiring, leak, path_with_keylint, run, succeed, write_and_expire};

/// Builds share their intermediate files, so they take turns.
static BUILDING: Mutex<()> = Mutex::new(());
/// Where `compile-once.sh` keeps the library. Each run of the tests starts without one.
static LIBRARY_CACHE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("installed-library");
    if folder.exists() {
        std::fs::remove_dir_all(&folder).unwrap();
    }
    folder
});

/// What a commit of the working tree would hold.
fn sources() -> Repository {
    let checkout = common::repository("");
    let listing =
        succeed(command("git", &checkout).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
    let copy = Repository::empty();
    for path in listing.split('\0').filter(|path| checkout.join(path).is_file()) {
        common::write(&copy.path().join(path), &std::fs::read(checkout.join(path)).unwrap());
    }
    copy.commit();
    copy
}

/// A debug build that reuses the compiled dependencies and library, and leaves the binary under test alone.
fn building(program: &str, folder: &Path, scratch: &Path) -> Command {
    let mut command = command(program, folder);
    command.env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    command.env("CARGO_TARGET_DIR", scratch.join("target")).env("CARGO_INCREMENTAL", "0");
    command.env("RUSTC_WRAPPER", common::repository("tests/adoption/compile-once.sh"));
    command.env("LIBRARY_CACHE", &*LIBRARY_CACHE);
    command.env("MATURIN_PEP517_ARGS", "--profile dev");
    command
}

/// `install` is given the sources and a folder, in which it must leave `bin/keylint`.
fn assert_installs(install: impl FnOnce(&Repository, &Path)) {
    let _turn = BUILDING.lock();
    let scratch = TempDir::new().unwrap();
    install(&sources(), scratch.path());
    assert_library_was_compiled_once();
    let project = common::project(&[("cart.py", &leak("cart"))]);
    let ran = run(Command::new(scratch.path().join("bin/keylint")).env_clear().current_dir(project.path()));
    assert!(ran.code == 1 && ran.stdout.contains("[missing-ttl]"), "{}{}", ran.stdout, ran.stderr);
}

fn assert_library_was_compiled_once() {
    assert_eq!(LIBRARY_CACHE.read_dir().unwrap().count(), 1, "the installations differ in sources or dependencies");
}

const CARGO_INSTALL: [&str; 5] = ["install", "--locked", "--debug", "--root", "."];

#[test]
#[ignore = "builds keylint"]
fn installs_from_git() {
    assert_installs(|sources, scratch| {
        let home = std::env::var("CARGO_HOME").expect("cargo sets it");
        succeed(building("cargo", scratch, scratch).args(CARGO_INSTALL).args(["--git", &sources.url(), "keylint"]));
        // Cargo would keep its two copies of the scratch repository for months.
        let name = sources.path().file_name().unwrap().to_str().unwrap();
        let copies =
            ["git/db", "git/checkouts"].into_iter().flat_map(|it| Path::new(&home).join(it).read_dir().unwrap());
        for copy in copies.map(Result::unwrap).filter(|it| it.file_name().to_string_lossy().starts_with(name)) {
            std::fs::remove_dir_all(copy.path()).unwrap();
        }
    });
}

#[test]
#[ignore = "builds keylint"]
fn installs_from_a_package_archive() {
    assert_installs(|sources, scratch| {
        let name = concat!("keylint-", env!("CARGO_PKG_VERSION"));
        let package = ["package", "--locked", "--no-verify", "--target-dir"];
        succeed(command("cargo", sources.path()).args(package).arg(scratch));
        // With the archive's own dates, cargo could take an earlier build for fresh.
        succeed(command("tar", scratch).args(["-xmf", &format!("package/{name}.crate")]));
        succeed(building("cargo", scratch, scratch).args(CARGO_INSTALL).args(["--path", name]));
    });
}

#[test]
#[ignore = "needs maturin, and builds keylint"]
fn installs_from_a_wheel() {
    assert_installs(|sources, scratch| {
        succeed(building("maturin", sources.path(), scratch).args(["build", "--out"]).arg(scratch.join("wheels")));
        succeed(command("python3", scratch).args(["-m", "venv", "."]));
        succeed(command(scratch.join("bin/pip"), scratch).args(["install", "--no-index", "-f", "wheels", "keylint"]));
    });
}

fn assert_hook_guards_commits(id: &str, path: &str) {
    let (sources, scratch, project) = (sources(), TempDir::new().unwrap(), write_and_expire());
    let (url, revision) = (sources.url(), sources.git(&["rev-parse", "HEAD"]));
    let config = format!("repos:\n- repo: {url}\n  rev: {revision}\n  hooks:\n  - id: {id}\n    verbose: true\n");
    project.write(".pre-commit-config.yaml", &config);
    let program = |name: &str| {
        let mut command = building(name, project.path(), scratch.path());
        command.env("PRE_COMMIT_HOME", scratch.path().join("home")).env("PATH", path);
        command
    };
    succeed(program("pre-commit").arg("install"));
    let commit = || {
        project.git(&["add", "--all"]);
        let ran = run(program("git").args(["commit", "--message=Change"]));
        assert_eq!(ran.stderr.matches("Redis call").count(), 1, "one run for a commit: {}", ran.stderr);
        (ran.code, ran.stderr.contains("[missing-ttl]"))
    };

    (0..20).for_each(|number| project.write(&format!("module{number}.py"), ""));
    project.write("seen.py", &leak("seen"));
    assert_eq!(commit(), (1, true), "a leak blocks the commit");
    project.write("seen.py", &expiring("seen"));
    assert_eq!(commit(), (0, false), "its fix lets it through");
    project.git(&["rm", "touch.py"]);
    assert_eq!(commit(), (1, true), "deleting the only EXPIRE blocks the commit");
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "2");
}

#[test]
#[ignore = "needs pre-commit, and builds keylint"]
fn the_hook_builds_keylint_and_guards_commits() {
    let _turn = BUILDING.lock();
    assert_hook_guards_commits("keylint", &std::env::var("PATH").unwrap());
    assert_library_was_compiled_once();
}

#[test]
#[ignore = "needs pre-commit"]
fn the_system_hook_guards_commits() {
    assert_hook_guards_commits("keylint-system", &path_with_keylint());
}
