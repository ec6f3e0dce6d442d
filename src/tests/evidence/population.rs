use super::ask;

fn class(code: &str, pattern: &str) -> &'static str {
    ask(code, pattern, |key| key.evidence.keys.population.name())
}

#[test]
fn a_name_decides_where_the_origin_says_nothing() {
    let named = |name: &str| class(&format!("def f({name}): r.set(f'k:{{{name}}}', 1)"), &format!("k:{{{name}}}"));
    assert_eq!(["worker", "day", "order_id"].map(named), ["few", "calendar", "many"]);
}

#[test]
fn origin_outranks_name() {
    let random = "import uuid\ndef f():\n    worker = uuid.uuid4()\n    r.set(f'k:{worker}', 1)";
    assert_eq!(class(random, "k:{worker}"), "endless");
    let counted = "def f():\n    for user_id in range(400):\n        r.set(f'k:{user_id}', 1)";
    let (number, is_large) =
        ask(counted, "k:{user_id}", |key| (key.evidence.keys.number, key.evidence.keys.is_large()));
    assert_eq!((number, is_large), (Some(400), Some(false)));
}

#[test]
fn the_placeholder_with_the_most_values_decides() {
    assert_eq!(class("def f(worker, order_id): r.set(f'k:{worker}:{order_id}', 1)", "k:{worker}:{order_id}"), "many");
}

#[test]
fn one_record_that_the_settings_name_does_not_make_a_family_one_key() {
    for name in ["key", "id"] {
        let code = format!(
            "import os\ndef save(db):\n    for {name} in db.rows(): r.set(f'k:{{{name}}}', 1)\n\
             def home(): return r.get('k:' + os.environ['HOME'])"
        );
        assert_ne!(class(&code, &format!("k:{{{name}}}")), "known");
    }
}

#[test]
fn a_placeholder_that_one_use_takes_from_the_settings_is_a_setting() {
    let code =
        "import os\ndef save(db): r.set(f'k:{db.where()}', 1)\ndef load(): return r.get('k:' + os.environ['WHERE'])";
    assert_eq!(class(code, "k:{where}"), "known");
}
