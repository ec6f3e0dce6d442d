//! However code is spelt, and however much of it there is, its keys are found.

use crate::common::{project, report, repository};
use crate::{entries, items, summary, text};

/// Each line of an `expected.keys` is a pattern, its type, its lifetime, and perhaps a command that is sent to it.
#[test]
fn each_spelling_gives_exactly_its_expected_keys() {
    let cases = entries(&repository("fixtures/spellings"));
    assert!(cases.len() > 20);
    for case in cases {
        let (found, listed) = (report(&case, &["keys"]), std::fs::read_to_string(case.join("expected.keys")).unwrap());
        assert_eq!(items(&found["keys"]).count(), listed.lines().count(), "{}", case.display());
        for line in listed.lines() {
            let fits = |key| {
                let with_command = |site: &serde_json::Value| format!("{} {}", summary(key), text(&site["command"]));
                summary(key) == line || items(&key["sites"]).any(|site| with_command(site) == line)
            };
            assert!(items(&found["keys"]).any(fits), "{}: {line}", case.display());
        }
    }
}

const CLIENT: &str = "import redis\nr = redis.Redis()\n";

fn keys_of(source: &str) -> Vec<String> {
    let found = report(project(&[("a.py", &format!("{CLIENT}{source}"))]).path(), &["keys"]);
    items(&found["keys"]).map(summary).collect()
}

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn a_long_helper_still_gives_its_key_and_its_ttl() {
    let filler = repeated(200, |n| format!("    a{n} = uid + {n}\n"));
    let source = format!(
        "def name(uid):\n{filler}    return 'cart-' + uid\ndef life(uid):\n{filler}    return None
def save(uid):\n    r.set(name(uid), 1, ex=life(uid))"
    );
    assert_eq!(keys_of(&source), ["cart-{} string never"]);
}

#[test]
fn a_key_is_followed_through_a_long_chain_of_helpers() {
    let chain = repeated(30, |n| format!("def f{}(uid):\n    return f{n}(uid)\n", n + 1));
    let source = format!("def f0(uid):\n    return f'cart:{{uid}}'\n{chain}def save(uid):\n    r.set(f30(uid), 1)");
    assert_eq!(keys_of(&source), ["cart:{} string never"]);
}

#[test]
fn one_function_can_send_many_keys_through_a_long_wrapper() {
    let filler = repeated(120, |n| format!("    a{n} = value + {n}\n"));
    let calls = repeated(300, |n| format!("    put(f'k{n}x:{{uid}}', 1)\n"));
    assert_eq!(
        keys_of(&format!("def put(key, value):\n{filler}    r.set(key, value)\ndef fill(uid):\n{calls}")).len(),
        300
    );
}

#[test]
fn each_of_many_constructions_gives_its_prefix() {
    let class = "class Box:\n    def __init__(self, label): self.label = label\n    def put(self, uid): r.set(f'{self.label}:{uid}', 1)\n";
    let makers = repeated(60, |n| format!("def make{n}():\n    return Box('box{n}x')\n"));
    assert_eq!(keys_of(&format!("{class}{makers}")).len(), 60);
}

#[test]
fn values_that_double_stay_bounded() {
    for doubling in
        ["x = [*x, *x]", "x = x + x", "x = [x, x]", "x = f'{x}{x}'", "x = {**x, uid: x}", "x = partial(x, x, x)"]
    {
        let lines = repeated(80, |_| format!("    {doubling}\n"));
        let source = format!(
            "from functools import partial\ndef f(uid):\n    x = [uid]\n{lines}    r.delete(x)\n    r.set(f'a:{{uid}}', x)"
        );
        assert!(keys_of(&source).iter().any(|key| key.starts_with("a:{} string")), "{doubling}");
    }
}
