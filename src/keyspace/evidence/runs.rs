//! When the code runs that makes an access: in service, by hand, once or never.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::base::source::FileId;
use crate::index::Program;
use crate::ir::ItemId;
use crate::keyspace::Use;
use crate::project::file_name;
use crate::trace::{Access, Guesses};

/// A library may have a script or two. An application may be nothing but scripts.
const SCRIPTS_OF_APPLICATION: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Runs {
    #[default]
    Normally,
    /// When an operator asks for it.
    ByHand,
    /// As a migration does.
    Once,
    /// It is an application's, and nothing calls it.
    Never,
}

pub(in crate::keyspace) struct Callers<'a> {
    program: &'a Program,
    guesses: &'a Guesses,
    pub is_application: bool,
    /// How often each function is named by code that runs in service, its own definition included.
    namings: RefCell<FxHashMap<ItemId, usize>>,
    uncalled: RefCell<FxHashMap<ItemId, bool>>,
}

impl<'a> Callers<'a> {
    pub fn new(program: &'a Program, guesses: &'a Guesses) -> Self {
        let path = |file| program.project.path(file);
        let own =
            || program.files().filter(|&file| program.language(file).is_some() && !(guesses.is_example)(path(file)));
        let is_application = own().any(|file| (guesses.starts_application)(file_name(path(file))))
            || own().filter(|&file| program.is_script(file)).nth(SCRIPTS_OF_APPLICATION - 1).is_some();
        Self { program, guesses, is_application, namings: RefCell::default(), uncalled: RefCell::default() }
    }

    pub fn when(&self, access: &Access) -> Runs {
        let (program, call) = (self.program, &access.call);
        let start = *call.via.first().unwrap_or(&call.site);
        let mut functions = call.route().filter_map(|&span| program.function_at(span));
        // A reader that nothing calls still shows what a key is for. KEYS shows nothing.
        let needs_caller = self.is_application && (!access.effect.reads() || access.is("KEYS"));
        match self.by_path(start.file) {
            _ if functions.any(|it| (self.guesses.migrates)(&program.item(it).name)) => Runs::Once,
            Runs::Normally if needs_caller && program.function_at(start).is_some_and(|it| self.is_uncalled(it)) => {
                Runs::Never
            }
            // What waits for work is a service, however it was started.
            Runs::ByHand if call.command.waits() => Runs::Normally,
            Runs::ByHand | Runs::Once if self.has_caller_in_service(access) => Runs::Normally,
            runs => runs,
        }
    }

    fn by_path(&self, file: FileId) -> Runs {
        match self.program.project.path(file) {
            path if (self.guesses.is_one_off)(path) => Runs::Once,
            path if (self.guesses.is_for_operators)(path) => Runs::ByHand,
            _ => Runs::Normally,
        }
    }

    /// A caller that adds nothing to a function's keys has no trace. So where the whole key is made on the way, the
    /// function that makes it may be called in service although the only trace is an operator's.
    fn has_caller_in_service(&self, access: &Access) -> bool {
        let route: Vec<_> = access.call.route().collect();
        let spelt_at = route.iter().position(|&&span| span == access.anchor).unwrap_or(0);
        route[..=spelt_at].windows(2).any(|pair| {
            let on_route = usize::from(self.by_path(pair[0].file) == Runs::Normally);
            // A library's functions are there for its users to call.
            let is_named_elsewhere = |callee| !self.is_application || self.namings(callee) > 1 + on_route;
            self.by_path(pair[1].file) == Runs::Normally
                && self.program.function_at(*pair[1]).is_some_and(is_named_elsewhere)
        })
    }

    fn namings(&self, function: ItemId) -> usize {
        let count = || self.program.namings(function, |file| self.by_path(file) == Runs::Normally);
        *self.namings.borrow_mut().entry(function).or_insert_with(count)
    }

    fn is_uncalled(&self, function: ItemId) -> bool {
        let program = self.program;
        let find = || !(self.guesses.may_be_hook)(&program.item(function).name) && program.is_never_named(function);
        *self.uncalled.borrow_mut().entry(function).or_insert_with(find)
    }
}

impl Use {
    /// Such code neither accuses nor excuses.
    pub fn is_one_off(&self) -> bool {
        self.hints.runs == Runs::Once
    }
}
