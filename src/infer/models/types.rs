//! What the names of declared types mean.

use crate::base::table::NameTable;
use crate::infer::guess;
use crate::ir::Type;
use crate::trace::Kind;

pub(crate) struct Types {
    /// The types that mean the same with any arguments, or none.
    pub shapes: NameTable<Shape>,
    /// The generic types that stand for their first argument.
    pub wrappers: NameTable<()>,
    pub named: NameTable<NamedType>,
    /// A list of this type is one text.
    pub byte: Option<&'static str>,
    /// How the name of a base ends that makes a class an enum.
    pub enum_base: Option<&'static str>,
    /// The same for a base that makes it only a description of a map.
    pub map_base: Option<&'static str>,
    /// The members by which the manager of a pool declares what the pool lends.
    pub pooled: &'static [&'static str],
    /// The bound that lets an argument be of any type that converts to another, and that other's function for it.
    pub conversion: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Scalar(Kind),
    Optional,
    Union,
    /// Stands for its first argument.
    Wrapper,
    List,
    Map,
    Tuple,
    Named,
}

#[derive(Clone, Copy)]
pub(crate) enum NamedType {
    None,
    Duration,
    Moment,
    Uuid,
    /// One of the values that it lists.
    Literal,
    /// The class of its argument, not an instance.
    Class,
}

impl Types {
    pub fn is_bytes(&self, declared: &Type) -> bool {
        declared.arguments.first().is_some_and(|inner| match self.shape_of(declared) {
            Shape::List => Some(inner.name()) == self.byte,
            Shape::Wrapper => self.is_bytes(inner),
            _ => false,
        })
    }

    pub fn shape_of(&self, declared: &Type) -> Shape {
        let name = declared.name();
        let is_wrapper = || self.wrappers.has(name) || guess::is_wrapper_type(name);
        match name {
            "" => Shape::Scalar(Kind::Unknown),
            Type::UNION => Shape::Union,
            Type::TUPLE => Shape::Tuple,
            Type::LIST => Shape::List,
            _ if let Some(shape) = self.shapes.get(name) => shape,
            _ if !declared.arguments.is_empty() && is_wrapper() => Shape::Wrapper,
            _ => Shape::Named,
        }
    }
}

impl Shape {
    pub fn is_collection(self) -> bool {
        matches!(self, Shape::List | Shape::Map | Shape::Tuple)
    }
}
