//! Lints: a file for each, with its rule, its explanation for the manual, and its checks.
//!
//! A lint only reports. It never changes a source or the output, and never knows of the engine.
//!
//! To add one, write a file like `conflict_marker.rs`, declare it below, and put it in
//! [`LINTS`]. The variant of [`LintCheck`] that it picks says when it runs and what it is shown.

pub mod client_expansion;
pub mod client_limit;
mod conflict_marker;
mod ignored_module;
mod invisible_unicode;
mod levels;
pub mod listing_budget;
pub mod loaded_twice;
pub mod missing_description;
mod repeated_paragraph;
mod secret;
mod stage;
pub mod stale_reference;
mod suspicious_instruction;
pub mod token_budget;
mod unknown_target;
mod unpatched_weakness;
mod unused_module;
pub mod wiki_entry;

use crate::diagnostic::{Diagnostics, Rule, rules};
use crate::source::module::Module;
use crate::source::project::Project;
use crate::text::Text;
pub use levels::{apply_lint_levels, check_rule_names, may_be_an_attack, soften_for_third_parties};
pub use stage::{
    AllSources, BuiltTarget, EmittedInstructions, FolderOutput, ListedModule, ModuleHeader,
    OutputFile, RenderedForTarget,
};
use stage::{Lint, LintCheck};

/// Findings at one and the same place are printed in this order.
static LINTS: &[&Lint] = &[
    &secret::LINT,
    &conflict_marker::LINT,
    &invisible_unicode::LINT,
    &suspicious_instruction::LINT,
    &stale_reference::LINT,
    &missing_description::LINT,
    &ignored_module::LINT,
    &unknown_target::LINT,
    &unpatched_weakness::LINT,
    &unused_module::LINT,
    &repeated_paragraph::LINT,
    &wiki_entry::LINT,
    &loaded_twice::LINT,
    &listing_budget::LINT,
    &token_budget::LINT,
    &client_limit::LINT,
    &client_expansion::LINT,
];

/// Every rule that kfc can report, by name.
pub fn all_rules() -> Vec<&'static Rule> {
    let of_lints = LINTS.iter().flat_map(|lint| lint.rules);
    let mut all: Vec<_> = rules::ALL.iter().chain(of_lints).copied().collect();
    all.sort_by_key(|rule| rule.name);
    all
}

fn all_checks() -> impl Iterator<Item = &'static LintCheck> {
    LINTS.iter().flat_map(|lint| lint.checks)
}

pub fn check_project(project: &Project, diagnostics: &mut Diagnostics) {
    for check in all_checks() {
        if let LintCheck::Project(check) = check {
            check(project, diagnostics);
        }
    }
}

pub fn check_text(text: &Text, diagnostics: &mut Diagnostics) {
    for check in all_checks() {
        if let LintCheck::Text(check) = check {
            check(text, diagnostics);
        }
    }
}

pub fn check_module(module: &Module, diagnostics: &mut Diagnostics) {
    for check in all_checks() {
        if let LintCheck::Module(check) = check {
            check(module, diagnostics);
        }
    }
}

pub fn check_header(header: &ModuleHeader<'_>, diagnostics: &mut Diagnostics) {
    for check in all_checks() {
        if let LintCheck::Header(check) = check {
            check(header, diagnostics);
        }
    }
}

pub fn check_rendered(rendered: &RenderedForTarget<'_>, diagnostics: &mut Diagnostics) {
    for check in all_checks() {
        if let LintCheck::Rendered(check) = check {
            check(rendered, diagnostics);
        }
    }
}

pub fn check_folder(folder: &FolderOutput<'_>, diagnostics: &mut Diagnostics) {
    for check in all_checks() {
        if let LintCheck::Folder(check) = check {
            check(folder, diagnostics);
        }
    }
}

pub fn check_target(output: &BuiltTarget<'_>, diagnostics: &mut Diagnostics) {
    for check in all_checks() {
        if let LintCheck::Target(check) = check {
            check(output, diagnostics);
        }
    }
}

pub fn check_file(file: &OutputFile<'_>, diagnostics: &mut Diagnostics) {
    for check in all_checks() {
        if let LintCheck::File(check) = check {
            check(file, diagnostics);
        }
    }
}

pub fn check_all_sources(sources: &AllSources<'_>, diagnostics: &mut Diagnostics) {
    for check in all_checks() {
        if let LintCheck::AllSources(check) = check {
            check(sources, diagnostics);
        }
    }
}
