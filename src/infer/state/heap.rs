//! The instances that have been made.

use std::rc::{Rc, Weak};

use crate::infer::domain::Fields;

#[derive(Default)]
pub(crate) struct Heap {
    /// Instances can hold each other, so their fields are cleared when the heap is dropped.
    instances: Vec<Weak<Fields>>,
}

impl Heap {
    pub fn new_fields(&mut self) -> Rc<Fields> {
        let fields = Rc::default();
        if self.instances.len() == self.instances.capacity() {
            self.instances.retain(|instance| instance.strong_count() > 0);
            self.instances.reserve(self.instances.len());
        }
        self.instances.push(Rc::downgrade(&fields));
        fields
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.instances.iter().filter_map(Weak::upgrade).for_each(|fields| drop(fields.take()));
    }
}
