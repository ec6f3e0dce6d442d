//! The values that inference computes with. Nothing here runs code or looks at a program.

mod call;
mod client;
mod naming;
mod numbers;
mod object;
mod sequence;
mod symbol;
mod text;
mod union;
mod value;

pub(super) use self::call::{
    Argument, CallRecord, Callable, Closure, DeferredCall, DeferredCallee, Site, by_keyword, by_keyword_or_position,
    keys_among, positional,
};
pub(super) use self::client::{Builder, CacheSettings, Client, Place};
pub(super) use self::naming::{is_deadline, name_of, named, with_fallback, with_unit_of};
pub(super) use self::numbers::{arithmetic, is_surely_present, kind_of, repeated, unit_of};
pub(super) use self::object::{Fields, MEMBER_NAME, MEMBER_VALUE, Object};
pub(super) use self::sequence::{Entry, Presence, Sequence, align, item_at, nth, sliced};
pub(super) use self::symbol::{Inputs, Origin, Symbol, external_symbol, hash, input_at, origin_key, setting};
pub(super) use self::text::{
    Ends, TextPart, filling_for, is_composed, map_literals, may_be_key, merged, placed, replaced, starts_with, styled,
    sub_literal, text_bytes, trimmed, weight,
};
pub(super) use self::value::{Value, agreed, flag};
