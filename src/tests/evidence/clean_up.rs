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

#[test]
fn removing_other_fields_before_a_write_is_no_reset() {
    let drains = |removed: &str| {
        let code = format!("def note(new_id, old_id):\n    r.hdel('seen', {removed})\n    r.hset('seen', new_id, 1)");
        super::ask(&code, "seen", |key| key.evidence.clean_up.drain.is_some())
    };
    assert!(drains("old_id") && !drains("new_id"));
}

#[test]
fn a_listener_that_leaves_does_not_end_a_stream() {
    let ends = |hand_on: &str| {
        let code = format!(
            "def send(task_id, text): r.xadd(f'task:{{task_id}}', {{'text': text}})
def listen(task_id):
    try:
        {hand_on} r.xread({{f'task:{{task_id}}': 0}})
    finally:
        r.delete(f'task:{{task_id}}')"
        );
        super::ask(&code, "task:{task_id}", |key| key.evidence.clean_up.ends_key())
    };
    assert!(ends("return") && !ends("yield"));
}

#[test]
fn removing_one_field_of_a_record_leaves_the_record() {
    let ends = |removed: &str| {
        let code = format!(
            "def save(order_id): r.hset(f'order:{{order_id}}', mapping={{'state': 1, 'error': 2}})
def clear(order_id): r.hdel(f'order:{{order_id}}', {removed})"
        );
        super::ask(&code, "order:{order_id}", |key| key.evidence.clean_up.ends_key())
    };
    assert!(ends("'state', 'error'") && !ends("'error'"));
}

#[test]
fn a_family_with_a_word_of_its_own_cleans_up_only_itself() {
    let code = "def save(order_id): r.hset(f'shop:tx_data:{order_id}', 'state', 1)
class Registry:
    def add(self, order_id): r.hset(f'{self.namespace}:tx_list', order_id, 1)
    def drop(self, order_id): r.hdel(f'{self.namespace}:tx_list', order_id)";
    assert!(!super::ask(code, "shop:tx_data:{order_id}", |key| key.evidence.clean_up.ends_key()));
}
