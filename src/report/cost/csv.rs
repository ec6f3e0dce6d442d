//! `cost --format csv`: exact figures, and no total row, so that a column can be summed.

use super::{Report, Section, json};
use crate::keyspace::estimate;
use crate::report::sheet;

const BY_PATTERN: &str = "project,store,server,pattern,owner,type,encoding,count,count_basis,name_bytes,data_bytes,\
                          overhead_bytes,bytes,after_bytes,compared_bytes,price_per_month,assumed";
const BY_OWNER: &str = "project,store,server,owner,patterns,bytes,after_bytes,compared_bytes,price_per_month,assumed";

pub(crate) fn render(report: &Report) -> String {
    let mut sheet = format!("{}\r\n", if report.is_by_owner { BY_OWNER } else { BY_PATTERN });
    for section in &report.sections {
        let store = section.plan.store;
        let server = store.model.release.to_string();
        let place = [section.project.as_deref().unwrap_or_default(), &store.name, &server];
        for row in if report.is_by_owner { owners(section) } else { patterns(section) } {
            sheet += &sheet::row(place.into_iter().chain(row.iter().map(String::as_str)));
        }
    }
    sheet
}

fn patterns(section: &Section) -> Vec<Vec<String>> {
    let rows = section.plan.lines.iter().enumerate().map(|(position, line)| {
        vec![
            line.key.pattern.to_string(),
            line.owner().unwrap_or_default().to_owned(),
            line.type_name().to_owned(),
            line.price.encoding.to_owned(),
            line.estimate.shape.count.to_string(),
            json::basis(line.estimate.count_basis).to_owned(),
            line.price.names.to_string(),
            line.price.data.to_string(),
            line.price.overhead.to_string(),
            line.bytes().to_string(),
            section.advice.after_bytes[position].to_string(),
            section.compared_price(position).map(|price| price.total().to_string()).unwrap_or_default(),
            money(section, line.bytes()),
            line.estimate.assumed.join(" "),
        ]
    });
    rows.collect()
}

fn owners(section: &Section) -> Vec<Vec<String>> {
    let rows = section.shares(|_| true).into_iter().map(|share| {
        vec![
            share.owner.unwrap_or_default().to_owned(),
            share.patterns.to_string(),
            share.bytes.to_string(),
            share.after_bytes.to_string(),
            share.compared_bytes.map(|bytes| bytes.to_string()).unwrap_or_default(),
            money(section, share.bytes),
            if share.is_assumed { estimate::COUNT } else { "" }.to_owned(),
        ]
    });
    rows.collect()
}

fn money(section: &Section, bytes: u64) -> String {
    section.money(bytes).map(|amount| format!("{amount:.2}")).unwrap_or_default()
}
