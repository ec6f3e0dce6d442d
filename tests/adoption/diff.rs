use serde_json::{Value, json};

use crate::common;
use crate::scratch::{Repository, column, expiring, leak, python, write_and_expire};

const PRICED: &str = "[deployment]\nreplicas = 1\nheadroom = 0.5\nprice-per-gb-month = 10\n\
                      [placeholders]\nuid = { count = 2_000_000, bytes = 7 }\n";

#[track_caller]
fn assert_no_change(report: &Value) {
    for list in ["findings", "fixed", "added_keys", "removed_keys", "changed_keys", "warnings"] {
        assert_eq!(report[list], json!([]), "{list}");
    }
    assert_eq!(report["delta_bytes"], 0);
}

#[test]
fn removing_an_expire_reports_the_untouched_write_and_touches_nothing() {
    let repository = write_and_expire();
    repository.write("old.py", &leak("old"));
    repository.commit();
    std::fs::remove_file(repository.path().join("touch.py")).unwrap();
    let state = || {
        (
            repository.git(&["--no-optional-locks", "status", "-s"]),
            std::fs::read(repository.path().join(".git/index")).unwrap(),
        )
    };
    let before = state();

    let report = repository.report("diff HEAD");
    assert_eq!(column(&report["findings"], "path"), ["cart.py"]);
    assert_eq!(column(&report["changed_keys"], "ttl"), ["never"]);
    assert_eq!(repository.report("check --since HEAD")["findings"], report["findings"]);
    let ran = repository.keylint("diff HEAD");
    assert!(ran.code == 1 && ran.stdout.contains("grow without bound"), "{}", ran.stdout);
    assert_eq!(state(), before);
}

#[test]
fn a_fix_is_listed_at_its_old_place() {
    let repository = Repository::with(&[("app/cart.py", &leak("cart"))]);
    repository.write("app/cart.py", &expiring("cart"));
    assert_eq!(column(&repository.report("diff HEAD")["fixed"], "path"), ["app/cart.py"]);
    assert_eq!(
        column(&common::report(&repository.path().join("app"), &["diff", "HEAD"])["fixed"], "path"),
        ["cart.py"]
    );
    assert_eq!(repository.keylint("diff HEAD").code, 0);
}

#[test]
fn a_file_that_no_longer_parses_is_not_a_fix() {
    let code = "fn all(con: &mut redis::Connection, glob: &str) { redis::cmd(\"KEYS\").arg(glob).exec(con); }";
    let repository = Repository::with(&[("all.rs", code)]);
    assert_eq!(column(&repository.report("check")["findings"], "rule"), ["keys-command"]);
    repository.write("all.rs", &format!("{code} fn ("));
    let report = repository.report("diff HEAD");
    assert_eq!((column(&report["skipped"], "path"), &report["fixed"]), (vec!["all.rs"], &json!([])));
}

#[test]
fn added_and_removed_keys_are_priced_in_memory_and_money() {
    let repository = Repository::with(&[("keylint.toml", PRICED)]);
    repository.write("cart.py", &leak("cart"));
    let added = repository.report("diff HEAD");
    let bytes = added["findings"][0]["cost"]["bytes"].as_i64().unwrap();
    assert_eq!(
        (&added["added_keys"][0]["count"], &added["added_keys"][0]["bytes"]),
        (&json!(2_000_000), &json!(bytes))
    );
    assert_eq!(added["delta_bytes"], bytes);
    let money = bytes as f64 / 1e9 * 2.0 * 1.5 * 10.0;
    assert!((added["delta_price_per_month"].as_f64().unwrap() - money).abs() < 1e-6);

    repository.commit();
    repository.git(&["rm", "cart.py"]);
    let removed = repository.report("diff HEAD");
    assert_eq!(removed["delta_bytes"], -bytes);
    assert_eq!(column(&removed["warnings"], "kind"), ["abandoned"]);
}

