//! Finds the keys that reach each gap, and so may be expired or cleaned up out of sight.

use crate::keyspace::neighbours::words_of;
use crate::keyspace::{Key, Keyspace, Use};
use rustc_hash::FxHashSet;

use crate::base::source::Span;
use crate::base::words;
use crate::index::Program;
use crate::project::{Project, file_name, folder_of};
use crate::redis::commands::Effect;
use crate::redis::pattern::{Hole, Part, Pattern};
use crate::trace::{Cause, Gap, Guesses};

impl Keyspace {
    pub(in crate::keyspace) fn place_gaps(
        &mut self,
        mut gaps: Vec<Gap>,
        released: &[Pattern],
        program: &Program,
        guesses: &Guesses,
    ) {
        let project = &program.project;
        let lost =
            self.unresolved.iter().filter(|it| matches!(it.effect, Effect::Shrink | Effect::Delete | Effect::Expire));
        gaps.extend(lost.map(|it| Gap::at(it.call.site, Cause::UnknownCleanUp)));
        // A call that some caller has shown to be a command hides nothing where it is run alone.
        let commands: FxHashSet<_> =
            self.keys.iter().flat_map(|key| &key.uses).map(|it| (it.call.site.file, it.call.site.end)).collect();
        gaps.retain(|gap| gap.cause != Cause::HandedKey || !commands.contains(&(gap.span.file, gap.span.end)));
        gaps.sort_by_key(|gap| (gap.cause == Cause::UnknownCleanUp, project.order(gap.span), gap.cause));
        gaps.dedup_by(|later, first| {
            let is_same =
                (later.span.file, later.span.start, later.cause) == (first.span.file, first.span.start, first.cause);
            if is_same {
                first.keys.append(&mut later.keys);
            }
            is_same
        });
        for mut gap in gaps {
            gap.keys.sort_by_cached_key(Pattern::identity);
            gap.keys.dedup_by_key(|pattern| pattern.identity());
            let reaching = self.keys_reaching(&gap, program, guesses);
            // Every command of a function that was checked alone is known; only their order is not.
            for &key in reaching.iter().filter(|_| gap.cause != Cause::Apart) {
                self.keys[key].gaps.push(Gap::at(gap.span, gap.cause));
            }
            if !reaching.is_empty() || !gap.cause.needs_key() {
                gap.keys = reaching.iter().map(|&key| self.keys[key].pattern.clone()).collect();
                self.gaps.push(gap);
            }
        }
        self.gaps.sort_by_key(|gap| (project.order(gap.span), gap.cause));
        for key in &mut self.keys {
            key.is_released = released.iter().any(|pattern| may_be(pattern, key));
        }
    }

    fn keys_reaching(&self, gap: &Gap, program: &Program, guesses: &Guesses) -> Vec<usize> {
        let (project, file) = (&program.project, gap.span.file);
        let those =
            |reaches: &dyn Fn(&Key) -> bool| (0..self.keys.len()).filter(|&at| reaches(&self.keys[at])).collect();
        match gap.cause {
            Cause::UnreadFile | Cause::Failure if program.unread_text_has(file, guesses.may_clean_up) => {
                those(&|key| {
                    names_of(key, project)
                        .iter()
                        .any(|name| program.unread_text_has(file, |text| words::mentions(text, name)))
                })
            }
            Cause::UnknownCleanUp => {
                let uses: Vec<_> = self.unresolved.iter().filter(|it| it.call.site == gap.span).collect();
                those(&|key| uses.iter().any(|it| may_be_meant_for(it, key, project, guesses)))
            }
            Cause::Apart => those(&|key| gap.keys.iter().any(|pattern| pattern.identity() == key.pattern.identity())),
            _ => those(&|key| gap.keys.iter().any(|pattern| may_be(pattern, key))),
        }
    }
}

impl Key {
    /// The first gap behind which this very key may be used.
    pub fn sight_gap(&self) -> Option<&Gap> {
        self.gaps.iter().find(|gap| gap.cause != Cause::UnknownCleanUp)
    }
}

/// Whether a pattern is this key's, or the same with more or less of it filled in.
fn may_be(pattern: &Pattern, key: &Key) -> bool {
    let (own, other) = (words_of(pattern), words_of(&key.pattern));
    let is_within = |fewer: &[&str], more: &[&str]| {
        fewer.iter().any(|word| word.contains(char::is_alphabetic)) && fewer.iter().all(|word| more.contains(word))
    };
    let starts_with_text = |pattern: &Pattern| matches!(pattern.parts().first(), Some(Part::Text(_)));
    let is_alike = starts_with_text(pattern) == starts_with_text(&key.pattern) || own == other;
    is_alike && (is_within(&own, &other) || is_within(&other, &own)) && pattern.may_overlap(&key.pattern)
}

/// Whether a delete, a removal or an EXPIRE whose key is unknown may be meant for this key.
fn may_be_meant_for(it: &Use, key: &Key, project: &Project, guesses: &Guesses) -> bool {
    if it.effect == Effect::Shrink && it.call.command.data_type != key.data_type {
        return false;
    }
    // A name that was read from the server has been stored there.
    let is_listed = it.trace.accesses.iter().any(|other| {
        Some(other.call.order) == it.reply && other.effect != Effect::Glob && other.call.command.data_type.is_some()
    });
    if is_listed && !key.is_family() && key.gaps.iter().all(|gap| gap.cause != Cause::StoredKey) {
        return false;
    }
    // A key that is wholly the caller's to name is no evidence. One that inference lost track of is.
    // Nor is a bare id, which names a key of its own and none that has fixed text.
    let may_be_name = |hole: &Hole| (hole.is_wide || hole.is_held) && !(guesses.is_id)(&hole.name);
    let is_lost = !it.is_open && !it.is_dormant && it.key.holes().any(may_be_name);
    // A project's scripts are a file each, and share their keys.
    let folder = |it: &Use| it.call.script.map(|_| folder_of(project.path(it.call.site.file)));
    // A script is a file of its own, and belongs with the code that runs it.
    let is_run_beside = |own: &Use| {
        let folder = |span: Span| folder_of(project.path(span.file));
        it.effect == Effect::Shrink && own.call.script.is_some_and(|run| folder(run) == folder(it.call.site))
    };
    is_lost && key.uses.iter().any(|own| own.call.site.file == it.call.site.file || is_run_beside(own))
        || it.effect == Effect::Shrink && folder(it).is_some() && key.writers().any(|own| folder(own) == folder(it))
}

/// Words by which a file could refer to a key: its own, and the names of the modules that spell it.
fn names_of<'k>(key: &'k Key, project: &'k Project) -> Vec<&'k str> {
    let mut names = Vec::new();
    key.pattern.texts().for_each(|text| words::each_word(text, |word, _| names.push(word)));
    let elsewhere = key.uses.iter().flat_map(|it| it.sources.iter().filter(|source| !it.call.site.contains(**source)));
    names.extend(elsewhere.filter_map(|source| file_name(project.path(source.file)).split('.').next()));
    names
}
