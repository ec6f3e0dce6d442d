//! The program: its modules, and who stores, calls, subclasses or imports a name.

pub(crate) mod filter;
mod program;

pub(crate) use self::program::Program;
