//! Names the Hash that would replace a group of Strings.

use rustc_hash::FxHashMap;

use super::Keyspace;
use crate::redis::commands::DataType;
use crate::redis::pattern::{Part, Pattern, SEPARATORS};

/// A String's pattern, split around the words that would become its field.
#[derive(Clone)]
pub(super) struct Segment {
    pub before: Pattern,
    pub word: String,
    pub after: Pattern,
}

/// A name for each group, given its store and one of its Strings. Where no name is free, the most natural one stays.
pub(super) fn choose(keyspace: &Keyspace, groups: &[(usize, Segment)]) -> Vec<Pattern> {
    let names: Vec<_> = groups.iter().map(|(_, segment)| segment.names()).collect();
    // Who wants each name: a group, by its position, or a key that is no Hash.
    let mut claims = FxHashMap::<_, Vec<Option<usize>>>::default();
    let keys = keyspace.keys.iter().take_while(|_| !groups.is_empty()).filter(|key| !key.is(DataType::Hash));
    keys.for_each(|key| claims.entry((key.store, key.pattern.identity())).or_default().push(None));
    for (group, names) in names.iter().enumerate() {
        names.iter().for_each(|name| claims.entry((groups[group].0, name.identity())).or_default().push(Some(group)));
    }
    let is_free =
        |own: usize, name: &Pattern| claims[&(groups[own].0, name.identity())].iter().all(|it| *it == Some(own));
    let best = |(own, names): (usize, &Vec<Pattern>)| {
        names.iter().find(|name| is_free(own, name)).unwrap_or(&names[0]).clone()
    };
    names.iter().enumerate().map(best).collect()
}

impl Segment {
    /// The most natural first, and never none.
    fn names(&self) -> Vec<Pattern> {
        let plain = self.removed();
        // In `user:{id}:name` the text before the id names the entity, and no other word would do better.
        if self.before.is_family() && plain.has_text() {
            return vec![plain];
        }
        let noun = self.noun();
        let coined = [self.replaced(&noun), self.replaced(&format!("{noun}-{}", self.word))];
        let leaves_no_name = self.before.parts().is_empty() && !self.after.has_text();
        (!leaves_no_name).then_some(plain).into_iter().chain(coined).collect()
    }

    /// What the last placeholder that varies identifies: `user`, for `{user_id}`.
    fn noun(&self) -> String {
        let hole = self.before.holes().chain(self.after.holes()).filter(|hole| hole.varies()).last();
        let name = hole.map_or("", |hole| hole.name.as_str());
        let noun = name.strip_suffix("_id").unwrap_or(name);
        if noun.chars().any(char::is_alphanumeric) { noun } else { "entity" }.to_owned()
    }

    fn replaced(&self, word: &str) -> Pattern {
        let mut name = self.before.clone();
        name.push_text(word);
        self.after.parts().iter().for_each(|part| name.push(part));
        name
    }

    fn removed(&self) -> Pattern {
        let mut name = Pattern::default();
        for (index, part) in self.before.parts().iter().enumerate() {
            match part {
                Part::Text(text) if index + 1 == self.before.parts().len() => {
                    name.push_text(text.strip_suffix(SEPARATORS).unwrap_or(text))
                }
                other => name.push(other),
            }
        }
        // With nothing before it, the separator to drop is the one after the segment.
        for (index, part) in self.after.parts().iter().enumerate() {
            match part {
                Part::Text(text) if index == 0 && name.parts().is_empty() => {
                    name.push_text(text.trim_start_matches(SEPARATORS))
                }
                other => name.push(other),
            }
        }
        name
    }
}
