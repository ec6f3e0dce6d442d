//! One line for each finding.

use super::{View, style_of, summary};
use crate::analysis::Analysis;
use crate::base::wording::printable;

pub(crate) fn render(analyses: &[Analysis], view: &View) -> String {
    let lines = view.listed(analyses).map(|(project, finding)| {
        let kind = view.paint(style_of(finding.severity), &format!("{}[{}]", finding.severity.name(), finding.rule));
        let column = project.start(finding.span).column;
        format!("{}:{column}: {kind}: {}\n", view.line(project, finding.span), printable(&finding.message))
    });
    lines.collect::<String>() + &summary::render(analyses, view)
}
