use crate::keyspace::{Key, Use};
use crate::redis::commands::{DataType, Effect, Flags, Slot};
use crate::redis::pattern::{Hole, Nature};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::trace::Kind;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    context.keys().flat_map(|key| [other_type(context, key), float_counter(context, key)]).flatten().collect()
}

fn other_type(context: &Context, key: &Key) -> Option<Finding> {
    let own = key.data_type?;
    // A disagreement with the schema is `schema-mismatch`, and code that asks for the type expects several.
    if key.declaration.as_ref().is_some_and(|it| it.data_type.is_some()) || key.uses.iter().any(|it| it.is("TYPE")) {
        return None;
    }
    let writer = key.writers().find(|write| write.call.command.data_type == Some(own) && !lacks_member(write))?;
    let disagrees = |it: &&Use| {
        it.call.command.data_type.is_some_and(|used| used != own)
            && !it.is("MGET")
            && !is_caught(it)
            && is_same_key(writer, it)
            && may_hold_same_values(context, writer, it)
    };
    let wrong = key.live().find(disagrees)?;
    let (used, command) = (wrong.call.command.data_type?, wrong.call.command.name);
    let outcome = match wrong.effect {
        Effect::Replace if wrong.call.flags.contains(Flags::NX) => "finds it taken",
        Effect::Replace => "replaces it",
        _ => "fails with WRONGTYPE",
    };
    let finding = context.at(key, wrong, format!("`{}` is a {}, so {command} {outcome}", key.pattern, own.title()));
    let finding = finding
        .label(format!("used as a {}", used.title()))
        .related(writer.anchor, format!("written as a {} here", own.title()));
    Some(finding.help(format!("use a {} command, or give the two keys different names", own.title())))
}

/// The server refuses a push or an add with nothing in it, so that makes no key.
fn lacks_member(write: &Use) -> bool {
    let command = write.call.command;
    command.data_type.is_some_and(DataType::is_collection)
        && command.signature.0.contains(&(Slot::Value, true))
        && write.call.values.is_empty()
}

/// Equal patterns are different keys if their placeholders can hold anything, or stand for different things.
fn is_same_key(a: &Use, b: &Use) -> bool {
    let ends_open = a.key.holes().chain(b.key.holes()).any(|hole| hole.is_wide && hole.nature != Nature::Varying);

    // Two classes that each make up a key of this form, or are given one, do not share it.
    let is_own_key = a.call.class != b.call.class
        && b.key.holes().any(|hole| hole.is_held || hole.nature == Nature::Random)
        && a.sources == b.sources;
    let are_rival_classes = a.call.rivals(&b.call) || is_own_key || is_one_reading(a) || is_one_reading(b);
    let are_alternatives = std::sync::Arc::ptr_eq(&a.trace, &b.trace) && a.trace.excludes(&a.call, &b.call);
    // Digests of different texts are different keys.
    let is_digest = a.key.holes().any(|hole| hole.nature == Nature::Digest) && !a.key.same_instance(&b.key);
    !ends_open
        && !is_digest
        && !a.hints.is_generic
        && !b.hints.is_generic
        && !are_rival_classes
        && !a.call.may_be_elsewhere(&b.call)
        && !are_alternatives
        && a.key.holes().count() == b.key.holes().count()
}

fn may_hold_same_values(context: &Context, a: &Use, b: &Use) -> bool {
    let declared = |name: &str| context.schema.placeholders.get(name);
    a.key.holes().zip(b.key.holes()).all(|(own, other)| {
        let is_apart =
            declared(&own.name).zip(declared(&other.name)).is_some_and(|(own, other)| own.is_disjoint_from(other));
        let are_sort_and_id = |sort: &Hole, id: &Hole| sort.nature == Nature::Finite && id.nature == Nature::Random;
        let is_apart = is_apart || are_sort_and_id(own, other) || are_sort_and_id(other, own);
        own.id == other.id || !is_apart && (context.guesses.may_be_alike)(&own.name, &other.name)
    })
}

/// Whether the call may have another key in its place, as in a script whose arguments shift on some paths.
fn is_one_reading(it: &Use) -> bool {
    let same_place =
        it.trace.accesses.iter().filter(|other| it.call.script.is_some() && other.call.site == it.call.site);
    !it.is_certain
        || same_place.into_iter().any(|other| {
            it.trace.excludes(&it.call, &other.call)
                && other.call.script != it.call.script
                && other.key.identity() != it.key.identity()
        })
}

fn is_caught(it: &Use) -> bool {
    it.call.guards.last().is_some_and(|&guard| it.trace.branch(guard).catches)
}

fn float_counter(context: &Context, key: &Key) -> Option<Finding> {
    let counted = key
        .live()
        .filter(|it| key.is(DataType::Hash) && it.is("HINCRBY"))
        .flat_map(|it| it.call.fields.iter().map(move |field| (it, &field.name)));
    counted.filter(|(it, name)| name.as_literal().is_some() && !is_caught(it)).find_map(|(it, name)| {
        let is_float = |field: &crate::trace::Field| {
            field.name == *name && field.value.as_ref().is_some_and(|value| value.kind == Kind::Float)
        };
        let writer = key.writers().find(|write| write.call.fields.iter().any(is_float))?;
        let finding =
            context.at(key, it, format!("the field `{name}` of `{}` holds a float, so HINCRBY fails", key.pattern));
        Some(
            finding
                .field(name)
                .related(writer.anchor, "written as a float here")
                .help("use HINCRBYFLOAT, or store an integer"),
        )
    })
}
