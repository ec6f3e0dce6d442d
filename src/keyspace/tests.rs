//! Builds keyspaces from traces that are written by hand, so that nothing here depends on inference.

use std::sync::{Arc, LazyLock};

use super::{Key, Keyspace, Lifetime};
use crate::base::source::{FileId, Span};
use crate::clients::Library;
use crate::index::{ClientSigns, Program};
use crate::lang::Claim;
use crate::project::Project;
use crate::project::config::Config;
use crate::redis::commands::{self, DataType, Flags, TtlForm};
use crate::redis::pattern::{Nature, Pattern};
use crate::trace::{Access, Branch, Call, GivenTtl, Guard, Guesses, Inference, Trace, Ttl, Unit};

static GUESSES: Guesses = Guesses {
    is_config: |name| name == "setting",
    is_whole_key: |name| name == "whole",
    names_family: |name| name == "family",
    is_sort: |_| false,
    is_id: |name| name == "id",
    is_generic: |name| name == "anything",
    is_free_text: |name| name == "prose",
    is_address: |_| false,
    is_owner_name: |_| false,
    is_work_queue: |data_type, pattern| data_type == DataType::List && pattern.starts_with("work"),
    is_vector: |name| name == "floats",
    is_opaque: |name| name == "whole",
    population_named: |_| crate::redis::pattern::Population::Unknown,
    may_be_alike: |a, b| a == b,
    is_one_off: |_| false,
    is_for_operators: |_| false,
    is_work: |_| false,
    migrates: |_| false,
    keeps_for_good: |_| false,
    is_sequence: |_| false,
    starts_application: |_| false,
    is_example: |_| false,
    is_job_id: |_| false,
    resets: |_| false,
    may_be_hook: |_| false,
    is_lock: |_| false,
    is_lifetime: |_| false,
    is_cache: |_| false,
    is_senders_token: |_| false,
    is_time_unit: |_| false,
    may_clean_up: |_| false,
};

static NO_SIGNS: LazyLock<ClientSigns> = LazyLock::new(|| ClientSigns {
    name: regex::bytes::Regex::new("client").unwrap(),
    is_other_word: |_| false,
    methods: Vec::new(),
    ambiguous_methods: &[],
    is_telling_call: |_, _| false,
    library_claim: |_, _| Claim::None,
});

/// A command, its key, and optionally `ttl`, `maybe` for one arm of a branch, and `db=N`.
fn access(line: &str, order: u32, place: u32) -> Access {
    let words: Vec<_> = line.split(' ').collect();
    let (command, site) = (commands::find(words[0]).unwrap(), Span { file: FileId(0), start: place, end: place + 1 });
    let minute = GivenTtl {
        form: TtlForm::Seconds,
        unit: Unit::Unknown,
        number: Some(60),
        millis: Some(60_000),
        id: 0,
        is_text: false,
        is_setting: false,
        is_optional: false,
        span: site,
    };
    let call = Call {
        order,
        command,
        library: Library::Transcript,
        model: None,
        spelling: command.name.into(),
        site,
        syntax: None,
        via: Vec::new(),
        guards: Vec::from_iter(words.contains(&"maybe").then_some(Guard { branch: 0, arm: 0 })),
        flags: Flags::empty(),
        ttl: if words.contains(&"ttl") { Ttl::Given(minute) } else { Ttl::None },
        fields: Vec::new(),
        values: Vec::new(),
        takes_several: false,
        keys: Vec::new(),
        address: None,
        database: words.iter().find_map(|word| word.strip_prefix("db=")).map(Into::into),
        topology: crate::trace::Topology::Unknown,
        batch: None,
        script: None,
        is_followed: false,
        is_locked: false,
        class: None,
        function: None,
    };
    Access {
        key: Pattern::parse(words[1]).unwrap(),
        effect: command.effect,
        anchor: site,
        family_anchor: site,
        sources: Vec::new(),
        template: None,
        builder: None,
        key_span: site,
        is_open: false,
        reply: None,
        is_certain: true,
        is_dormant: false,
        call: Arc::new(call),
    }
}

fn build(settings: &str, traces: &[&[&str]]) -> Keyspace {
    let mut project = Project::default();
    let (config, schema) = Config::parse(project.set_text("keylint.toml".as_ref(), settings), settings, &[]).unwrap();
    let trace = |(lines, start): (&&[&str], u32)| {
        let accesses = lines.iter().zip(0..).map(|(line, order)| access(line, order, start + order)).collect();
        let branches = vec![Branch { live_arms: smallvec::smallvec![0, 1], ..Branch::default() }];
        Arc::new(Trace { accesses, branches, ..Trace::default() })
    };
    let traces = traces.iter().zip((0..).step_by(100)).map(trace).collect();
    let inference = Inference {
        traces,
        gaps: Vec::new(),
        released: Vec::new(),
        sightings: Vec::new(),
        guesses: &GUESSES,
        libraries: Default::default(),
    };
    Keyspace::build(inference, &Program::load(project, None, &NO_SIGNS), &config, &schema)
}

