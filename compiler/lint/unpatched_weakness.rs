//! Finds a weakness in one of the project's profiles that has no effect on the output.

use std::collections::BTreeSet;

use super::stage::{AllSources, Lint, LintCheck};
use crate::diagnostic::{Diagnostics, Level, Rule};
use crate::source::module::ParsedModule;
use crate::source::module::document::{self, BlockCondition, Part};
use crate::source::profile::ClaimStatus;

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::AllSources(check)] };

static RULE: Rule = Rule {
    name: "unpatched-weakness",
    level: Level::Warn,
    summary: "A profile names a weakness that no module patches",
    explanation: "A weakness changes the output only by turning on the `kf:patch` blocks that \
        have its name. No module has such a block, so this weakness does nothing. Write a patch, \
        or remove the weakness from the profile. The rule looks at the project's own profiles, \
        and not the built-in ones. Only `kfc check` runs it.",
};

fn check(sources: &AllSources<'_>, diagnostics: &mut Diagnostics) {
    let patched = patched_weaknesses(sources.modules);
    for claim in sources.own_profiles.iter().flat_map(|profile| &profile.weaknesses) {
        let name = &claim.name;
        if matches!(claim.status, ClaimStatus::Inherited) || patched.contains(name.as_str()) {
            continue;
        }
        let warning = RULE.says(format!("no module patches `{name}`")).at(&name.span);
        diagnostics.push(warning.hint(format!(
            "add a `<!-- kf:patch {name} -->` block where it matters, or remove the weakness"
        )));
    }
}

fn patched_weaknesses(modules: &[ParsedModule<'_>]) -> BTreeSet<String> {
    let mut patched = BTreeSet::new();
    for ParsedModule { module, .. } in modules {
        for part in document::walk(&module.body.unexpanded()) {
            if let Part::Block(block) = part
                && let BlockCondition::Patch(name) = &block.guard
            {
                patched.insert(name.clone());
            }
        }
    }
    patched
}
