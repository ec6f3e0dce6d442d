//! From the bytes of data to what is provisioned and paid for, and how long a budget lasts.

use super::{Line, StorePlan, total};
use crate::keyspace::estimate::DAYS_PER_MONTH;
use crate::project::config::Store;
use crate::redis::cost::Shape;

const BYTES_PER_GB: f64 = 1e9;
const LONGEST_FORECAST_DAYS: u64 = 100 * 365;

/// Sizes are `f64`, because replicas can take them past 2^64.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Capacity {
    pub headroom_bytes: f64,
    /// The primary and its replicas.
    pub copies: u64,
    /// Data and headroom, on every copy.
    pub provisioned_bytes: f64,
    pub money_per_month: Option<f64>,
}

/// The limit that one copy and its headroom must fit in. Assumed counts are left out: a guess cannot break a budget.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Budget {
    /// `budget` or `maxmemory`, whichever is lower.
    pub setting: &'static str,
    pub bytes: u64,
    pub needed_bytes: f64,
    pub runway: Runway,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Runway {
    /// The keys that do not grow already pass the limit.
    Exceeded,
    /// From the measured counts; a growing key that has none starts empty.
    Days(u64),
    /// Nothing grows, or too slowly to matter in a century.
    Unlimited,
}

impl Capacity {
    pub fn of(store: &Store, data_bytes: u64) -> Self {
        let headroom_bytes = (data_bytes as f64 * store.headroom).round();
        let copies = u64::from(store.replicas) + 1;
        let provisioned_bytes = (data_bytes as f64 + headroom_bytes) * copies as f64;
        let money_per_month = store.price_per_gb_month.map(|price| price * provisioned_bytes / BYTES_PER_GB);
        Self { headroom_bytes, copies, provisioned_bytes, money_per_month }
    }
}

impl StorePlan<'_> {
    pub fn capacity(&self) -> Capacity {
        Capacity::of(self.store, self.bytes())
    }

    /// What the keys with a rate and no TTL add to one copy in a month.
    pub fn growth_per_month(&self) -> u64 {
        let month = |line: &Line| with_count(line, line.key.monthly_growth().unwrap_or(line.estimate.shape.count));
        let shapes: Vec<_> = self.lines.iter().map(month).collect();
        let Ok(prices) = self.store.model.price(&shapes) else { return u64::MAX };
        self.lines.iter().zip(prices).filter(|(line, _)| line.grows()).map(|(_, price)| price.total()).sum()
    }

    pub fn budget(&self) -> Option<Budget> {
        let maxmemory = self.store.conf.as_ref().and_then(|conf| conf.maxmemory);
        let limits = [("budget", self.store.budget), ("maxmemory", maxmemory)];
        let limits = limits.into_iter().filter_map(|(setting, limit)| Some((setting, limit?.0)));
        let (setting, bytes) = limits.min_by_key(|(_, bytes)| *bytes)?;
        let fits = |days: u64| self.needed(|line| count_after(line, days)) <= bytes as f64;
        let runway = if !fits(0) {
            Runway::Exceeded
        } else if fits(LONGEST_FORECAST_DAYS) {
            Runway::Unlimited
        } else {
            // Tables double, so growth is not a straight line: ask the model for each day tried.
            let (mut last_fitting, mut first_over) = (0, LONGEST_FORECAST_DAYS);
            while first_over - last_fitting > 1 {
                let middle = last_fitting.midpoint(first_over);
                *(if fits(middle) { &mut last_fitting } else { &mut first_over }) = middle;
            }
            Runway::Days(last_fitting)
        };
        Some(Budget { setting, bytes, needed_bytes: self.needed(|line| line.estimate.shape.count), runway })
    }

    /// One copy with its headroom, if each line has so many keys.
    fn needed(&self, count: impl Fn(&Line) -> u64) -> f64 {
        let known = self.lines.iter().filter(|line| !line.has_assumed_count());
        let shapes: Vec<_> = known.map(|line| with_count(line, count(line))).collect();
        total(&self.store.model, &shapes)
            .map_or(f64::INFINITY, |bytes| (bytes as f64 * (1.0 + self.store.headroom)).round())
    }
}

fn count_after(line: &Line, days: u64) -> u64 {
    let start = if line.is_first_month() { 0 } else { line.estimate.shape.count };
    let added = line.key.monthly_growth().unwrap_or(0) as f64 * days as f64 / DAYS_PER_MONTH as f64;
    start.saturating_add(added.round() as u64)
}

fn with_count(line: &Line, count: u64) -> Shape {
    Shape { count, ..line.estimate.shape.clone() }
}
