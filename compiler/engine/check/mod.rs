//! The findings that need more than one module. Nothing here changes a file.

mod audit;
pub mod output;
pub mod unmanaged;
mod validation;
