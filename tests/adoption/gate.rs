//! What stops a change, and what does not.

use serde_json::{Value, json};

use crate::common;
use crate::scratch::{Repository, column, leak, python};

/// The report on a function whose body changes. Statements are separated by `; `.
fn edited(before: &str, after: &str) -> Value {
    let module = |body: &str| python("save", &body.replace("; ", "\n    ").replace("\n\n", "\n\n\n"));
    let repository = Repository::with(&[("app.py", &module(before))]);
    repository.write("app.py", &module(after));
    repository.report("diff HEAD")
}

fn blocking(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|it| it["severity"] != "info").map(|it| it["rule"].as_str().unwrap()).collect()
}

#[test]
fn each_kind_of_lost_bound_is_blocked() {
    let deleted = "\n\ndef drop(uid): r.delete(f'cart:{uid}')";
    let popped = "\n\ndef take(): return r.lpop('log')";
    for (before, after, rest) in [
        ("r.set('motd', 1, ex=60)", "r.set('motd', 1)", ""),
        ("r.setex(f'cart:{uid}', 60, 1)", "r.set(f'cart:{uid}', 1)", deleted),
        ("r.hset(f'cart:{uid}', 'a', 1); r.expire(f'cart:{uid}', 60)", "r.hset(f'cart:{uid}', 'a', 1)", deleted),
        ("r.set(uid, 1, ex=60)", "r.set(uid, 1)", ""),
        ("r.rpush('log', uid); r.ltrim('log', 0, 9)", "r.rpush('log', uid)", popped),
        ("r.xadd('log', {'a': 1}, maxlen=9)", "r.xadd('log', {'a': 1})", "\n\ndef done(n): r.xdel('log', n)"),
        ("r.ltrim('log', 0, 9)", "pass", "\n\ndef add(n): r.rpush('log', n)\n\ndef take(): return r.lpop('log')"),
        (
            "r.sadd('on', 'a'); if uid: r.expire('on', 5); else: r.expire('on', 9)",
            "r.sadd('on', 'a'); if uid: r.expire('on', 5); else: pass",
            "",
        ),
    ] {
        let report = edited(&format!("{before}{rest}"), &format!("{after}{rest}"));
        assert_eq!(blocking(&report), ["bound-removed"], "{before}");
    }
}

#[test]
fn a_loss_that_another_rule_reports_is_one_finding() {
    assert_eq!(blocking(&edited("r.set(f'cart:{uid}', 1, ex=60)", "r.set(f'cart:{uid}', 1)")), ["missing-ttl"]);
}

#[test]
fn one_caller_of_a_wrapper_can_lose_its_ttl() {
    let wrapper = "\n\ndef put(name, ttl=None): r.set(name, 1, ex=ttl)\n\ndef other(): put('news', 5)";
    let report = edited(&format!("put('motd', 60){wrapper}"), &format!("put('motd'){wrapper}"));
    assert_eq!(blocking(&report), ["bound-removed"]);
    assert_eq!((&report["findings"][0]["line"], &report["findings"][0]["key"]), (&json!(7), &json!("motd")));
}

#[test]
fn ordinary_work_is_never_blocked() {
    let timed = "r.sadd('on', 'a'); r.expire('on', 60)";
    for (before, after) in [
        (timed, "r.sadd('on', 'a'); limit('on')\n\ndef limit(name): r.expire(name, 60)"),
        (timed, "mark('on')\n\ndef mark(name):; r.sadd(name, 'a'); r.expire(name, 60)"),
        (timed, "r.sadd('on', 'a')\n\ndef finish(): r.expire('on', 60)"),
        (timed, "r.sadd(;     \"on\",;     \"a\",; ); r.expire(name=\"on\", time=60)"),
        (timed, "r.sadd('online', 'a'); r.expire('online', 60)"),
        (timed, "import vendor; r.sadd('on', 'a'); vendor.limit(r, 'on')"),
        ("r.sadd(uid, 'a'); r.expire(uid, 60)", "import vendor; r.sadd(uid, 'a'); vendor.limit(uid)"),
        (timed, "pass"),
        (timed, "r.sadd('on', 'a')  # keylint: ignore[bound-removed] it is rebuilt"),
        ("r.set('a', 1); r.expire('a', 60)", "r.set('a', 1, ex=60)"),
        ("if uid: r.setex('a', uid, 1); else: r.set('a', 1)", "r.set('a', 1, ex=uid or None)"),
        ("r.set('a', 1, ex=uid)", "if uid: r.setex('a', uid, 1); else: r.set('a', 1)"),
        ("r.set('a', 1, ex=60)\n\ndef renew(): r.expire('a', 60)", "r.set('a', 1, ex=60)\n\ndef renew(): pass"),
        ("r.rpush('log', 1); r.ltrim('log', 0, 9)", "r.rpush('log', 1); r.lpop('log')"),
        ("r.set(f'cart:{uid}', 1)", "r.set(f'basket:{uid}', 1)"),
    ] {
        assert_eq!(blocking(&edited(before, after)), [""; 0], "{after}");
    }
}

