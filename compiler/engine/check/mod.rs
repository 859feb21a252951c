//! The findings that need more than one module, and the calls of the lints that do.
//!
//! It only reports. It never changes a file, or what a build is to write.

pub mod audit;
pub mod output;
pub mod unmanaged;
pub mod validation;
