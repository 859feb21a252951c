//! The built-in rules, which match the structure of code. It never knows of a project's contracts.
//!
//! The rules are data, in a YAML file for each language. `common.yaml` explains their form.

mod book;
mod rule;
mod search;

pub use rule::CodeRule;
pub use search::{RuleMatch, find};
