//! The action's download of a released binary, from a stand-in for the release.

use std::path::Path;

use crate::common::{self, Ran};
use crate::github_api::Api;
use crate::scratch::{command, run, succeed};

const RELEASE: &str = "/team/keylint/releases/download/v1.2.3";
const ARCHIVE: &str = "keylint-x86_64-unknown-linux-gnu.tar.gz";

/// A release that is packed as the release workflow packs it, and the archive's checksum.
fn release() -> (Api, String) {
    let folder = common::project(&[("keylint", "#!/bin/sh\necho released\n")]);
    let pack = format!("tar -czf {ARCHIVE} keylint && sha256sum -- keylint* > SHA256SUMS && sha256sum {ARCHIVE}");
    let checksum = succeed(command("sh", folder.path()).args(["-c", &pack]))[..64].to_owned();
    let api = Api::start();
    for name in [ARCHIVE, "SHA256SUMS"] {
        api.state().downloads.insert(format!("{RELEASE}/{name}"), std::fs::read(folder.path().join(name)).unwrap());
    }
    (api, checksum)
}

/// Also gives what the program prints that the step has put on PATH, if it has.
fn install(api: &Api, settings: &[(&str, &str)]) -> (Ran, Option<String>) {
    let runner = common::project(&[("path", "")]);
    let ran = run(command("python3", runner.path())
        .args(["-B".into(), common::repository("action/install.py")])
        .envs([("RUNNER_TEMP", runner.path()), ("GITHUB_PATH", &runner.path().join("path"))])
        .envs([("GITHUB_SERVER_URL", &*api.url), ("ACTION_REPOSITORY", "team/keylint"), ("no_proxy", "127.0.0.1")])
        .envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("ACTION_REF", "v1.2.3")])
        .envs([("INPUT_VERSION", ""), ("INPUT_CHECKSUM", "")])
        .envs(settings.iter().copied()));
    assert_eq!(ran.stderr, "");
    let added = std::fs::read_to_string(runner.path().join("path")).unwrap();
    (ran, added.lines().next().map(|folder| succeed(&mut command(Path::new(folder).join("keylint"), runner.path()))))
}

#[test]
#[ignore = "needs python3"]
fn the_binary_of_the_tag_or_of_the_version_is_installed() {
    let (api, checksum) = release();
    api.state().outages.push_back(503);
    let pinned = [("ACTION_REF", "0123abc"), ("INPUT_VERSION", "v1.2.3"), ("INPUT_CHECKSUM", &checksum.to_uppercase())];
    for settings in [&[][..], &pinned] {
        let (ran, printed) = install(&api, settings);
        assert_eq!((ran.code, printed.as_deref()), (0, Some("released")), "{}", ran.stdout);
    }
}

#[test]
#[ignore = "needs python3"]
fn an_archive_that_does_not_match_is_not_installed() {
    let (api, _) = release();
    let pinned = install(&api, &[("INPUT_CHECKSUM", &"0".repeat(64))]);
    api.state().downloads.get_mut(&format!("{RELEASE}/{ARCHIVE}")).unwrap().push(0);
    for (ran, printed) in [pinned, install(&api, &[])] {
        assert!(ran.code == 2 && ran.stdout.contains("was expected") && printed.is_none(), "{}", ran.stdout);
    }
}

#[test]
#[ignore = "needs python3"]
fn only_a_release_that_was_not_asked_for_gives_way_to_a_build() {
    let (api, _) = release();
    for (setting, code) in [
        (("ACTION_REF", "main"), 0),
        (("ACTION_REF", "v9.9.9"), 0),
        (("RUNNER_OS", "Windows"), 0),
        (("INPUT_VERSION", "v9.9.9"), 2),
        (("INPUT_VERSION", "latest"), 2),
    ] {
        let (ran, printed) = install(&api, &[setting]);
        assert_eq!((ran.code, printed), (code, None), "{setting:?} {}", ran.stdout);
    }
}