#[test]
fn a_key_that_is_declared_durable_may_lose_its_ttl() {
    let repository = Repository::with(&[("app.py", &python("save", "r.set('motd', 1, ex=60)"))]);
    repository.write("app.py", &python("save", "r.set('motd', 1)"));
    assert_eq!(repository.keylint("check --since HEAD").code, 1);
    repository.write("keylint.toml", "keys.motd.ttl = 'never'");
    assert_eq!(repository.keylint("check --since HEAD").code, 0);
}

#[test]
fn a_suppression_for_a_change_is_not_unused_afterwards() {
    let code = python("save", "r.set('motd', 1)  # keylint: ignore[bound-removed] it is rebuilt");
    assert_eq!(Repository::with(&[("app.py", &code)]).report("check")["findings"], json!([]));
}

#[test]
fn the_examples_on_the_pages_of_the_rules_hold() {
    for rule in ["bound-removed", "over-increase"] {
        let page = std::fs::read_to_string(common::repository(&format!("rules/{rule}.md"))).unwrap();
        for (heading, expected) in [("Bad\n", vec![rule]), ("Good\n", vec![])] {
            let section = page.split("\n## ").find_map(|it| it.strip_prefix(heading)).unwrap();
            let block = |language: &str| section.split("```").find_map(|it| it.strip_prefix(language)).unwrap_or("");
            let without = |sign: char| -> String {
                let lines = block("diff\n").lines().filter(|line| !line.starts_with(sign));
                lines.flat_map(|line| [line.get(1..).unwrap_or(""), "\n"]).collect()
            };
            let repository = Repository::with(&[("keylint.toml", block("toml\n")), ("app.py", &without('+'))]);
            repository.write("app.py", &without('-'));
            assert_eq!(blocking(&repository.report("diff HEAD")), expected, "{rule} {heading}");
        }
    }
}

#[test]
fn the_baseline_of_the_settings_holds_for_check_and_diff() {
    let repository = Repository::with(&[("keylint.toml", "baseline = 'keylint.baseline'"), ("old.py", &leak("old"))]);
    let missing = repository.keylint("check");
    assert!(missing.code == 2 && missing.stderr.contains("--write-baseline keylint.baseline"), "{}", missing.stderr);
    repository.write("cart.py", &leak("cart"));
    repository.keylint("check --write-baseline keylint.baseline");
    assert_eq!([repository.keylint("check").code, repository.keylint("diff HEAD").code], [0, 0]);

    repository.write("cart.py", &leak("unrelated:name"));
    assert_eq!(column(&repository.report("diff HEAD")["findings"], "key"), ["unrelated:name:{uid}"]);
    repository.keylint("check --prune-baseline");
    assert_eq!(repository.read("keylint.baseline").lines().count(), 2);
}

#[test]
fn the_comment_leads_with_the_verdict_and_folds_the_rest() {
    let repository = Repository::with(&[("keylint.toml", "placeholders.uid.count = 50_000"), ("old.py", &leak("old"))]);
    std::fs::remove_file(repository.path().join("old.py")).unwrap();
    ('a'..='g').for_each(|name| repository.write(&format!("{name}.py"), &leak(&format!("{name}{name}"))));
    let comment = repository.keylint("diff HEAD --format markdown --select missing-ttl").stdout;
    assert!(comment.starts_with("### keylint fails: 7 new findings\n\n**Memory: +"), "{comment}");
    let summaries: Vec<_> = comment.split("<summary>").skip(1).filter_map(|it| it.split('<').next()).collect();
    assert_eq!(summaries, ["2 more findings", "3 smaller changes", "1 fixed finding"]);
    assert!(repository.keylint("diff HEAD --format markdown --exit-zero").stdout.starts_with("### keylint passes"));
}
