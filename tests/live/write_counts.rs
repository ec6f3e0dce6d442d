//! `verify --write-counts`.

use std::fs;

use crate::common::{Server, keylint, project, report, repository};
use crate::servers::{entry, error, fill, run, verify};

const BEFORE: &str = r#"# Our keys.
[placeholders]
uid = { count = 50 }   # accounts

# Log-ins.
[keys."session:{token}"]
count = 1_000_000  # a guess
value = { format = "json" }
ttl = "1d"

[keys."user:{uid}"]
count = { per = "uid" }
fields = { name = 5, city = "text" }  # shown in the header

[keys."inbox:{uid}"]
rate = "10/day"
elements = 50 # trimmed elsewhere
"#;

const AFTER: &str = r#"# Our keys.
[placeholders]
uid = { count = 50, bytes = 4 }   # accounts
sku = { bytes = 4 }
token = { bytes = 5 }

# Log-ins.
[keys."session:{token}"]
count = 100  # a guess
value = { format = "json", bytes = 1_200 }
ttl = "1d"

[keys."user:{uid}"]
count = { per = "uid", each = 2.0 }
fields = { name = 12, city = { bytes = 4, format = "text" } }  # shown in the header

[keys."inbox:{uid}"]
rate = "10/day"
elements = { typical = 20, max = 50 } # trimmed elsewhere
value = 45

[keys."hold:{sku}"]
count = 100
value = { bytes = 6, format = "int" }
"#;

fn shop() -> (Server, String) {
    let server = Server::start(&[]);
    let body = "local id = 1000 + n
                call('SET', 'session:t' .. id, string.rep('s', 1200), 'EX', 999)
                call('HSET', 'user:' .. id, 'name', 'Ada Lovelace', 'city', 'Oslo')
                for _ = 1, 20 do call('RPUSH', 'inbox:' .. id, string.rep('m', 44)) end";
    fill(&server, 100, body);
    // Sent as a client would, because Valkey 9.1 stores a number from a script as text.
    (1001..=1100).for_each(|id| run::<()>(&server, &format!("SET hold:{id} 123456 EX 999")));
    (server, fs::read_to_string(repository("fixtures/live/shop/shop.py")).unwrap())
}

#[test]
#[ignore = "needs redis-server"]
fn only_the_figures_change_and_comments_line_ends_and_the_byte_order_mark_stay() {
    let (server, source) = shop();
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let spelled = |text: &str| format!("{mark}{}", text.replace('\n', line_end));
        let folder = project(&[("shop.py", &source), ("keylint.toml", &spelled(BEFORE))]);
        for note in ["Wrote the measured counts", "The schema is unchanged"] {
            let ran = keylint(folder.path(), &["verify", "--url", &server.url(), "--write-counts"]);
            assert!(ran.stderr.contains(note), "{}", ran.stderr);
            assert_eq!(fs::read_to_string(folder.path().join("keylint.toml")).unwrap(), spelled(AFTER));
        }
    }
}

#[test]
#[ignore = "needs redis-server"]
fn a_new_schema_prices_what_was_measured_and_changes_no_finding() {
    let (server, source) = shop();
    let folder = project(&[("shop.py", &source)]);
    let findings = || {
        let check = report(folder.path(), &["check"]);
        check["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{} {}", it["rule"], it["key"]))
            .collect::<Vec<_>>()
    };
    let before = findings();
    let measured = verify(folder.path(), &server.url(), &["--write-counts"]);
    assert_eq!(findings(), before);

    let cost = report(folder.path(), &["cost", "--server", measured["server"].as_str().unwrap()]);
    for pattern in ["session:{token}", "user:{uid}", "hold:{sku}"] {
        let off = error(&entry(&cost, pattern)["bytes"], entry(&measured, pattern)["bytes"].as_f64().unwrap());
        assert!(off.abs() < 2.0, "{pattern}: {off}%");
    }
}

#[test]
#[ignore = "needs redis-server"]
fn each_figure_goes_to_the_file_that_declares_it() {
    let (server, source) = shop();
    let users =
        "placeholders.uid.count = 9\nkeys = { 'user:{uid}' = { count = 1, fields.name = 1, fields.city = 1 } }\n";
    let files = [
        ("shop.py", source.as_str()),
        ("keylint.toml", "#:schema ./keylint.schema.json\n"),
        ("a/users.keys.toml", users),
        ("b/same.keys.toml", "[placeholders.uid]\ncount = 9\n"),
    ];
    let folder = project(&files);
    verify(folder.path(), &server.url(), &["--write-counts"]);

    let read = |path: &str| fs::read_to_string(folder.path().join(path)).unwrap();
    assert!(read("a/users.keys.toml").contains("{ count = 100, fields.name = 12, fields.city = 4 }"));
    assert_eq!(read("b/same.keys.toml"), "[placeholders.uid]\ncount = 9\nbytes = 4\n");
    assert!(read("keylint.toml").starts_with("#:schema") && !read("keylint.toml").contains("user:"));
    assert_eq!(entry(&report(folder.path(), &["cost"]), "session:{token}")["count"], 100);
}
