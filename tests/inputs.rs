//! Ordinary files saved in other ways, and files past the limits.

mod common;

use common::{keylint, project, report, write};

const PYTHON: &str = "import redis\ndb = redis.Redis()\n# 用户\ndef save(uid, v):\n    db.set(f\"café:{uid}\", v)\n";
const RUST: &str = "use redis::Commands;\n// 用户\nfn save(c: &mut redis::Connection, uid: u64) {\n\n    let _: () = c.set(format!(\"café:{uid}\"), 1).unwrap();\n}\n";

#[test]
fn however_a_file_is_saved_it_gives_the_same_finding() {
    let utf16: Vec<u8> = format!("\u{feff}{PYTHON}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> = PYTHON
        .replace("import redis", "# coding: latin-1")
        .replace("db = redis.Redis()\n# 用户", "import redis\ndb = redis.Redis()")
        .chars()
        .map(|c| c as u8)
        .collect();
    let mut variants = vec![
        ("a.py", utf16),
        ("a.py", latin),
        ("a.py", format!("{PYTHON}def later(:\n").into()),
        ("a.py", PYTHON.replace('\n', "\r").into()),
    ];
    for (name, text) in [("a.py", PYTHON), ("a.rs", RUST)] {
        let saved = [
            text.to_owned(),
            text.replace('\n', "\r\n"),
            format!("\u{feff}{text}"),
            text.replace("    ", "\t").trim_end().to_owned(),
        ];
        variants.extend(saved.map(|text| (name, text.into_bytes())));
    }
    for (name, bytes) in variants {
        let folder = project(&[]);
        write(&folder.path().join(name), &bytes);
        let finding = &report(folder.path(), &["check"])["findings"][0];
        assert_eq!(
            (&finding["key"], &finding["line"]),
            (&"café:{uid}".into(), &5.into()),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_file_past_a_limit_is_named_and_the_rest_is_checked() {
    let indented: String = (0..600).map(|depth| format!("{}if x:\n", " ".repeat(depth))).collect();
    for (name, body, reason) in [
        ("x.py", indented, "indented more than 100"),
        ("x.py", format!("x = {}{}", "(".repeat(9000), ")".repeat(9000)), "brackets nested"),
        ("x.py", format!("redis.Redis().get('a'{})", " + k".repeat(5000)), "nested more than"),
        ("x.py", "x = 1\n".repeat(800_000), "larger than 4 MiB"),
        ("x.rs", format!("type T = {}u8{};", "Vec<".repeat(5000), ">".repeat(5000)), "too deeply"),
        ("x.rs", format!("fn f() {}{}", "{".repeat(9000), "}".repeat(9000)), "too deeply"),
        ("x.rs", format!("fn f() {{ {}x }}", "!".repeat(90_000)), "too deeply"),
        ("x.rs", format!("fn f() {{ {}x }}", "|a, b| ".repeat(20_000)), "too deeply"),
        ("x.rs", format!("fn f() {{ {} {{}} }}", "if a {} else ".repeat(20_000)), "too deeply"),
        ("x.rs", "fn later( {".to_owned(), "syntax error"),
    ] {
        let header = if name == "x.py" { "import redis\n" } else { "use redis::Commands;\n" };
        let found = report(project(&[("a.py", PYTHON), (name, &format!("{header}{body}"))]).path(), &["check"]);
        assert_eq!(found["findings"][0]["path"], "a.py");
        assert!(
            found["skipped"][0]["reason"].as_str().is_some_and(|it| it.contains(reason)),
            "{reason}: {}",
            found["skipped"]
        );
    }
}

#[test]
fn nesting_just_inside_the_limits_fits_the_stack() {
    let blocks = format!(
        "{RUST}fn f() {}{}\ntype T = {}u8{};",
        "{".repeat(300),
        "}".repeat(300),
        "Vec<".repeat(500),
        ">".repeat(500)
    );
    let calls: String =
        (0..60).map(|n| format!("def f{n}(k):\n    return f{m}(k + 'a') + f{m}(k + 'b')\n", m = n + 1)).collect();
    let found = report(
        project(&[("a.rs", &blocks), ("b.py", &format!("{PYTHON}{calls}db.get(f0('k'))\n"))]).path(),
        &["check"],
    );
    assert_eq!(
        (found["findings"].as_array().unwrap().len(), found["skipped"].as_array().unwrap().len()),
        (1, 0),
        "{found}"
    );
}

#[test]
fn a_key_that_a_skipped_file_may_expire_gets_no_warning() {
    let broken = "use redis::Commands;\nfn keep(c: &mut C, id: u64) { c.expire(format!(\"café:{id}\"), 60\n";
    let ran = keylint(project(&[("a.py", PYTHON), ("b.rs", broken)]).path(), &[]);
    assert!(ran.code == 0 && ran.stderr.contains("skipped b.rs"), "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn a_very_long_line_is_cut_around_the_finding() {
    let ran = keylint(
        project(&[("a.py", &PYTHON.replace("    db.set", &format!("    pad = '{}'; db.set", "é".repeat(70_000))))])
            .path(),
        &[],
    );
    assert!(ran.stdout.contains("a.py:5:70018") && ran.stdout.len() < 2000, "{}", ran.stdout);
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_passed_over() {
    let folder = project(&[("app/a.py", PYTHON)]);
    for (target, link) in [("..", "app/up"), ("loop.py", "app/loop.py"), ("a.py", "app/same.py")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    assert_eq!(report(folder.path(), &["keys"])["keys"][0]["sites"].as_array().unwrap().len(), 1);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = project(&[("a.py", PYTHON)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_keylint"))
        .current_dir(folder.path())
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}

#[test]
fn a_key_that_doubles_in_each_class_is_given_up() {
    let class = |n: usize| {
        format!("class C{n}:\n  def __init__(s):\n    s.a = C{0}(); s.b = C{0}(); s.key = s.a.key + s.b.key\n", n + 1)
    };
    let source = format!("import redis\n{}redis.Redis().get(C0().key)\n", (0..40).map(class).collect::<String>());
    let ran = common::keylint(common::project(&[("a.py", &source)]).path(), &["check"]);
    assert!(ran.stdout.contains("1 with an unknown key"), "{}", ran.stdout);
}
