//! A store's totals in words, and the notes that say what they rest on.

use super::{Section, share_of};
use crate::base::wording::{self, counted};
use crate::keyspace::estimate::{COUNT, DAYS_PER_MONTH};
use crate::plan::{Budget, Capacity, Line, Runway};
use crate::redis::commands::DataType;

impl Section<'_> {
    /// Each figure with its label. They hold only the keys that have a count.
    pub(super) fn totals(&self) -> Vec<(&'static str, String)> {
        let (plan, bytes) = (&self.plan, self.counted_bytes());
        let uncounted = plan.lines.iter().filter(|line| !line.is_counted()).count();
        if uncounted == plan.lines.len() {
            return vec![("Data", "no total, as no pattern has a count".to_owned())];
        }
        let capacity = Capacity::of(plan.store, bytes);
        let left_out = match uncounted {
            0 => String::new(),
            _ => format!(", leaving out {} with no count", counted(uncounted as u64, "pattern")),
        };
        let copies = match plan.store.replicas {
            0 => "with no replica".to_owned(),
            replicas => format!("on the primary and {}", counted(replicas.into(), "replica")),
        };
        let against_now = |other: u64| {
            let change = (share_of(other, bytes) - 1.0) * 100.0;
            let price = self.monthly(other).map(|money| format!(", {money}"));
            let percent = if bytes == 0 { String::new() } else { format!(" ({change:+.0}%)") };
            format!("{}{percent}{}", wording::bytes(other), price.unwrap_or_default())
        };
        let after = self.counted_sum(|line| self.advice.after_bytes[line]);
        let growth = plan.growth_per_month();
        let growing = || plan.lines.iter().filter(|line| line.grows());
        let start = match (growing().any(Line::is_first_month), growing().all(Line::is_first_month)) {
            (_, true) => "; Data holds the first",
            (true, false) => "; Data holds the first of the keys that were not measured",
            (false, false) => ", on top of the measured keys",
        };
        let totals = [
            ("Data", Some(format!("{}{left_out}", wording::bytes(bytes)))),
            (
                "Headroom",
                Some(format!("{} ({:.0}%)", large_size(capacity.headroom_bytes), plan.store.headroom * 100.0)),
            ),
            ("Provision", Some(format!("{} {copies}", large_size(capacity.provisioned_bytes)))),
            ("Price", self.monthly(bytes)),
            ("Growth", (growth > 0).then(|| format!("{} a month{start}", wording::bytes(growth)))),
            ("Budget", plan.budget().map(|budget| self.describe_budget(&budget))),
            (
                "Compared",
                self.compared.as_ref().map(|(server, prices)| {
                    format!("{} on {server}", against_now(self.counted_sum(|line| prices[line].total())))
                }),
            ),
            ("After changes", (after != bytes).then(|| against_now(after))),
        ];
        totals.into_iter().filter_map(|(label, figure)| Some((label, figure?))).collect()
    }

    fn describe_budget(&self, budget: &Budget) -> String {
        let outlook = match budget.runway {
            Runway::Exceeded => "; exceeded".to_owned(),
            Runway::Days(0) => "; reached within a day".to_owned(),
            Runway::Days(days) => format!("; reached after {} of growth", period(days)),
            Runway::Unlimited => String::new(),
        };
        format!(
            "{} with headroom is {:.0}% of the {} {}{outlook}",
            large_size(budget.needed_bytes),
            budget.needed_bytes / budget.bytes as f64 * 100.0,
            wording::bytes(budget.bytes),
            budget.setting,
        )
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let lines = || self.plan.lines.iter();
        let count = "A pattern with no count shows the price of one key or one element, and is in no total. Declare \
                     counts in keylint.toml (keylint init writes one).";
        let has_assumed_size = lines().any(|line| line.estimate.assumed.iter().any(|what| *what != COUNT));
        let notes = [
            (self.has_uncounted(), count),
            (has_assumed_size, "A size that is neither declared nor inferred is assumed; --format json gives each."),
            (lines().any(|line| line.key.is(DataType::Json)), "RedisJSON documents are priced by a rule of thumb."),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()).collect()
    }
}

fn large_size(bytes: f64) -> String {
    if bytes < u64::MAX as f64 { wording::bytes(bytes as u64) } else { format!("{bytes:.2e} B") }
}

fn period(days: u64) -> String {
    match days {
        ..90 => counted(days, "day"),
        90..1095 => counted(days / DAYS_PER_MONTH, "month"),
        _ => counted(days / 365, "year"),
    }
}