#[test]
fn renamed_files_and_variables_change_nothing() {
    let files = [("cart.py", leak("cart")), ("all.py", python("all", "r.keys(uid)"))];
    let repository = Repository::with(&[(files[0].0, &files[0].1), (files[1].0, &files[1].1)]);
    std::fs::rename(repository.path().join("cart.py"), repository.path().join("untracked.py")).unwrap();
    repository.git(&["mv", "all.py", "every.py"]);
    repository.write("every.py", &files[1].1.replace("(uid)\n", "(pattern=uid)\n"));
    repository.write("untracked.py", &format!("\n{}", files[0].1.replace("uid", "pid")));
    assert_no_change(&repository.report("diff HEAD"));
}

#[test]
fn a_renamed_project_is_followed() {
    let repository = Repository::with(&[("old/keylint.toml", PRICED), ("old/cart.py", &leak("cart"))]);
    repository.git(&["mv", "old", "new"]);
    assert_no_change(&repository.report("diff HEAD"));
    assert_no_change(&repository.report("diff HEAD new"));
}

#[test]
fn the_revision_is_read_by_the_same_rules_as_the_working_tree() {
    let settings = "exclude = [\"scripts\"]\n[deployment]\nredis-conf = \"deploy/server\"\n";
    let repository = Repository::with(&[
        ("keylint.toml", settings),
        ("deploy/real", "include limits\n"),
        ("deploy/limits", "hash-max-listpack-entries 0\n"),
        ("user.py", &python("save", r#"r.hset(f"user:{uid}", "name", "x")"#)),
        ("scripts/a.py", &leak("a")),
        ("tests/b.py", &leak("b")),
        (".hidden/c.py", &leak("c")),
        ("inner/keylint.toml", ""),
        ("inner/e.py", &leak("e")),
    ]);
    let library = Repository::with(&[("f.py", &leak("f"))]);
    repository.git(&["-c", "protocol.file.allow=always", "submodule", "add", &library.url(), "library"]);
    std::os::unix::fs::symlink("real", repository.path().join("deploy/server")).unwrap();
    repository.write(".gitignore", "ignored.py\n");
    repository.write("ignored.py", &leak("d"));
    repository.commit();
    let leaks = repository.report("check --select missing-ttl");
    assert_eq!(column(&leaks["findings"], "path"), ["library/f.py", "user.py", "inner/e.py"]);
    assert_no_change(&repository.report("diff HEAD"));
    assert_eq!(repository.keylint("diff HEAD").stderr, "");
}

#[test]
fn a_new_name_or_type_warns_of_live_data() {
    let repository = Repository::with(&[("cart.py", &expiring("cart"))]);
    for (code, kind, phrase) in [
        (expiring("basket"), "rename", "`cart:{uid}` seems to be renamed to `basket:{uid}`"),
        (python("save", r#"r.hset(f"cart:{uid}", "a", 1)"#), "type-change", "from string to hash"),
    ] {
        repository.write("cart.py", &code);
        let warnings = &repository.report("diff HEAD")["warnings"];
        assert_eq!(column(warnings, "kind"), [kind]);
        let message = column(warnings, "message")[0];
        assert!(message.contains(phrase) && message.contains("for up to 1h"), "{message}");
    }
    repository.write("cart.py", "");
    repository.write("other.py", &expiring("other"));
    assert_eq!(repository.report("diff HEAD")["warnings"], json!([]));
}

#[test]
fn three_dots_leave_out_what_the_target_did_meanwhile() {
    let repository = Repository::with(&[("cart.py", &leak("cart"))]);
    repository.git(&["branch", "topic"]);
    repository.write("cart.py", &expiring("cart"));
    repository.commit();
    repository.git(&["checkout", "topic"]);
    assert_eq!([repository.keylint("diff main").code, repository.keylint("diff main...").code], [1, 0]);
}

#[test]
fn before_the_first_commit_everything_is_new() {
    let repository = Repository::empty();
    repository.write("cart.py", &leak("cart"));
    assert_eq!(column(&repository.report("check --since HEAD")["findings"], "key"), ["cart:{uid}"]);
}

#[test]
fn mending_broken_settings_passes() {
    let repository = Repository::with(&[("keylint.toml", "sever = 1\n"), ("cart.py", &leak("cart"))]);
    repository.write("keylint.toml", "");
    let ran = repository.keylint("diff HEAD");
    assert!(ran.code == 0 && ran.stderr.contains("Using the present settings"), "{}", ran.stderr);
}

#[test]
fn a_revision_that_cannot_be_read_gets_advice() {
    let repository = write_and_expire();
    repository.commit();
    let plain = common::project(&[]);
    for (ran, advice) in [
        (repository.keylint("diff mian"), "git knows no commit `mian`"),
        (repository.keylint("check --since=--all"), "git knows no commit `--all`"),
        (repository.shallow_clone().keylint("diff HEAD~1"), "git fetch --unshallow"),
        (common::keylint(plain.path(), &["diff", "HEAD"]), "needs git and a checkout"),
    ] {
        assert!(ran.code == 2 && ran.stderr.contains(advice), "{}", ran.stderr);
    }
}

#[test]
fn a_lost_ttl_is_growth_and_never_a_saving() {
    let files = [("keylint.toml", PRICED), ("cart.py", &expiring("cart")), ("seen.py", &expiring("seen"))];
    let repository = Repository::with(&files);
    repository.write("new.py", &expiring("new"));
    let addition = repository.report("diff HEAD");
    repository.write("cart.py", &leak("cart"));
    let both = repository.report("diff HEAD");
    for figure in ["delta_bytes", "delta_price_per_month", "added_keys"] {
        assert_eq!(both[figure], addition[figure], "{figure}");
    }
    assert_eq!(both["changed_keys"][0]["unbounded"], true);
    assert!(repository.keylint("diff HEAD").stdout.contains("whose TTL is gone. Other keys: +"));

    repository.write("new.py", "");
    assert_eq!(repository.report("diff HEAD")["delta_bytes"], 0);
    for format in ["human", "markdown"] {
        let text = repository.keylint(&format!("diff HEAD --format {format}")).stdout;
        assert!(
            text.contains("Memory: can grow without bound for 1 key pattern whose TTL is gone.")
                && !text.contains("Other keys"),
            "{text}"
        );
        assert!(text.contains(" unbounded ") && !text.contains("Cost: -"), "{text}");
    }
}

#[test]
fn a_lost_ttl_with_a_rate_gives_the_growth_and_a_single_value_does_not_grow() {
    let code = python("save", "r.set(f'cart:{uid}', 1, ex=9_000_000)\n    r.set('motd', 1, ex=9_000_000)");
    let repository = Repository::with(&[("keylint.toml", "keys.'cart:{uid}'.rate = '1000/day'"), ("a.py", &code)]);
    repository.write("a.py", &code.replace(", ex=9_000_000", ""));
    let report = repository.report("diff HEAD");
    let unbounded: Vec<_> = report["changed_keys"].as_array().unwrap().iter().map(|it| &it["unbounded"]).collect();
    assert_eq!((unbounded, &report["delta_bytes"]), (vec![&json!(true), &json!(false)], &json!(0)));
    assert!(repository.keylint("diff HEAD").stdout.contains("MB a month at the declared rate"));
}

#[test]
fn the_keys_of_a_skipped_file_count_as_unchanged() {
    let rust = |call: &str| {
        format!(
            "use redis::Commands;\npub fn f(con: &mut redis::Connection, uid: u64) {{ let _: () = con.{call}.unwrap(); }}\n"
        )
    };
    let code = rust(r#"set(format!("cart:{uid}"), 1)"#)
        + &rust(r#"expire(format!("seen:{uid}"), 60)"#).replace("fn f", "fn g");
    let repository = Repository::with(&[("keylint.toml", PRICED), ("a.rs", &code), ("seen.py", &leak("seen"))]);
    repository.write("a.rs", "");
    let emptied = repository.report("diff HEAD");
    assert_eq!(column(&emptied["warnings"], "kind"), ["abandoned"]);
    assert_eq!(column(&emptied["changed_keys"], "pattern"), ["seen:{uid}"]);

    for unreadable in [format!("{code} fn ("), code.clone() + &"// padding\n".repeat(1_000_000)] {
        repository.write("a.rs", &unreadable);
        let report = repository.report("diff HEAD --ignore all");
        assert_eq!(column(&report["skipped"], "path"), ["a.rs"]);
        assert_no_change(&report);
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_removed() {
    let files = [("a/a.py", leak("a")), ("a/old.py", leak("old")), ("b/b.py", leak("b"))];
    let repository = Repository::with(&files.each_ref().map(|(path, code)| (*path, code.as_str())));
    repository.git(&["mv", "a/old.py", "a/new.py"]);
    repository.commit();
    repository.git(&["sparse-checkout", "set", "b"]);
    assert_no_change(&repository.report("diff HEAD~1"));

    repository.git(&["update-index", "--skip-worktree", "b/b.py"]);
    repository.write("b/b.py", &expiring("b"));
    assert_eq!(column(&repository.report("diff HEAD")["fixed"], "path"), ["b/b.py"]);
}

#[test]
fn a_move_is_followed_before_it_is_staged() {
    let files =
        [("svc é/cart.py", leak("cart")), ("svc é/seen.py", leak("seen")), ("svc é/keylint.toml", String::new())];
    let repository = Repository::with(&files.each_ref().map(|(path, code)| (*path, code.as_str())));
    let rename =
        |old: &str, new: &str| std::fs::rename(repository.path().join(old), repository.path().join(new)).unwrap();
    rename("svc é", "svc2");
    assert_no_change(&repository.report("diff HEAD"));
    assert_no_change(&repository.report("diff HEAD svc2"));

    repository.write("svc2/seen.py", &expiring("seen"));
    let report = repository.report("diff HEAD svc2");
    assert_eq!([column(&report["fixed"], "key"), column(&report["changed_keys"], "pattern")], [["seen:{uid}"]; 2]);

    repository.commit();
    rename("svc2/cart.py", "svc2/basket.py");
    assert_no_change(&repository.report("diff HEAD svc2/basket.py"));
}

#[test]
fn a_tracked_file_is_read_in_both_trees_although_it_is_ignored() {
    let repository = Repository::with(&[("gen/cart.py", &leak("cart")), ("gen/tests/a.py", &leak("test"))]);
    repository.write(".gitignore", "gen/\n");
    repository.commit();
    repository.write("gen/untracked.py", &leak("untracked"));
    assert_eq!(column(&repository.report("check")["findings"], "key"), ["cart:{uid}"]);
    assert_eq!(repository.keylint("check --since HEAD").code, 0);
}

#[test]
fn a_partial_clone_fetches_the_missing_files_at_once() {
    let origin = Repository::empty();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    for write in [leak, expiring] {
        (0..6).for_each(|n| origin.write(&format!("m{n}.py"), &write(&format!("cart{n}"))));
        origin.commit();
    }
    let clone = origin.clone_with("--filter=blob:none");
    let packs = || {
        clone
            .path()
            .join(".git/objects/pack")
            .read_dir()
            .unwrap()
            .filter(|it| it.as_ref().unwrap().path().extension().unwrap() == "pack")
            .count()
    };
    let before = packs();
    assert_eq!(clone.keylint("check --since HEAD~1").code, 0);
    assert!(packs() <= before + 1, "{before} packs became {}", packs());
}

#[test]
fn one_pattern_in_two_databases_gets_rows_that_tell_them_apart() {
    let repository = Repository::with(&[("empty.py", "")]);
    for database in [0, 11] {
        let code = format!("import redis\n\nredis.Redis(db={database}).set('mode', 1)\n");
        repository.write(&format!("app{database}.py"), &code);
    }
    assert_eq!(column(&repository.report("diff HEAD")["added_keys"], "database"), ["0", "11"]);
    let text = repository.keylint("diff HEAD").stdout;
    assert!(text.contains("no TTL, in database 0") && text.contains("no TTL, in database 11"), "{text}");
}
