use super::ask_of;

/// Whether code in a second file ends the life of a cart, and why not.
fn verdict(path: &str, code: &str) -> (bool, Vec<String>) {
    let files = [("app.py", "def save(user_id): r.set(f'cart:{user_id}', 1)"), (path, code)];
    ask_of(&files, "cart:{user_id}", |key| {
        let clean_up = &key.evidence.clean_up;
        (clean_up.ends_key(), clean_up.dismissed.iter().map(|it| it.message.clone()).collect())
    })
}

#[test]
fn a_delete_in_ordinary_code_ends_the_key() {
    assert_eq!(verdict("shop.py", "def pay(user_id): r.delete(f'cart:{user_id}')"), (true, vec![]));
}

#[test]
fn a_delete_that_seldom_runs_is_dismissed_with_its_reason() {
    let after_error = "def pay(user_id, card):\n    try:\n        card.charge()\n    except OSError:\n        r.delete(f'cart:{user_id}')";
    let plain = "def drop(user_id): r.delete(f'cart:{user_id}')";
    for (path, code, why) in [
        ("shop.py", after_error, "runs only after an error"),
        ("shop.py", "def reset(user_id): r.delete(f'cart:{user_id}')", "runs only when the key is used again"),
        ("shop/management/commands/drop.py", plain, "runs only when an operator asks for it"),
        ("upgrade/drop.py", plain, "is in code that runs once"),
    ] {
        assert_eq!(verdict(path, code), (false, vec![format!("this DEL {why}")]), "{path}: {code}");
    }
}
