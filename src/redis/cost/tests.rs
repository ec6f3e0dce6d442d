//! Holds the model to real servers, and to sense on absurd input.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::{Data, Field, Gauge, Item, Limits, Model, Server, Shape, TooLarge, Usage};

/// Reads a row of `tests/tools/measure-memory.py`.
fn parse(row: &Value) -> (Model, Shape) {
    let number = |name: &str| row[name].as_u64().unwrap_or(0);
    let item = if row["value"] == "int" { Item::Int } else { Item::Text }(number("value_bytes"));
    let field = |count, expires| Field { name: Item::Text(number("field_bytes")), value: item, count, expires };
    let (count, expiring) = (number("elements"), number("expiring_fields"));
    let data = match row["type"].as_str().unwrap() {
        "string" => Data::String(item),
        "hash" => Data::Hash(vec![field(expiring, true), field(count - expiring, false)]),
        "list" => Data::List { item, count },
        "set" => Data::Set { member: item, count },
        "zset" => Data::Zset { member: item, count },
        "stream" => Data::Stream { fields: vec![field(1, false)], entries: count },
        other => panic!("unknown type {other}"),
    };
    let mut limits = Limits::default();
    for setting in row["config"].as_str().unwrap_or("").split_whitespace() {
        let (name, value) = setting.split_once('=').unwrap();
        match name {
            "hash-max-ziplist-entries" => limits.hash_entries = value.parse().unwrap(),
            "hash-max-ziplist-value" => limits.hash_value = value.parse().unwrap(),
            "set-max-intset-entries" => limits.set_intset_entries = value.parse().unwrap(),
            "zset-max-ziplist-entries" => limits.zset_entries = value.parse().unwrap(),
            "zset-max-ziplist-value" => limits.zset_value = value.parse().unwrap(),
            "list-max-ziplist-size" => limits.list_size = value.parse().unwrap(),
            "stream-node-max-entries" => limits.stream_node_entries = value.parse().unwrap(),
            "stream-node-max-bytes" => limits.stream_node_bytes = value.parse().unwrap(),
            "maxmemory" => {}
            "maxmemory-policy" => limits.shared_integers = !value.ends_with("lru"),
            other => panic!("unknown setting {other}"),
        }
    }
    let model =
        Model { server: Server::from_name(row["server"].as_str().unwrap()).unwrap(), limits, ..Model::default() };
    (model, Shape { count: number("count"), key_bytes: number("key_bytes"), expires: row["ttl"] == true, data })
}

/// Checks the error at the 95th percentile and at worst, and every encoding. `--nocapture` shows the figures.
#[track_caller]
fn check_accuracy(file: &str, p95_limit: f64, worst_limit: f64) {
    let rows = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/memory").join(file)).unwrap();
    let mut errors = Vec::new();
    let mut wrong_encodings = 0;
    for line in rows.lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let (model, shape) = parse(&row);
        let price = model.price_one(&shape).unwrap();
        let error = price.total() as f64 / row["bytes"].as_f64().unwrap() - 1.0;
        if error.abs() > p95_limit || row["encoding"] != price.encoding {
            println!("{:+.2}% {} {line}", error * 100.0, price.encoding);
        }
        wrong_encodings += usize::from(row["encoding"] != price.encoding);
        errors.push(error.abs());
    }
    errors.sort_by(f64::total_cmp);
    let [median, p95, worst] = [50, 95, 100].map(|percent| errors[(errors.len() * percent).div_ceil(100) - 1]);
    let [median_percent, p95_percent, worst_percent] = [median, p95, worst].map(|error| error * 100.0);
    println!(
        "{file}: {} rows, median {median_percent:.2}%, p95 {p95_percent:.2}%, worst {worst_percent:.2}%",
        errors.len()
    );
    assert_eq!(wrong_encodings, 0);
    assert!(p95 <= p95_limit && worst <= worst_limit);
}

/// `--nocapture` shows the figures, which `docs/live.md` quotes.
#[test]
fn memory_usage_is_corrected_to_what_servers_use() {
    let mut errors = std::collections::BTreeMap::<_, Vec<f64>>::new();
    let rows = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/memory/usage.jsonl"));
    for row in rows.unwrap().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (model, shape) = parse(&row);
        let reported = row["memory_usage"].as_f64().unwrap();
        let usage = Usage {
            reported: reported.round() as u64,
            key_bytes: shape.key_bytes,
            expires: shape.expires,
            is_set: row["type"] == "set",
            encoding: row["encoding"].as_str().unwrap(),
            length: row[if row["type"] == "string" { "value_bytes" } else { "elements" }].as_u64(),
        };
        let corrected = Gauge::new(model, shape.count, shape.count).bytes(&usage);
        for (figure, bytes) in [("corrected", corrected), ("as reported", reported)] {
            let error = bytes * shape.count as f64 / row["bytes"].as_f64().unwrap() - 1.0;
            errors.entry((row["type"] == "stream", figure)).or_default().push(error.abs() * 100.0);
        }
    }
    assert_eq!(errors.len(), 4);
    for ((is_stream, figure), mut errors) in errors {
        errors.sort_by(f64::total_cmp);
        let [median, p95, worst] = [50, 95, 100].map(|percent| errors[(errors.len() * percent).div_ceil(100) - 1]);
        let kind = if is_stream { "streams" } else { "other types" };
        println!("{kind}, {figure}: {} rows, median {median:.1}%, p95 {p95:.1}%, worst {worst:.1}%", errors.len());
        assert!(is_stream || figure != "corrected" || p95 <= 5.0);
    }
}

