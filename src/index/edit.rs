//! An edit that lies within the functions of one file, and where it moves that file's items and spans.

use std::ops::Range;

use super::Program;
use crate::base::source::{FileId, Span, shared_ends, shared_tail};
use crate::ir::{ItemId, ItemKind, Module};

pub(crate) struct Edit {
    pub file: FileId,
    /// The bytes that were replaced, and where their replacement ends.
    replaced: Range<u32>,
    new_end: u32,
    /// The items that started in those bytes, and the index after those that start in the replacement.
    removed: Range<u32>,
    next_index: u32,
    /// The outermost functions that the edit touches, as they were and as they are.
    pub before: Vec<ItemId>,
    pub after: Vec<ItemId>,
}

impl Edit {
    /// None if more than functions have changed, since any code may depend on a constant, an import or a class.
    pub fn between(old: &Program, new: &Program) -> Option<Self> {
        let mut changed = new.files().filter(|&file| !new.shares_file(old, file));
        let file = changed.next().filter(|_| changed.next().is_none() && old.files().count() == new.files().count())?;
        let (old, new) = old.language(file).and(old.module(file).zip(new.module(file)))?;
        // A new definition shares its `def` with the next one, so the edit is taken to start with its line.
        let head = old.text[..shared_ends(&old.text, &new.text).0].rfind('\n').map_or(0, |end| end + 1);
        let tail = shared_tail(&old.text[head..], &new.text[head..]);
        let [replaced, replacement] = [old, new].map(|module| head as u32..(module.text.len() - tail) as u32);
        let [removed, added] = [(old, &replaced), (new, &replacement)].map(|(module, bytes)| {
            let index_at =
                |offset: u32| module.items[1..].iter().take_while(|it| it.span.start < offset).count() as u32 + 1;
            index_at(bytes.start)..index_at(bytes.end)
        });
        // Lines that are added to a function, or taken from it, may start after its end.
        let line_start = old.text[..head].trim_end().len() as u32;
        let edit = Self {
            file,
            before: touched(old, &(line_start..replaced.end))?,
            after: touched(new, &(line_start..replacement.end))?,
            replaced,
            new_end: replacement.end,
            removed,
            next_index: added.end,
        };
        let is_kept = |index: u32| {
            edit.item(ItemId { file, index }).is_none_or(|moved| {
                let (was, now) = (old.item(index), new.items.get(moved.index as usize));
                let parent = edit.item(ItemId { file, index: was.parent }).map(|parent| parent.index);
                now.is_some_and(|now| {
                    now.kind == was.kind && now.name == was.name && parent.is_none_or(|it| it == now.parent)
                })
            })
        };
        let is_whole = old.items.len() - edit.removed.len() == new.items.len() - added.len();
        (is_whole && (0..old.items.len() as u32).all(is_kept)).then_some(edit)
    }

    /// None for an item that is gone.
    pub fn item(&self, item: ItemId) -> Option<ItemId> {
        if item.file != self.file || item.index < self.removed.start {
            return Some(item);
        }
        Some(ItemId { index: item.index.checked_sub(self.removed.end)? + self.next_index, ..item })
    }

    /// Where a place of the old text is in the new one.
    pub fn span(&self, span: Span) -> Span {
        let moved =
            |at: u32| at.checked_sub(self.replaced.end).map_or(at.min(self.replaced.start), |past| self.new_end + past);
        // What ends where the edit starts does not grow with it.
        let end = if span.end <= self.replaced.start { span.end } else { moved(span.end) };
        if span.file == self.file { Span { start: moved(span.start).min(end), end, ..span } } else { span }
    }
}

/// The outermost functions at some bytes; none if anything else is there.
fn touched(module: &Module, bytes: &Range<u32>) -> Option<Vec<ItemId>> {
    let (mut functions, mut open) = (Vec::new(), vec![0]);
    while let Some(scope) = open.pop() {
        for &index in &module.item(scope).children {
            let item = module.item(index);
            let body = item.children.first().map(|&first| module.item(first).span.start);
            match item.kind {
                _ if item.span.end < bytes.start || bytes.end < item.span.start => {}
                _ if bytes.end == item.span.start
                    && module.text[..bytes.end as usize].trim_end_matches([' ', '\t']).ends_with('\n')
                    && item.kind != ItemKind::Function => {}
                ItemKind::Function => functions.push(ItemId { file: module.file, index }),
                _ if body.is_some_and(|body| body <= bytes.start) => open.push(index),
                _ if item.span.end == bytes.start && module.text[bytes.start as usize..].starts_with(['\r', '\n']) => {}
                _ => return None,
            }
        }
    }
    Some(functions)
}
