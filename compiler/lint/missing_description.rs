//! Finds a module that the model must choose by a description which it does not have.

use super::stage::{Lint, LintCheck};
use crate::diagnostic::{Diagnostics, Level, Rule};
use crate::source::module::{Module, Role};

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::Module(check)] };

pub static RULE: Rule = Rule {
    name: "missing-description",
    level: Level::Warn,
    summary: "A skill, mode or agent has no description",
    explanation: "The model decides when to use a skill, mode or agent from its description, and \
        most clients ignore one that has none. kfc fills in the first line of the text, but that \
        seldom says when to use it. Add `description:` to the front matter, saying what it does \
        and when to use it.",
};

fn check(module: &Module, diagnostics: &mut Diagnostics) {
    let header = &module.header;
    let is_chosen_by_model =
        matches!(header.role, Role::Skill | Role::Mode | Role::Agent | Role::ModelRule);
    // A client's own file works there as it is, so kfc asks for no change to it.
    if !is_chosen_by_model || header.native.is_some() || module.description().is_some() {
        return;
    }
    let kind = header.role.kind();
    let warning = RULE
        .says(format!("the {kind} `{}` has no description, so its first line is used", header.name))
        .at(&header.span)
        .hint("add `description:`, saying what it does and when to use it");
    diagnostics.push(warning);
}
