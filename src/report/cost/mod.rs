//! The priced keyspace, for `keylint cost`.

pub(crate) mod csv;
pub(crate) mod html;
pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod markdown;
mod table;
mod totals;

use std::collections::BTreeMap;

use super::View;
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::wording::bytes;
use crate::keyspace::unit_price::each;
use crate::plan::{Advice, Capacity, Change, Line, Plan, StorePlan};
use crate::project::config::Currency;
use crate::redis::cost::{Price, Release};

const NO_OWNER: &str = "(no owner)";
const NOTHING_TO_PRICE: &str = "Nothing to price: the code writes no key that could be inferred, and none is declared.";
const CHANGES_TITLE: &str = "Advised changes";
const OPTIONS_TITLE: &str = "Further options, each priced alone";

pub(crate) struct Report<'a> {
    analyses: &'a [Analysis],
    /// The stores that hold keys.
    sections: Vec<Section<'a>>,
    is_by_owner: bool,
}

struct Section<'a> {
    /// The project's folder, where there are several projects.
    project: Option<String>,
    plan: StorePlan<'a>,
    advice: Advice,
    currency: &'a Currency,
    /// The price of each line on another server.
    compared: Option<(Release, Vec<Price>)>,
}

/// The lines of one owner in one store.
#[derive(Default)]
struct Share<'a> {
    owner: Option<&'a str>,
    patterns: u64,
    /// The patterns that are not in its figures.
    left_out: u64,
    bytes: u64,
    after_bytes: u64,
    compared_bytes: Option<u64>,
    is_assumed: bool,
}

impl<'a> Report<'a> {
    pub fn new(analyses: &'a [Analysis], view: &View, compare: Option<Release>, is_by_owner: bool) -> Result<Self> {
        let mut sections = Vec::new();
        for analysis in analyses {
            let located = |mistake| analysis.project().error(mistake);
            let folder = Some(view.path(&analysis.project().root)).filter(|it| !it.is_empty());
            let project = (analyses.len() > 1).then(|| folder.unwrap_or_else(|| ".".to_owned()));
            let priced = Plan::new(&analysis.keyspace, &analysis.config, &analysis.schema).map_err(located)?;
            for plan in priced.stores.into_iter().filter(|it| !it.lines.is_empty()) {
                let prices = compare.map(|server| plan.on_server(server)).transpose().map_err(located)?;
                let compared = compare.zip(prices);
                let (advice, currency) = (plan.advice(), &analysis.config.currency);
                sections.push(Section { project: project.clone(), advice, currency, plan, compared });
            }
        }
        let dearest = |it: &Section| it.plan.bytes().max(it.compared_bytes().unwrap_or(0));
        if sections.iter().try_fold(0_u64, |sum, section| sum.checked_add(dearest(section))).is_none() {
            return Err(Error::new("the stores together are past 2^64 bytes").help("check the declared counts"));
        }
        Ok(Self { analyses, sections, is_by_owner })
    }

    fn sum(&self, bytes: impl Fn(&Section) -> u64) -> u64 {
        self.sections.iter().map(bytes).sum()
    }

    /// The line that adds up several stores.
    fn grand_total(&self) -> Option<String> {
        let rest = if self.sections.iter().any(Section::has_uncounted) { " in the keys with a count" } else { "" };
        (self.sections.len() > 1).then(|| {
            format!(
                "All stores: {} of data{rest}, {} after the advised changes.",
                bytes(self.sum(|it| it.counted_bytes())),
                bytes(self.sum(|it| it.counted_sum(|line| it.advice.after_bytes[line])))
            )
        })
    }
}

impl Section<'_> {
    fn title(&self) -> String {
        let project = self.project.as_ref().map(|folder| format!(" of {folder}")).unwrap_or_default();
        format!("Store {}{project}, on {}", self.plan.store.name, self.plan.store.model.release.label())
    }

    fn has_uncounted(&self) -> bool {
        !self.plan.lines.iter().all(Line::is_counted)
    }

    /// Adds up a figure of each line that has a count, given its position.
    fn counted_sum(&self, bytes: impl Fn(usize) -> u64) -> u64 {
        (0..self.plan.lines.len()).filter(|&line| self.plan.lines[line].is_counted()).map(bytes).sum()
    }

    fn counted_bytes(&self) -> u64 {
        self.counted_sum(|line| self.plan.lines[line].bytes())
    }

    fn compared_price(&self, line: usize) -> Option<Price> {
        self.compared.as_ref().map(|(_, prices)| prices[line])
    }

    fn compared_bytes(&self) -> Option<u64> {
        self.compared.as_ref().map(|(_, prices)| prices.iter().map(Price::total).sum())
    }

    /// What so much data costs a month, with its headroom and replicas.
    fn money(&self, bytes: u64) -> Option<f64> {
        Capacity::of(self.plan.store, bytes).money_per_month
    }

    fn monthly(&self, bytes: u64) -> Option<String> {
        self.money(bytes).map(|amount| format!("{} a month", self.currency.show(amount)))
    }

    fn change_lists(&self) -> impl Iterator<Item = (&'static str, &[Change])> {
        let lists = [(CHANGES_TITLE, &self.advice.changes[..]), (OPTIONS_TITLE, &self.advice.options[..])];
        lists.into_iter().filter(|(_, changes)| !changes.is_empty())
    }

    /// `31.4 MB of 50.8 MB`, with the money if there is a price. With no count, it is for one key.
    fn saving(&self, change: &Change) -> String {
        let saved = bytes(self.for_one(change, change.saving).0);
        match self.for_one(change, change.bytes) {
            (before, Some(unit)) => format!("{saved} of {} for each {unit}", bytes(before)),
            (before, None) => {
                let money = self.monthly(change.saving).map(|money| format!(", {money}"));
                format!("{saved} of {}{}", bytes(before), money.unwrap_or_default())
            }
        }
    }

    /// A figure of a change. If its lines have no count, it is that of one key or element, which it names.
    fn for_one(&self, change: &Change, bytes: u64) -> (u64, Option<&'static str>) {
        let uncounted = change.lines.iter().map(|&line| &self.plan.lines[line]).filter(|line| !line.is_counted());
        uncounted.map(Line::units).max().map_or((bytes, None), |(count, unit)| (each(bytes, count), Some(unit)))
    }

    /// Dearest first. Each owner's patterns are all counted, and only the wanted ones are added up.
    fn shares(&self, is_wanted: impl Fn(&Line) -> bool) -> Vec<Share<'_>> {
        let mut by_owner: BTreeMap<_, Share> = BTreeMap::new();
        for (position, line) in self.plan.lines.iter().enumerate() {
            let share = by_owner.entry(line.owner()).or_insert(Share { owner: line.owner(), ..Share::default() });
            share.patterns += 1;
            share.is_assumed |= line.has_assumed_count();
            if !is_wanted(line) {
                share.left_out += 1;
                continue;
            }
            share.bytes += line.bytes();
            share.after_bytes += self.advice.after_bytes[position];
            share.compared_bytes =
                self.compared_price(position).map(|it| it.total() + share.compared_bytes.unwrap_or(0));
        }
        let mut shares: Vec<_> = by_owner.into_values().collect();
        shares.sort_by_key(|share| std::cmp::Reverse(share.bytes));
        shares
    }
}

fn share_of(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}
