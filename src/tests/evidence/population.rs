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
