use crate::keyspace::are_disjoint;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let mut declared: Vec<_> =
        context.keys().filter_map(|key| Some((key, key.declaration.as_ref()?, key.data_type?))).collect();
    declared.sort_by_key(|(_, declaration, _)| context.project.order(declaration.span));
    let findings = declared.iter().enumerate().filter_map(|(position, (key, declaration, data_type))| {
        let (other, earlier, other_type) = declared[..position].iter().find(|(other, _, other_type)| {
            let overlaps =
                other.pattern.may_overlap(&key.pattern) && !are_disjoint(&other.pattern, &key.pattern, context.schema);
            other.store == key.store && other_type != data_type && overlaps
        })?;
        let message = format!(
            "the {} `{}` and the {} `{}` can name the same key",
            data_type.title(),
            key.pattern,
            other_type.title(),
            other.pattern
        );
        let finding = context.about(key, declaration.span, message).related(earlier.span, "the other one");
        Some(finding.help("give one of them a prefix of its own, or declare the placeholder's `values` or `format`"))
    });
    findings.collect()
}