fn patterns<'k>(keys: impl IntoIterator<Item = &'k Key>) -> Vec<String> {
    keys.into_iter().map(|key| key.pattern.to_string()).collect()
}

#[test]
fn patterns_that_differ_only_in_names_are_one_key_with_the_most_telling_name() {
    let keyspace = build("", &[&["HSET user:{id}"], &["HGET user:{user_id}"], &["GET {key}"]]);
    assert_eq!(patterns(&keyspace.keys), ["user:{user_id}"]);
    assert_eq!((keyspace.keys[0].data_type, keyspace.coverage()), (Some(DataType::Hash), (3, 1)));
}

#[test]
fn a_key_always_expires_only_if_every_write_gets_a_ttl_on_every_path() {
    let lifetime = |traces: &[&[&str]]| build("", traces).keys[0].lifetime;
    assert_eq!(lifetime(&[&["SET a:{id} ttl"], &["INCR a:{id}", "EXPIRE a:{id} ttl"]]), Lifetime::Always);
    assert_eq!(lifetime(&[&["INCR a:{id}", "EXPIRE a:{id} ttl maybe"]]), Lifetime::Sometimes);
    assert_eq!(lifetime(&[&["SET a:{id} ttl"], &["SET a:{id}"]]), Lifetime::Sometimes);
    assert_eq!(lifetime(&[&["SET a:{id}"]]), Lifetime::Never);
    assert_eq!(lifetime(&[&["GET a:{id}"]]), Lifetime::Unknown);
}

#[test]
fn a_declaration_gives_its_key_a_type_and_a_lifetime() {
    let keyspace = build("keys.'a:{n}' = { type = 'set', ttl = '1h' }", &[&["DEL a:{id}"]]);
    let [key] = &keyspace.keys[..] else { panic!("{:?}", patterns(&keyspace.keys)) };
    assert_eq!((key.data_type, key.lifetime, key.ttl_millis), (Some(DataType::Set), Lifetime::Always, Some(3_600_000)));
}

#[test]
fn a_use_in_an_unknown_database_belongs_to_each_known_one() {
    let keyspace = build("", &[&["SET a db=1"], &["SET a db=2"], &["DEL a"]]);
    let found: Vec<_> = keyspace.keys.iter().map(|key| (key.database.as_deref(), key.uses.len())).collect();
    assert_eq!(found, [(Some("1"), 2), (Some("2"), 2)]);
}

#[test]
fn only_a_placeholder_that_holds_a_whole_key_reaches_longer_keys() {
    let neighbours = |delete: &str| {
        let keyspace = build("", &[&["SET job:{id}:deps"], &[delete]]);
        let key = keyspace.keys.iter().find(|key| key.is_stored()).unwrap();
        patterns(key.neighbours.iter().map(|&other| &keyspace.keys[other]))
    };
    assert_eq!(neighbours("DEL job:{whole}"), ["job:{whole}"]);
    assert_eq!(neighbours("DEL job:{id}"), [""; 0]);
}

#[test]
fn guesses_become_facts_of_declared_keys_and_of_uses() {
    let settings = "keys.'doc:{setting}'.fields = { floats = 8, whole = 8 }";
    let keyspace = build(settings, &[&["LPUSH work:{anything}:{prose}"]]);
    let [document, work] = &keyspace.keys[..] else { panic!("{:?}", patterns(&keyspace.keys)) };
    assert_eq!(document.pattern.holes().next().unwrap().nature, Nature::Config);
    assert!(document.hints.is_search_document && !document.hints.is_work_queue && work.hints.is_work_queue);
    assert_eq!(document.fields.iter().map(|field| field.is_opaque).collect::<Vec<_>>(), [false, true]);
    assert_eq!((work.uses[0].hints.is_generic, work.uses[0].hints.free_text), (true, Some(1)));
}

#[test]
fn strings_that_one_value_fills_together_are_a_fan_out() {
    let groups = |traces: &[&[&str]]| {
        let keyspace = build("", traces);
        keyspace.fan_outs(&Config::default(), 2).iter().map(|group| group.entity.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(groups(&[&["SET user:{id}:name", "SET user:{id}:mail"]]), ["user:{id}"]);
    assert_eq!(groups(&[&["SET user:{id}:name"], &["SET user:{id}:mail"]]), [""; 0]);
    assert_eq!(groups(&[&["SET user:{id}:name", "SET user:{id}:mail ttl"]]), [""; 0]);
}
