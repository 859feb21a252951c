//! Lints: a file for each rule, with its explanation.

pub mod client_expansion;
pub mod client_limit;
mod conflict_marker;
pub mod ignored_module;
mod invisible_unicode;
mod levels;
pub mod listing_budget;
pub mod loaded_twice;
pub mod missing_description;
pub mod repeated_paragraph;
mod secret;
pub mod token_budget;
pub mod unknown_target;
pub mod unpatched_weakness;
pub mod unused_module;
pub mod wiki_entry;

use crate::diagnostic::{Diagnostics, Rule, rules};
use crate::text::Text;
pub use levels::{apply_lint_levels, check_names};

static LINTS: &[&Rule] = &[
    &client_expansion::RULE,
    &client_limit::RULE,
    &conflict_marker::RULE,
    &ignored_module::RULE,
    &invisible_unicode::RULE,
    &listing_budget::RULE,
    &loaded_twice::RULE,
    &missing_description::RULE,
    &unused_module::RULE,
    &repeated_paragraph::RULE,
    &secret::RULE,
    &token_budget::OVER_BUDGET,
    &token_budget::LARGE_FILE,
    &unknown_target::RULE,
    &unpatched_weakness::RULE,
    &wiki_entry::RULE,
];

/// Every rule that kfc can report, by name.
pub fn all_rules() -> Vec<&'static Rule> {
    let mut all: Vec<_> = rules::ALL.iter().chain(LINTS).copied().collect();
    all.sort_by_key(|rule| rule.name);
    all
}

/// The lints for any text that may reach a model.
pub fn source_text(text: &Text, diagnostics: &mut Diagnostics) {
    diagnostics.extend(secret::check(text));
    diagnostics.extend(conflict_marker::check(text));
    diagnostics.extend(invisible_unicode::check(text));
}
