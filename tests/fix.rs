//! `--fix` and `--diff`.

mod common;

use common::{keylint, project, report, write};

const PYTHON: &str = "import redis\ndb = redis.Redis()\ndef save(uid, v):\n";
const RUST: &str = "use redis::Commands;\nfn save(con: &mut redis::Connection, id: u64) -> redis::RedisResult<()> {\n    let key = format!(\"a:{id}\");\n";

/// Fixes a file, and returns it with whether the result is clean.
fn fixed(name: &str, text: &str) -> (String, bool) {
    let folder = project(&[(name, text)]);
    keylint(folder.path(), &["check", "--fix"]);
    let again = report(folder.path(), &["check"]);
    let is_clean = again["findings"].as_array().unwrap().is_empty() && again["skipped"].as_array().unwrap().is_empty();
    (std::fs::read_to_string(folder.path().join(name)).unwrap(), is_clean)
}

#[test]
fn each_fix_leaves_clean_code() {
    for (before, after) in [
        ("    db.hmset('conf', {'a': 1, 'b': v})\n", "    db.hset('conf', mapping={'a': 1, 'b': v})\n"),
        ("    db.set(f'a:{uid}', v)\n    db.expire(f'a:{uid}', 60)\n", "    db.set(f'a:{uid}', v, ex=60)\n"),
        ("    db.expire(f'a:{uid}', 60)\n    db.set(f'a:{uid}', v)\n", "    db.set(f'a:{uid}', v, ex=60)\n"),
        ("    db.get('a')  # keylint: ignore[missing-ttl] once needed\n", "    db.get('a')\n"),
        (
            "    # keylint: ignore[missing-ttl, keys-command] kept\n    db.set(f'a:{uid}', v)\n",
            "    # keylint: ignore[missing-ttl] kept\n    db.set(f'a:{uid}', v)\n",
        ),
    ] {
        assert_eq!(fixed("a.py", &format!("{PYTHON}{before}")), (format!("{PYTHON}{after}"), true));
    }
    let before =
        format!("{RUST}    let _: () = con.set(&key, 1)?;\n    let _: () = con.expire(&key, 60)?;\n    Ok(())\n}}\n");
    assert_eq!(
        fixed("a.rs", &before),
        (format!("{RUST}    let _: () = con.set_ex(&key, 1, 60)?;\n    Ok(())\n}}\n"), true)
    );
}

#[test]
fn what_could_change_the_meaning_is_left_alone() {
    for body in [
        "    return db.hmset('conf', {'a': 1, 'b': v})\n",
        "    db.set(f'a:{uid}', 1)\n    db.expire(f'a:{uid}', v)\n",
        "    db.set(f'a:{uid}', 1)\n    if v:\n        db.expire(f'a:{uid}', 60)\n",
        "    db.set(f'a:{uid}', 1)\n    db.expire(f'a:{uid}', 60)  # a remark\n",
    ] {
        assert_eq!(fixed("a.py", &format!("{PYTHON}{body}")), (format!("{PYTHON}{body}"), false));
    }
}

#[test]
fn line_ends_the_byte_order_mark_and_permissions_survive() {
    let saved = |body: &str| format!("\u{feff}{PYTHON}{body}").replace('\n', "\r\n");
    let folder = project(&[("a.py", &saved("    db.set(f'é:{uid}', v)\n    db.expire(f'é:{uid}', 60)\n"))]);
    let path = folder.path().join("a.py");
    #[cfg(unix)]
    std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o751)).unwrap();
    let permissions = path.metadata().unwrap().permissions();
    assert_eq!(keylint(folder.path(), &["check", "--fix"]).code, 0);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), saved("    db.set(f'é:{uid}', v, ex=60)\n"));
    assert_eq!(path.metadata().unwrap().permissions(), permissions);
}

#[test]
fn a_file_that_did_not_decode_cleanly_is_not_touched() {
    let (folder, bytes) = (project(&[]), [PYTHON.as_bytes(), b"    db.hmset('conf', {'a': 1})\n# \xff\n"].concat());
    write(&folder.path().join("a.py"), &bytes);
    assert!(keylint(folder.path(), &["check", "--fix"]).stderr.contains("not fixed: a.py"));
    assert_eq!(std::fs::read(folder.path().join("a.py")).unwrap(), bytes);
}

#[test]
fn diff_shows_the_fix_and_changes_nothing() {
    let text = format!("{PYTHON}    db.hmset('conf', v)\n");
    let folder = project(&[("a.py", &text)]);
    let ran = keylint(folder.path(), &["check", "--diff"]);
    assert!(
        ran.code == 1 && ran.stdout.contains("--- a/a.py") && ran.stdout.contains("+    db.hset('conf', mapping=v)"),
        "{}",
        ran.stdout
    );
    assert_eq!(std::fs::read_to_string(folder.path().join("a.py")).unwrap(), text);
}
