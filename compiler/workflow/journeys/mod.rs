//! `kfc journeys`: compiles a CSV of user journeys into a contract and a test stub for each.
//!
//! It never replaces a test, or a contract that it did not write.

mod journey;
mod render;

use std::path::Path;

use serde::Serialize;

use super::contracts::{FOLDERS, journeys};
use super::workspace::Workspace;
use crate::diagnostic::{Diagnostics, Result, Span, rules};
use crate::files::{RelPath, real_path};
use crate::text::Text;
use journey::Journey;
pub use render::StubFramework;

#[derive(Serialize)]
pub struct CompiledJourney {
    pub id: String,
    pub contract: RelPath,
    pub test: RelPath,
    /// Whichever of `contract` and `test` were created or changed.
    pub written: Vec<RelPath>,
}

/// A journey with a fault is reported and left out. The others are still compiled.
pub fn compile(
    workspace: &Workspace,
    table: &Path,
    framework: StubFramework,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<CompiledJourney>> {
    let table = in_workspace(table, workspace)?;
    let rows = journeys::rows(&Text::read(&workspace.tree, &table, diagnostics)?);
    if rows.is_empty() {
        return Err(rules::INVALID_VALUE
            .says(format!("{table} has no journeys"))
            .at(&Span::whole(&table))
            .hint("give it a header with journey_id, step, user_does and system_shows"));
    }

    let _lock = workspace.lock()?;
    let mut compiled = Vec::new();
    for journey in Journey::all_in(&rows, diagnostics) {
        compiled.extend(diagnostics.ok_or_report(write(workspace, &journey, framework)));
    }
    Ok(compiled)
}

fn in_workspace(path: &Path, workspace: &Workspace) -> Result<RelPath> {
    RelPath::below(workspace.root(), &real_path(path)).ok_or_else(|| {
        let error = rules::USAGE.says(format!("{} is outside the project", path.display()));
        error.hint("copy it in, so that the contracts can name it")
    })
}

fn write(
    workspace: &Workspace,
    journey: &Journey<'_>,
    framework: StubFramework,
) -> Result<CompiledJourney> {
    let contract = contract_path(workspace, journey);
    let old = workspace.read(&contract)?;
    if !old.is_empty() && !old.as_str().starts_with(render::HEADER) {
        return Err(rules::NOT_OWNED
            .says(format!("{contract} was not compiled by kfc, and would be replaced"))
            .at(&journey.id.span)
            .hint("delete it to compile the journey anew, or take the journey out of the table"));
    }

    // A test that is there already is kept, even if it is for the other framework.
    let mut tests = StubFramework::ALL.into_iter().map(|framework| framework.path(journey));
    let existing = tests.find(|path| workspace.tree.exists(path));
    let test = existing.clone().unwrap_or_else(|| framework.path(journey));

    let mut written = Vec::new();
    let text = render::contract(journey, &test);
    if old.as_str() != text {
        workspace.write(&contract, &text)?;
        written.push(contract.clone());
    }
    if existing.is_none() {
        workspace.write(&test, &framework.stub(journey))?;
        written.push(test.clone());
    }
    Ok(CompiledJourney { id: journey.id.value.clone(), contract, test, written })
}

/// Where the contract is already, or else in the first folder of contracts that the project has.
fn contract_path(workspace: &Workspace, journey: &Journey<'_>) -> RelPath {
    let paths =
        FOLDERS.map(|folder| RelPath::fixed(folder).child(&format!("{}.yml", journey.stem)));
    let existing = paths.iter().find(|path| workspace.tree.exists(path));
    let in_use = || paths.iter().find(|path| workspace.tree.exists(&path.parent()));
    existing.or_else(in_use).unwrap_or(&paths[0]).clone()
}
