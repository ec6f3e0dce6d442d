//! A diff reports what the program writes differently, and not what keylint only spells differently.

use serde_json::{Value, json};

use crate::scratch::{Repository, column};

const STORE: &str = "import redis\n\nr = redis.Redis()\n\n\n";
const SEATS: &str = "def book(hall, row, ttl=None):\n    r.set(f'seat:{hall}:{row}', 1, nx=True, ex=ttl)\n";

/// The report when `app.py` changes and `store.py` does not.
fn report(store: &str, before: &str, after: &str) -> Value {
    let repository = Repository::with(&[("store.py", &format!("{STORE}{store}")), ("app.py", before)]);
    repository.write("app.py", after);
    repository.report("diff HEAD")
}

fn rows(report: &Value) -> [Vec<&str>; 3] {
    ["added_keys", "removed_keys", "changed_keys"].map(|list| column(&report[list], "pattern"))
}

fn booking(calls: &[&str]) -> String {
    format!("from store import book\n\n\ndef view(hall, row):\n    book({})\n", calls.join(")\n    book("))
}

#[test]
fn a_caller_that_goes_out_of_sight_changes_nothing() {
    let module = |import: &str| format!("{import}\n\n\ndef view(uid):\n    store.note(uid, 'web')\n");
    let (seen, hidden) = (module("import store"), module("from vendor import plugins as store"));
    for write in ["r.set(f'seen:{place}:{uid}', 1)", "r.hset('seen', f'{uid}|{place}', 1)"] {
        let store = format!("def note(uid, place):\n    {write}\n");
        for (before, after) in [(&seen, &hidden), (&hidden, &seen)] {
            let report = report(&store, before, after);
            assert!(rows(&report).iter().all(Vec::is_empty), "{report:#}");
            assert_eq!((&report["warnings"], &report["delta_bytes"]), (&json!([]), &json!(0)));
        }
    }
}

#[test]
fn a_key_that_joins_a_family_is_not_renamed() {
    for second in ["'south', row", "hall, row"] {
        let report = report(SEATS, &booking(&["'north', row"]), &booking(&["'north', row", second]));
        assert_eq!(rows(&report), [vec![], vec![], vec!["seat:{hall}:{row}"]]);
        assert_eq!(report["changed_keys"][0]["changes"][0], "was `seat:north:{row}`");
        assert_eq!(report["warnings"], json!([]));
    }
}

#[test]
fn the_member_of_a_family_that_loses_its_ttl_is_the_one_row() {
    let timed = booking(&["'north', row, 60", "'south', row, 60"]);
    let report = report(SEATS, &timed, &booking(&["'north', row, 60", "'south', row"]));
    assert_eq!(rows(&report), [vec![], vec![], vec!["seat:south:{row}"]]);
    assert_eq!(report["changed_keys"][0]["unbounded"], true);
    assert_eq!(column(&report["findings"], "key"), ["seat:south:{row}"]);
}

#[test]
fn an_edit_to_the_text_of_a_key_is_reported_even_if_the_patterns_overlap() {
    let report = report(SEATS, &booking(&["'north', row"]), &booking(&["hall, row"]));
    assert_eq!(rows(&report), [vec!["seat:{hall}:{row}"], vec!["seat:north:{row}"], vec![]]);
}

#[test]
fn a_field_that_comes_from_an_edit_elsewhere_is_reported() {
    let store =
        "from app import FIELDS\n\n\ndef save(uid):\n    for name in FIELDS:\n        r.hset(f'user:{uid}', name, 1)\n";
    let report = report(store, "FIELDS = ['age']\n", "FIELDS = ['age', 'town']\n");
    assert_eq!(report["changed_keys"][0]["changes"], json!(["gains `town`"]));
}

#[test]
fn a_new_reader_of_a_family_changes_nothing() {
    let store = format!("{SEATS}\n\ndef is_free(hall, row):\n    return r.get(f'seat:{{hall}}:{{row}}')\n");
    let module = |hall: &str| {
        let reader = format!("\n\ndef ask():\n    return is_free('{hall}', 1)\n");
        booking(&["'north', 1", "'south', 1"]).replace("import book", "import book, is_free") + &reader
    };
    let report = report(&store, &module("north"), &module("east"));
    assert!(rows(&report).iter().all(Vec::is_empty), "{report:#}");
}

#[test]
fn a_value_that_goes_out_of_sight_changes_nothing() {
    let store = "from app import is_on\n\n\ndef save(uid):\n    r.set(f'on:{uid}', is_on(uid), ex=60)\n";
    let report = report(store, "def is_on(uid):\n    return 1\n", "from vendor import is_on\n");
    assert!(rows(&report).iter().all(Vec::is_empty), "{report:#}");
}

#[test]
fn a_finding_that_goes_out_of_sight_is_not_fixed() {
    let store = "from app import more\n\n\ndef count(uid):\n    r.set('hits', more({'n': int(r.get('hits'))}))\n";
    let before = "def more(state):\n    return state['n'] + 1\n";
    let repository = Repository::with(&[("store.py", &format!("{STORE}{store}")), ("app.py", before)]);
    assert_eq!(column(&repository.report("check")["findings"], "rule"), ["non-atomic-counter"]);
    repository.write(
        "app.py",
        "import vendor\n\nbox = vendor.Box()\n\n\ndef more(state):\n    box.put(state)\n    return vendor.take()\n",
    );
    assert_eq!(repository.report("check")["findings"], json!([]));
    assert_eq!(repository.report("diff HEAD")["fixed"], json!([]));
    repository.write("pyproject.toml", "[project]\nversion = '2'\n");
    assert_eq!(repository.report("diff HEAD")["fixed"], json!([]), "another tool's settings mend nothing");
}

#[test]
fn a_finding_is_fixed_by_an_edit_to_the_settings_or_a_schema() {
    let code = format!("{STORE}def save(uid):\n    r.set(f'cart:{{uid}}', 1)\n");
    for file in ["keylint.toml", "shop.keys.toml"] {
        let repository = Repository::with(&[("store.py", &code)]);
        repository.write(file, "[keys.\"cart:{uid}\"]\ntype = 'string'\nttl = 'never'\n");
        assert_eq!(column(&repository.report("diff HEAD")["fixed"], "rule"), ["missing-ttl"], "{file}");
    }
}

#[test]
fn a_finding_is_fixed_by_an_edit_elsewhere_that_gives_its_key_a_ttl() {
    let store = "from app import ttl\n\n\ndef save(uid):\n    r.set(f'cart:{uid}', 1, ex=ttl())\n";
    let report = report(store, "def ttl():\n    return None\n", "def ttl():\n    return 60\n");
    assert_eq!(column(&report["fixed"], "rule"), ["missing-ttl"]);
}

#[test]
fn a_placeholder_whose_length_goes_out_of_sight_changes_nothing() {
    let store = "from app import new_id\n\n\ndef save():\n    job = new_id()\n    r.hset('jobs', f'job-{job}', 1)\n";
    let report =
        report(store, "import uuid\n\n\ndef new_id():\n    return str(uuid.uuid4())\n", "from vendor import new_id\n");
    assert!(rows(&report).iter().all(Vec::is_empty), "{report:#}");
}
