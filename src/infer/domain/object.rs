//! Instances and classes of the project.

use std::cell::RefCell;
use std::rc::Rc;

use super::symbol::Inputs;
use super::value::Value;
use crate::base::Name;
use crate::ir::ItemId;
use crate::trace::Taint;

/// The fields in which a member of an enum keeps its own name, and what it stands for.
pub(crate) const MEMBER_NAME: &str = "name";
pub(crate) const MEMBER_VALUE: &str = "value";

pub(crate) type Fields = RefCell<Vec<(Name, Value)>>;

pub(crate) struct Object {
    pub id: u64,
    pub class: ItemId,
    /// The classes that it can be of; none for `class` and all its subclasses.
    pub among: Option<Rc<[ItemId]>>,
    /// When its construction was seen. An instance that is not in hand has none.
    pub created: Option<u64>,
    pub fields: Rc<Fields>,
    pub inputs: Inputs,
    pub taint: Option<Taint>,
}

impl Object {
    /// An instance that is not in hand, of a class or of any of its subclasses.
    pub fn any_of_class(class: ItemId, id: u64) -> Self {
        Object { id, class, among: None, created: None, fields: Rc::default(), inputs: 0, taint: None }
    }

    pub fn field(&self, name: &str) -> Option<Value> {
        self.fields.borrow().iter().find(|(field, _)| field == name).map(|(_, value)| value.clone())
    }

    /// The same instance, known to be of one of these classes.
    pub fn narrowed(&self, among: Rc<[ItemId]>) -> Rc<Object> {
        Rc::new(Object { among: Some(among), fields: self.fields.clone(), ..*self })
    }
}
