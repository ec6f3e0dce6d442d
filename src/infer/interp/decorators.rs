//! Applies the decorators that reach Redis. The others are taken to leave a function as it is.

use super::Interpreter;

use crate::infer::domain::{Closure, Value};
use crate::infer::eval::{InContext, MakesCalls};
use crate::infer::limits::MAX_CALL_DEPTH;
use crate::infer::models;
use crate::ir::ItemId;

impl Interpreter<'_> {
    pub fn has_redis_decorator(&self, function: ItemId) -> bool {
        self.program.decorators_of(function).iter().any(|decorator| self.is_redis_decorator(&decorator.receiver_name()))
    }

    fn is_redis_decorator(&self, name: &str) -> bool {
        self.reaches_redis(name) || models::is_cache_decorator(name)
    }

    /// A function as its decorators leave it. None if they leave it as it is.
    pub fn decorated(&mut self, item: ItemId, closure: &Closure) -> Option<Value> {
        let function = (self.has_redis_decorator(item) && self.run.stack.frames.len() < MAX_CALL_DEPTH)
            .then(|| self.code_of(closure))??;
        let bare = Value::from(Closure { code: Some(function.clone()), receiver: None, ..closure.clone() });
        self.push_frame(self.program.parent(item), closure.language);
        self.frame_mut().locals.0 = closure.captured.to_vec();
        let decorated = function.decorators.iter().rfold(bare.clone(), |inner, decorator| {
            if !self.is_redis_decorator(&decorator.receiver_name()) {
                return inner;
            }
            let wrap = self.eval(decorator);
            let wrapped = self.call_with(&wrap, [inner.clone()], decorator.span);
            match wrapped.filter(|value| matches!(value, Value::Function(_) | Value::Object(_))) {
                Value::Never => inner,
                wrapped => wrapped,
            }
        });
        self.run.stack.frames.pop();
        (!decorated.is(&bare)).then_some(decorated)
    }
}