#[test]
fn matches_servers_on_boundary_shapes() {
    check_accuracy("boundaries.jsonl", 0.01, 0.05);
}

#[test]
fn matches_servers_on_random_shapes() {
    check_accuracy("random.jsonl", 0.01, 0.05);
}

#[test]
fn matches_servers_on_held_out_shapes() {
    check_accuracy("held-out.jsonl", 0.01, 0.05);
}

#[test]
fn matches_servers_with_field_ttls_and_other_settings() {
    check_accuracy("features.jsonl", 0.01, 0.05);
}

/// Many of these are tiny tables, where one run's hash seed moves the measurement by a few percent.
#[test]
fn matches_servers_on_corner_shapes() {
    check_accuracy("corners.jsonl", 0.025, 0.05);
}

fn keys(count: u64, data: Data) -> Shape {
    Shape { count, key_bytes: 20, expires: false, data }
}

#[test]
fn nothing_costs_nothing() {
    let item = Item::Text(10);
    let shapes = [keys(0, Data::String(item)), keys(5, Data::Hash(vec![])), keys(5, Data::List { item, count: 0 })];
    assert!(Model::default().price(&shapes).unwrap().iter().all(|price| price.total() == 0));
}

#[test]
fn absurd_sizes_are_errors() {
    let model = Model::default();
    let text = |bytes| Data::String(Item::Text(bytes));
    assert_eq!(model.price_one(&keys(10_u64.pow(18), text(10))), Err(TooLarge::Total));
    assert_eq!(model.price_one(&keys(1, text(1 << 30))), Err(TooLarge::Value { bytes: 1 << 30 }));
    let half = keys(10_u64.pow(17), text(40));
    assert!(model.price_one(&half).is_ok());
    assert_eq!(model.price(&[half.clone(), half]), Err(TooLarge::Total));
}

#[test]
fn shapes_share_the_tables() {
    for server in Server::ALL {
        let model = Model { server, ..Model::default() };
        let part = |count| Shape { expires: true, ..keys(count, Data::String(Item::Text(10))) };
        let parts: u64 = model.price(&[part(5000), part(9000)]).unwrap().iter().map(|price| price.total()).sum();
        assert!(parts.abs_diff(model.price_one(&part(14_000)).unwrap().total()) <= 1, "{server}");
    }
}

#[test]
fn a_hash_is_compact_up_to_its_limits() {
    let is_compact = |count, bytes| {
        let field = Field { name: Item::Text(8), value: Item::Text(bytes), count, expires: false };
        Model::default().is_compact(&Data::Hash(vec![field]))
    };
    assert!(is_compact(512, 64));
    assert!(!is_compact(513, 64));
    assert!(!is_compact(512, 65));
}

/// Every order of magnitude, with small and extreme numbers favoured.
fn size() -> impl Strategy<Value = u64> {
    prop_oneof![6 => 0..70_u64, 3 => (any::<u64>(), 0..64_u32).prop_map(|(n, shift)| n >> shift), 1 => Just(u64::MAX)]
}

fn shape() -> impl Strategy<Value = Shape> {
    let item = || prop_oneof![size().prop_map(Item::Text), (0..22_u64).prop_map(Item::Int)];
    let fields = || {
        let field = (item(), item(), size(), any::<bool>());
        prop::collection::vec(
            field.prop_map(|(name, value, count, expires)| Field { name, value, count, expires }),
            0..3,
        )
    };
    let data = prop_oneof![
        item().prop_map(Data::String),
        fields().prop_map(Data::Hash),
        (item(), size()).prop_map(|(item, count)| Data::List { item, count }),
        (item(), size()).prop_map(|(member, count)| Data::Set { member, count }),
        (item(), size()).prop_map(|(member, count)| Data::Zset { member, count }),
        (fields(), size()).prop_map(|(fields, entries)| Data::Stream { fields, entries }),
        size().prop_map(|bytes| Data::Json { bytes }),
    ];
    (size(), size(), any::<bool>(), data).prop_map(|(count, key_bytes, expires, data)| Shape {
        count,
        key_bytes,
        expires,
        data,
    })
}

fn model() -> impl Strategy<Value = Model> {
    let limits =
        (size(), size(), prop_oneof![-7..200_i64, any::<i64>()]).prop_map(|(entries, bytes, list_size)| Limits {
            hash_entries: entries,
            hash_value: bytes,
            set_intset_entries: entries,
            set_entries: entries,
            set_value: bytes,
            zset_entries: entries,
            zset_value: bytes,
            list_size,
            stream_node_entries: entries,
            stream_node_bytes: bytes,
            shared_integers: false,
        });
    (prop::sample::select(&Server::ALL[..]), prop_oneof![Just(Limits::default()), limits])
        .prop_map(|(server, limits)| Model { server, limits, ..Model::default() })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_shape_has_a_whole_price_or_an_error(model in model(), shape in shape()) {
        if let Ok(price) = model.price_one(&shape) {
            prop_assert_eq!(price.names, shape.stored_keys() * shape.key_bytes);
            prop_assert_eq!(price.overhead > 0, shape.stored_keys() > 0);
        }
    }

    #[test]
    fn more_keys_cost_no_less(model in model(), shape in shape(), more in size()) {
        let larger = Shape { count: shape.count.saturating_add(more), ..shape.clone() };
        if let Ok(dearer) = model.price_one(&larger) {
            prop_assert!(model.price_one(&shape).unwrap().total() <= dearer.total());
        }
    }
}
