use crate::common;
use crate::scratch::{Repository, column, expiring, leak, python};

const WRITE: &str = "check --write-baseline base";
const CHECK: &str = "check --baseline base";

fn two_accepted_leaks() -> Repository {
    let repository = Repository::with(&[("cart.py", &leak("cart")), ("app/seen.py", &leak("seen"))]);
    assert_eq!(repository.keylint(WRITE).code, 0);
    repository
}

#[test]
fn only_a_later_finding_fails() {
    let repository = two_accepted_leaks();
    assert_eq!(repository.keylint(CHECK).code, 0);
    repository.write("new.py", &leak("new"));
    assert_eq!(column(&repository.report(CHECK)["findings"], "key"), ["new:{uid}"]);
    assert_eq!(repository.keylint(&format!("{CHECK} --prune-baseline")).code, 1);
    assert!(!repository.read("base").contains("new:"));
}

/// Users have committed this text. Add cases for later versions; never change this one.
#[test]
fn version_1_stays_readable() {
    let version_1 = r#"# keylint baseline, version 1
{"path":"all.py","rule":"keys-command","code":"87c5085e6e8b4dde"}
{"path":"cart.py","rule":"missing-ttl","key":"cart:{}"}
"#;
    let repository = Repository::with(&[("cart.py", &leak("cart")), ("all.py", &python("all", "r.keys(uid)"))]);
    repository.keylint(WRITE);
    assert_eq!(repository.read("base"), version_1);
    repository.write("base", &version_1.replace('\n', "\r\n"));
    assert_eq!(repository.keylint(CHECK).code, 0);
}

#[test]
fn entries_survive_moved_lines_renamed_variables_moved_files_and_another_folder() {
    let repository = two_accepted_leaks();
    repository.git(&["mv", "cart.py", "app/basket.py"]);
    repository.write("app/seen.py", &format!("\n\n{}", leak("seen").replace("uid", "user_id")));
    let ran = common::keylint(&repository.path().join("app"), &["check", "..", "--baseline", "../base"]);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, "../base accepts 2 findings.\n"));
}

#[test]
fn one_entry_accepts_one_finding() {
    let repository = Repository::with(&[("a.py", &python("all", "r.keys(uid)"))]);
    repository.keylint(WRITE);
    repository.write("b.py", &python("all", "r.keys(uid)"));
    assert_eq!(column(&repository.report(CHECK)["findings"], "path"), ["b.py"]);
}

#[test]
fn a_stale_entry_is_reported_and_pruned() {
    let repository = two_accepted_leaks();
    repository.write("cart.py", &expiring("cart"));
    let ran = repository.keylint(CHECK);
    assert_eq!(ran.code, 0);
    assert!(ran.stderr.contains("1 stale entry") && ran.stderr.contains("missing-ttl in cart.py"), "{}", ran.stderr);
    repository.keylint(&format!("{CHECK} --prune-baseline"));
    assert!(!repository.read("base").contains("cart") && repository.read("base").contains("seen"));
}

#[test]
fn a_partial_run_keeps_the_entries_that_it_cannot_judge() {
    let repository = two_accepted_leaks();
    let whole = repository.read("base");
    for part in ["app", "cart.py", "--ignore missing-ttl", "--select json-in-hash"] {
        repository.keylint(&format!("{CHECK} --prune-baseline {part}"));
        repository.keylint(&format!("{WRITE} {part}"));
        assert_eq!(repository.read("base"), whole, "{part}");
    }
}

#[test]
fn branches_that_change_different_entries_merge() {
    let repository = Repository::empty();
    ["a", "b", "c"].iter().for_each(|name| repository.write(&format!("{name}.py"), &leak(name)));
    repository.keylint(WRITE);
    let start = repository.commit();
    let tips = ["a", "c"].map(|name| {
        repository.git(&["checkout", "--detach", &start]);
        repository.write(&format!("{name}.py"), &expiring(name));
        repository.keylint(&format!("{CHECK} --prune-baseline"));
        repository.commit()
    });
    repository.git(&["merge", "--no-edit", &tips[0]]);
    assert_eq!(repository.keylint(CHECK).stderr, "base accepts 1 finding.\n");
}

#[test]
fn a_bad_baseline_is_named_and_never_overwritten() {
    let repository = Repository::with(&[("cart.py", &leak("cart"))]);
    assert!(repository.keylint(CHECK).stderr.contains("--write-baseline base"));
    for (text, cause) in [
        ("print()\n", "is not a keylint baseline"),
        ("# keylint baseline, version 2\n", "upgrade keylint"),
        ("# keylint baseline, version 1\n<<<<<<< HEAD\n", "base:2: a merge conflict"),
        ("# keylint baseline, version 1\n\n{\"path\":\"a\"}\n", "base:3: not a baseline entry: missing field `rule`"),
    ] {
        repository.write("base", text);
        for ran in [CHECK, WRITE].map(|arguments| repository.keylint(arguments)) {
            assert!(ran.code == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
        }
        assert_eq!(repository.read("base"), text);
    }
}

#[test]
fn entries_for_the_spellings_of_a_family_accept_its_finding() {
    let source = "import redis\nr = redis.Redis()\ndef join(hall, row):\n    r.set(f'seat:{hall}:{row}', 1, nx=True)
def a(row): join('north', row)\ndef b(row): join('south', row)\n";
    let entry = |hall| format!(r#"{{"path":"seats.py","rule":"missing-ttl","key":"seat:{hall}:{{}}"}}"#);
    let baseline = format!("# keylint baseline, version 1\n{}\n{}\n", entry("north"), entry("south"));
    let repository = Repository::with(&[("seats.py", source), ("base", &baseline)]);
    assert_eq!(column(&repository.report("check")["findings"], "key"), ["seat:{hall}:{row}"]);
    assert_eq!(repository.keylint(CHECK).code, 0);
}

/// A released baseline may hold, as `missing-ttl`, a fault that has a rule of its own.
#[test]
fn an_entry_accepts_its_finding_under_a_rule_that_was_split_off() {
    let recreated = "import redis\nr = redis.Redis()\n\
                     def start(uid):\n    r.set(f'tries:{uid}', 0, ex=60)\ndef fail(uid):\n    r.incr(f'tries:{uid}')\n";
    let repository = Repository::with(&[("tries.py", recreated)]);
    assert_eq!(column(&repository.report("check")["findings"], "rule"), ["recreated-without-ttl"]);
    let entry = |key: &str| {
        format!("# keylint baseline, version 1\n{{\"path\":\"tries.py\",\"rule\":\"missing-ttl\",\"key\":\"{key}\"}}\n")
    };
    repository.write("base", &entry("tries:{}"));
    assert_eq!(repository.keylint(CHECK).code, 0);
    repository.write("base", &entry("other:{}"));
    assert_eq!(repository.keylint(CHECK).code, 1);
}
