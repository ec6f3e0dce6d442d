//! Which Hash a group of Strings goes into.

use redis::Commands;
use tempfile::TempDir;

use crate::common::{Server, keylint, project, report};
use crate::script::{Script, assert_says};

/// A person's three Strings and a product's, with `FIELD` standing for each attribute.
fn two_entities(person: &str, product: &str, more: &str) -> TempDir {
    let writes = |pattern: &str, fields: [&str; 3], ttl: u32| {
        fields.map(|field| format!("    r.set(f'{}', text, ex={ttl})\n", pattern.replace("FIELD", field))).concat()
    };
    let code = format!(
        "import redis\nr = redis.Redis()\ndef f(user_id, id, text):\n{}def g(sku, id, text):\n{}    {more}\n",
        writes(person, ["name", "mail", "age"], 4000),
        writes(product, ["price", "stock", "title"], 9000),
    );
    project(&[("app.py", &code)])
}

#[test]
fn check_cost_and_migrate_give_each_entity_its_own_hash() {
    for (person, product, more, names) in [
        ("FIELD:{user_id}", "FIELD:{sku}", "", ["sku:{sku}", "user:{user_id}"]),
        ("app:FIELD:{user_id}", "app:FIELD:{sku}", "", ["app:sku:{sku}", "app:user:{user_id}"]),
        ("FIELD:{id}", "FIELD:{id}", "", ["id-age:{id}", "id-price:{id}"]),
        ("FIELD:{user_id}", "FIELD:{sku}", "r.lpush(f'sku:{sku}', 1)", ["sku-price:{sku}", "user:{user_id}"]),
    ] {
        let folder = two_entities(person, product, more);
        let (check, cost) = (keylint(folder.path(), &["check"]).stdout, report(folder.path(), &["cost"]));
        let changes = cost["stores"][0]["changes"].as_array().unwrap();
        for name in names {
            assert!(check.contains(&format!("one Hash, `{name}`")), "{name}: {check}");
            assert!(changes.iter().any(|it| it["kind"] == "merge-strings" && it["subject"] == name), "{name}");
            let (prefix, _) = name.split_once('{').unwrap();
            assert!(Script::new(folder.path(), &[name]).text.contains(&format!("HASH = b\"{prefix}%b\"")));
        }
    }
}

#[test]
fn a_name_that_is_shared_or_does_not_fit_is_refused() {
    let folder = two_entities("a:{id}:{text}:FIELD", "a:{id}:{text}:FIELD", "r.lrange(f'log:{id}:{text}', 0, 1)");
    for (options, cause) in [
        (&[][..], "which is in another group"),
        (&["--into", "a:{x}:{y}"], "which is in another group"),
        (&["--into", "log:{id}:{text}"], "that is a List already"),
        (&["--into", "a:{id}:{text}:price"], "that is a String already"),
        (&["--into", "a:{id}:x{text}:mail"], "could be one of the Strings"),
        (&["--into", "b:{id}"], "must have the placeholders"),
        (&["--into", "b:{text}:{id}"], "in the same order"),
        (&["--into", "{id}:{text}"], "no fixed text"),
        (&["--into", "b:{id}:{text}", "--ttl", "1d"], "cannot be used with"),
    ] {
        let ran = keylint(folder.path(), &[&["migrate", "a:{id}:{text}:name"], options].concat());
        assert_says(&ran, 2, &[cause]);
        assert_eq!(ran.stdout, "");
    }
}

#[test]
#[ignore = "needs redis-server and redis-py"]
fn entities_with_the_same_id_stay_apart() {
    let (folder, server) = (two_entities("FIELD:{user_id}", "FIELD:{sku}", ""), Server::start(&[]));
    let mut connection = server.connect();
    for key in ["name:7", "price:7"] {
        connection.set_ex::<_, _, ()>(key, "x", 600).unwrap();
    }
    for arguments in [&["name:{id}"][..], &["price:{id}", "--into", "product:{id}"]] {
        assert_says(&Script::new(folder.path(), arguments).run(&server.url(), &[]), 0, &["Entities moved: 1\n"]);
    }
    let fields = ["user:7", "product:7"].map(|key| connection.hkeys::<_, Vec<String>>(key).unwrap());
    assert_eq!(fields, [["name"], ["price"]]);
}
