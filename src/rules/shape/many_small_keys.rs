use crate::base::wording;
use crate::keyspace::estimate::Basis;
use crate::project::config::rule_options::{NumberOption, RuleOption};
use crate::redis::commands::DataType;
use crate::redis::cost::{Data, Field, Item, Shape};
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) static OPTIONS: &[RuleOption] = &[RuleOption::Number(&MIN_KEYS)];
static MIN_KEYS: NumberOption = NumberOption::count("min-keys", 1_000_000, "The fewest keys that are reported.");

/// Small enough that a lookup stays quick and an uneven bucket stays compact.
const BUCKET_SIZE: u64 = 100;
const FIELD_DIGITS: u64 = 2;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let strings = context.stored().filter(|key| key.is(DataType::String) && !key.lifetime.expires());
    let findings = strings.filter_map(|key| {
        let (now, limits) = (key.estimate(context.schema), context.store(key).model.limits);
        let (Data::String(value), count) = (&now.shape.data, now.shape.count) else { return None };
        if now.count_basis == Basis::Assumed || count < context.config.number(&MIN_KEYS) || value.bytes() > limits.hash_value {
            return None;
        }
        let size = BUCKET_SIZE.min(limits.hash_entries).max(1);
        let fields = vec![Field { name: Item::Int(FIELD_DIGITS), value: *value, count: size, expires: false }];
        let buckets = Shape { count: count.div_ceil(size), data: Data::Hash(fields), ..now.shape };
        let cost = context.saving(key, &[now], &[buckets], &format!("in Hashes of {size}"))?;
        let help = format!("put {size} in each Hash, with `id / {size}` in the key and `id % {size}` as the field; they then cannot expire or be evicted one by one");
        Some(context.on(key, format!("`{}` is {} small Strings", key.pattern, wording::number(count))).help(help).cost(Some(cost)))
    });
    findings.collect()
}
