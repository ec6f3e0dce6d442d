use super::ask_of;
use crate::keyspace::evidence::{Purpose, Runs};

/// Three files that each keep so many families for good, and a fourth with other code.
fn is_database(in_each_file: usize, other: &str) -> bool {
    let family = |noun: &str, kind: &str| {
        format!(
            "def put_{kind}(n): r.set(f'{noun}:{{n}}:{kind}', 1)\ndef get_{kind}(n): return r.get(f'{noun}:{{n}}:{kind}')\n"
        )
    };
    let kinds = &["name", "owner", "size", "state"][..in_each_file];
    let [a, b, c] = ["shop", "till", "van"].map(|noun| kinds.iter().map(|it| family(noun, it)).collect::<String>());
    ask_of(&[("a.py", &a), ("b.py", &b), ("c.py", &c), ("d.py", other)], "van:{n}:name", |key| {
        matches!(key.evidence.purpose, Purpose::Database(_))
    })
}

#[test]
fn a_store_that_keeps_many_families_is_a_database() {
    assert!(is_database(4, "") && !is_database(3, ""));
}

#[test]
fn cached_data_outweighs_a_database_and_locks_do_not() {
    let each = |code: &str| ('a'..='y').map(|letter| code.replace('@', &letter.to_string())).collect::<String>();
    let locks = each("def hold_@(n): return r.set(f'lock@:{n}', 1, nx=True, ex=5)\n");
    let cached = each("def load_@(n): return r.get(f'page@:{n}') or r.set(f'page@:{n}', 1, ex=5)\n");
    assert!(is_database(4, &locks) && !is_database(4, &cached));
}

#[test]
fn the_records_of_a_job_queue_make_no_database() {
    let more = |noun: &str| {
        let family =
            |kind| format!("def put_{kind}(n): r.set(f'{noun}:{{n}}:{kind}', r.get(f'{noun}:{{n}}:{kind}'))\n");
        ["name", "owner", "size"].map(family).concat()
    };
    assert!(is_database(3, &more("depot")) && !is_database(3, &more("job")));
}

#[test]
fn a_queue_that_is_only_pushed_to_is_handed_on() {
    let is_handed_on =
        |code| ask_of(&[("a.py", code)], "jobs", |key| matches!(key.evidence.purpose, Purpose::HandedOn));
    assert!(is_handed_on("def f(n): r.rpush('jobs', n)"));
    assert!(!is_handed_on("def f(n): r.rpush('jobs', n)\ndef g(): return r.lrange('jobs', 0, 9)"));
}

#[test]
fn only_an_application_has_code_that_never_runs() {
    let runs =
        |path| ask_of(&[(path, "def save_cart(n): r.set(f'cart:{n}', 1)")], "cart:{n}", |key| key.uses[0].hints.runs);
    assert_eq!(["shop.py", "main.py", "scripts/a.py"].map(runs), [Runs::Normally, Runs::Never, Runs::ByHand]);
}

#[test]
fn a_marker_or_a_cached_value_is_no_record_of_a_database() {
    let records = ["shop", "till", "van"].map(|noun| {
        let family =
            |kind| format!("def put_{kind}(n): r.set(f'{noun}:{{n}}:{kind}', r.get(f'{noun}:{{n}}:{kind}'))\n");
        ["name", "owner", "size", "state"].map(family).concat()
    });
    let is_no_record = |write: &str| {
        let code = format!("page_cache = r\ndef put(n): {write}");
        let files = [("a.py", &*records[0]), ("b.py", &records[1]), ("c.py", &records[2]), ("d.py", &code)];
        ask_of(&files, "x:{n}", |key| key.evidence.is_no_record)
    };
    assert_eq!(
        ["r.set(f'x:{n}', 1)", "page_cache.set(f'x:{n}', n)", "r.set(f'x:{n}', n)"].map(is_no_record),
        [true, true, false]
    );
}
