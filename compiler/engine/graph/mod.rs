//! The dependency graph: what each module was compiled from, and the cache that remembers it.
//!
//! It never decides what is written, and it never writes output.

pub mod cache;
pub mod catalogue;
pub mod context;
pub mod layout;
pub mod spool;
pub mod unit;
pub mod variables;
pub mod world;
