//! Finds a module that git ignores among modules that are committed.

use super::stage::{Lint, LintCheck};
use crate::diagnostic::{Diagnostics, Level, Rule, Span};
use crate::source::project::Project;

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::Project(check)] };

static RULE: Rule = Rule {
    name: "ignored-module",
    level: Level::Warn,
    summary: "A module that git ignores is built into files that the team shares",
    explanation: "The module's text will be committed as part of the output, but its source will \
        not, so nobody else can build that output. If the module is for the team, commit it. If \
        it is only for you, move it to `local/` and create kf.local.yaml; its text then goes \
        only into files that git does not track.",
};

fn check(project: &Project, diagnostics: &mut Diagnostics) {
    let ignored = &project.tree.ignored;
    let folder = project.modules_folder();
    for path in project.inventory.modules.iter().map(|module| &module.entry.path) {
        if !path.is_within(&folder) || !ignored.file(path) {
            continue;
        }
        // Where all the sources are ignored, the whole project is one person's.
        if ignored.folder(&folder) {
            return;
        }
        let message =
            format!("git ignores {path}, but its text goes into the files that the team shares");
        let local = project.local_folder();
        let hint = format!("if it is yours alone, move it to {local}/ and create kf.local.yaml");
        diagnostics.push(RULE.says(message).at(&Span::whole(path)).hint(hint));
    }
}
