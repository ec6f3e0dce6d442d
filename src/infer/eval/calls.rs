//! Calls that no expression spells out.

use super::values::MakesValues;
use super::{Depth, Eval};
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{Argument, Callable, Inputs, Site, Value};
use crate::infer::state::Run;

/// Shorthands for [`Eval::call`] and [`Eval::method`].
pub(crate) trait MakesCalls<'p>: MakesValues<'p> {
    fn call_with<const N: usize>(&mut self, callee: &Value, values: [Value; N], span: Span) -> Value {
        self.call(callee, values.map(|value| Argument::new(value, span)).into(), &Site::at(span))
    }

    /// Calls a function as unknown code would: with these arguments, and unknown ones for the rest.
    fn call_back(&mut self, callee: &Value, mut arguments: Vec<Argument>, span: Span) -> Value {
        if matches!(callee, Value::Function(callable) if matches!(**callable, Callable::Closure(_)))
            && arguments.is_empty()
        {
            arguments.push(Argument { keyword: Some(Name::default()), ..Argument::new(self.unknown(), span) });
        }
        self.call(callee, arguments, &Site::at(span))
    }

    fn invoke(&mut self, receiver: &Value, name: &str, arguments: Vec<Argument>, span: Span) -> Value {
        self.method(receiver, &name.into(), arguments, &Site::at(span))
    }

    /// Notes that the root's callers decide a key or a TTL, if they have a part in this value.
    fn note_opening(&mut self, value: &Value) {
        let is_plain = value.has_parameter();
        let observations = self.observations();
        observations.open |= value.inputs();
        observations.is_plainly_open |= is_plain;
    }

    /// Notes that the root's callers decide what is done with a client, by passing a function or a method's name.
    fn note_lending(&mut self, value: &Value, deciding: Inputs) {
        if deciding != 0 && self.is_recording() && self.resolve(Depth::Fields, value).holds_client() {
            let Run { stack, observations, .. } = self.run_mut();
            observations.open |= deciding;
            observations.is_plainly_open = true;
            observations.effective.extend(stack.functions());
        }
    }
}

impl<'p, E: Eval<'p> + ?Sized> MakesCalls<'p> for E {}
