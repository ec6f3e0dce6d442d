//! Ids, random values and digests.

use super::builtins::IdLength;
use crate::infer::domain::{Origin, Symbol, Value};
use crate::infer::eval::{Eval, MakesValues};
use crate::infer::guess;
use crate::infer::guess::Hashing;
use crate::redis::pattern::Nature;

pub(crate) const UUID_BYTES: u64 = 36;
pub(crate) const UUID_HEX_BYTES: u64 = 32;
pub(super) const ULID_BYTES: u64 = 26;
pub(super) const NANOID_BYTES: u64 = 21;
const DEFAULT_TOKEN_BYTES: u64 = 32;

pub(super) fn new_id(eval: &mut dyn Eval, label: &str, length: IdLength, size: Option<&Value>) -> Value {
    let bytes = match length {
        IdLength::Fixed(bytes) => Some(bytes),
        IdLength::BitsPerCharacter(bits) => {
            let random_bytes = size.and_then(Value::as_int).map_or(DEFAULT_TOKEN_BYTES, i64::unsigned_abs);
            random_bytes.checked_mul(8).map(|all| all.div_ceil(bits))
        }
    };
    Symbol { nature: Nature::Random, bytes, ..eval.fresh(label) }.into()
}

pub(super) fn random_or_digest(eval: &mut dyn Eval, owner: &str, name: &str, subject: Option<&Value>) -> Option<Value> {
    if guess::is_random(owner, name) {
        return Some(Symbol { nature: Nature::Random, ..eval.fresh("random") }.into());
    }
    let Hashing::Digest(bytes) = guess::hashing_of(owner, name)? else {
        // The digits of some bytes are one text, and no list.
        return subject
            .map(|it| if matches!(it, Value::List(_)) { Symbol::derived("digits", [it]).into() } else { it.clone() });
    };
    let origin = subject.map_or(Origin::Unknown, |subject| Origin::DigestOf(subject.clone()));
    let derived = Symbol::derived(&format!("{owner}.{name}").to_lowercase(), subject);
    // Whatever callers pass, the key has a digest there, so they need not be looked for.
    Some(Symbol { name: "digest".into(), nature: Nature::Digest, origin, bytes, inputs: 0, ..derived }.into())
}
