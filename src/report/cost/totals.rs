//! A store's totals in words, and the notes that say what they rest on.

use super::{ASSUMED_MARK, Section, marked, money, share_of, size};
use crate::base::wording::{self, counted, number};
use crate::keyspace::estimate::{ASSUMED_KEYS, COUNT, DAYS_PER_MONTH};
use crate::plan::{Budget, Line, Runway};
use crate::redis::commands::DataType;

impl Section<'_> {
    /// Each figure with its label.
    pub(super) fn totals(&self) -> Vec<(&'static str, String)> {
        let (plan, is_assumed) = (&self.plan, self.is_assumed());
        let (bytes, capacity) = (plan.bytes(), plan.capacity());
        let large = |bytes: f64| marked(large_size(bytes), is_assumed);
        let guessed = match plan.assumed_bytes() {
            0 => String::new(),
            assumed if assumed == bytes => ", all of it from assumed counts".to_owned(),
            assumed => format!(", of which {} is from assumed counts", wording::bytes(assumed)),
        };
        let copies = match plan.store.replicas {
            0 => "with no replica".to_owned(),
            replicas => format!("on the primary and {}", counted(replicas.into(), "replica")),
        };
        let against_now = |other: u64| {
            let change = (share_of(other, bytes) - 1.0) * 100.0;
            let price = self.money(other).map(|amount| format!(", {} a month", money(amount, is_assumed)));
            let percent = if bytes == 0 { String::new() } else { format!(" ({change:+.0}%)") };
            format!("{}{percent}{}", size(other, is_assumed), price.unwrap_or_default())
        };
        let growth = plan.growth_per_month();
        let growing = || plan.lines.iter().filter(|line| line.grows());
        let start = match (growing().any(Line::is_first_month), growing().all(Line::is_first_month)) {
            (_, true) => "; Data holds the first",
            (true, false) => "; Data holds the first of the keys that were not measured",
            (false, false) => ", on top of the measured keys",
        };
        let totals = [
            ("Data", Some(format!("{}{guessed}", size(bytes, is_assumed)))),
            ("Headroom", Some(format!("{} ({:.0}%)", large(capacity.headroom_bytes), plan.store.headroom * 100.0))),
            ("Provision", Some(format!("{} {copies}", large(capacity.provisioned_bytes)))),
            ("Price", capacity.money_per_month.map(|amount| format!("{} a month", money(amount, is_assumed)))),
            ("Growth", (growth > 0).then(|| format!("{} a month{start}", wording::bytes(growth)))),
            ("Budget", plan.budget().map(|budget| self.describe_budget(&budget))),
            (
                "Compared",
                self.compared
                    .as_ref()
                    .zip(self.compared_bytes())
                    .map(|((server, _), bytes)| format!("{} on {server}", against_now(bytes))),
            ),
            ("After changes", (!self.advice.changes.is_empty()).then(|| against_now(self.advice.total_after()))),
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
            "{} with headroom is {:.0}% of the {} {}{}{outlook}",
            large_size(budget.needed_bytes),
            budget.needed_bytes / budget.bytes as f64 * 100.0,
            wording::bytes(budget.bytes),
            budget.setting,
            if self.is_assumed() { ", without the assumed counts" } else { "" },
        )
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let lines = || self.plan.lines.iter();
        let count = format!(
            "{ASSUMED_MARK} rests on an assumed count, {} keys a pattern unless it has a rate. Declare counts in \
             keylint.toml (keylint init writes one).",
            number(ASSUMED_KEYS)
        );
        let has_assumed_size = lines().any(|line| line.estimate.assumed.iter().any(|what| *what != COUNT));
        let notes = [
            (self.is_assumed(), count.as_str()),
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
