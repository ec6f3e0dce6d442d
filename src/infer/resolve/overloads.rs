//! Chooses among the functions of one name that a trait gives to different types, or for different arguments.

use crate::base::Name;
use crate::index::Usage;
use crate::infer::domain::{Argument, Origin, Site, Value, kind_of};
use crate::infer::eval::{Depth, InContext, TakesPaths};
use crate::infer::guess;
use crate::infer::interp::Interpreter;
use crate::infer::models::Shape;
use crate::ir::{ItemId, ItemKind, Type};
use crate::lang::Classes;
use crate::trace::Kind;

impl Interpreter<'_> {
    /// The functions that fit the first argument, if a type has several of this name, as it has one `from` for each source.
    pub fn overload(&mut self, class: &Value, name: &Name, arguments: &[Argument]) -> Option<Value> {
        let (Value::Class(class), Some(first)) = (class, arguments.first()) else { return None };
        let lineage = (!self.is_open(class.class)).then(|| self.lineage(class.class))?;
        let blocks = lineage.classes.iter().filter(|&&block| self.program.item(block).kind == ItemKind::Extension);
        let functions: Vec<_> = blocks.filter_map(|&block| self.program.own_member(block, name)).collect();
        if functions.len() < 2 {
            return None;
        }
        let argument = self.resolve(Depth::Class, &first.value).present();
        let program = self.program;
        let mut fit = |function: ItemId| {
            let declared = program.function(function)?.parameters.first()?.annotation.as_ref()?;
            argument.alternatives().iter().map(|it| self.fit(it, declared, function)).max()
        };
        let fits: Vec<_> = functions.iter().map(|&function| fit(function)).collect();
        let best = fits.iter().max()?;
        let chosen = functions.iter().zip(&fits).filter(|(_, fit)| *fit == best);
        Some(Value::any_of(chosen.map(|(&function, _)| self.closure_of(function, None).into())))
    }

    /// An argument as the project's type that its parameter asks it to be converted into.
    pub fn converted(&mut self, value: &Value, declared: &Type, home: ItemId, site: &Site) -> Option<Value> {
        let (bound, function) = self.types_of(home).conversion?;
        let target = declared
            .arguments
            .iter()
            .find(|it| declared.name() == Type::UNION && it.name() == bound)?
            .arguments
            .first()?;
        let class @ Value::Class(object) = &self.type_named(&target.path, home) else { return None };
        self.find_member(object.class, function)?;
        Some(self.for_each(value, |this, given| match this.as_instance(given, object.class).1 {
            Some(false) => this.method(
                class,
                &function.into(),
                vec![Argument::new(given.clone(), site.whole)],
                &Site::at(site.whole),
            ),
            _ => given.clone(),
        }))
    }

    fn fit(&mut self, value: &Value, declared: &Type, home: ItemId) -> Fit {
        let types = self.types_of(home);
        let is = |holds: bool| if holds { Fit::Exact } else { Fit::None };
        match (types.shape_of(declared), value) {
            (Shape::Union, Value::List(_)) => Fit::None,
            (Shape::Union, _) if kind_of(value) == Kind::Text => Fit::Generic,
            (Shape::Union, Value::Object(object)) => {
                let lineage = self.lineage(object.class);
                let is_bound =
                    |bound: &Type| lineage.classes.iter().any(|&it| self.program.item(it).name == bound.name());
                if declared.arguments.iter().any(is_bound) { Fit::Generic } else { Fit::Possible }
            }
            (Shape::Union, _) => Fit::Possible,
            (Shape::Tuple, Value::List(items)) if items.snapshot().len() == declared.arguments.len() => {
                let fits = items
                    .snapshot()
                    .into_iter()
                    .zip(declared.arguments.iter())
                    .map(|(it, own)| self.fit(&it.value, own, home));
                fits.min().unwrap_or(Fit::Exact).max(Fit::Shaped)
            }
            (Shape::Scalar(kind), _) if kind_of(value) != Kind::Unknown => is(kind_of(value) == kind),
            (_, Value::Object(object)) => {
                is(self.lineage(object.class).classes.iter().any(|&it| self.program.item(it).name == declared.name()))
            }
            (_, Value::Symbol(symbol)) => match &symbol.origin {
                Origin::Foreign(path) if path.rsplit('.').next() == Some(declared.name()) => Fit::Exact,
                _ if symbol.kind == Kind::Unknown => Fit::Possible,
                _ => Fit::None,
            },
            _ => Fit::None,
        }
    }

    /// A method that the project adds to texts by a trait. Those for the several types of text hand on to each other.
    pub fn text_extension(&mut self, receiver: &Value, name: &Name) -> Option<ItemId> {
        let is_own = self.semantics().classes == Classes::Declared && guess::may_make_key(name);
        if !is_own || kind_of(receiver) != Kind::Text {
            return None;
        }
        let mut methods = self.search.users_of(self.frame().home.file, name, Usage::Definition);
        methods.retain(|&method| {
            let (block, types) = (self.program.parent(method), self.types_of(method));
            let is_text = |it: &Type| types.shape_of(it) == Shape::Scalar(Kind::Text) || types.is_bytes(it);
            self.program.item(block).kind == ItemKind::Extension
                && self.extended_type(block).is_some_and(is_text)
                && self.run.stack.functions().all(|open| open != method)
        });
        self.program.sort_by_name(&mut methods);
        methods.first().copied()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    Possible,
    /// It is a tuple of the right length.
    Shaped,
    /// It is within the bounds of a type parameter.
    Generic,
    Exact,
}
