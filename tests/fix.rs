//! `--fix` and `--diff`.

mod common;

use common::{keylint, project, report, repository, write};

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

/// The lines that `--diff` would add for a project, and what it says on stderr.
fn added_lines(folder: &std::path::Path) -> (Vec<String>, String) {
    let ran = keylint(folder, &["check", "--diff", "--min-severity", "info"]);
    let changed = ran.stdout.lines().filter(|line| line.starts_with(['+', '-']) && !line.starts_with("--- "));
    let added: Vec<_> = changed.filter_map(|line| line.strip_prefix("+ ")).map(|line| line.trim().to_owned()).collect();
    assert_eq!(added.is_empty(), ran.stdout.is_empty(), "{}", ran.stdout);
    (added, ran.stderr)
}

#[test]
fn each_known_trap_gets_no_fix_or_a_right_one() {
    for case in repository("fixtures/faults/fixes").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let expected: &[&str] = match case.file_name().unwrap().to_str().unwrap() {
            "old-redis-rs" => &["let _: () = con.set_ex(&key, 1, HOLD as _)?;"],
            "suggestion-in-pieces" => &[
                "db.hset(f\"user:{uid}\", mapping=fields)",
                "db.set(f\"hold:{seat}\", uid, ex=300)",
                "db.expire(f\"draft:{i}\", 600)",
            ],
            _ => &[],
        };
        let (added, notes) = added_lines(&case);
        assert_eq!(added, expected, "{}", case.display());
        assert!(!notes.contains("not fixed"), "{notes}");
    }
}

#[test]
fn a_suggestion_is_one_edit_that_is_right_by_itself() {
    let case = repository("fixtures/faults/fixes/suggestion-in-pieces");
    let text = std::fs::read_to_string(case.join("m.py")).unwrap();
    let printed = keylint(&case, &["check", "--format", "rdjson", "--min-severity", "info"]).stdout;
    let printed: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let offset = |place: &serde_json::Value| {
        let [line, column] = ["line", "column"].map(|name| place[name].as_u64().unwrap() as usize - 1);
        text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
    };
    let mut mended = Vec::new();
    for diagnostic in printed["diagnostics"].as_array().unwrap() {
        let [suggestion] = diagnostic["suggestions"].as_array().unwrap().as_slice() else { continue };
        let (mut after, range) = (text.clone(), &suggestion["range"]);
        after.replace_range(offset(&range["start"])..offset(&range["end"]), suggestion["text"].as_str().unwrap());
        let left = report(project(&[("m.py", &after)]).path(), &["check"])["findings"].to_string();
        assert!(!left.contains(&diagnostic["code"]["value"].to_string()) && !left.contains("missing-ttl"), "{left}");
        mended.push(diagnostic["code"]["value"].as_str().unwrap());
    }
    assert_eq!(mended, ["deprecated-command", "non-atomic-ttl", "expire-before-write"]);
}

#[test]
fn a_fix_follows_the_syntax_and_not_the_lines() {
    for (before, after) in [
        ("    db.set(f'a:{uid}', v); db.expire(f'a:{uid}', 60)\n", "    db.set(f'a:{uid}', v, ex=60)\n"),
        (
            "    db.set(\n        f'a:{uid}',\n        (v),\n    )\n\n    db.expire(f'a:{uid}', 2 * 60)\n",
            "    db.set(\n        f'a:{uid}',\n        (v), ex=2 * 60,\n    )\n",
        ),
        (
            "    t = 60\n    db.set(f'a:{uid}', '#')\n    db.expire(f'a:{uid}', time=t)\n",
            "    t = 60\n    db.set(f'a:{uid}', '#', ex=t)\n",
        ),
        (
            "    db.set(f'a:{uid}', v)\n    db.expire(f'a:{uid}', dt.timedelta(hours=C.N))\nimport datetime as dt\nclass C: N = 2\n",
            "    db.set(f'a:{uid}', v, ex=dt.timedelta(hours=C.N))\nimport datetime as dt\nclass C: N = 2\n",
        ),
        ("    if v: db.hmset('conf', (dict(a=1)))\n", "    if v: db.hset('conf', mapping=(dict(a=1)))\n"),
        (
            &"    db.set(f'a:{uid}', v)\n    db.expire(f'a:{uid}', 60)\n".repeat(7),
            &"    db.set(f'a:{uid}', v, ex=60)\n".repeat(7),
        ),
    ] {
        assert_eq!(fixed("a.py", &format!("{PYTHON}{before}")).0, format!("{PYTHON}{after}"));
    }
}

