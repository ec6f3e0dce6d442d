//! The number of threads changes nothing.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::{project, repository};
use crate::{items, summary};

/// More roots than one thread is left alone with.
const ROOTS: usize = 150;

#[track_caller]
fn on_any_threads(folder: &Path, command: &str) -> Value {
    let run = |threads: &str| {
        let mut keylint = Command::new(env!("CARGO_BIN_EXE_keylint"));
        let ran = keylint.args([command, "--format", "json"]).current_dir(folder).env("RAYON_NUM_THREADS", threads);
        String::from_utf8(ran.output().unwrap().stdout).unwrap()
    };
    let alone = run("1");
    ["2", "7"].into_iter().for_each(|threads| assert_eq!(run(threads), alone, "on {threads} threads"));
    serde_json::from_str(&alone).unwrap()
}

fn keys_of(files: &[(&str, &str)]) -> Vec<String> {
    let mut keys: Vec<_> = items(&on_any_threads(project(files).path(), "keys")["keys"]).map(summary).collect();
    keys.sort();
    keys
}

fn numbered(text: impl Fn(usize) -> String) -> Vec<String> {
    (100..100 + ROOTS).map(text).collect()
}

#[test]
fn on_all_the_cases() {
    assert!(items(&on_any_threads(&repository("fixtures/cases"), "check")["findings"]).count() > 50);
}

#[test]
fn when_one_root_puts_a_client_where_the_others_find_it() {
    let start = "import redis\ndef start(app):\n    app.state.sessions = redis.Redis()\n";
    let views = numbered(|n| {
        format!("def view{n}(request, uid):\n    request.app.state.sessions.set(f'kind{n}x:{{uid}}', 1, ex=60)\n")
    });
    let files = [("start.py", start), ("views.py", &views.concat())];
    assert_eq!(keys_of(&files), numbered(|n| format!("kind{n}x:{{}} string always")));
}

#[test]
fn when_lookups_form_a_cycle_too_large_to_be_answered_from_each_start() {
    let methods = numbered(|n| {
        format!(
            "    def swap{n}(self):\n        self.prefix, self.prefix{n} = self.prefix{n}, self.prefix\n    \
             def save{n}(self, uid):\n        r.set(f'{{self.prefix{n}}}:kind{n}x:{{uid}}', 1, ex=60)\n"
        )
    });
    let class =
        "import redis\nr = redis.Redis()\nclass Store:\n    def __init__(self):\n        self.prefix = 'shop'\n";
    let keys = keys_of(&[("a.py", &(class.to_owned() + &methods.concat()))]);
    for kind in numbered(|n| format!(":kind{n}x:{{}} string always")) {
        assert!(keys.iter().any(|key| key.ends_with(&kind)), "{kind} in {keys:?}");
    }
}
