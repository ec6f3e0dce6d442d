//! Where the keys are not as the code would have them.

use std::cmp::Reverse;

use super::{Row, Survey, Tally};
use crate::base::wording::counted;
use crate::keyspace::Lifetime;
use crate::redis::pattern::Pattern;

pub(crate) struct Surprise<'s> {
    /// `no-ttl`, `wrong-type` or `no-writer`.
    pub kind: &'static str,
    pub pattern: &'s Pattern,
    pub count: u64,
    pub bytes: Option<u64>,
    pub message: String,
}

impl Survey<'_> {
    /// Dearest first.
    pub fn surprises(&self) -> Vec<Surprise<'_>> {
        let strays = self.unexplained.iter().map(|(pattern, tally)| {
            Surprise::new("no-writer", pattern, tally, tally.count, "that no code or schema names")
        });
        let mut all: Vec<_> = self.rows.iter().flat_map(of_row).chain(strays).filter(|it| it.count > 0).collect();
        all.sort_by_key(|surprise| Reverse((surprise.bytes, surprise.count)));
        all
    }
}

fn of_row<'s>(row: &'s Row) -> Vec<Surprise<'s>> {
    let (key, tally) = (row.subject.key, &row.tally);
    let surprise = |kind, count, what: &str| Surprise::new(kind, &key.pattern, tally, count, what);
    let mut found = Vec::new();
    if let Some(count) = tally.without_ttl.filter(|_| key.lifetime == Lifetime::Always) {
        let giver = if key.declaration.as_ref().is_some_and(|it| it.ttl.is_some()) {
            "the schema declares"
        } else {
            "the code always gives"
        };
        found.push(surprise("no-ttl", count, &format!("with no TTL, though {giver} one")));
    }
    if let Some(expected) = key.data_type {
        for (kind, count) in tally.types.iter().filter(|(kind, _)| kind != expected.reply_of_type()) {
            found.push(surprise(
                "wrong-type",
                *count,
                &format!("of type {kind}, where a {} is expected", expected.title()),
            ));
        }
    }
    if !key.is_stored() {
        found.push(surprise("no-writer", tally.count, "that the code uses but does not write"));
    }
    found
}

impl<'s> Surprise<'s> {
    fn new(kind: &'static str, pattern: &'s Pattern, tally: &Tally, count: u64, what: &str) -> Self {
        let bytes = tally.bytes.map(|_| tally.bytes_of(count));
        Self { kind, pattern, count, bytes, message: format!("{} {what}", counted(count, "key")) }
    }
}