#[test]
fn no_fix_is_offered_that_another_caller_or_version_could_not_bear() {
    let pair = |ttl: &str| format!("    db.set(f'a:{{uid}}', 1)\n    db.expire(f'a:{{uid}}', {ttl})\n");
    let hmset = "    db.hmset('conf', v)\n".to_owned();
    for (body, other) in [
        (pair("v") + "save(1, 60)\n", ("", "")),
        (format!("    t = v\n{}save(1, 60)\n", pair("t")), ("", "")),
        (pair("T") + "import os\nT = int(os.getenv('T', 60))\n", ("", "")),
        (pair("timedelta(milliseconds=500)") + "from datetime import timedelta\n", ("", "")),
        ("    db.expire(f'a:{uid}', 0)\n    db.sadd(f'a:{uid}', v)\n".to_owned(), ("", "")),
        ("    db.expire(f'a:{uid}', 60)\n    db.incr(f'a:{uid}')\n".to_owned(), ("", "")),
        ("    db.hmset(*v)\n    f = lambda: db.hmset('conf', v)\n    [db.hmset('conf', v)]\n".to_owned(), ("", "")),
        ("    put(db)\n    put(db.pipeline())\ndef put(c):\n    c.hmset('conf', {'a': 1})\n".to_owned(), ("", "")),
        (pair("T") + "T = '60'\n", ("", "")),
        (pair("c.t") + "class C:\n    t: int = 60\nc = C()\n", ("", "")),
        (pair("t()") + "def t():\n    return 60\n", ("", "")),
        ("    c = v or db\n    c.hmset('conf', {'a': 1})\n".to_owned(), ("", "")),
        (pair("T['a']") + "T = {'a': 60}\ndef change(t):\n    T['a'] = t\n", ("", "")),
        (pair("C.T") + "class C:\n    T = 60\n", ("b.py", "from a import C\ndef keep():\n    C.T = 0\n")),
        ("    db.expire(f'a:{v.pop()}', 60)\n    db.sadd(f'a:{v.pop()}', 1)\n".to_owned(), ("", "")),
        (hmset.clone(), ("requirements.txt", "flask\nredis==3.4.1\n")),
        (hmset.clone(), ("setup.py", "setup(install_requires=['archiver', 'fakeredis', 'redis-lock'])\n")),
        (hmset.clone(), ("requirements/base.txt", "redis[hiredis] >= 2.10\n")),
        (hmset.clone(), ("pyproject.toml", "[project]\ndependencies = [\"redis<3.5\"]\n")),
        (hmset.clone(), ("poetry.lock", "[[package]]\nname = \"redis\"\nversion = \"3.3.11\"\n")),
    ] {
        let folder = project(&[
            ("a.py", &format!("{PYTHON}{body}")),
            (Some(other.0).filter(|it| !it.is_empty()).unwrap_or("x"), other.1),
        ]);
        assert_eq!(added_lines(folder.path()), (Vec::new(), String::new()), "{body}{other:?}");
    }
    let folder =
        project(&[("a.py", &format!("{PYTHON}{hmset}")), ("requirements.txt", "django-redis==1.0\nredis==5.0.1\n")]);
    assert_eq!(added_lines(folder.path()).0, ["db.hset('conf', mapping=v)"]);
}

#[test]
fn a_call_is_fixed_only_if_its_receiver_is_surely_the_client() {
    let calls = "    c.set(f'a:{uid}', 1)\n    c.expire(f'a:{uid}', 60)\n    c.hmset('conf', v)\n";
    let fake =
        "class Fake:\n    def set(self, k, v): ...\n    def expire(self, k, t): ...\n    def hmset(self, k, m): ...\n";
    let added = |rest: &str| added_lines(project(&[("a.py", &format!("{PYTHON}{calls}{rest}"))]).path()).0;
    let unlike = "class Visit:\n    def set(self, k, v): ...\n    def expire(self): ...\n";
    assert_eq!(added(&format!("{unlike}c = db\n")), ["c.set(f'a:{uid}', 1, ex=60)", "c.hset('conf', mapping=v)"]);
    for rest in [
        "from vendor import connect\nc = connect()\n",
        &format!("{fake}import os\nc = db if os.getenv('URL') else Fake()\n"),
        "class Own(redis.Redis):\n    def hset(self, k, f, v): ...\nc = Own()\n",
        "class Proxy:\n    def __getattr__(self, name):\n        return getattr(db, name)\nc = Proxy()\n",
    ] {
        assert_eq!(added(rest), [""; 0], "{rest}");
    }
}

#[test]
fn rust_that_would_not_compile_is_not_written() {
    let body = |days: u8| {
        let calls = "    let _: () = con.set(&key, 1)?;\n    let _: () = con.pexpire(&key, ttl)?;\n";
        format!("{RUST}    let ttl = {days} * 86_400_000;\n{calls}    Ok(())\n}}\n")
    };
    let added = |text: &str| added_lines(project(&[("a.rs", text)]).path()).0;
    assert_eq!(added(&body(1)), ["let _: () = con.pset_ex(&key, 1, ttl as _)?;"]);
    assert_eq!(added(&body(30)), [""; 0]);
    assert_eq!(added(&body(1).replace("redis::Commands", "crate::OwnMethods")), [""; 0]);
}

