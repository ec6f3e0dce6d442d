//! `verify --format csv`: a row for each family, with exact figures and no total, so that a column can be summed.

use super::{Family, Report, origin, owner};
use crate::report::sheet;

const COLUMNS: &str =
    "pattern,explained,type,count,count_margin,bytes,share,without_ttl,stored_size,databases,library,path,line,owner";

pub(crate) fn render(report: &Report) -> String {
    let total = report.survey.bytes().map_or(0, |(total, _)| total);
    let figure = |figure: Option<u64>| figure.map(|it| it.to_string()).unwrap_or_default();
    let row = |Family { pattern, tally, subject }: &Family| {
        let place = subject.map(|it| report.view.place(it.analysis.project(), origin(it).1));
        let cells = [
            pattern.to_string(),
            subject.is_some().to_string(),
            tally.types.first().map(|(kind, _)| kind.to_string()).unwrap_or_default(),
            tally.count.to_string(),
            tally.margin.to_string(),
            figure(tally.bytes),
            tally.bytes.map(|own| format!("{:.4}", own as f64 / total.max(1) as f64)).unwrap_or_default(),
            figure(tally.without_ttl),
            tally.has_stored_size.to_string(),
            tally.databases.iter().map(i64::to_string).collect::<Vec<_>>().join(" "),
            subject.and_then(|it| it.key.library()).unwrap_or_default().to_owned(),
            place.as_ref().map(|it| it.path.clone()).unwrap_or_default(),
            figure(place.as_ref().map(|it| it.start.line as u64)),
            subject.and_then(owner).unwrap_or_default().to_owned(),
        ];
        sheet::row(cells.iter().map(String::as_str))
    };
    format!("{COLUMNS}\r\n{}", report.families().iter().map(row).collect::<String>())
}
