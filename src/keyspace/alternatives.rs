//! Patterns that are one key, spelt one way or another as the settings decide.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Key;
use super::neighbours::words_of;

/// Marks all but one spelling of each key, so that its memory is counted once.
pub(super) fn mark(keys: &mut [Key]) {
    let mut by_arguments: BTreeMap<BTreeSet<_>, Vec<usize>> = BTreeMap::new();
    for (position, key) in keys.iter().enumerate().filter(|(_, key)| key.writers().all(|it| !it.is_certain)) {
        let arguments = key.writers().map(|it| (Arc::as_ptr(&it.call), it.key_span)).collect();
        by_arguments.entry(arguments).or_default().push(position);
    }
    by_arguments.remove(&BTreeSet::new());
    for mut group in by_arguments.into_values() {
        group.sort_by_key(|&at| (keys[at].declaration.is_none(), keys[at].pattern.parts().len(), at));
        for (earlier, &position) in group.iter().enumerate() {
            let is_repeat = group[..earlier].iter().any(|&other| are_alike(&keys[other], &keys[position]));
            keys[position].is_other_spelling = is_repeat && keys[position].declaration.is_none();
        }
    }
}

/// They differ only in punctuation, such as a hash tag, or in a prefix. With other words they hold other things.
fn are_alike(a: &Key, b: &Key) -> bool {
    let varying = |key: &Key| key.pattern.holes().filter(|hole| hole.varies()).count();
    let (own, other) = (words_of(&a.pattern), words_of(&b.pattern));
    a.store == b.store && varying(a) == varying(b) && (own.ends_with(&other) || other.ends_with(&own))
}