#[test]
fn a_wrapper_is_no_stand_in_for_its_own_client() {
    let wrapper = "import redis\nclass Store:\n    db = redis.Redis()\n    def hmset(self, v):\n        self.db.hmset('conf', v)\n";
    assert_eq!(added_lines(project(&[("a.py", wrapper)]).path()).0, ["self.db.hset('conf', mapping=v)"]);
}

#[test]
fn a_directive_in_a_string_or_a_longer_comment_is_never_cut_out() {
    for (name, text) in [
        ("a.py", "S = '''\nreturn 1 -- keylint: ignore[missing-ttl]\n'''\n"),
        ("a.py", "def f():\n    '''Write\n    # keylint: ignore[missing-ttl]\n    '''\n"),
        ("a.rs", "/// keylint: ignore[missing-ttl]\nfn f() {}\n/* // keylint: ignore[missing-ttl] */\n"),
        ("keylint.toml", "[keys.a]\nttl = '1d'\ndoc = '''\n# keylint: ignore[missing-ttl]\n'''\n"),
    ] {
        assert_eq!(fixed(name, text).0, text);
    }
    let quoted = format!("'''\n# keylint: file-ignore[missing-ttl]\n'''\n{PYTHON}    db.set(f'a:{{uid}}', v)\n");
    assert_eq!(keylint(project(&[("a.py", &quoted)]).path(), &["check"]).code, 1);
}

#[test]
fn a_file_that_would_not_parse_is_not_written() {
    let text = format!("{PYTHON}    db.hmset('conf', v)\ndef other():\n    x = = 1\n");
    let folder = project(&[("a.py", &text), ("b.py", &format!("{PYTHON}    db.hmset('more', v)\n"))]);
    let notes = keylint(folder.path(), &["check", "--fix"]).stderr;
    assert!(
        notes.contains("not fixed: a.py, line 4: the file would not parse") && notes.contains("Fixed 1 "),
        "{notes}"
    );
    assert_eq!(std::fs::read_to_string(folder.path().join("a.py")).unwrap(), text);
}

#[test]
#[cfg(unix)]
fn the_owner_stays() {
    use std::os::unix::fs::{MetadataExt, chown};
    let folder = project(&[("a.py", &format!("{PYTHON}    db.hmset('conf', v)\n"))]);
    let path = folder.path().join("a.py");
    // Only root may give a file away. For anyone else it stays their own.
    let _ = chown(&path, Some(1234), Some(4321));
    let owner = || path.metadata().map(|it| (it.uid(), it.gid())).unwrap();
    let before = owner();
    assert!(keylint(folder.path(), &["check", "--fix"]).stderr.contains("Fixed 1 "));
    assert_eq!(owner(), before);
}

#[test]
#[cfg(unix)]
fn no_command_lets_a_name_or_a_key_steer_the_terminal() {
    let body =
        "    db.hmset('c\x1b[2J\u{9b}', v)\n    db.hset(f'k\\x1b]0;\\x07\\r:{uid}', 'f\\x1b', v)\n    db.get(v)\n";
    let strings: String = ["a", "b", "c"].map(|it| format!("    db.set(f'\\x1bu:{{uid}}:{it}', v)\n")).concat();
    let name = "a\x1b[31m\u{9b}\r.py";
    let folder = project(&[(name, &format!("{PYTHON}{body}{strings}")), ("b\x1b.rs", "use redis; fn (")]);
    let why = format!("{name}:5");
    let formats =
        ["human", "concise", "github", "markdown"].map(|it| vec!["check", "--min-severity", "info", "--format", it]);
    let others: [&[&str]; 12] = [
        &["check", "--diff"],
        &["keys"],
        &["keys", "--details"],
        &["keys", "--why", &why],
        &["keys", "--format", "markdown"],
        &["cost"],
        &["cost", "--format", "markdown"],
        &["cost", "--format", "csv"],
        &["init", "--stdout"],
        &["migrate", "x:{id}"],
        &["check", "no\x1b[0m"],
        &["check", "--fix"],
    ];
    for arguments in formats.iter().map(Vec::as_slice).chain(others) {
        let ran = keylint(folder.path(), arguments);
        let text = (ran.stdout + &ran.stderr).replace("\r\n", "\n");
        assert!(!text.is_empty() && !text.contains(|c: char| c.is_control() && c != '\n'), "{arguments:?}: {text:?}");
    }
}
