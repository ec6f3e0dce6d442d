//! `keylint: key[user:{uid}]`, which names a key that inference cannot see.

use super::machine::Machine;
use super::record::Place;
use super::symbol::hash;
use crate::base::source::Span;
use crate::project::comments::{self, Directive};
use crate::redis::pattern::Pattern;

impl Machine<'_> {
    /// The pattern that a comment gives to this call or to one that leads here, the outermost first.
    pub fn named_key(&mut self, place: &Place) -> Option<(Pattern, Span)> {
        let sites = place.calls.iter().map(|call| call.site).chain([place.site]);
        let (mut pattern, span) = sites.into_iter().find_map(|site| {
            let file = self.program.project.file(site.file);
            let is_possible = self.program.may_mention(site.file, crate::index::filter::WordHash::of("keylint"));
            let found = is_possible.then(|| comments::applying_to(file, site))?;
            found.into_iter().find_map(|comment| {
                if let Directive::Key(pattern) = comment.directive { Some((pattern, comment.span)) } else { None }
            })
        })?;
        // Within one trace, placeholders of one name are one value.
        pattern.holes_mut().for_each(|hole| hole.id = hash(&hole.name));
        Some((pattern, span))
    }
}
