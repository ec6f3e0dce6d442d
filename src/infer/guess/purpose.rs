//! What the paths of files and the names of functions say about when code runs.

use super::words::{is_one_of, starts_with_any};
use crate::base::words::name_parts;

/// Whether the code at a path runs once, or never in production.
pub(super) fn is_one_off(path: &str) -> bool {
    let words = name_parts(&path.replace(['/', '.', '-'], "_"));
    words.iter().any(|word| starts_with_any(word, "migrat upgrade backfill benchmark") || word == "bench")
}

/// Whether it runs when someone asks for it at a terminal.
pub(super) fn is_for_operators(path: &str) -> bool {
    path.contains("management/commands/")
        || path.ends_with(".py")
            && path.trim_end_matches(".py").split('/').any(|step| is_one_of(step, "scripts cli tools"))
}

/// Whether a file of this name starts an application, which a library has no need of.
pub(super) fn starts_application(file: &str) -> bool {
    is_one_of(file, "manage.py wsgi.py asgi.py main.py main.rs")
}

/// Whether a function clears the way for a new start.
pub(super) fn resets(function: &str) -> bool {
    name_parts(function).first().is_some_and(|verb| verb == "reset")
}

pub(super) fn migrates(function: &str) -> bool {
    name_parts(function).first().is_some_and(|verb| verb == "migrate")
}

pub(super) fn keeps_for_good(function: &str) -> bool {
    let words = name_parts(function);
    let denies_ttl = |pair: &[String]| is_one_of(&pair[0], "no without") && starts_with_any(&pair[1], "expir ttl");
    words.iter().any(|word| starts_with_any(word, "forever permanent")) || words.windows(2).any(denies_ttl)
}

pub(super) fn is_sequence(pattern: &str) -> bool {
    has_word(pattern, "version generation epoch revision sequence seq")
}

pub(super) fn is_work(pattern: &str) -> bool {
    has_word(pattern, "job jobs queue queues worker workers")
}

fn has_word(name: &str, list: &str) -> bool {
    name_parts(&name.replace(|c: char| !c.is_alphanumeric(), "_")).iter().any(|word| is_one_of(word, list))
}

/// Whether a framework may call a function of this name without the project naming it.
pub(super) fn may_be_hook(function: &str) -> bool {
    !function.trim_start_matches('_').contains('_')
        || starts_with_any(function, "__ on_ do_ pre_ post_ after_ before_ get_ perform_ form_ process_")
}

pub(crate) fn is_lock(name: &str) -> bool {
    has_word(name, "lock locks locked rlock redlock mutex semaphore lease")
}

#[cfg(test)]
mod tests {
    use super::super::assert_tells;
    use super::*;

    #[test]
    fn paths_tell_when_code_runs() {
        assert_tells(
            is_one_off,
            &["app/migrations/0001.py", "update/DB_MIGRATION.py", "upgrade_scripts/a.py"],
            &["app/update.py", "workbench/a.py"],
        );
        assert_tells(
            is_for_operators,
            &["app/management/commands/purge.py", "scripts/purge.py", "app/cli.py"],
            &["app/client.py", "src/scripts/trim.lua"],
        );
    }

    #[test]
    fn names_tell_what_is_meant_to_stay() {
        assert_tells(keeps_for_good, &["store_forever", "setWithoutExpiry", "put_no_ttl"], &["set_with_expiry", "ttl"]);
        assert_tells(is_sequence, &["registry_version:", "seq:"], &["conversion:", "views:"]);
        assert_tells(migrates, &["_migrate_queues"], &["can_migrate", "upgrade_plan"]);
    }

    #[test]
    fn a_lock_is_a_whole_word() {
        assert_tells(is_lock, &["job:{id}:lock", "_writeLock", "mutex"], &["blocklist", "clock"]);
    }
}
