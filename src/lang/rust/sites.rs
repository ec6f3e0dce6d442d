//! What Rust's text says without being parsed.

use super::Rust;
use crate::base::words;
use crate::ir::{Binding, Module};
use crate::lang::frontend::Sites;
use crate::lang::usage::{self, Usage};

/// `impl` is looked for this far back from a name in its header.
const MAX_HEADER_BYTES: usize = 300;
const OWN_TYPE: &str = "Self";

impl Sites for Rust {
    fn is_usage(&self, usage: Usage, before: &str, after: &str) -> bool {
        match usage {
            Usage::Call => after.starts_with(['(', '[']) && !before.ends_with("fn ") || after.starts_with("::<"),
            Usage::Definition => before.ends_with("fn "),
            Usage::Base => is_in_impl_header(before),
            Usage::Construction { is_positional } => is_literal(before, after, is_positional),
            Usage::Qualifier(function) => after
                .strip_prefix("::")
                .is_some_and(|rest| rest.starts_with('<') || words::first_word(rest) == function),
            Usage::Store => usage::is_store(before, after),
            Usage::PlainStore => usage::is_plain_store(before, after),
            Usage::OwnStore { except } => usage::is_own_store(before, after, except),
            Usage::Attribute => usage::is_attribute(before),
            Usage::Member => usage::is_member(before),
            Usage::Global => false,
            // A path can name a crate anywhere.
            Usage::Import => true,
        }
    }

    fn binding(&self, module: &Module, function: u32) -> Binding {
        module.function(function).map_or(Binding::Static, |function| function.binding)
    }

    fn decorators<'t>(&self, _: &'t str) -> &'t str {
        ""
    }

    fn may_give_value(&self, _: &str) -> bool {
        true
    }

    fn may_format(&self, item: &str) -> bool {
        item.contains("format!")
    }

    fn calls_own(&self, item: &str, function: &str) -> bool {
        item.contains(&format!("{OWN_TYPE}::{function}"))
    }

    fn builds_own(&self, item: &str, is_positional: bool) -> bool {
        words::occurrences(item, OWN_TYPE)
            .any(|at| is_literal(&item[..at], &item[at + OWN_TYPE.len()..], is_positional))
    }

    /// Only fields need this, and they are lowered with their types.
    fn is_annotated(&self, _: &str, _: &str) -> bool {
        false
    }

    fn structural_mark(&self) -> Option<&'static str> {
        None
    }

    fn global_mark(&self) -> Option<&'static str> {
        None
    }

    /// Each name of a `use` is an item of its own.
    fn imported_names_start(&self, _: &str) -> usize {
        0
    }

    fn is_awaited(&self, after: &str) -> bool {
        after.trim_start().starts_with(".await")
    }

    fn is_bare_statement(&self, earlier: &str, lead: &str, tail: &str) -> bool {
        matches!(lead, "let _: () =" | "")
            && matches!(tail, "?;" | ".await?;" | ".unwrap();" | ".await.unwrap();")
            && !usage::is_unfinished(earlier)
    }
}

fn is_in_impl_header(before: &str) -> bool {
    let start = before.bytes().rev().take(MAX_HEADER_BYTES).position(|byte| matches!(byte, b'{' | b'}' | b';'));
    words::mentions(before.get(start.map_or(0, |back| before.len() - back)..).unwrap_or_default(), "impl")
}

/// After `->` the brace opens the function's body.
fn is_literal(before: &str, after: &str, is_positional: bool) -> bool {
    after.trim_start().starts_with(if is_positional { '(' } else { '{' }) && !before.trim_end().ends_with('>')
}
