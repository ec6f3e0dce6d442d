//! The figures of `diff` and `cost` hold only what is known.

use std::path::Path;

use serde_json::{Value, json};

use crate::common;
use crate::scratch::{Repository, column, expiring, python};

fn lay_over(repository: &Repository, folder: &Path) {
    for file in ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path()).filter(|it| it.is_file()) {
        repository
            .write(file.strip_prefix(folder).unwrap().to_str().unwrap(), &std::fs::read_to_string(&file).unwrap());
    }
}

fn change(name: &str) -> Repository {
    let (repository, case) = (Repository::empty(), common::repository("fixtures/prices/changes").join(name));
    lay_over(&repository, &case.join("before"));
    repository.commit();
    lay_over(&repository, &case.join("after"));
    repository
}

fn project(name: &str) -> Repository {
    let repository = Repository::empty();
    lay_over(&repository, &common::repository("fixtures/prices/cost").join(name));
    repository
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_key_that_is_counted_by_its_placeholders_breaks_the_budget() {
    let repository = change("budget-pr");
    assert_eq!(column(&repository.report("diff HEAD")["findings"], "rule"), ["over-budget"]);
    assert_eq!(repository.keylint("diff HEAD").code, 1);
}

#[test]
fn the_limit_is_a_size_or_money() {
    let repository = change("budget-pr");
    let code = |limit: &str| repository.keylint(&format!("diff HEAD --ignore over-budget --max-increase {limit}")).code;
    assert_eq!(["2GB", "3GB", "30/month", "40/month", "much"].map(code), [1, 0, 1, 0, 2]);

    let settings = format!("max-increase = '30/month'\ncurrency = '€'\n{}", repository.read("keylint.toml"));
    repository.write("keylint.toml", &settings);
    let found = repository.report("check --since HEAD --ignore over-budget");
    assert_eq!(
        column(&found["findings"], "message"),
        ["this change adds €36.43 a month, and `max-increase` is €30.00 a month"]
    );
    assert_eq!(code("40/month"), 0);
}

#[test]
fn a_limit_in_money_needs_a_price() {
    let repository = Repository::with(&[("cart.py", &expiring("cart"))]);
    let by_flag = repository.keylint("diff HEAD --max-increase 5/month");
    repository.write("keylint.toml", "max-increase = '5/month'");
    for ran in [by_flag, repository.keylint("diff HEAD")] {
        assert!(ran.code == 2 && ran.stderr.contains("no store has a price"), "{}", ran.stderr);
    }
}

#[test]
fn a_guess_is_in_no_total_and_fails_no_limit() {
    let repository = Repository::with(&[("cart.py", &expiring("cart"))]);
    repository.write("seen.py", &python("save", "r.set(f'seen:{token}', 1, ex=60); r.sadd('all', uid); r.spop('all')"));
    repository.write("keylint.toml", "max-increase = 0\nplaceholders.uid.count = 9_000_000");
    let (ran, report) = (repository.keylint("diff HEAD"), repository.report("diff HEAD"));
    assert!(ran.code == 0 && ran.stdout.contains("B each") && !ran.stdout.contains("MB"), "{}", ran.stdout);
    assert!(report["counted_delta_bytes"] == 0 && number(&report["delta_bytes"]) > 1e8);
}

#[test]
fn a_longer_ttl_scales_the_count_up_to_what_the_placeholders_allow() {
    let repository = change("ttl-longer");
    assert_eq!(repository.report("diff HEAD")["changed_keys"][0]["count"], 8_760_000_000_u64);
    assert!(repository.keylint("diff HEAD").stdout.contains("Memory: up to +19.0 TB."));

    repository.write("keylint.toml", &(repository.read("keylint.toml") + "[placeholders]\ntoken.count = 3_000_000"));
    assert_eq!(repository.report("diff HEAD")["changed_keys"][0]["count"], 3_000_000);
}

#[test]
fn a_version_bump_is_one_line_with_its_peak() {
    let repository = change("version-bump");
    let report = repository.report("diff HEAD");
    assert_eq!((&report["findings"], &report["fixed"]), (&json!([]), &json!([])));
    assert_eq!(column(&report["warnings"], "kind"), ["version-bump"]);
    let ran = repository.keylint("diff HEAD");
    assert!(ran.code == 0 && ran.stdout.matches(":v2:").count() == 1 && !ran.stdout.contains(":v1:"), "{}", ran.stdout);

    repository.write("keylint.toml", "placeholders.i.count = 10_000");
    repository.git(&["add", "keylint.toml"]);
    repository.git(&["commit", "--message=Count"]);
    let peak = &repository.report("diff HEAD")["version_bumps"][0]["peak_bytes"];
    assert_eq!(*peak, repository.report("cost")["total_bytes"]);
}

#[test]
fn a_finding_that_goes_with_the_ttl_is_not_fixed() {
    let report = change("fixed-by-breaking").report("diff HEAD");
    assert_eq!((column(&report["findings"], "rule"), &report["fixed"]), (vec!["missing-ttl"], &json!([])));
}

#[test]
fn the_count_of_a_field_is_only_a_ceiling() {
    let repository = project("cart-terabytes");
    let cart = &repository.report("cost")["keys"][0];
    assert!(number(&cart["bytes"]) < 1e9 && cart["assumed"].as_array().unwrap().contains(&json!("elements")));
    assert_eq!(repository.report("check")["findings"], json!([]));

    repository.write("keylint.toml", "placeholders.sku.count = 3");
    let cost = repository.report("cost");
    assert_eq!(cost["keys"][0]["shape"]["fields"][0]["count"], 3);
}

#[test]
fn two_spellings_of_a_key_count_once_and_two_kinds_do_not() {
    let repository = project("two-layouts");
    assert_eq!(column(&repository.report("cost")["keys"], "pattern"), ["avatar:{ident}"]);
    repository.write("app.py", &repository.read("app.py").replace("{kind}:{{{ident}}}", "{kind}:large:{ident}"));
    assert_eq!(column(&repository.report("cost")["keys"], "pattern").len(), 2);
}

#[test]
fn the_end_of_a_url_selects_the_store() {
    assert_eq!(column(&project("store-db").report("cost")["keys"], "store"), ["one"; 3]);
}

#[test]
fn includes_are_followed_and_what_cannot_be_read_gets_a_note() {
    let repository = project("conf-include");
    repository.commit();
    for include in ["conf.d/*.conf", "/etc/redis/conf.d/*.conf", "/etc/redis/conf.d/m.conf", "conf.d/*"] {
        repository.write("redis.conf", &format!("include {include}\n"));
        assert_eq!(repository.report("cost")["stores"][0]["budget"]["bytes"], 1 << 30, "{include}");
        assert_eq!(repository.report("diff HEAD")["fixed"], json!([]), "{include}");
    }
    for (conf, note) in [("include gone.conf\n", "cannot read `gone.conf`"), ("maxmemory 1gb\rport 1\r", "a bare CR")] {
        repository.write("redis.conf", conf);
        let ran = repository.keylint("check");
        assert!(ran.code == 0 && ran.stderr.contains(note), "{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn a_cost_line_with_no_count_gives_the_price_of_one() {
    for (statement, expected) in [
        ("r.set(f'cart:{uid}', 'x')", "72 B for each `uid`, never freed ("),
        ("r.set(f'cart:{uid}', load())", " B plus its contents for each `uid`, never freed ("),
        ("r.sadd('seen', uid)", " B plus its contents for each new member ("),
        ("r.set('motd', 'x', ex=5)\ndef edit(): r.set('motd', 'y')", " B, never freed (1 key; "),
    ] {
        let report = Repository::with(&[("app.py", &python("save", statement))]).report("check");
        let summary = report["findings"][0]["cost"]["summary"].as_str().unwrap();
        assert!(summary.contains(expected) && !summary.contains("MB"), "{summary}");
    }
}
