use crate::keyspace::Key;
use crate::project::config::rule_options::{NumberOption, RuleOption};
use crate::redis::commands::Effect;
use crate::redis::pattern::SEPARATORS;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) static OPTIONS: &[RuleOption] = &[RuleOption::Number(&MAX_EDITS)];
static MAX_EDITS: NumberOption = NumberOption::count("max-edits", 2, "The most edits between the two names.");

/// Short names are all within two edits of each other.
const MIN_TEXT_BYTES: u64 = 5;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.keys().filter(|key| is_never_written(context, key)).filter_map(|key| {
        let it = key.live().find(|it| it.effect != Effect::Glob)?;
        let written = context
            .keys()
            .filter(|other| other.writers().next().is_some())
            .find(|other| is_near(context, key, other))?;
        let finding =
            context.at(key, it, format!("nothing writes `{}`, but `{}` is written", key.pattern, written.pattern));
        let help =
            "build both names with one function; if another program writes this key, declare it with `external = true`";
        Some(
            finding
                .label("this key never exists")
                .related(written.home(), format!("`{}` is written here", written.pattern))
                .help(help)
                .unless_behind(key.sight_gap(), context.project),
        )
    });
    findings.collect()
}

fn is_never_written<'a>(context: &Context<'a>, key: &'a Key) -> bool {
    let may_be_written = |other: &Key| {
        other.pattern.may_overlap(&key.pattern)
            && other.uses.iter().any(|it| it.effect.creates() || it.effect == Effect::Script)
    };
    key.declaration.is_none()
        && !key.is_released
        && key.pattern.fixed_bytes() >= MIN_TEXT_BYTES
        && !may_be_written(key)
        && !context.keys().any(may_be_written)
}

fn is_near(context: &Context, unwritten: &Key, written: &Key) -> bool {
    let (a, b) = (unwritten.pattern.identity(), written.pattern.identity());
    let without_digits = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    let is_alike =
        unwritten.store == written.store && unwritten.data_type.is_none_or(|own| Some(own) == written.data_type);
    // Code that knows both names, such as a migration or a fallback, means both.
    let knows_both = || {
        unwritten
            .uses
            .iter()
            .any(|it| it.trace.accesses.iter().any(|other| other.effect == it.effect && other.key.identity() == b))
    };
    let is_slip = || {
        unwritten.pattern.holes().count() == written.pattern.holes().count()
            && strsim::damerau_levenshtein(&a, &b) as u64 <= context.config.number(&MAX_EDITS)
            && without_digits(&a) != without_digits(&b)
            && !is_other_word(&a, &b)
    };
    // A written key that is read under its own name has a use of its own.
    let is_orphan =
        || written.uses.iter().all(|it| it.creates() || it.effect == Effect::Expire) && written.gaps.is_empty();
    is_alike && (is_slip() || differ_by_segment(context, unwritten, written) && is_orphan()) && !knows_both()
}

/// Whether one name is the other with a prefix, or with one more placeholder.
fn differ_by_segment(context: &Context, a: &Key, b: &Key) -> bool {
    let ends_alike = a
        .pattern
        .holes()
        .last()
        .zip(b.pattern.holes().last())
        .is_none_or(|(a, b)| (context.guesses.may_be_alike)(&a.name, &b.name));
    let (a, b) = (a.pattern.identity(), b.pattern.identity());
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let (short, long): (Vec<_>, Vec<_>) = (short.split(':').collect(), long.split(':').collect());
    let is_extra = |at: usize| (at == 0 || long[at] == "\0") && long[..at].iter().chain(&long[at + 1..]).eq(&short);
    ends_alike && (0..long.len()).any(is_extra)
}

/// Two edits turn one short word into another, as from `tag` to `team`, which is no slip.
fn is_other_word(a: &str, b: &str) -> bool {
    const SHORT_WORD_BYTES: usize = 5;
    let mut words = a.split(SEPARATORS).zip(b.split(SEPARATORS));
    words.any(|(a, b)| a.len().max(b.len()) <= SHORT_WORD_BYTES && strsim::damerau_levenshtein(a, b) > 1)
        && a.split(SEPARATORS).count() == b.split(SEPARATORS).count()
}
