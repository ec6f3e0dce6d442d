use std::path::Path;
use std::process::Command;

use crate::{EXPIRY, LEAK, common};

#[test]
#[ignore = "needs Neovim"]
fn neovim_works_with_the_shipped_settings() {
    let idle = EXPIRY.replace("db.expire(f\"session:{sid}\", 60)", "pass");
    let project = common::project(&[("keylint.toml", ""), ("app.py", LEAK), ("touch.py", &idle)]);
    let home = tempfile::tempdir().unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_keylint")).parent().unwrap().to_owned();
    let inherited = std::env::var_os("PATH").unwrap();
    let output = Command::new("nvim")
        .args(["--headless", "--clean", "-n", "-l"])
        .args([common::repository("tests/lsp/neovim.lua"), common::repository("editors/neovim")])
        .env("PATH", std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&inherited))).unwrap())
        .env("XDG_STATE_HOME", home.path())
        .current_dir(project.path())
        .output()
        .expect("nvim is on PATH; tests/run installs it");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8_lossy(&output.stdout), "every step passed\n");
}
