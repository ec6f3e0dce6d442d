use super::ask;

fn endless(code: &str) -> Option<&'static str> {
    ask(code, "seen", |key| key.endless_growth().map(|growth| growth.elements.population.name()))
}

#[test]
fn a_collection_grows_as_its_members_do() {
    assert_eq!(endless("def f(user_id): r.sadd('seen', user_id)"), Some("many"));
    assert_eq!(endless("def f(worker): r.hincrby('seen', worker)"), Some("few"));
    assert_eq!(endless("def f(worker): r.rpush('seen', worker)"), Some("endless"));
    assert_eq!(endless("def f(): r.sadd('seen', 'once')"), None);
}

#[test]
fn a_trim_or_a_removal_holds_it_in() {
    assert_eq!(endless("def f(n):\n    r.lpush('seen', n)\n    r.ltrim('seen', 0, 99)"), None);
    assert_eq!(endless("def f(user_id): r.sadd('seen', user_id)\ndef g(user_id): r.srem('seen', user_id)"), None);
}
