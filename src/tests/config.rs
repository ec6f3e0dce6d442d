//! `keylint.toml`, read with the real table of rules.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::base::Severity;
use crate::base::mistake::Mistake;
use crate::base::testing::{FILE, excerpt};
use crate::project::config::rule_options::{Measure, RuleOption, TextForm};
use crate::project::config::*;
use crate::project::schema::{Count, Schema};
use crate::project::schema::{DeclaredTtl, Elements, Format, PlaceholderFormat, Size};
use crate::redis::commands::DataType;
use crate::rules::{self, RULES};

const EXAMPLE: &str = include_str!("example.toml");

fn load(text: &str) -> Result<(Config, Schema), Mistake> {
    let (config, schema) = Config::parse(FILE, text, &rules::specs())?;
    config.validate(&schema)?;
    Ok((config, schema))
}

/// Each case is the text after `prefix`, the part that the mistake points at, and words from its message or help.
pub(crate) fn assert_mistakes(prefix: &str, cases: &[(&str, &str, &str)]) {
    for (text, place, words) in cases {
        for newline in ["\n", "\r\n"] {
            let text = format!("# é\n{prefix}{text}\n").replace('\n', newline);
            let Err(mistake) = load(&text) else { panic!("accepted:\n{text}") };
            let said = format!("{} {}", mistake.message, mistake.help.unwrap_or_default());
            assert_eq!((mistake.span.file, excerpt(&text, mistake.span)), (FILE, *place), "{text}{said}");
            assert!(said.contains(words), "{text}{said}");
        }
    }
}

#[test]
fn the_example_settings() {
    let (config, _) = load(EXAMPLE).unwrap();
    assert!(config.schemas.is_match("a.keys.toml") && config.exclude.is_match("scripts/a/b.py"));
    let [default, index] = config.stores.as_slice() else { panic!("expected two stores") };
    assert_eq!((default.model.server.name(), index.model.server.name()), ("redis-7.4", "valkey-9.1"));
    assert_eq!((default.replicas, default.price_per_gb_month, default.headroom), (1, Some(12.5), 0.3));
    let (budget, span) = default.budget.unwrap();
    assert_eq!((budget, excerpt(EXAMPLE, span)), (4_000_000_000, "\"4 GB\""));
    assert_eq!(default.redis_conf.as_ref().unwrap().0, "deploy/redis.conf");
    assert!(index.durable && index.paths.is_match("indexer/build.py") && index.budget.is_none());
    assert_eq!(config.level("json-in-hash", "a.py"), Some(Some(Severity::Error)));
    assert_eq!(config.level("missing-ttl", "legacy/a.py"), Some(Some(Severity::Info)));
    assert_eq!(config.level("missing-ttl", "a.py"), None);
    assert_eq!(config.number(&rules::MAX_KEY_NAME_BYTES), 24);
    let wrapper = Wrapper {
        path: "platform.cache.put".into(),
        command: "SET".into(),
        key: Argument::Position(0),
        field: None,
        value: Some(Argument::Position(1)),
        ttl: Some(Argument::Keyword("seconds".into())),
    };
    assert_eq!(config.wrappers, [wrapper]);
}

#[test]
fn the_example_schema_with_either_line_ending() {
    let unix = EXAMPLE.replace("\r\n", "\n");
    for text in [unix.replace('\n', "\r\n"), unix] {
        let (_, schema) = load(&text).unwrap();
        assert_eq!(schema.placeholders["uid"].bytes, Some(7));
        assert_eq!(schema.placeholders["sid"].format.and_then(PlaceholderFormat::bytes), Some(36));
        assert_eq!(schema.placeholders["kind"].cardinality(), Some(2));
        let [user, inbox, task, seen] = schema.keys.as_slice() else { panic!("expected four keys") };
        assert_eq!(excerpt(&text, user.span), "[keys.\"user:{uid}\"]");
        assert!(user.data_type == Some(DataType::Hash) && user.owner.is_some() && user.doc.is_some());
        assert_eq!((user.ttl, &user.count), (Some(DeclaredTtl::Millis(2_592_000_000)), &Some(Count::Total(800_000))));
        let fields: Vec<_> = user.fields.iter().map(|field| (excerpt(&text, field.span), field.size)).collect();
        let size = |bytes, format| Size { bytes, format };
        assert_eq!(
            fields,
            [
                ("name", size(Some(12), Format::Text)),
                ("level", size(None, Format::Int)),
                ("prefs", size(Some(48), Format::Json))
            ]
        );
        assert_eq!(inbox.elements, Some(Elements { typical: 20, max: 200 }));
        assert!(task.external && task.rate_per_second == Some(50_000.0 / 86_400.0));
        assert_eq!(seen.fields[0].name.to_string(), "{item}");
    }
}

