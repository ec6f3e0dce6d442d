//! The quick analysis after an edit, against a full one.

use std::path::Path;

use crate::analysis::{Analysis, Options, load, on_large_stack};
use crate::index::Edit;
use crate::project::Project;
use crate::project::workspace::Workspace;

const STORE: &str = "import redis
db = redis.Redis()
def put(key, value):
    db.rpush(key, value)
class Carts:
    def add(self, uid):
        db.set(f'cart:{uid}', 1)
    def count(self, uid):
        return db.keys(f'cart:{uid}*')
";
const VIEWS: &str = "from store import put\ndef log(uid):\n    put(f'log:{uid}', 1)\n";

fn findings(analysis: &Analysis) -> Vec<String> {
    let places = |it: &crate::rules::finding::Finding| it.related.iter().map(|it| it.span).collect::<Vec<_>>();
    analysis.findings.iter().map(|it| format!("{} {:?} {:?}", it.message, it.span, places(it))).collect()
}

/// The findings before the edit, and after it by the quick way and by the full one.
fn around_edit(from: &str, to: &str) -> (Vec<String>, Option<Vec<String>>, Vec<String>) {
    let (mut project, options) = (Project::new("/project".into()), Options::default());
    project.set_text(Path::new("views.py"), VIEWS);
    let [before, after] = [STORE, &STORE.replacen(from, to, 1)].map(|text| {
        project.set_text(Path::new("store.py"), text);
        Workspace::of_project(project.clone(), &options.reading()).ok().unwrap()
    });
    on_large_stack(|| {
        let mut first = Analysis::run(before, &options);
        let program = load(after.project.clone(), Some(&first.program));
        let edit = Edit::between(&first.program, &program);
        let quick = edit.map(|edit| first.revised(edit, program, after.clone(), &options));
        (findings(&first), quick.as_ref().map(findings), findings(&Analysis::run(after, &options)))
    })
}

#[test]
fn an_edit_within_functions_gives_what_a_full_run_does() {
    for (from, to) in [
        ("value)\nclass", "value)\n    db.expire(key, 60)\nclass"),
        ("db.set(f'cart:{uid}', 1)", "db.set(f'cart:{uid}', 'é', ex=60)"),
        ("    def count", "    def drop(self, uid):\n        db.delete(f'cart:{uid}')\n    def count"),
        ("    def count(self, uid):\n        return db.keys(f'cart:{uid}*')\n", ""),
        ("class Carts", "# A comment moves what follows.\nclass Carts"),
    ] {
        let (before, quick, full) = around_edit(from, to);
        assert_ne!(before, full, "{to}");
        assert_eq!(quick, Some(full), "{to}");
    }
}

#[test]
fn an_edit_of_a_constant_needs_a_full_run() {
    assert_eq!(around_edit("Redis()", "Redis(db=2)").1, None);
}
