//! Makes one finding of those that one wrapper causes for all its callers.

use super::finding::Finding;
use crate::base::wording::{counted, listed};
use crate::project::Project;

const MOST_LISTED: usize = 3;

pub(super) fn join(findings: Vec<Finding>, project: &Project) -> Vec<Finding> {
    let mut groups: Vec<Vec<Finding>> = Vec::new();
    let mut positions = rustc_hash::FxHashMap::default();
    for finding in findings {
        let place = finding.wrapper.map(|site| (site, finding.rule, finding.severity));
        let position = place.map_or(groups.len(), |place| *positions.entry(place).or_insert(groups.len()));
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(finding);
    }
    let mut joined: Vec<_> = groups.into_iter().map(joined).collect();
    joined.sort_by_key(|finding| project.order(finding.span));
    joined
}

fn joined(mut group: Vec<Finding>) -> Finding {
    let (Some(site), 2..) = (group[0].wrapper, group.len()) else { return group.swap_remove(0) };
    // By name, so that the order of the callers does not decide which key the finding goes by.
    group.sort_by(|a, b| a.key.cmp(&b.key));
    let callers: Vec<_> = group.iter().map(|it| (it.span, it.key.clone().unwrap_or_default())).collect();
    let mut finding = group.swap_remove(0);
    finding.span = site;
    finding.related.retain(|related| related.span != site);
    finding.other_keys =
        callers.iter().map(|(_, key)| key.clone()).filter(|key| Some(key) != finding.key.as_ref()).collect();
    finding.other_keys.dedup();
    let mut others: Vec<_> = finding.other_keys.iter().take(MOST_LISTED).map(|key| format!("`{key}`")).collect();
    others.extend(
        finding
            .other_keys
            .len()
            .checked_sub(MOST_LISTED)
            .filter(|&more| more > 0)
            .map(|more| counted(more as u64, "more key")),
    );
    if !others.is_empty() {
        finding.message += &format!("; the same holds for {}", listed(&others));
    }
    callers.into_iter().fold(finding, |finding, (span, key)| finding.related(span, format!("`{key}` is passed here")))
}
