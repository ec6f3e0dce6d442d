use super::ask;

fn contradiction(code: &str, pattern: &str) -> Option<String> {
    ask(code, pattern, |key| key.evidence.contradiction.as_ref().map(|it| it.message.clone()))
}

#[test]
fn a_plain_write_contradicts_nothing() {
    assert_eq!(contradiction("def f(day): r.set(f'rate:{day}', 1)", "rate:{day}"), None);
}

#[test]
fn a_ttl_may_be_ignored_or_given_to_the_wrong_key() {
    let ignored = "def f(day, ttl): r.set(f'rate:{day}', 1)";
    assert_eq!(contradiction(ignored, "rate:{day}").unwrap(), "`ttl` is given here, and never used");
    let misdirected = "def f(day):\n    r.sadd(f'seen:{day}', 1)\n    r.expire(f'shown:{day}', 60)";
    assert_eq!(
        contradiction(misdirected, "seen:{day}").unwrap(),
        "this EXPIRE names `shown:{day}`, which nothing writes"
    );
}

#[test]
fn a_key_may_outlive_its_owner() {
    let code = "def f(job):\n    r.set(f'job:{job}', 1, ex=60)\n    r.rpush(f'job:{job}:log', 1)";
    assert_eq!(contradiction(code, "job:{job}:log").unwrap(), "`job:{job}` expires, and leaves this key behind");
}

#[test]
fn one_caller_may_break_the_habit_of_the_others() {
    let among = |others: &[&str]| {
        let timed: String = others.iter().map(|it| format!("def {it}(n): put(f'{it}:{{n}}', 60)\n")).collect();
        let code = format!("def put(key, ttl=None): r.set(key, 1, ex=ttl)\n{timed}def z(n): put(f'odd:{{n}}')");
        contradiction(&code, "odd:{n}")
    };
    assert_eq!(among(&["cart", "page", "seat", "user"]).unwrap(), "4 other callers give this write a TTL");
    assert_eq!(among(&["cart"]), None);
}
