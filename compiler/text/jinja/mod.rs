//! Compiles and runs Jinja expressions and templates.
//!
//! They must never see more than the values that they are handed, nor run or grow without limit.

mod environment;
mod error;
mod expression;
mod filters;
mod precheck;
mod template;

pub use error::diagnose;
pub use expression::Expression;
pub use template::Template;
