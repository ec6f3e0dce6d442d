//! Where keylint loses track it says so, and a warning that the gap may answer becomes info.

use crate::common::{keylint, project, report};
use crate::{items, shape, text};

const LEAKS: &str = "import redis, vendor
r = redis.Redis()
def save(uid):
    r.set(f'cart:{uid}', 1)
    r.set(f'visit:{uid}', 1)
";

/// Requires a gap with this cause, which concerns the carts and not the visits.
#[track_caller]
fn check(more: &str, others: &[(&str, &str)], cause: &str) {
    let source = format!("{LEAKS}{more}");
    let folder = project(&[&[("a.py", source.as_str())], others].concat());
    let found = report(folder.path(), &["check", "--select", "missing-ttl"]);
    let verdicts: Vec<_> =
        items(&found["findings"]).map(|it| format!("{} {}", shape(&it["key"]), text(&it["severity"]))).collect();
    assert_eq!(verdicts, ["cart:{} info", "visit:{} warning"]);

    let gap = items(&found["gaps"]).find(|gap| text(&gap["cause"]).contains(cause) && gap["keys"][0].is_string());
    let gap = gap.unwrap_or_else(|| panic!("{}", found["gaps"]));
    assert!(text(&found["findings"][0]["help"]).contains(&format!("{}:{}", text(&gap["path"]), gap["line"])));
    assert_eq!(report(folder.path(), &["keys"])["gaps"], found["gaps"]);
    assert!(keylint(folder.path(), &["check"]).stdout.contains("Lost track at "));
}

#[test]
fn a_client_that_is_handed_to_unknown_code() {
    check("def end(uid):\n    vendor.tidy(r, f'cart:{uid}')", &[], "a client is handed");
}

#[test]
fn a_key_that_is_stored_in_another() {
    check("def note(uid):\n    r.set('last', f'cart:{uid}')", &[], "stored as a value");
}

#[test]
fn a_script_that_cannot_be_read() {
    check("def end(uid):\n    r.evalsha(vendor.sha(), 1, f'cart:{uid}')", &[], "script");
}

#[test]
fn a_command_whose_name_is_unknown() {
    check("def end(uid):\n    r.execute_command(vendor.verb(), f'cart:{uid}')", &[], "name of this command");
}

#[test]
fn a_file_with_a_syntax_error() {
    check(
        "",
        &[("b.py", "import redis\nr = redis.Redis()\ndef end(uid):\n    r.delete(cart $ ?)\n")],
        "could not be read",
    );
}

#[test]
fn a_chain_of_wrappers_past_the_limit() {
    let chain: String = (0..80).map(|n| format!("def w{}(key):\n    w{n}(key)\n", n + 1)).collect();
    check(&format!("def w0(key):\n    r.delete(key)\n{chain}def end(uid):\n    w80(f'cart:{{uid}}')"), &[], "too deep");
}

#[test]
fn a_configured_level_does_not_raise_a_finding_behind_a_gap() {
    let source = format!("{LEAKS}def end(uid):\n    vendor.tidy(r, f'cart:{{uid}}')");
    let folder = project(&[("a.py", &source), ("keylint.toml", "[rules]\nmissing-ttl = \"error\"")]);
    let found = report(folder.path(), &["check", "--select", "missing-ttl"]);
    assert_eq!(items(&found["findings"]).map(|it| text(&it["severity"])).collect::<Vec<_>>(), ["info", "error"]);
}

#[test]
fn code_that_is_followed_to_its_end_has_no_gap() {
    let folder = project(&[("a.py", &format!("{LEAKS}    vendor.fetch(f'https://shop/{{uid}}')"))]);
    let found = report(folder.path(), &["check"]);
    assert_eq!((items(&found["gaps"]).count(), items(&found["unread_languages"]).count()), (0, 0));
    assert!(!keylint(folder.path(), &["check"]).stdout.contains("gap"));
}

