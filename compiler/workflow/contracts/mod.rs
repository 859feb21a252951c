//! The rule engine: loads a workspace's contracts, and finds and fixes what breaks their rules.
//!
//! It never runs a tool or writes a file; `verify` applies the fixes that it proposes.

mod clause;
pub mod compliance;
mod contract;
mod deferral;
mod excuses;
mod fix;
pub mod journeys;
mod js_regex;
mod pattern;
mod rule;

pub use clause::{Breach, Clause, Demand};
pub use contract::{Contract, DefaultRules, FOLDERS, RuleInForce, compile_rules, is_contract};
pub use deferral::Deferrals;
pub use excuses::Excuses;
pub use fix::Fix;
pub use rule::ContractRule;