#[test]
fn an_empty_file_is_the_default() {
    fn shareable(_: impl Send + Sync) {}
    for config in [load("").unwrap().0, load("version = 1").unwrap().0, Config::default()] {
        assert!(config.schemas.is_match("a/b.keys.toml") && !config.exclude.is_match("a.py"));
        assert!(config.stores.len() == 1 && !config.stores[0].server_is_configured);
        assert_eq!(config.number(&rules::MAX_KEY_NAME_BYTES), 32);
        shareable(config);
    }
}

#[test]
fn a_store_inherits_only_the_top_level_server() {
    let (config, _) = load("server = 'redis-6.2'\n[deployment]\ncluster = true\n[stores.b]\ndb = 3").unwrap();
    let store = &config.stores[1];
    assert_eq!((store.model.server.name(), store.server_is_configured, store.db), ("redis-6.2", true, Some(3)));
    assert!(config.stores[0].cluster && !store.cluster);
}

#[test]
fn the_last_matching_path_wins() {
    let text = "rules.missing-ttl = 'error'\n[per-path]\n'old/**' = { missing-ttl = 'off' }\n\
                '**/new' = { missing-ttl = { level = 'info' } }\n'**' = { json-in-hash = 'off' }";
    let (config, _) = load(text).unwrap();
    let levels = ["a.py", "old/a.py", "old/new/a.py"].map(|path| config.level("missing-ttl", path));
    assert_eq!(levels, [Some(Some(Severity::Error)), Some(None), Some(Some(Severity::Info))]);
}

#[test]
fn globs_follow_gitignore() {
    let (config, _) = load("exclude = ['gen/', './top', 'app/*.py', '*_pb2.py']").unwrap();
    for path in ["gen/a.py", "x/gen/a.py", "top/a.py", "app/a.py", "x/a_pb2.py"] {
        assert!(config.exclude.is_match(path), "{path}");
    }
    for path in ["general.py", "x/top/a.py", "app/x/a.py"] {
        assert!(!config.exclude.is_match(path), "{path}");
    }
}

#[test]
fn every_option_of_every_rule_can_be_set() {
    for (rule, option) in RULES.iter().flat_map(|rule| rule.options.iter().map(move |option| (rule.name, option))) {
        let name = option.name();
        let set = |value: &str| load(&format!("rules.{rule}.{name} = {value}")).map(|(config, _)| config);
        assert!(set("true").is_err());
        match *option {
            RuleOption::Number(option) => {
                let (written, meant) = match option.measure {
                    Measure::Count => ("7", 7),
                    Measure::Bytes => ("'2 kB'", 2_000),
                    Measure::Seconds => ("'2m'", 120),
                };
                assert_eq!(set(written).unwrap().number(option), meant);
                assert_eq!(Config::default().number(option), option.default);
            }
            RuleOption::Text(option) => match option.form {
                TextForm::Any => assert_eq!(set("':'").unwrap().text(option), Some(":")),
                TextForm::Regex => {
                    assert!(set("'^a+$'").unwrap().regex(option).unwrap().is_match("aa"));
                    assert_eq!(set("'('").err().unwrap().message, "invalid regular expression: unclosed group");
                }
                TextForm::OneOf(names) => {
                    assert_eq!(set(&format!("'{}'", names[0])).unwrap().text(option), Some(names[0]));
                    assert!(set("'no such choice'").is_err());
                }
            },
        }
    }
}

