//! Libraries that keep keys of their own in the project's server. `docs/libraries.md` describes a model's file.

mod model;

use std::sync::LazyLock;

pub(crate) use self::model::{Family, Level, Model, Setting, Special, TtlUnit};
use crate::index::Program;

macro_rules! models {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("models/", $name, ".toml")))),*] };
}

const FILES: &[(&str, &str)] = models!(
    "actix-session" "aiocache" "apalis" "arq" "cached" "cacheops" "celery" "channels" "django-sessions" "dramatiq"
    "fastapi-cache" "flask-limiter" "flask-session" "huey" "langchain" "langgraph" "limits" "redlock" "rq" "slowapi" "tower-sessions"
);

pub(crate) static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    FILES.iter().map(|(name, text)| toml::from_str(text).unwrap_or_else(|error| panic!("{name}: {error}"))).collect()
});

/// The name under which each is imported, and its title.
const UNMODELLED: &[(&str, &str)] = &[
    ("fastapi_limiter", "FastAPI-Limiter"),
    ("redbeat", "RedBeat"),
    ("redis_om", "Redis OM"),
    ("redisvl", "RedisVL"),
    ("rq_scheduler", "rq-scheduler"),
    ("saq", "SAQ"),
    ("sidekiq", "Sidekiq"),
    ("taskiq_redis", "Taskiq"),
];

/// The titles of the libraries that the program imports and whose keys it may not show: those that have no model, and
/// those of work queues, which the environment or another repository can set up.
pub(crate) fn imported(program: &Program) -> Vec<&'static str> {
    if !program.files().any(|file| program.is_seed(file)) {
        return Vec::new();
    }
    let queues = MODELS.iter().filter(|model| model.is_queue);
    let queues = queues.flat_map(|model| model.signs.iter().map(|sign| (sign.as_str(), model.title.as_str())));
    let imported = queues.chain(UNMODELLED.iter().copied()).filter(|(name, _)| program.imports_from_outside(name));
    let mut titles: Vec<_> = imported.map(|(_, title)| title).collect();
    titles.dedup();
    titles
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redis::pattern::Pattern;

    #[test]
    fn every_file_is_listed_and_documented() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        assert_eq!(root.join("src/libraries/models").read_dir().unwrap().count(), FILES.len());
        let page = std::fs::read_to_string(root.join("docs/libraries.md")).unwrap();
        let titles = MODELS.iter().map(|it| it.title.as_str()).chain(UNMODELLED.iter().map(|(_, title)| *title));
        assert_eq!(titles.filter(|title| !page.contains(title)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_model_names_only_what_it_defines() {
        for model in MODELS.iter() {
            let is_place = |name: &String| model.calls.contains_key(name) || !name.contains(char::is_lowercase);
            let sources = model.settings.values().flat_map(|it| &it.from).filter_map(|it| it.split_once(':'));
            for (call, _) in sources {
                assert!(model.calls.contains_key(call.split('.').next().unwrap()), "{}: {call}", model.title);
            }
            for family in &model.keys {
                assert!(Pattern::parse(&family.pattern).is_ok(), "{}", family.pattern);
                assert!(model.setup.iter().chain(&family.at).all(is_place), "{}", family.pattern);
                let tested = family.when.iter().map(|it| it.trim_start_matches('!').split('~').next().unwrap());
                let named = [&family.store, &family.client, &family.ttl, &family.blame].into_iter().flatten();
                for name in tested.chain(named.map(String::as_str)) {
                    assert!(model.settings.contains_key(name), "{}: {name}", model.title);
                }
            }
        }
    }
}
