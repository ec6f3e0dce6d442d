//! Marks the keys whose clean-up may be in code that was not followed.

use super::neighbours::shares_word;
use super::{Key, Keyspace};
use crate::base::source::FileId;
use crate::base::words;
use crate::index::Program;
use crate::project::Project;
use crate::redis::commands::Effect;
use crate::redis::pattern::Pattern;
use crate::trace::Guesses;

impl Keyspace {
    pub(super) fn mark_out_of_sight(
        &mut self,
        mut escapes: Vec<Pattern>,
        program: &Program,
        unread: &[FileId],
        guesses: &Guesses,
    ) {
        escapes.sort_by_cached_key(Pattern::identity);
        escapes.dedup_by_key(|pattern| pattern.identity());
        let suspects: Vec<_> =
            unread.iter().filter(|&&file| program.unread_text_has(file, guesses.may_clean_up)).collect();
        for index in 0..self.keys.len() {
            let key = &self.keys[index];
            let is_in_unread_script = self.around(key).any(|it| it.effect == Effect::Script && !it.call.is_followed);
            let has_escaped =
                escapes.iter().any(|escape| escape.may_overlap(&key.pattern) && shares_word(escape, &key.pattern));
            let is_in_unread_file = !suspects.is_empty() && {
                let names = names_of(key, &program.project);
                suspects.iter().any(|&&file| {
                    names.iter().any(|name| program.unread_text_has(file, |text| words::mentions(text, name)))
                })
            };
            self.keys[index].is_out_of_sight = is_in_unread_script || has_escaped || is_in_unread_file;
        }
    }
}

/// Words by which a file could refer to a key: its own, and the names of the modules that spell it.
fn names_of<'k>(key: &'k Key, project: &'k Project) -> Vec<&'k str> {
    let mut names = Vec::new();
    key.pattern.texts().for_each(|text| words::each_word(text, |word, _| names.push(word)));
    let elsewhere = key.uses.iter().flat_map(|it| it.sources.iter().filter(|source| !it.call.site.contains(**source)));
    names.extend(elsewhere.filter_map(|source| crate::project::file_name(project.path(source.file)).split('.').next()));
    names
}