#[test]
fn mistakes_in_settings() {
    assert_mistakes(
        "",
        &[
            ("sever = 'redis-7.4'", "sever", "did you mean `server`?"),
            ("[deploy]", "deploy", "did you mean `deployment`?"),
            ("server = 'redis7.2'", "'redis7.2'", "did you mean `redis-7.2`?"),
            ("server = 'memcached'", "'memcached'", "write `redis-X.Y` or `valkey-X.Y`"),
            ("version = 2\nbrand-new = 1", "2", "upgrade keylint"),
            ("version = 0", "0", "no format version 0"),
            ("server = redis", "redis", "invalid TOML"),
            ("exclude = []\nexclude = []", "exclude", "`exclude` is defined twice"),
            ("exclude = 'a'", "'a'", "expected an array"),
            ("exclude = ['a[']", "'a['", "invalid glob"),
            ("exclude = ['!a']", "'!a'", "negated"),
            ("schemas = ['../a.toml']", "'../a.toml'", "`..`"),
            ("deployment = []", "[]", "expected a table"),
            ("deployment.redis_conf = 'a'", "redis_conf", "did you mean `redis-conf`?"),
            ("deployment.db = 1", "1", "[stores.NAME]"),
            ("deployment.durable = 'yes'", "'yes'", "expected a boolean"),
            ("deployment.replicas = -1", "-1", "not negative"),
            ("deployment.headroom = 30", "30", "0.3 for 30%"),
            ("deployment.price-per-gb-month = nan", "nan", "finite"),
            ("deployment.budget = '4 gigs'", "'4 gigs'", "expected a size"),
            ("deployment.budget = 0", "0", "budget of zero"),
            ("[stores.default]", "default", "[deployment]"),
            ("stores.a.db = 1\nstores.b.db = 0x1", "0x1", "store `a` already claims"),
            ("rules.mising-ttl = 'off'", "mising-ttl", "did you mean `missing-ttl`?"),
            ("rules.missing-ttl = 'warn'", "'warn'", "did you mean `warning`?"),
            ("rules.missing-ttl = false", "false", "\"off\""),
            ("rules.long-key-name.max-byte = 1", "max-byte", "did you mean `max-bytes`?"),
            ("per-path.a.mising-ttl = 'off'", "mising-ttl", "did you mean `missing-ttl`?"),
            ("per-path.a.long-key-name.max-bytes = 1", "max-bytes", "only levels"),
            ("wrappers.f = { command = 'SETT', key = 0 }", "'SETT'", "did you mean `SET`?"),
            ("wrappers.f = { command = 'get' }", "f", "no `key`"),
            ("wrappers.f = { command = 'set', key = '0' }", "'0'", "position or keyword"),
            ("wrappers.f = { command = 'set', key = 'k', ttl = \"k\" }", "\"k\"", "same argument"),
        ],
    );
}

#[test]
fn an_unquoted_pattern_gets_a_hint() {
    assert!(load("[keys.user:{uid}]").err().unwrap().help.unwrap().contains("quote the pattern"));
}

#[test]
fn the_json_schema_describes_rules_and_keys() {
    let text = json_schema(&rules::specs());
    assert!(!text.contains("null"), "TOML has no null");
    assert!(!text.contains("serde") && !text.contains("[`"), "a comment on the code became a description");
    let schema: serde_json::Value = serde_json::from_str(&text).unwrap();
    let at = |pointer: &str| schema.pointer(&format!("/properties/{pointer}"));
    assert_eq!(at("rules/properties/long-key-name/anyOf/1/properties/max-bytes/default").unwrap(), 32);
    assert_eq!(at("keys/additionalProperties/properties/type/enum/1").unwrap(), "hash");
    assert!(at("keys/additionalProperties/properties/ttl/description").is_some());
    assert!(at("stores/additionalProperties/properties/db").is_some() && at("deployment/properties/db").is_none());
    assert!(schema.get("required").is_none() && at("keys/additionalProperties/required").is_none());
}

fn assert_survives(text: &str) {
    let mistakes = [load(text).err(), Schema::parse(FILE, text).err(), Store::default().apply_conf(FILE, text).err()];
    for mistake in mistakes.into_iter().flatten() {
        excerpt(text, mistake.span);
        assert!(!mistake.message.is_empty());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arbitrary_text_never_panics(
        start in select(&["", "a = \"", "[keys.", "maxmemory ", "include '"][..]),
        text in "(?s)([ -~\r\né]|.){0,30}",
    ) {
        assert_survives(&format!("{start}{text}"));
    }

    #[test]
    fn a_damaged_example_never_panics(
        place: Index,
        removed in 0..6_usize,
        inserted in "[-0-9a-z\"'{}\\[\\].=é\n]{0,4}",
    ) {
        let start = EXAMPLE.floor_char_boundary(place.index(EXAMPLE.len()));
        let end = EXAMPLE.ceil_char_boundary(start + removed);
        assert_survives(&[&EXAMPLE[..start], &inserted, &EXAMPLE[end..]].concat());
    }

    #[test]
    fn arbitrary_quantities_never_panic(
        name in select(&["ttl", "value", "rate"][..]),
        quantity in "(5/)?([0-9]{1,21}(\\.[0-9]{1,21})? ?(ns|ms|s|h|y|gb|pib|é)?){1,3}",
    ) {
        assert_survives(&format!("keys.k.{name} = '{quantity}'"));
    }
}

#[test]
fn the_examples_in_the_reference_are_valid() {
    let page = include_str!("../../docs/configuration.md");
    for block in page.split("```").filter_map(|part| part.strip_prefix("toml")) {
        assert_eq!(load(block).err(), None, "{block}");
    }
}
