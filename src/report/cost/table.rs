//! The main table, by pattern or by owner, as the terminal, Markdown and HTML all show it.

use super::{NO_OWNER, Section, marked, money, share_of, size};
use crate::base::wording::number;
use crate::keyspace::estimate;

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

    fn by_pattern(&self) -> Table {
        let dearest = self.plan.lines.first().map_or(0, |line| line.bytes());
        let rows = self.plan.lines.iter().enumerate().map(|(position, line)| {
            let (price, is_assumed) = (line.price, line.has_assumed_count());
            let count =
                marked(number(line.estimate.shape.count), is_assumed) + if line.is_first_month() { "/mo" } else { "" };
            let sizes = [price.names, price.data, price.overhead, price.total()].map(|bytes| size(bytes, is_assumed));
            let optional =
                self.optional_cells(line.bytes(), self.compared_price(position).map(|it| it.total()), is_assumed);
            let kind = line.type_name();
            Row {
                name: line.key.pattern.to_string(),
                cells: [kind.to_owned(), count].into_iter().chain(sizes).chain(optional).collect(),
                bar: share_of(line.bytes(), dearest),
                assumed: line.estimate.assumed.join(", "),
            }
        });
        let columns = columns(&["Type"], &["Keys", "Names", "Data", "Overhead", "Total"]);
        Table { subject: "Key", columns, rows: rows.collect() }
    }

    fn by_owner(&self) -> Table {
        let shares = self.shares();
        let dearest = shares.first().map_or(0, |share| share.bytes);
        let rows = shares.iter().map(|share| {
            let sizes = [share.bytes, share.after_bytes].map(|bytes| size(bytes, share.is_assumed));
            let optional = self.optional_cells(share.bytes, share.compared_bytes, share.is_assumed);
            Row {
                name: share.owner.unwrap_or(NO_OWNER).to_owned(),
                cells: [number(share.patterns)].into_iter().chain(sizes).chain(optional).collect(),
                bar: share_of(share.bytes, dearest),
                assumed: if share.is_assumed { estimate::COUNT } else { "" }.to_owned(),
            }
        });
        Table { subject: "Owner", columns: columns(&[], &["Patterns", "Total", "After changes"]), rows: rows.collect() }
    }

    fn optional_cells(&self, bytes: u64, compared_bytes: Option<u64>, is_assumed: bool) -> Vec<String> {
        let compared = compared_bytes.map(|bytes| size(bytes, is_assumed));
        compared.into_iter().chain(self.money(bytes).map(|amount| money(amount, is_assumed))).collect()
    }
}

fn columns(words: &[&str], figures: &[&str]) -> Vec<Column> {
    let column = |is_figure| move |heading: &&str| Column { heading: (*heading).to_owned(), is_figure };
    words.iter().map(column(false)).chain(figures.iter().map(column(true))).collect()
}
