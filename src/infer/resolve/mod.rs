//! Finds what names, classes, fields and parameters stand for. It is the half of the interpreter that looks elsewhere
//! in the project, and it runs code to do so.

mod by_name;
mod callers;
mod fields;
mod hierarchy;
mod members;
mod modules;
mod names;
mod overloads;
mod receivers;
mod structural;
mod surveys;
mod symbols;
mod together;
mod types;