#[test]
fn another_language_that_uses_a_client_is_named() {
    let client = "const Redis = require('ioredis');";
    let folder =
        project(&[("a.py", LEAKS), ("web/a.js", client), ("web/a.go", "package web"), ("node_modules/a.ts", client)]);
    for command in ["check", "keys"] {
        assert_eq!(report(folder.path(), &[command])["unread_languages"], serde_json::json!(["JavaScript"]));
        assert!(keylint(folder.path(), &[command]).stdout.contains("Code in JavaScript uses Redis too"));
    }
}

fn causes(files: &[(&str, &str)]) -> Vec<String> {
    items(&report(project(files).path(), &["keys"])["gaps"]).map(|gap| text(&gap["cause"]).to_owned()).collect()
}

#[test]
fn holders_past_the_last_hop() {
    let holder = |n: usize| format!("class H{}:\n    def __init__(self):\n        self.client = H{n}()\n", n + 1);
    let users: Vec<_> = (0..30).map(|n| format!("x{n}.py")).collect();
    let holders: String = (0..9).map(holder).collect();
    let source = "import redis\nclass H0:\n    def __init__(self):\n        self.client = redis.Redis()\n";
    let outer = format!("from a import H0\n{holders}");
    let mut files = vec![("a.py", source), ("b.py", &outer)];
    // With so many users of its name, the field is followed class by class.
    files.extend(users.iter().map(|name| (name.as_str(), "def f(x):\n    return x.client\n")));
    assert!(causes(&files).iter().any(|cause| cause.contains("too many other objects")), "{:?}", causes(&files));
}

#[test]
fn a_class_with_subclasses_past_the_limit() {
    let base = "import redis
r = redis.Redis()
class Base:
    kind = 'base'
    def save(self, uid):
        r.set(f'{self.kind}:{uid}', 1)
";
    let with = |count: usize| {
        let subclasses: String = (0..count).map(|n| format!("class S{n}(Base):\n    kind = 's{n}x'\n")).collect();
        causes(&[("a.py", &format!("{base}{subclasses}"))])
    };
    assert_eq!(with(3), [""; 0]);
    assert!(with(300).iter().any(|cause| cause.contains("too many subclasses")));
    let subclasses: String = (0..300).map(|n| format!("class S{n}(Base):\n    kind = 's{n}x'\n")).collect();
    let keys =
        crate::common::report(crate::common::project(&[("a.py", &format!("{base}{subclasses}"))]).path(), &["keys"]);
    assert_eq!(keys["keys"].as_array().unwrap().len(), 301);
}

#[test]
fn macros_nested_past_the_limit() {
    let with = |depth: usize| {
        let outer: String =
            (0..depth).map(|n| format!("macro_rules! m{} {{ ($c:expr) => {{ m{n}!($c) }} }}\n", n + 1)).collect();
        let source = format!(
            "use redis::Commands;
macro_rules! m0 {{ ($c:expr) => {{ $c.del(\"cart\") }} }}
{outer}fn end(con: &mut redis::Connection) {{ m{depth}!(con); }}"
        );
        causes(&[("src/lib.rs", &source)])
    };
    assert_eq!(with(2), [""; 0]);
    assert_eq!(with(6), ["a client is handed to code that cannot be followed"]);
}

#[test]
fn a_key_that_goes_to_a_function_in_a_greenlet_is_followed() {
    let more = "def drop(key):\n    r.delete(key)\ndef end(uid):\n    vendor.spawn(drop, f'cart:{uid}')";
    assert_eq!(causes(&[("a.py", &format!("{LEAKS}{more}"))]), [""; 0]);
}

#[test]
fn a_macro_from_another_file_that_is_given_a_client() {
    let source = r#"use redis::Commands;
fn add(con: &mut redis::Connection, id: u64) { let _: () = con.rpush("pages", id).unwrap(); }
fn peek(con: &mut redis::Connection) -> u64 { con.lindex("pages", 0).unwrap() }
fn work(con: &mut redis::Connection) { drain!(con, "pages"); }"#;
    let found = report(project(&[("src/lib.rs", source)]).path(), &["check"]);
    assert_eq!(items(&found["findings"]).map(|it| text(&it["severity"])).collect::<Vec<_>>(), ["info"]);
    assert_eq!(found["gaps"][0]["keys"][0], "pages");
}
