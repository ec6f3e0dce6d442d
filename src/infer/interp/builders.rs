//! The builder that a struct has by a derive. It is an instance of the struct, marked as not yet built.

use std::rc::Rc;

use super::Interpreter;
use crate::base::Name;
use crate::infer::domain::{Argument, Object, Value};
use crate::infer::eval::{InContext, MakesValues};
use crate::ir::{ItemId, Protocol};

/// The field that marks it. No source can spell it.
const UNBUILT: &str = "<unbuilt>";

impl Interpreter<'_> {
    /// None unless the function is the one that starts a derived builder.
    pub fn start_builder(&mut self, class: ItemId, function: &str) -> Option<Value> {
        self.program.class_code(class)?.defaults.as_ref().filter(|_| Protocol::StartBuilder.is(function))?;
        let id = self.fresh("").id;
        let builder = self.new_instance(class, id);
        builder.fields.borrow_mut().push((UNBUILT.into(), Value::None));
        Some(Value::Object(builder))
    }

    /// None unless the receiver is a builder.
    pub fn builder_method(&mut self, builder: &Rc<Object>, name: &Name, arguments: &[Argument]) -> Option<Value> {
        builder.field(UNBUILT)?;
        let fields = &self.program.class_code(builder.class)?.fields;
        match (name.as_str(), arguments) {
            ("default" | "create_empty", []) => {
                return self.start_builder(builder.class, Protocol::StartBuilder.member());
            }
            ("build", []) => return self.build(builder),
            (setter, [given]) => {
                let is_set = |field: &Name| setter == field || setter.strip_prefix("maybe_") == Some(field);
                if let Some((field, _)) = fields.iter().find(|(field, _)| is_set(field)) {
                    self.set_field(builder, field, given.value.clone());
                }
            }
            _ => {}
        }
        Some(Value::Object(builder.clone()))
    }

    /// A default may read the fields before it.
    fn build(&mut self, builder: &Object) -> Option<Value> {
        let code = self.program.class_code(builder.class)?;
        self.push_frame(self.program.parent(builder.class), self.program.language_of(builder.class));
        let mut fields = Vec::new();
        for (name, _) in &code.fields {
            let default = code.defaults.iter().flatten().find(|(field, _)| field == name);
            let value = builder.field(name).or_else(|| Some(self.eval(&default?.1))).unwrap_or_else(|| self.unknown());
            self.frame_mut().locals.set(name, value.clone());
            fields.push((name.clone(), value));
        }
        self.run.stack.frames.pop();
        Some(self.with_fields(builder.class, fields))
    }
}
