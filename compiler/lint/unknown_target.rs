//! Finds a misspelt name under a module's `kf.targets` or `kf.platforms`.

use super::stage::{Lint, LintCheck, ModuleHeader};
use crate::diagnostic::{Diagnostics, Level, Rule, Span, suggest};
use crate::source::module::TargetName;
use crate::source::negation::Negatable;
use crate::source::project::Project;

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::Header(check)] };

static RULE: Rule = Rule {
    name: "unknown-target",
    level: Level::Warn,
    summary: "A module names a target or platform that does not exist",
    explanation: "A misspelt name under `kf.targets` leaves the module out of the target that was \
        meant, and one under `kf.platforms` means that the keys below it are never used. Correct \
        the name. This is only a warning because a shared module may name a target that another \
        project defines.",
};

fn check(module: &ModuleHeader<'_>, diagnostics: &mut Diagnostics) {
    for TargetName { name, span } in module.header.target_names.iter().chain(module.platforms) {
        check_name(name, span, module.project, diagnostics);
    }
}

fn check_name(written: &str, span: &Span, project: &Project, diagnostics: &mut Diagnostics) {
    let name = Negatable::parse(written).text;
    let is_known = name == "*"
        || project.config.targets.contains_key(name)
        || project.library.platform(&project.tree, name).is_some();
    if is_known {
        return;
    }
    let targets = project.config.targets.keys().map(|name| name.as_str());
    let known = targets.chain(project.library.binding_names());
    let warning = RULE.says(format!("there is no target or platform `{name}`"));
    diagnostics.push(warning.at(span).hint(suggest(name, known)));
}
