use std::collections::BTreeSet;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Level, Rule};
use crate::source::module::Module;
use crate::source::module::document::{self, Guard, Part};
use crate::source::profile::{Profile, Standing};
use crate::text::yaml::Spanned;

pub static RULE: Rule = Rule {
    name: "unpatched-weakness",
    level: Level::Warn,
    summary: "A profile names a weakness that no module patches",
    explanation: "A weakness changes the output only through `kf:patch` blocks of its name, so this one \
        does nothing. Write a patch, or remove the weakness. Only the project's own profiles are \
        looked at, and only by `kfc check`.",
};

pub fn check(profiles: &[Arc<Profile>], modules: &[&Module]) -> Vec<Diagnostic> {
    let mut patched = BTreeSet::new();
    for module in modules {
        for part in document::walk(&module.body.unexpanded()) {
            if let Part::Block(block) = part
                && let Guard::Patch(name) = &block.guard
            {
                patched.insert(name.clone());
            }
        }
    }
    let claims = profiles.iter().flat_map(|profile| &profile.weaknesses);
    let unpatched = claims.filter(|claim| {
        !matches!(claim.status, Standing::Inherited) && !patched.contains(claim.name.as_str())
    });
    let report = |name: &Spanned<String>| {
        let warning = RULE.says(format!("no module patches `{name}`")).at(&name.span);
        warning.hint(format!(
            "add a `<!-- kf:patch {name} -->` block where it matters, or remove the weakness"
        ))
    };
    unpatched.map(|claim| report(&claim.name)).collect()
}
