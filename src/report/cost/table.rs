//! The main table, by pattern or by owner, as the terminal, Markdown and HTML all show it.

use super::{NO_OWNER, Section, share_of};
use crate::base::wording::{bytes, counted, number};
use crate::keyspace::estimate;
use crate::keyspace::unit_price::each;

pub(super) struct Table {
    /// The heading of the column of names.
    pub subject: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

pub(super) struct Column {
    pub heading: String,
    pub is_figure: bool,
}

pub(super) struct Row {
    /// The project's own text, which each format must escape.
    pub name: String,
    pub cells: Vec<String>,
    /// Its size, as a share of the dearest row's.
    pub bar: f64,
    pub assumed: String,
}

impl Section<'_> {
    pub(super) fn table(&self, is_by_owner: bool) -> Table {
        let mut table = if is_by_owner { self.by_owner() } else { self.by_pattern() };
        let compared = self.compared.as_ref().map(|(server, _)| format!("On {server}"));
        let money = self.plan.store.price_per_gb_month.map(|_| "A month".to_owned());
        table.columns.extend(compared.into_iter().chain(money).map(|heading| Column { heading, is_figure: true }));
        table
    }

    /// The lines with a count come first. The others give the price of one.
    fn by_pattern(&self) -> Table {
        let mut lines: Vec<_> = self.plan.lines.iter().enumerate().collect();
        lines.sort_by_key(|(_, line)| (!line.is_counted(), line.estimate.lacks_elements()));
        let dearest = lines.first().filter(|(_, line)| line.is_counted()).map_or(0, |(_, line)| line.bytes());
        let rows = lines.into_iter().map(|(position, line)| {
            let (price, (units, unit)) = (line.price, line.units());
            let (divisor, count) = match line.is_counted() {
                true => (1, number(line.estimate.shape.count) + if line.is_first_month() { "/mo" } else { "" }),
                false => (units, format!("each {unit}")),
            };
            let size = |total: u64| bytes(each(total, divisor));
            let sizes = [price.names, price.data, price.overhead, price.total()].map(size);
            let compared = self.compared_price(position).map(|it| size(it.total()));
            let money = self.money_cell(line.bytes()).map(|it| if line.is_counted() { it } else { String::new() });
            let kind = line.type_name().to_owned()
                + &line.key.library().map(|title| format!(" ({title})")).unwrap_or_default();
            let assumed = line.estimate.assumed.iter().copied().filter(|&what| what != estimate::COUNT);
            Row {
                name: line.key.pattern.to_string(),
                cells: [kind, count].into_iter().chain(sizes).chain(compared).chain(money).collect(),
                bar: if line.is_counted() { share_of(line.bytes(), dearest) } else { 0.0 },
                assumed: assumed.collect::<Vec<_>>().join(", "),
            }
        });
        let columns = columns(&["Type"], &["Keys", "Names", "Data", "Overhead", "Total"]);
        Table { subject: "Key", columns, rows: rows.collect() }
    }

    fn by_owner(&self) -> Table {
        let shares = self.shares(|line| line.is_counted());
        let dearest = shares.first().map_or(0, |share| share.bytes);
        let rows = shares.iter().map(|share| {
            let compared = self.compared.as_ref().map(|_| share.compared_bytes.unwrap_or(0));
            let sizes = [share.bytes, share.after_bytes].into_iter().chain(compared).map(bytes);
            Row {
                name: share.owner.unwrap_or(NO_OWNER).to_owned(),
                cells: [number(share.patterns)].into_iter().chain(sizes).chain(self.money_cell(share.bytes)).collect(),
                bar: share_of(share.bytes, dearest),
                assumed: match share.left_out {
                    0 => String::new(),
                    count => format!("nothing for {} with no count", counted(count, "pattern")),
                },
            }
        });
        Table { subject: "Owner", columns: columns(&[], &["Patterns", "Total", "After changes"]), rows: rows.collect() }
    }

    fn money_cell(&self, bytes: u64) -> Option<String> {
        self.money(bytes).map(|amount| self.currency.show(amount))
    }
}

fn columns(words: &[&str], figures: &[&str]) -> Vec<Column> {
    let column = |is_figure| move |heading: &&str| Column { heading: (*heading).to_owned(), is_figure };
    words.iter().map(column(false)).chain(figures.iter().map(column(true))).collect()
}
