//! A trace after an edit has moved the text that it points into.

use std::sync::Arc;

use super::{Access, Call, Gap, Trace, Ttl};
use crate::index::Edit;

impl Trace {
    pub fn after_edit(&self, edit: &Edit) -> Trace {
        let mut last: Option<Arc<Call>> = None;
        let accesses = self.accesses.iter().map(|access| {
            // The accesses of one command share their call, and follow each other.
            let shared = last.take().filter(|call| call.order == access.call.order);
            let call = last.insert(shared.unwrap_or_else(|| Arc::new(access.call.after_edit(edit)))).clone();
            let sources = access.sources.iter().map(|&span| edit.span(span)).collect();
            Access {
                anchor: edit.span(access.anchor),
                family_anchor: edit.span(access.family_anchor),
                key_span: edit.span(access.key_span),
                sources,
                call,
                ..access.clone()
            }
        });
        Trace {
            accesses: accesses.collect(),
            branches: self.branches.clone(),
            sliced: self.sliced.clone(),
            instances: Default::default(),
            cuts: self.cuts.iter().map(|gap| Gap { span: edit.span(gap.span), ..gap.clone() }).collect(),
        }
    }
}

impl Call {
    fn after_edit(&self, edit: &Edit) -> Call {
        let mut call = self.clone();
        let written =
            call.syntax.iter_mut().flat_map(|it| it.arguments.iter_mut().map(|(_, span)| span).chain([&mut it.whole]));
        let classes = call.class.iter_mut().flat_map(|(class, base)| [class, base]);
        let ttl = if let Ttl::Given(ttl) = &mut call.ttl { Some(&mut ttl.span) } else { None };
        let places = call.via.iter_mut().chain([&mut call.site]).chain(&mut call.script).chain(&mut call.function);
        places.chain(written).chain(classes).chain(ttl).for_each(|span| *span = edit.span(*span));
        call
    }
}
