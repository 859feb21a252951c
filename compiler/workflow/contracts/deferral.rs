//! Rules that a project has put off, for a stated reason.

use super::Rule;
use crate::diagnostic::{Diagnostics, rules, suggest};
use crate::files::RelPath;
use crate::source::contract::{DeferralFile, DeferralsFile};
use crate::source::globs::FileGlobs;
use crate::text::yaml;
use crate::workflow::clock::today;
use crate::workflow::workspace::Workspace;

const FILES: [&str; 2] = [".specflow/deferrals.yml", ".specflow/deferrals.yaml"];

pub struct Deferrals(Vec<(DeferralFile, FileGlobs)>);

impl Deferrals {
    pub fn load(workspace: &Workspace, known: &[&Rule], diagnostics: &mut Diagnostics) -> Self {
        let path = FILES.map(RelPath::fixed).into_iter().find(|path| workspace.tree.exists(path));
        let file: DeferralsFile = path
            .and_then(|path| yaml::read_typed(&workspace.tree, &path, diagnostics))
            .unwrap_or_default();
        let mut in_force = Vec::new();
        for deferral in file.deferrals {
            let rule = &deferral.rule;
            if let Some(until) = deferral.until.as_ref().filter(|until| until.value < today()) {
                let warning =
                    rules::STALE_DEFERRAL.says(format!("the deferral of {rule} ended on {until}"));
                diagnostics
                    .push(warning.at(&until.span).hint("remove it, or agree on a later date"));
            } else if known.iter().all(|known| known.id != *rule) {
                let warning =
                    rules::STALE_DEFERRAL.says(format!("there is no rule {rule} to defer"));
                diagnostics.push(
                    warning.at(&rule.span).hint(suggest(rule, known.iter().map(|known| &known.id))),
                );
            } else if let Some(scope) = diagnostics.ok_or_report(FileGlobs::new(&deferral.scope)) {
                in_force.push((deferral, scope));
            }
        }
        Self(in_force)
    }

    /// Why `rule` is put off for `file`, if it is.
    pub fn reason(&self, rule: &Rule, file: &RelPath) -> Option<&str> {
        let found =
            self.0.iter().find(|(deferral, scope)| deferral.rule == rule.id && scope.holds(file));
        found.map(|(deferral, _)| deferral.reason.as_str())
    }
}
