//! Libraries that keep keys of their own in the project's server.

use crate::index::Program;

/// The name under which each is imported, and its title.
const UNMODELLED: &[(&str, &str)] = &[
    ("celery", "Celery"),
    ("rq", "RQ"),
    ("django_rq", "RQ"),
    ("arq", "arq"),
    ("huey", "Huey"),
    ("dramatiq", "Dramatiq"),
    ("saq", "SAQ"),
    ("channels_redis", "Channels"),
    ("flask_session", "Flask-Session"),
    ("flask_limiter", "Flask-Limiter"),
    ("redis_om", "Redis OM"),
    ("cacheops", "Cacheops"),
    ("apalis_redis", "Apalis"),
    ("sidekiq", "Sidekiq"),
    ("actix_session", "actix-session"),
    ("tower_sessions_redis_store", "tower-sessions"),
];

/// The titles of those that the program imports. Their keys are not in the keyspace.
pub(crate) fn unmodelled(program: &Program) -> Vec<&'static str> {
    if !program.files().any(|file| program.is_seed(file)) {
        return Vec::new();
    }
    let imported = UNMODELLED.iter().filter(|(name, _)| program.imports_from_outside(name));
    let mut titles: Vec<_> = imported.map(|(_, title)| *title).collect();
    titles.dedup();
    titles
}
