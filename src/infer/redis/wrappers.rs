//! Functions from outside the project that `[wrappers]` describes.

use super::filling::fill;
use super::send::{place_of, send};
use super::slots::Bound;
use crate::clients::Library;
use crate::infer::domain::{Argument, Client, Site, Value, by_keyword, positional};
use crate::infer::eval::Eval;
use crate::project::config;
use crate::project::config::Wrapper;
use crate::redis::commands;
use crate::redis::commands::{Slot, TtlForm};

/// None if no wrapper has this path.
pub(crate) fn configured_wrapper(
    eval: &mut dyn Eval,
    path: &str,
    arguments: &[Argument],
    site: &Site,
) -> Option<Value> {
    let wrapper: &Wrapper = eval.wrappers().iter().find(|wrapper| wrapper.path.replace("::", ".") == path)?;
    let command = commands::find(&wrapper.command)?;
    let find = |wanted: &config::Argument| match wanted {
        config::Argument::Position(position) => positional(arguments).nth(*position),
        config::Argument::Keyword(keyword) => by_keyword(arguments, keyword),
    };
    let ttl_slot = command.signature.find(|slot| matches!(slot, Slot::Ttl(_))).unwrap_or(Slot::Ttl(TtlForm::Seconds));
    let slots = [
        (Slot::Key, Some(&wrapper.key)),
        (Slot::Field, wrapper.field.as_ref()),
        (Slot::Value, wrapper.value.as_ref()),
        (ttl_slot, wrapper.ttl.as_ref()),
    ];
    let mut bound = Bound::default();
    for (slot, argument) in slots.into_iter().filter_map(|(slot, wanted)| Some((slot, find(wanted?)?))) {
        fill(eval, &mut bound, slot, argument);
    }
    // The TTL may have been passed by position where the setting names a keyword.
    let described = 1 + usize::from(wrapper.field.is_some()) + usize::from(wrapper.value.is_some());
    if wrapper.ttl.is_some()
        && bound.ttl.is_none()
        && let Some(extra) = positional(arguments).nth(described)
    {
        fill(eval, &mut bound, ttl_slot, extra);
    }
    let place = place_of(eval, site, None);
    Some(send(eval, &Client::new(Library::Wrapper), command, command.name.into(), bound, &place))
}
