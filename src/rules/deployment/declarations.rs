//! `undeclared-key` and `unused-key`: a key that only the code, or only the schema, knows.

use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) fn check_undeclared(context: &Context) -> Vec<Finding> {
    let is_declared = |key: &&crate::keyspace::Key| {
        context.schema.keys.iter().any(|declared| declared.pattern.may_overlap(&key.pattern))
    };
    let findings = context.stored().filter(|key| key.declaration.is_none() && !is_declared(key)).map(|key| {
        context
            .on(key, format!("`{}` is not declared in any schema", key.pattern))
            .help("declare it under `[keys]` in keylint.toml")
    });
    findings.collect()
}

pub(in crate::rules) fn check_unused(context: &Context) -> Vec<Finding> {
    let has_code = context.keyspace.coverage().0 > 0;
    let unused = context.keys().filter(|key| has_code && context.keyspace.around(key).next().is_none());
    let findings = unused.filter_map(|key| {
        let declaration = key.declaration.as_ref().filter(|declaration| !declaration.external)?;
        let finding =
            context.about(key, declaration.span, format!("`{}` is declared, but appears in no code", key.pattern));
        Some(
            finding
                .help("remove the declaration, or mark it `external = true` if another program writes the key")
                .unless_behind(key.sight_gap(), context.project),
        )
    });
    findings.collect()
}
