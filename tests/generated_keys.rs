//! Generates Python programs that build keys, and holds what they really build against what keylint infers.

mod common;

use std::collections::BTreeSet;
use std::process::Command;

use common::{project, report};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regex::Regex;

/// Stands in for redis-py, and prints each key.
const RECORDER: &str = "class Redis:\n    def set(self, key, value):\n        print(key)\n";

/// What the programs are given for the id. It reads as a placeholder, so a printed key is its own pattern.
const ID: &str = "{}";

/// Expressions for `A`, a separator `S`, then `B`.
const JOINS: &[&str] = &[
    "(A + 'S' + B)",
    "('%sS%s' % (A, B))",
    "('%(b)sS%(a)s' % {'a': B, 'b': A})",
    "'{}S{}'.format(A, B)",
    "'{1}S{0}'.format(B, A)",
    "'{a}S{b}'.format(b=B, a=A)",
    "'S'.join([A, B])",
    "'S'.join(str(part) for part in (A, B))",
    "(lambda a, b: f'{a}S{b}')(A, B)",
    "'<a>S'.replace('<a>', A) + B",
    "b'S'.join([(A).encode(), (B).encode()]).decode()",
    "joined(A, B, separator='S')",
    "grown(A, 'S', B)",
    "Pair(A, B).key('S')",
];

/// Expressions that give `A` back.
const DETOURS: &[&str] = &[
    "str(A)",
    "same(A)",
    "decorated(A)",
    "closure(A)()",
    "Box(A).value",
    "Child(A).shown",
    "str(Box(A))",
    "Record(name=A).name",
    "{'key': A}['key']",
    "{'key': A}.get('key')",
    "['other', A][1]",
    "(A if True else 'other')",
    "(None or A)",
    "keyword(**{'value': A})",
];

const HELPERS: &str = "
import dataclasses, enum, functools

CONSTANT = 'constant'

class Kind(enum.Enum):
    FIRST = 'first'

def same(value):
    return value

def keyword(other='other', *, value):
    return value

def joined(*parts, separator=':'):
    return separator.join(parts)

def grown(*parts):
    key = ''
    for part in parts:
        key += part
    return key

def closure(value):
    def inner():
        return value
    return inner

def passing(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper

@passing
def decorated(value):
    return value

class Box:
    label = 'box'

    def __init__(self, value):
        self.value = value

    def __str__(self):
        return self.value

    @classmethod
    def name(cls):
        return cls.label

class Child(Box):
    label = 'child'

    def __init__(self, value):
        super().__init__(value)

    @property
    def shown(self):
        return self.value

class Pair:
    def __init__(self, left, right):
        self.left, self.right = left, right

    def key(self, separator):
        return f'{self.left}{separator}{self.right}'

@dataclasses.dataclass
class Record:
    name: str
";

/// Source text that evaluates to a string.
fn expression() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        2 => "[g-z]{1,6}".prop_map(|text| format!("'{text}'")),
        2 => Just("uid".to_owned()),
        1 => prop::sample::select(&["CONSTANT", "Kind.FIRST.value", "Box.label", "Child.name()"]).prop_map(String::from),
    ];
    leaf.prop_recursive(4, 12, 2, |inner| {
        let separator = prop::sample::select(&[":", "/", "-"]);
        prop_oneof![
            (prop::sample::select(JOINS), inner.clone(), separator, inner.clone())
                .prop_map(|(form, a, separator, b)| filled(form, &a, separator, &b)),
            (prop::sample::select(DETOURS), inner).prop_map(|(form, a)| filled(form, &a, "", "")),
        ]
    })
}

fn filled(form: &str, a: &str, separator: &str, b: &str) -> String {
    // `B` also starts `Box`, so a marker is a capital that no small letter follows, or any `S`.
    let mut text = String::new();
    for (at, letter) in form.char_indices() {
        let is_marker = !form[at + 1..].starts_with(char::is_lowercase);
        match letter {
            'A' if is_marker => text.push_str(a),
            'B' if is_marker => text.push_str(b),
            'S' => text.push_str(separator),
            _ => text.push(letter),
        }
    }
    text
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(0x6b65_796c),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    #[ignore = "needs python3"]
    fn inferred_patterns_are_the_keys_that_python_builds(keys in prop::collection::vec(expression(), 1..12)) {
        let mut main = "import sys\nimport redis\nfrom helpers import *\n\nclient = redis.Redis()\n".to_owned();
        main += "\ndef write(uid):\n";
        for (key, letter) in keys.iter().zip('a'..) {
            main += &format!("    client.set('{letter}:' + {key}, 1)\n");
        }
        main += "\nwrite(sys.argv[1])\n";
        let folder = project(&[("main.py", &main), ("helpers.py", HELPERS), ("keylint.toml", "")]);
        let library = project(&[("redis.py", RECORDER)]);

        let mut python = Command::new("python3");
        python.args(["-S", "-B", "main.py", ID]).current_dir(folder.path()).env("PYTHONPATH", library.path());
        let output = python.output().unwrap();
        prop_assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let real: BTreeSet<_> = String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect();

        let placeholder = Regex::new(r"\{[^}]*\}").unwrap();
        let inferred = report(folder.path(), &["keys"]);
        let patterns = inferred["keys"].as_array().unwrap().iter().map(|key| key["pattern"].as_str().unwrap());
        let patterns: BTreeSet<_> = patterns.map(|pattern| placeholder.replace_all(pattern, ID).into_owned()).collect();
        prop_assert_eq!(patterns, real);
    }
}
