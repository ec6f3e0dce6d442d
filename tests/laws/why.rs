//! `keys --why`.

use crate::common::{Ran, keylint, project};

const SOURCE: &str = "import redis, vendor
r = redis.Redis()
def put(key):
    r.set(key, 1, ex=60)
def save(uid, db):
    put(f'cart:{uid}')
    vendor.tidy(r, f'cart:{uid}')
    db.get(f'other:{uid}')
    total = uid + 1
    r.get(vendor.name())
";

fn why(place: &str) -> Ran {
    keylint(project(&[("a.py", SOURCE), ("notes.txt", "")]).path(), &["keys", "--why", place])
}

#[test]
fn each_kind_of_line_gets_an_answer() {
    let answers = [6, 7, 8, 9, 10].map(|line| why(&format!("a.py:{line}")));
    assert!(answers.iter().all(|answer| answer.code == 0));
    insta::assert_snapshot!(answers.map(|answer| answer.stdout).join("\n"));
}

#[test]
fn a_bad_place_is_an_error_that_names_the_cause() {
    for (place, cause) in [
        ("a.py", "a file and a line"),
        ("a.py:0", "a file and a line"),
        ("a.py:99", "has no line 99"),
        ("b.py:1", "cannot open"),
        ("notes.txt:1", "not a source file"),
    ] {
        let ran = why(place);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{place}: {}", ran.stderr);
    }
}

#[test]
fn outside_a_repository_the_current_folder_is_the_project() {
    let user = "from shop.store import put\ndef save(uid):\n    put(f'cart:{uid}')\n";
    let store = "import redis\ndef put(key):\n    redis.Redis().set(key, 1)\n";
    let folder = project(&[("shop/__init__.py", ""), ("shop/views/cart.py", user), ("shop/store.py", store)]);
    let answer = keylint(folder.path(), &["keys", "--why", "shop/views/cart.py:3"]).stdout;
    assert!(answer.contains("SET cart:{uid}"), "{answer}");
}

#[test]
fn a_line_of_a_script_file_is_explained_and_is_no_gap() {
    let source = "import redis\ndef put(uid):\n    redis.Redis().eval(open('put.lua').read(), 1, f'cart:{uid}')";
    let folder = project(&[("a.py", source), ("put.lua", "redis.call('set', KEYS[1], 1)")]);
    let ran = keylint(folder.path(), &["keys", "--why", "put.lua:1"]);
    assert!(ran.stdout.contains("SET cart:{uid}") && !ran.stdout.contains("Gap"), "{}", ran.stdout);
    assert_eq!(ran.stderr, "");
}
