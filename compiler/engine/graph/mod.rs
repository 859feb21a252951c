//! The dependency graph: what each module was compiled from, and the cache that remembers it.
//!
//! A [`unit`] is one module in one place. While it is compiled, every question that a pass asks of
//! the project is recorded with its answer ([`world`]). On the next run, the unit is taken from the
//! [`cache`] if each question still has the same answer.
//!
//! It never decides what is written, and it never writes output.

pub mod cache;
pub mod cached;
pub mod catalogue;
pub mod context;
pub mod identify;
pub mod layout;
mod plain_files;
mod scan;
pub mod spool;
pub mod unit;
pub mod variables;
pub mod world;
