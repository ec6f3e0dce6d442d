use super::ask_of;
use crate::keyspace::evidence::{Purpose, Runs};

#[test]
fn a_store_that_keeps_many_families_is_a_database() {
    let is_database = |in_each_file: usize| {
        let family = |noun: &str, kind: &str| {
            format!(
                "def put_{kind}(n): r.set(f'{noun}:{{n}}:{kind}', 1)\ndef get_{kind}(n): return r.get(f'{noun}:{{n}}:{kind}')\n"
            )
        };
        let kinds = &["name", "owner", "size", "state"][..in_each_file];
        let [a, b, c] = ["shop", "till", "van"].map(|noun| kinds.iter().map(|it| family(noun, it)).collect::<String>());
        ask_of(&[("a.py", &a), ("b.py", &b), ("c.py", &c)], "van:{n}:name", |key| {
            matches!(key.evidence.purpose, Purpose::Database(_))
        })
    };
    assert!(is_database(4) && !is_database(3));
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
