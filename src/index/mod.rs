//! The program: its modules, and who stores, calls, subclasses or imports a name.
//!
//! A search for words finds candidates, and the IR confirms them. Apart from `lang`, only this folder reads source text.

mod edit;
mod filter;
mod intent;
mod items;
mod layout;
mod order;
mod program;
mod references;
mod search;
mod signs;
mod sites;
mod statements;
mod usage;

pub(crate) use self::edit::Edit;
pub(crate) use self::filter::WordHash;
pub(crate) use self::layout::PackageId;
pub(crate) use self::program::Program;
pub(crate) use self::search::Search;
pub(crate) use self::signs::ClientSigns;
pub(crate) use self::statements::Statement;
pub(crate) use self::usage::Usage;
