//! Rules that a project has put off, for a stated reason.

use super::rule::ContractRule;
use crate::diagnostic::{Diagnostics, Result, rules, suggest};
use crate::files::RelPath;
use crate::source::contract::{DeferralFile, DeferralsFile};
use crate::source::globs::FileGlobs;
use crate::text::yaml;
use crate::workflow::clock::today;
use crate::workflow::workspace::Workspace;

const FILES: [&str; 2] = [".specflow/deferrals.yml", ".specflow/deferrals.yaml"];

/// The deferrals that are in force.
pub struct Deferrals(Vec<Deferral>);

struct Deferral {
    written: DeferralFile,
    scope: FileGlobs,
}

impl Deferrals {
    /// One that has ended, or that names none of the `known` rules, is reported and left out.
    pub fn load(
        workspace: &Workspace,
        known: &[&ContractRule],
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let path = FILES.into_iter().map(RelPath::fixed).find(|path| workspace.tree.exists(path));
        let file: Option<DeferralsFile> =
            path.and_then(|path| yaml::read_typed(&workspace.tree, &path, diagnostics));
        let Some(file) = file else { return Self(Vec::new()) };

        let deferrals = file.deferrals.into_iter().map(|written| Deferral::new(written, known));
        Self(deferrals.filter_map(|deferral| diagnostics.ok_or_report(deferral)).collect())
    }

    /// Why `rule` is put off for `file`, if it is.
    pub fn reason(&self, rule: &ContractRule, file: &RelPath) -> Option<&str> {
        self.0
            .iter()
            .find(|deferral| deferral.written.rule == rule.id && deferral.scope.holds(file))
            .map(|deferral| deferral.written.reason.as_str())
    }
}

impl Deferral {
    fn new(written: DeferralFile, known: &[&ContractRule]) -> Result<Self> {
        let rule = &written.rule;
        if let Some(until) = &written.until
            && until.value < today()
        {
            return Err(rules::STALE_DEFERRAL
                .says(format!("the deferral of {rule} ended on {until}"))
                .at(&until.span)
                .hint("remove it, or agree on a later date"));
        }
        if !known.iter().any(|known| known.id == *rule) {
            return Err(rules::STALE_DEFERRAL
                .says(format!("there is no rule {rule} to defer"))
                .at(&rule.span)
                .hint(suggest(rule, known.iter().map(|known| &known.id))));
        }
        Ok(Self { scope: FileGlobs::new(&written.scope)?, written })
    }
}
