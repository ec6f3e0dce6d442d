//! How many keys a family has, or how many elements one of them. Origin outranks name.

use super::Sources;
use crate::base::wording::counted;
use crate::keyspace::Key;
use crate::keyspace::estimate::Basis;
use crate::redis::pattern::{Hole, Nature, Population, Source};
use crate::trace::Guesses;

#[derive(Clone, Debug, Default)]
pub(crate) struct Count {
    pub population: Population,
    /// Set if it is known.
    pub number: Option<u64>,
    /// What shows it, such as "one for each `order_id`".
    pub grounds: String,
    /// Whether strangers choose the values.
    pub is_input: bool,
}

impl Count {
    pub(super) fn of_keys(key: &Key, sources: Sources) -> Self {
        // That a server has none of its keys yet does not show that there will be few.
        let (number, basis) =
            Some(key.count(sources.schema)).filter(|it| *it != (0, Basis::Measured)).unwrap_or((0, Basis::Assumed));
        let how = match basis {
            Basis::Singleton => return Self::known(1, "it is a single key".to_owned()),
            Basis::Declared | Basis::Rate => "as declared",
            Basis::Measured => "as measured",
            Basis::Placeholders => "from the range of its placeholders",
            Basis::MonthOfGrowth => {
                return Self::new(Population::Endless, "new keys come at a declared rate".to_owned());
            }
            Basis::Assumed => {
                // Each writer has the origin of its own values, and the key has the most telling name for them.
                let length = key.pattern.parts().len();
                let written = key
                    .writers()
                    .filter(|it| it.key.parts().len() == length)
                    .flat_map(|it| it.key.holes().zip(key.pattern.holes()));
                let holes: Vec<_> =
                    written
                        .map(|(own, shown)| {
                            if shown.varies() {
                                Hole { name: shown.name.clone(), ..own.clone() }
                            } else {
                                shown.clone()
                            }
                        })
                        .collect();
                return Self::largest(
                    if holes.is_empty() { key.pattern.holes().collect() } else { holes.iter().collect::<Vec<_>>() },
                    sources.guesses,
                );
            }
        };
        Self::known(number, format!("{}, {how}", counted(number, "key")))
    }

    /// That of the placeholder with the most values.
    pub(super) fn largest<'h>(holes: impl IntoIterator<Item = &'h Hole>, guesses: &Guesses) -> Self {
        let counts = holes.into_iter().map(|hole| Self::of_hole(hole, guesses));
        counts
            .max_by(|a, b| a.rank().cmp(&b.rank()))
            .unwrap_or_else(|| Self::new(Population::Unknown, "how many there are is not known".to_owned()))
    }

    fn rank(&self) -> impl Ord {
        (self.population, self.number, self.is_input, &self.grounds)
    }

    fn of_hole(hole: &Hole, guesses: &Guesses) -> Self {
        let (name, named) = (&hole.name, (guesses.population_named)(&hole.name));
        let (population, grounds) = match (hole.count, hole.nature, hole.source) {
            (Some(number), ..) => return Self::known(number, format!("`{name}` takes {}", counted(number, "value"))),
            (_, Nature::Config, _) => (Population::Few, format!("`{name}` is configuration")),
            (_, Nature::Finite | Nature::RecordField | Nature::Bucket, _) => {
                (Population::Few, format!("`{name}` is one of a few values"))
            }
            (.., Some(Source::Calendar)) => {
                (Population::Calendar, format!("`{name}` is a date, of which there are so many a year"))
            }
            (_, Nature::Random, _) => (Population::Endless, format!("`{name}` is new each time")),
            (_, Nature::Clock, _) if named != Population::Calendar => {
                (Population::Endless, format!("`{name}` comes from the clock"))
            }
            (.., Some(Source::File)) => {
                (Population::Few, format!("`{name}` comes from a table that is loaded from a file"))
            }
            (.., source)
                if source == Some(Source::Input) && matches!(named, Population::Unknown | Population::Endless)
                    || (guesses.is_senders_token)(name) =>
            {
                return Self {
                    is_input: true,
                    ..Self::new(Population::Endless, format!("`{name}` is chosen by whoever sends the request"))
                };
            }
            _ if hole.is_held && (guesses.is_owner_name)(name) => {
                (Population::Few, format!("`{name}` is the name of a long-lived object"))
            }
            // A function that takes a `ride` or a `learner` to name a key is called for each of them.
            (.., Some(Source::Callers)) if named == Population::Unknown => {
                (Population::Many, format!("one for each `{name}`"))
            }
            (_, Nature::Digest | Nature::Document, _) => (Population::Many, format!("one for each `{name}`")),
            _ => (
                named,
                match named {
                    Population::Known | Population::Few => format!("`{name}` is named as one of a few"),
                    Population::Calendar => format!("`{name}` is a date, of which there are so many a year"),
                    Population::Unknown => format!("one for each `{name}`, of which there may be few or many"),
                    Population::Many | Population::Endless => format!("one for each `{name}`"),
                },
            ),
        };
        Self::new(population, grounds)
    }

    pub(super) fn new(population: Population, grounds: String) -> Self {
        Self { population, number: None, grounds, is_input: false }
    }

    fn known(number: u64, grounds: String) -> Self {
        Self { number: Some(number), ..Self::new(Population::Known, grounds) }
    }

    /// Whether there are enough for their bytes to matter. None if that is not known.
    pub fn is_large(&self) -> Option<bool> {
        /// With fewer, a hundred bytes each come to less than a megabyte.
        const FEWEST: u64 = 10_000;
        match self.population {
            Population::Known => Some(self.number >= Some(FEWEST)),
            Population::Few | Population::Calendar => Some(false),
            Population::Unknown => None,
            Population::Many | Population::Endless => Some(true),
        }
    }
}
