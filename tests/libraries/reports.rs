//! How a library's keys show in the commands.

use serde_json::json;

use crate::common::{keylint, project, report};

const APP: (&str, &str) =
    ("app.py", "from celery import Celery\n\napp = Celery(backend='redis://h/2', broker='amqp://h')\n");

#[test]
fn a_key_is_placed_at_the_set_up_and_marked_with_its_library() {
    let folder = project(&[APP]);
    let key = &report(folder.path(), &["keys"])["keys"][0];
    assert_eq!((&key["library"], &key["sites"][0]["line"]), (&json!("Celery"), &json!(3)));
    for arguments in [&["keys"][..], &["cost"], &["init", "--stdout"]] {
        let text = keylint(folder.path(), arguments).stdout;
        assert!(
            text.contains("celery-task-meta-{task_id}") && text.contains("Celery") && !text.contains("not seen"),
            "{text}"
        );
    }
}

#[test]
fn a_declaration_refines_a_key_and_a_url_selects_its_store() {
    let schema =
        "stores.results.db = 2\n[keys.'celery-task-meta-{id}']\nstore = 'results'\nrate = '1000/day'\nvalue = 500";
    let folder = project(&[APP, ("keylint.toml", schema)]);
    let keys = &report(folder.path(), &["cost"])["keys"];
    assert_eq!(keys.as_array().unwrap().len(), 1);
    assert_eq!(
        [&keys[0]["count"], &keys[0]["store"], &keys[0]["assumed"]],
        [&json!(1000), &json!("results"), &json!([])]
    );
    assert_eq!(report(folder.path(), &["check"])["findings"], json!([]));
}

#[test]
fn a_library_whose_store_is_not_known_is_named_as_unseen() {
    let summary = |broker: &str| {
        let code = format!("import os, redis, celery, saq\napp = celery.Celery(broker={broker})\n");
        keylint(project(&[("app.py", &code)]).path(), &["check"]).stdout
    };
    assert!(summary("os.environ['BROKER']").contains("Celery and SAQ may write"));
    assert!(summary("'amqp://h'").contains("that SAQ may write"));
}
