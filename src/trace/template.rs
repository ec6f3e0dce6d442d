//! How a key was put together: which of its fixed text is its builder's own, and which was handed to that.

use crate::base::Name;
use crate::redis::pattern::{Part, Pattern};

/// The place of a template that some fixed text was put into.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Filling {
    /// Empty if the place has no name.
    pub slot: Name,
    /// Whether the text is a whole value, in a place that is named as holding one of several.
    pub is_word: bool,
}

/// The parts of a key. Unlike a pattern, it keeps neighbouring texts apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Template(pub Vec<(Part, Option<Filling>)>);

impl Template {
    pub fn pattern(&self) -> Pattern {
        let mut pattern = Pattern::default();
        self.0.iter().for_each(|(part, _)| pattern.push(part));
        pattern
    }

    pub fn is_filled(&self) -> bool {
        self.0.iter().any(|(_, filling)| filling.is_some())
    }
}
