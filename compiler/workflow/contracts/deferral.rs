//! Rules that a project has put off, for a stated reason.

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
    /// One that has ended is reported and left out.
    pub fn load(workspace: &Workspace, diagnostics: &mut Diagnostics) -> Self {
        let path = FILES.into_iter().map(RelPath::fixed).find(|path| workspace.tree.exists(path));
        let file: Option<DeferralsFile> =
            path.and_then(|path| yaml::read_typed(&workspace.tree, &path, diagnostics));
        let Some(file) = file else { return Self(Vec::new()) };

        let deferrals = file.deferrals.into_iter().map(Deferral::new);
        Self(deferrals.filter_map(|deferral| diagnostics.ok_or_report(deferral)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Reports each deferral that names none of the `known` rules.
    pub fn report_unknown(&self, known: &[&str], diagnostics: &mut Diagnostics) {
        for rule in self.0.iter().map(|deferral| &deferral.written.rule) {
            if !known.contains(&rule.as_str()) {
                let warning =
                    rules::STALE_DEFERRAL.says(format!("there is no rule {rule} to defer"));
                diagnostics.push(warning.at(&rule.span).hint(suggest(rule, known)));
            }
        }
    }

    /// Why `rule` is put off for `file`, if it is.
    pub fn reason(&self, rule: &str, file: &RelPath) -> Option<&str> {
        self.0
            .iter()
            .find(|deferral| deferral.written.rule.value == rule && deferral.scope.holds(file))
            .map(|deferral| deferral.written.reason.as_str())
    }
}

impl Deferral {
    fn new(written: DeferralFile) -> Result<Self> {
        let rule = &written.rule;
        if let Some(until) = &written.until
            && until.value < today()
        {
            return Err(rules::STALE_DEFERRAL
                .says(format!("the deferral of {rule} ended on {until}"))
                .at(&until.span)
                .hint("remove it, or agree on a later date"));
        }
        Ok(Self { scope: FileGlobs::new(&written.scope)?, written })
    }
}
