//! `keylint cost`, from the command line.

mod common;

use common::{Ran, keylint, project, report, repository};
use serde_json::{Value, json};

const FORMATS: [&str; 5] = ["human", "json", "markdown", "csv", "html"];
const CODE: &str = "import redis\nr = redis.Redis()\ndef f(uid):\n    r.set(f'a:{uid}', 'x')\n    r.get(f'b:{uid}')\n";

fn cost_of(schema: &str) -> Value {
    report(project(&[("keylint.toml", schema)]).path(), &["cost"])
}

fn run(schema: &str, format: &str) -> Ran {
    keylint(project(&[("keylint.toml", schema)]).path(), &["cost", "--format", format])
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is not a whole number"))
}

fn sum(list: &Value, field: &str) -> u64 {
    list.as_array().unwrap().iter().map(|item| number(&item[field])).sum()
}

fn kinds(changes: &Value) -> Vec<&str> {
    let mut kinds: Vec<_> = changes.as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

#[test]
fn the_terminal_report_reads_as_recorded() {
    insta::assert_snapshot!(keylint(&repository("fixtures/cost"), &["cost"]).stdout);
}

#[test]
fn every_kind_of_change_is_priced() {
    let cost = report(&repository("fixtures/cost"), &["cost"]);
    assert_eq!(
        kinds(&cost["stores"][0]["changes"]),
        ["bucket-strings", "merge-strings", "raise-limit", "shorten-fields", "shorten-key", "store-integers"]
    );
    assert_eq!(kinds(&cost["stores"][0]["options"]), ["add-ttl", "move-cold-values"]);
}

#[test]
fn parts_owners_and_savings_add_up_on_every_server() {
    for server in ["redis-6.2", "redis-7.0-debian", "redis-7.4", "redis-8.8", "valkey-9.1"] {
        let cost = report(&repository("fixtures/cost"), &["cost", "--server", server]);
        let (total, store) = (number(&cost["total_bytes"]), &cost["stores"][0]);
        let parts = ["name_bytes", "data_bytes", "overhead_bytes"].map(|part| sum(&cost["keys"], part));
        assert_eq!([sum(&cost["keys"], "bytes"), parts.iter().sum(), sum(&store["owners"], "bytes")], [total; 3]);
        let saved = total - number(&cost["after_bytes"]);
        assert!(saved.abs_diff(sum(&store["changes"], "saved_bytes")) < 100, "more than rounding on {server}");
    }
}

#[test]
fn a_comparison_is_the_price_on_the_other_server() {
    let folder = repository("fixtures/cost");
    assert_eq!(
        report(&folder, &["cost", "--compare", "valkey-9.1"])["stores"][0]["compared"]["bytes"],
        report(&folder, &["cost", "--server", "valkey-9.1"])["total_bytes"]
    );
}

#[test]
fn a_change_that_costs_more_or_breaks_a_library_is_not_advised() {
    let rare_attributes = "[keys]\n'u:{id}:a' = { count = 1_000_000, value = 4, ttl = '1d' }\n\
                           'u:{id}:b' = { count = 5, value = 60, ttl = '1d' }\n\
                           'u:{id}:c' = { count = 5, value = 60, ttl = '1d' }";
    let large_values = "[keys.'page:{id}']\ncount = 1_000_000\nvalue = 1000";
    let external = "[keys.'a-library-with-a-very-long-key-prefix:{id}']\ncount = 1_000_000\nvalue = 8\nexternal = true";
    for schema in [rare_attributes, large_values, external] {
        assert_eq!(cost_of(schema)["stores"][0]["changes"], json!([]), "{schema}");
    }
}

#[test]
fn the_strings_of_one_entity_share_one_ttl_option() {
    let cost =
        cost_of("[placeholders]\nid = { count = 50_000 }\n[keys]\n'u:{id}:a' = {}\n'u:{id}:b' = {}\n'u:{id}:c' = {}");
    let [option] = &cost["stores"][0]["options"].as_array().unwrap()[..] else { panic!("{cost}") };
    assert_eq!((&option["kind"], &option["subject"]), (&json!("add-ttl"), &json!("u:{id}")));
}

#[test]
fn each_store_has_its_own_replicas_headroom_and_price() {
    let cost = cost_of(
        "[deployment]\nreplicas = 2\nheadroom = 0.5\nprice-per-gb-month = 10\n[stores.other]\nserver = 'valkey-9.1'\n\
         [keys]\n'a:{id}' = { count = 1_000_000 }\n'b:{id}' = { count = 1000, store = 'other' }",
    );
    let (first, second) = (&cost["stores"][0], &cost["stores"][1]);
    let provisioned = number(&first["bytes"]) * 3 / 2 * 3;
    assert_eq!(first["provisioned_bytes"], provisioned);
    assert!((first["price_per_month"].as_f64().unwrap() - provisioned as f64 / 1e8).abs() < 1e-9);
    assert_eq!((&second["server"], &second["price_per_month"]), (&json!("valkey-9.1"), &Value::Null));
    assert_eq!(cost["total_bytes"], sum(&cost["stores"], "bytes"));
}

#[test]
fn the_budget_lasts_until_the_last_day_on_which_the_keys_fit() {
    let budget = |keys: &str| {
        cost_of(&format!("[deployment]\nbudget = '1 GB'\n[keys.'a:{{id}}']\nvalue = 100\n{keys}"))["stores"][0]["budget"].clone()
    };
    let days = number(&budget("rate = '10000/day'")["days_until_reached"]);
    let needed_after = |days: u64| number(&budget(&format!("count = {}", days * 10_000))["needed_bytes"]);
    assert!(needed_after(days) <= 1_000_000_000 && needed_after(days + 1) > 1_000_000_000);
    assert_eq!(budget("rate = '10000/day'\nttl = '1d'")["days_until_reached"], Value::Null);
    assert_eq!(budget("count = 1e9")["days_until_reached"], 0);
    assert_eq!(budget("")["needed_bytes"], 0, "an assumed count is not held against a budget");
}

#[test]
fn an_assumed_count_is_marked_and_a_key_that_is_only_read_is_not_priced() {
    let folder = project(&[("app.py", CODE)]);
    let cost = report(folder.path(), &["cost"]);
    assert_eq!(cost["keys"].as_array().unwrap().len(), 1);
    assert_eq!((&cost["keys"][0]["assumed"][0], &cost["assumed_bytes"]), (&json!("count"), &cost["total_bytes"]));
    for format in ["human", "markdown", "html"] {
        let text = keylint(folder.path(), &["cost", "--format", format]).stdout;
        assert!(text.contains("each key") && text.contains("no total") && !text.contains("MB"), "{text}");
    }
}

#[test]
fn keys_with_a_ttl_of_unknown_length_do_not_count_as_growth() {
    let code = "import redis\ndef f(uid, ttl):\n    redis.Redis().setex(f'a:{uid}', ttl, 'x')\n";
    let folder = project(&[("app.py", code), ("keylint.toml", "[keys.'a:{uid}']\nrate = '500/day'")]);
    let cost = report(folder.path(), &["cost"]);
    assert_eq!((&cost["keys"][0]["count"], &cost["keys"][0]["count_basis"]), (&json!(500), &json!("assumed")));
    assert_eq!(cost["stores"][0]["growth_bytes_per_month"], 0);
}

#[test]
fn nothing_costs_nothing() {
    for schema in ["", "[keys.'a:{id}']\ncount = 0", "[keys.'a:{id}']\ntype = 'set'\nelements = 0"] {
        assert_eq!(cost_of(schema)["total_bytes"], 0);
        for ran in FORMATS.map(|format| run(schema, format)) {
            assert!(ran.code == 0 && !ran.stdout.contains("NaN"), "{}{}", ran.stdout, ran.stderr);
        }
    }
}

#[test]
fn what_no_server_could_hold_is_an_error_at_its_declaration() {
    let cases = [
        ("count = 1_000_000_000_000_000_000", "2^64"),
        ("count = 1\nvalue = '1 GB'", "512 MB"),
        ("rate = '1000000000000/s'\nttl = '1000d'", "2^64"),
        ("type = 'zset'\nelements = 1e18", "2^64"),
    ];
    for (table, cause) in cases {
        let ran = run(&format!("[keys.'fine:{{id}}']\n[keys.'a:{{id}}']\n{table}"), "human");
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{table}");
        assert!(ran.stderr.contains(cause) && ran.stderr.contains("keylint.toml:2"), "{}", ran.stderr);
    }
}

#[test]
fn a_huge_figure_is_right_or_refused_and_never_overflows() {
    let deployment = "[deployment]\nreplicas = 2_000_000_000\nheadroom = 4\nbudget = 1\nprice-per-gb-month = 1e18\n";
    let huge = format!("{deployment}[keys.'a:{{id}}']\ncount = 1e17\nvalue = 10");
    assert!((80..100).contains(&(number(&cost_of(&huge)["total_bytes"]) / 10_u64.pow(17))));
    assert_eq!(FORMATS.map(|format| run(&huge, format).code), [0; 5]);
    let two_stores = "[stores.b]\n[keys]\n'a:{id}' = { count = 15e16 }\n'b:{id}' = { count = 15e16, store = 'b' }";
    assert!(run(two_stores, "json").stderr.contains("together are past 2^64"));
}

#[test]
fn key_text_stays_text() {
    let schema = r#"
        [stores."<i>"]
        [keys."=cmd|'/c \"calc\"',<script>;=1:{id}"]
        owner = "@all\u001b[2J<b>"
        store = "<i>"
    "#;
    let folder = project(&[("keylint.toml", schema)]);
    let output = |format, by| keylint(folder.path(), &["cost", "--format", format, "--by", by]).stdout;
    assert!(output("csv", "pattern").contains(r#","'=cmd|'/c ""calc""',<script>;'=1:{id}",'@all"#));
    assert!(output("markdown", "pattern").contains(r#"| `=cmd\|'/c "calc"',<script>;=1:{id}` |"#));
    for by in ["pattern", "owner"] {
        let page = output("html", by);
        assert!(["<script", "\"calc", "[2J<b>", "<i>"].iter().all(|markup| !page.contains(markup)), "{page}");
        assert!(FORMATS.iter().all(|format| !output(format, by).contains('\x1b')));
    }
}

#[test]
fn a_pattern_priced_at_many_keys_is_not_also_priced_as_a_singleton() {
    let code = "import redis\nr = redis.Redis()\ndef f(update, member, prefix):\n    r.sadd('all', member)\n    \
                r.sadd(f'{prefix}:declared', member)\n    \
                for event, quotas in update.to_dict().items():\n        r.sadd(f'quotas:{event}', member)\n";
    let folder = project(&[("app.py", code), ("keylint.toml", "[keys.'{prefix}:declared']\ncount = 50_000")]);
    let cost = report(folder.path(), &["cost"]);
    let sizes =
        cost["keys"].as_array().unwrap().iter().map(|it| (number(&it["count"]), number(&it["shape"]["elements"])));
    assert_eq!(sizes.collect::<Vec<_>>(), [(1_000_000, 10), (50_000, 10), (1, 1000)]);
}

#[test]
fn growth_goes_on_from_a_measured_count() {
    let schema = "[deployment]\nbudget = '1 GB'\n[keys.'a:{id}']\nvalue = 100\nrate = '10000/day'";
    let measured = |count: u64| {
        let statistics = json!({
            "version": 1, "taken": "2026-01-01T00:00:00Z", "server": "redis-7.4", "store": "default",
            "total_keys": count, "sampled": count,
            "keys": [{
                "pattern": "a:{id}", "sampled": count, "count": count, "count_margin": 0, "exact": true,
                "placeholder_bytes": [8], "integer": false, "field_bytes": {},
            }],
        });
        let folder = project(&[("keylint.toml", schema), ("stats.json", &statistics.to_string())]);
        report(folder.path(), &["cost", "--stats", "stats.json"])["stores"][0].clone()
    };
    let days = |store: &Value| number(&store["budget"]["days_until_reached"]);
    let (empty, after_100_days) = (cost_of(schema)["stores"][0].clone(), measured(1_000_000));
    assert_eq!(after_100_days["growth_bytes_per_month"], empty["bytes"]);
    assert_eq!(days(&after_100_days), days(&empty) - 100);
    assert_eq!(days(&measured(100_000_000)), 0);
}

#[test]
fn a_pattern_that_no_change_touches_keeps_its_bytes() {
    for folder in ["fixtures/demo", "fixtures/cost"] {
        let cost = report(&repository(folder), &["cost"]);
        let changes = cost["stores"].as_array().unwrap().iter().flat_map(|it| it["changes"].as_array().unwrap());
        let touched: Vec<_> = changes.flat_map(|change| change["patterns"].as_array().unwrap()).collect();
        let untouched: Vec<_> =
            cost["keys"].as_array().unwrap().iter().filter(|it| !touched.contains(&&it["pattern"])).collect();
        assert!(!touched.is_empty() && !untouched.is_empty(), "{folder}");
        for key in untouched {
            assert_eq!(key["after_bytes"], key["bytes"], "{}", key["pattern"]);
        }
        assert_eq!(cost["after_bytes"], sum(&cost["keys"], "after_bytes"));
    }
}
