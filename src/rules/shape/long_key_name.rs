use crate::keyspace::Key;
use crate::keyspace::estimate::Basis;
use crate::project::config::rule_options::{NumberOption, RuleOption};
use crate::redis::commands::{DataType, Flags};
use crate::redis::pattern::Nature;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) static OPTIONS: &[RuleOption] = &[
    RuleOption::Number(&MAX_BYTES),
    RuleOption::Number(&MAX_SINGLETON_BYTES),
    RuleOption::Number(&SHORT_TTL),
    RuleOption::Number(&FEW_KEYS),
];
pub(crate) static MAX_BYTES: NumberOption =
    NumberOption::bytes("max-bytes", 32, "The most fixed text in the name of a family.");
static MAX_SINGLETON_BYTES: NumberOption =
    NumberOption::bytes("max-singleton-bytes", 128, "The most fixed text in the name of a single key.");
static SHORT_TTL: NumberOption =
    NumberOption::seconds("short-ttl", 3600, "A family that lives less than this is only info.");
static FEW_KEYS: NumberOption =
    NumberOption::count("few-keys", 10_000, "A family known to have fewer keys is only info.");

const DIGEST_BYTES: u64 = 32;
/// What the fixed text of a name can reasonably be cut to.
const SHORT_TEXT_BYTES: u64 = 12;
const SLIGHT_EXCESS_BYTES: u64 = 12;
/// Allocations are rounded up by more than this, so a name that is only so much too long may cost nothing.
const TRIFLING_EXCESS_BYTES: u64 = 4;
const ASSUMED_FREE_TEXT_BYTES: u64 = 200;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    context.stored().filter_map(|key| free_text(context, key).or_else(|| fixed_text(context, key))).collect()
}

fn free_text(context: &Context, key: &Key) -> Option<Finding> {
    let (write, hole) =
        key.writers().find_map(|write| Some((write, write.key.holes().nth(write.hints.free_text?)?)))?;
    if context
        .schema
        .placeholders
        .get(hole.name.as_str())
        .is_some_and(|declared| declared.bytes.is_some() || declared.format.is_some())
    {
        return None;
    }
    let what = match hole.nature {
        Nature::Document => "a serialised value",
        Nature::Joined => "a joined list",
        _ => "free text",
    };
    let mut now = key.estimate(context.schema);
    now.shape.key_bytes = key.pattern.fixed_bytes() + ASSUMED_FREE_TEXT_BYTES;
    let after = crate::redis::cost::Shape { key_bytes: key.pattern.fixed_bytes() + DIGEST_BYTES, ..now.shape.clone() };
    let finding =
        context.at(key, write, format!("`{}` has {what} in its name, so the name has no size limit", key.pattern));
    let finding =
        write.sources.iter().fold(finding, |finding, &span| finding.related(span, "the name is put together here"));
    let help = format!("put a digest of `{}` in the key, such as {DIGEST_BYTES} hex digits of its SHA-256", hole.name);
    // A marker holds next to nothing, so a long name that is soon gone costs less than an ordinary cached value.
    let is_marker = key.writers().flat_map(|it| &it.call.values).all(|value| value.literal.is_some());
    let finding = finding.info_if(is_marker && is_fleeting(context, key)).unless_in_database(key);
    Some(finding.label(format!("`{}` is {what}", hole.name)).help(help).cost(context.saving(
        key,
        &[now],
        &[after],
        "with a digest",
    )))
}

fn fixed_text<'a>(context: &Context<'a>, key: &'a Key) -> Option<Finding> {
    let (bytes, limit) = (
        key.pattern.fixed_bytes(),
        context.config.number(if key.is_family() { &MAX_BYTES } else { &MAX_SINGLETON_BYTES }),
    );
    // A framework may put `prefix:version:` before every key, which is not this key's to shorten.
    let is_versioned = key.uses.iter().any(|it| it.call.library.has(crate::clients::Quirks::VERSIONED_KEYS));
    let imposed =
        key.pattern.identity().match_indices(':').nth(1).filter(|_| is_versioned).map_or(0, |(at, _)| at as u64 + 1);
    if bytes.saturating_sub(imposed) <= limit {
        return None;
    }
    let estimate = key.estimate(context.schema);

    let is_few = estimate.count_basis != Basis::Assumed && estimate.shape.count < context.config.number(&FEW_KEYS);
    // A few bytes too many are lost beside a collection or a document, and do not add up if the keys are deleted.
    let is_bulky = !key.is(DataType::String)
        && (!key.is(DataType::Hash) || key.fields.iter().any(|field| field.is_unbounded()))
        || key.value.as_ref().is_some_and(|value| value.format.is_some());
    let is_slight = bytes.saturating_sub(imposed) <= limit + SLIGHT_EXCESS_BYTES
        && key.declaration.is_none()
        && (is_bulky || key.evidence.clean_up.delete.is_some());
    let is_trifling =
        bytes.saturating_sub(imposed) <= limit + TRIFLING_EXCESS_BYTES && estimate.count_basis == Basis::Assumed;
    let short = SHORT_TEXT_BYTES.min(limit);
    let cost =
        context.saving_if(key, &format!("with {short} bytes of fixed text"), |shape| shape.key_bytes -= bytes - short);
    let label = if key.is_family() {
        format!("every key repeats these {bytes} bytes")
    } else {
        format!("{bytes} bytes of fixed text")
    };
    let finding =
        context.on(key, format!("`{}` has {bytes} bytes of fixed text, over the limit of {limit}", key.pattern));
    let help = "abbreviate the fixed words, and drop those that the rest of the name implies";
    let finding = finding.label(label).help(help).cost(cost);
    // A known count is held against this rule's own option.
    let finding = if key.is_family() && estimate.count_basis == Basis::Assumed {
        context.wasteful(finding, key)
    } else {
        finding
    };
    // Where a setting says how long the keys live, nothing shows that many of them exist at once.
    let may_be_brief = key.ttl_millis.is_none()
        && estimate.count_basis == Basis::Assumed
        && key.writers().any(|it| it.key_ttl().is_some_and(|ttl| ttl.is_setting));
    let is_minor = is_fleeting(context, key) || may_be_brief || is_few || is_slight || is_trifling;
    Some(finding.info_if(key.is_family() && is_minor))
}

fn is_fleeting(context: &Context, key: &Key) -> bool {
    let is_brief = key.lifetime.expires()
        && key.ttl_millis.is_some_and(|millis| millis / 1000 < context.config.number(&SHORT_TTL));
    // A lock exists only while it is held, whatever its TTL is.
    let is_lock = key.writers().next().is_some() && key.writers().all(|write| write.call.flags.contains(Flags::NX));
    is_brief || is_lock
}
