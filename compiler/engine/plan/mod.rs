//! Works out what must change for a folder to hold what it should, and what stands in the way.
//!
//! A plan is a function of the wanted files, the ledger and a view of the disk. The planner never
//! touches a file itself, and never knows of modules or of the session.

mod change;
mod disk;
mod files;
mod inputs;
mod manifest_update;
mod obstacle;
mod path_checker;
mod scope;
mod settings;
#[cfg(test)]
mod tests;
mod wanted;

use crate::diagnostic::{Diagnostics, rules};
use crate::engine::ownership::ledger::Ledger;
pub use change::{Action, Change, Payload, Plan};
pub use disk::{Disk, OnDisk};
pub use files::{Margin, SplitFile};
use inputs::PlanInputs;
pub use obstacle::link_as_text;
use path_checker::PathChecker;
use scope::TargetScope;
pub use wanted::{Retire, Shape, Wanted, WantedEntry, WantedFile};

/// What `--force` can pass becomes an obstacle in the plan. All else goes to `diagnostics`.
pub fn plan(
    wanted: &Wanted<'_>,
    ledger: &Ledger,
    disk: &dyn Disk,
    diagnostics: &mut Diagnostics,
) -> Plan {
    let mut plan = Plan::empty(wanted.folder);
    check_manifest(ledger, &mut plan, diagnostics);
    record_installer(wanted, ledger, &mut plan);

    let scope = TargetScope { wanted, recorded: &ledger.owned.targets };
    let inputs = PlanInputs { wanted, ledger, disk, scope: &scope };
    let mut paths = PathChecker::new(wanted, disk);
    files::plan(inputs, &mut paths, &mut plan, diagnostics);
    settings::plan(inputs, &mut paths, &mut plan, diagnostics);
    plan.changes.sort_by(|a, b| a.path.cmp(&b.path));

    manifest_update::plan(inputs, &mut plan);
    plan
}

/// `--force` may replace a damaged manifest, but not one that is unreadable or from a newer kfc.
fn check_manifest(ledger: &Ledger, plan: &mut Plan, diagnostics: &mut Diagnostics) {
    let Some(error) = ledger.manifest_error.clone() else { return };
    if error.rule == rules::MANIFEST.name {
        plan.obstacles.push(error);
    } else {
        diagnostics.push(error);
    }
}

/// The home folder has one manifest, so a second project would remove the first one's files.
fn record_installer(wanted: &Wanted<'_>, ledger: &Ledger, plan: &mut Plan) {
    let previous = ledger.owned.project.as_deref();
    plan.manifest.project = wanted.installer.or(previous).map(Into::into);
    if let (Some(installer), Some(previous)) = (wanted.installer, previous)
        && installer != previous
    {
        plan.obstacles.push(obstacle::installed_by_another_project(wanted.folder, previous));
    }
}
