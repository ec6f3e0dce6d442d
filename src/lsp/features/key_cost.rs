//! What a key costs, in the few words that an editor has room for.

use crate::analysis::Analysis;
use crate::base::wording::{bytes, counted, listed};
use crate::keyspace::Key;
use crate::keyspace::estimate::{Basis, COUNT, Estimate};
use crate::redis::cost::{Price, Release};

pub(super) struct KeyCost {
    estimate: Estimate,
    price: Price,
    server: Release,
}

impl KeyCost {
    /// None for a key that takes no memory, or more than a server can hold.
    pub fn of(analysis: &Analysis, key: &Key) -> Option<Self> {
        let model = analysis.config.stores[key.store].model;
        let estimate = key.is_stored().then(|| key.estimate(&analysis.schema)).filter(|it| it.shape.count > 0)?;
        Some(Self { price: model.price_one(&estimate.shape).ok()?, estimate, server: model.release })
    }

    pub fn encoding(&self) -> String {
        format!("{} on {}", self.price.encoding, self.server.label())
    }

    /// With `~` if a size had to be assumed.
    pub fn per_key(&self) -> String {
        let doubt = if self.assumed_sizes().is_empty() { "" } else { "~" };
        format!("{doubt}{}/key", bytes((self.price.total() as f64 / self.estimate.shape.count as f64).round() as u64))
    }

    pub fn in_full(&self) -> String {
        let (total, keys) = (bytes(self.price.total()), counted(self.estimate.shape.count, "key"));
        let in_all = match self.estimate.count_basis {
            Basis::Singleton => "one key".to_owned(),
            Basis::Declared => format!("{total} for {keys}, as declared"),
            Basis::Measured => format!("{total} for {keys}, as measured"),
            Basis::Rate => format!("{total} for {keys}, from the declared rate and the TTL"),
            Basis::MonthOfGrowth => format!("{total} for {keys}, one month at the declared rate"),
            Basis::Placeholders => format!("{total} for {keys}, from the range of the placeholders"),
            Basis::Assumed => "how many there are is not known".to_owned(),
        };
        match self.assumed_sizes().as_slice() {
            [] => format!("{}; {in_all}", self.per_key()),
            sizes => format!("{} ({} assumed); {in_all}", self.per_key(), listed(sizes)),
        }
    }

    fn assumed_sizes(&self) -> Vec<String> {
        self.estimate.assumed.iter().filter(|what| **what != COUNT).map(|what| what.replace('-', " ")).collect()
    }
}
