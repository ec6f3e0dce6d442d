//! Each family of keys is listed once.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::common::{keylint, project, report};
use crate::{check, items, text};

const CLIENT: &str = "import redis\nr = redis.Redis()\n";

fn locks(halls: &[&str]) -> String {
    let calls: String = halls.iter().map(|hall| format!("def book_{hall}(row):\n    hold('{hall}', row)\n")).collect();
    format!("{CLIENT}def hold(hall, row):\n    r.set(f'seat:{{hall}}:{{row}}', 1, nx=True, ex=60)\n{calls}")
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() })]

    #[test]
    fn literal_arguments_become_the_values_of_one_placeholder(halls in prop::collection::btree_set("[a-z]{3,8}", 2..30)) {
        let halls: Vec<_> = halls.iter().map(String::as_str).collect();
        let found = report(project(&[("a.py", &locks(&halls))]).path(), &["keys"]);
        let patterns: Vec<_> = items(&found["keys"]).map(|key| text(&key["pattern"])).collect();
        prop_assert_eq!(patterns, ["seat:{hall}:{row}"]);
        prop_assert_eq!(&found["keys"][0]["values"], &json!({"hall": halls}));
    }
}

#[test]
fn a_key_with_another_lifetime_stays_apart() {
    let source = format!(
        "{CLIENT}def hold(hall, row, ttl):\n    r.set(f'seat:{{hall}}:{{row}}', 1, nx=True, ex=ttl)
def a(row): hold('north', row, 60)\ndef b(row): hold('south', row, 60)\ndef c(row): hold('royal', row, None)"
    );
    check(&[("a.py", &source)], &["seat:{hall}:{row} string always 60s SET", "seat:royal:{row} string never SET"]);
}

#[test]
fn a_few_kinds_of_key_keep_their_only_word() {
    let source = format!(
        "{CLIENT}def add(kind, uid):\n    r.sadd(f'{{kind}}:{{uid}}', 1)\ndef a(uid): add('tag', uid)\ndef b(uid): add('pin', uid)"
    );
    check(&[("a.py", &source)], &["tag:{uid} set never SADD", "pin:{uid} set never SADD"]);
}

#[test]
fn a_number_joins_the_placeholder_that_other_callers_leave_open() {
    let source = format!(
        "{CLIENT}def keep(uid, count):\n    r.set('top.%s.%s' % (uid, count), 1, ex=60)
def a(uid): keep(uid, 10)\ndef b(uid, size): keep(uid, size)"
    );
    check(&[("a.py", &source)], &["top.{uid}.{size} string always 60s SET"]);
}

#[test]
fn an_abstract_method_gives_no_key_of_its_own() {
    let source = format!(
        "{CLIENT}class Base:
    def area(self): raise NotImplementedError
    def save(self, uid): r.set(f'{{self.area()}}seen:{{uid}}', 1)
class Shop(Base):
    def area(self): return 'shop:'"
    );
    check(&[("a.py", &source)], &["shop:seen:{uid} string never SET"]);
}

#[test]
fn a_prefix_is_added_to_a_key_that_a_field_holds() {
    let source = format!(
        "{CLIENT}def scoped(tenant, key):
    if isinstance(key, str):
        return key if key.startswith(f'{{tenant}}:') else f'{{tenant}}:' + key
    return key
class Fence:
    STEM = 'fence'
    def __init__(self, job): self.key = f'{{self.STEM}}_{{job}}'
    def put_up(self, tenant): r.set(scoped(tenant, self.key), 1)"
    );
    check(&[("a.py", &source)], &["{tenant}:fence_{job} string never SET"]);
}

#[test]
fn a_longer_key_does_not_lend_its_ttl() {
    let source =
        format!("{CLIENT}def a(uid): r.set(f'rates/{{uid}}', 1)\ndef b(uid): r.expire(f'rates/{{uid}}/fresh', 60)");
    check(&[("a.py", &source)], &["rates/{uid} string never SET", "rates/{uid}/fresh - sometimes 60s EXPIRE"]);
}

#[test]
fn an_unknown_lifetime_names_its_gap() {
    let source = format!(
        "{CLIENT}import vendor\ndef a(uid):\n    r.set(f'cart:{{uid}}', 1)\n    vendor.tidy(r, f'cart:{{uid}}')"
    );
    let key = &report(project(&[("a.py", &source)]).path(), &["keys"])["keys"][0];
    assert_eq!((&key["ttl"], &key["ttl_gap"]["line"]), (&json!("unknown"), &json!(6)));
}

#[test]
fn the_overview_groups_keys_by_their_first_word() {
    let writes = ["cart:{uid}", "cart:{uid}:note", "cart:{uid}:gift", "seen:{uid}"]
        .map(|key| format!("    r.set(f'{key}', 1)\n"));
    let listed =
        keylint(project(&[("a.py", &format!("{CLIENT}def a(uid):\n{}", writes.concat()))]).path(), &["keys"]).stdout;
    let headings: Vec<_> = listed.lines().filter(|line| line.ends_with(')')).collect();
    assert_eq!(headings, ["cart:… (3)", "Other keys (1)"]);
}

#[test]
fn a_family_is_reported_at_its_builder_and_can_be_suppressed_at_a_caller() {
    let source = |comment: &str| {
        format!(
            "{CLIENT}def mark(hall, uid):\n    r.set(f'seat:{{hall}}:{{uid}}', 1)\ndef a(uid): mark('north', uid){comment}\ndef b(uid): mark('south', uid)"
        )
    };
    let lines = |comment| {
        let found = report(project(&[("a.py", &source(comment))]).path(), &["check"]);
        items(&found["findings"]).map(|it| it["line"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(lines(""), [4]);
    assert!(lines("  # keylint: ignore[missing-ttl] kept").is_empty());
}

#[test]
fn a_family_does_not_join_another_that_only_one_of_its_members_fits() {
    let source = format!(
        "{CLIENT}def hold(hall, wing, row):\n    r.set(f'{{hall}}:{{wing}}:{{row}}', 1, ex=60)
def a(row): hold('north', 'west', row)\ndef b(row): hold('south', 'west', row)
def c(wing, row): hold('south', wing, row)\ndef d(hall, row): hold(hall, 'west', row)"
    );
    check(
        &[("a.py", &source)],
        &["south:{wing}:{row} string always 60s SET", "{hall}:west:{row} string always 60s SET"],
    );
}
