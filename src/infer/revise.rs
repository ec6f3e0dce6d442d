//! Brings an exploration up to date after an edit, by running again only the roots that met an edited function.
//!
//! What the edit does to the value of a field or a parameter elsewhere is not followed, so the result is provisional.

use std::mem::take;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::client::Client;
use super::edit::Edit;
use super::machine::Machine;
use super::reach::Task;
use super::roots::Explorer;
use super::search::Unit;
use super::value::{ItemId, Value};
use crate::clients::Library;
use crate::ir::Name;
use crate::lang::words::WordHash;

/// What a machine has learnt about which code reaches Redis, without the values that tie it to one program.
#[derive(Default)]
pub(crate) struct Exploration {
    explorer: Explorer,
    hot: FxHashSet<ItemId>,
    closed: FxHashSet<ItemId>,
    hot_names: FxHashSet<(Unit, WordHash)>,
    hot_fields: FxHashSet<(Unit, Name)>,
    methods: FxHashMap<(Unit, Name), Vec<ItemId>>,
    loose: Vec<((Unit, Name), Library)>,
    /// What the last full run took.
    pub steps: u64,
}

impl Exploration {
    pub(super) fn of(explorer: Explorer, machine: &mut Machine, steps: u64) -> Self {
        let library = |value: &Value| if let Value::Client(client) = value { Some(client.library) } else { None };
        let loose = machine.receivers.loose.drain().filter_map(|(name, value)| Some((name, value.find(1, &library)?)));
        Self {
            explorer,
            loose: loose.collect(),
            hot: take(&mut machine.hot),
            closed: take(&mut machine.economy.closed),
            hot_names: take(&mut machine.hot_names),
            hot_fields: take(&mut machine.hot_fields),
            methods: take(&mut machine.receivers.methods),
            steps,
        }
    }

    /// Teaches a new machine, and returns the explorer with the affected roots in its queue.
    pub(super) fn resume(self, machine: &mut Machine, edit: &Edit) -> Explorer {
        let Self { mut explorer, hot, closed, hot_names, hot_fields, mut methods, loose, .. } = self;
        let affected: Vec<_> = explorer
            .outcomes
            .iter()
            .filter(|(_, outcome)| edit.before.iter().any(|function| outcome.met.binary_search(function).is_ok()))
            .filter_map(|(&root, _)| edit.item(root))
            .collect();
        explorer.follow(edit);
        methods.values_mut().for_each(|known| *known = moved(take(known), edit));
        (machine.hot, machine.economy.closed) = (moved(hot, edit), moved(closed, edit));
        (machine.hot_names, machine.hot_fields, machine.receivers.methods) = (hot_names, hot_fields, methods);
        machine.receivers.loose.extend(loose.into_iter().map(|(name, it)| (name, Value::Client(Client::new(it)))));
        for root in edit.after.iter().copied().chain(affected) {
            machine.economy.closed.remove(&root);
            machine.hot.insert(root);
            let hops = *explorer.reach.queued.entry(Task::Function(root)).or_insert(0);
            if explorer.stale.insert(root) {
                explorer.reach.queue.push_back((Task::Function(root), hops));
            }
        }
        explorer
    }
}

impl Explorer {
    fn follow(&mut self, edit: &Edit) {
        let outcomes = take(&mut self.outcomes).into_iter().filter_map(|(root, mut outcome)| {
            (outcome.entered, outcome.met) = (moved(outcome.entered, edit), moved(outcome.met, edit));
            if !outcome.trace.accesses.is_empty() {
                outcome.trace = Arc::new(edit.trace(&outcome.trace));
            }
            Some((edit.item(root)?, outcome))
        });
        self.outcomes = outcomes.collect();
        let callees = take(&mut self.passed_over).into_iter();
        self.passed_over =
            callees.filter_map(|(callee, roots)| Some((edit.item(callee)?, moved(roots, edit)))).collect();
        (self.effective, self.standing) =
            (moved(take(&mut self.effective), edit), moved(take(&mut self.standing), edit));
        self.failures.retain(|(file, _)| *file != edit.file);
        self.reach.follow(edit);
    }
}

fn moved<C: IntoIterator<Item = ItemId> + FromIterator<ItemId>>(items: C, edit: &Edit) -> C {
    items.into_iter().filter_map(|item| edit.item(item)).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::analysis::{Analysis, Options, on_large_stack};
    use crate::project::Project;
    use crate::workspace::Workspace;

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
        let places = |it: &crate::finding::Finding| it.related.iter().map(|it| it.span).collect::<Vec<_>>();
        analysis.findings.iter().map(|it| format!("{} {:?} {:?}", it.message, it.span, places(it))).collect()
    }

    /// The findings before the edit, and after it by the quick way and by the full one.
    fn around_edit(from: &str, to: &str) -> (Vec<String>, Option<Vec<String>>, Vec<String>) {
        let (mut project, options) = (Project::new("/project".into()), Options::default());
        project.set_text(Path::new("views.py"), VIEWS);
        let [before, after] = [STORE, &STORE.replacen(from, to, 1)].map(|text| {
            project.set_text(Path::new("store.py"), text);
            Workspace::of_project(project.clone(), &options).ok().unwrap()
        });
        on_large_stack(|| {
            let mut first = Analysis::run(before, &options, None, &|| false);
            let quick = first.revised(after.clone(), &options);
            (findings(&first), quick.as_ref().map(findings), findings(&Analysis::run(after, &options, None, &|| false)))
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
}
