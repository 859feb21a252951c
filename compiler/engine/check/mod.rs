//! The findings that need more than one module. Nothing here changes a file.

pub mod audit;
pub mod output;
pub mod unmanaged;
pub mod validation;
