//! Keeps a plan as it was approved, so that no run can pass by changing its own tests.

use super::document::PlanDocument;
use super::journal::{Journal, JournalNote};
use super::outline::ItemId;
use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::files::Digest;
use crate::text::yaml::Spanned;
use crate::workflow::workspace::Workspace;

const SUBJECT: &str = "run";
const LABEL: &str = "approved";

/// `kfc plan approve`: records the plan as it is now.
pub fn approve(workspace: &Workspace, plan: &PlanDocument) -> Result<()> {
    plan.require_approval()?;
    let _lock = workspace.lock()?;
    if recorded(workspace, plan)? == Some(terms(plan)) {
        return Ok(());
    }
    Journal::Results.append(workspace, plan.name(), &[note(plan)])
}

/// Fails for a draft, and for a plan that has changed. One with no approval on record is frozen as
/// it is, by the note that this gives.
pub fn require(workspace: &Workspace, plan: &PlanDocument) -> Result<Option<JournalNote>> {
    plan.require_approval()?;
    match recorded(workspace, plan)? {
        None => Ok(Some(note(plan))),
        Some(approved) if approved == terms(plan) => Ok(None),
        Some(_) => Err(changed(plan)),
    }
}

fn recorded(workspace: &Workspace, plan: &PlanDocument) -> Result<Option<String>> {
    let mut notes = Journal::Results.read(workspace, plan.name())?.into_iter();
    Ok(notes.rfind(|note| note.subject == SUBJECT && note.label == LABEL).map(|note| note.text))
}

fn note(plan: &PlanDocument) -> JournalNote {
    JournalNote { subject: SUBJECT.into(), label: LABEL.into(), text: terms(plan) }
}

/// The digest of all that decides when the run is done. Prose, levels and budgets are free to
/// change. It is stored, so what goes into it must stay as it is.
fn terms(plan: &PlanDocument) -> String {
    let ids =
        |ids: &[Spanned<ItemId>]| ids.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(" ");
    let mut lines = vec![plan.config.full_suite.join("\t")];
    for phase in &plan.phases {
        lines.push(phase.id.to_string());
        lines.push(ids(&phase.covers));
        lines.push(ids(&phase.depends_on));
        lines.push(phase.tests.join("\t"));
    }
    Digest::of(lines.join("\n")).to_string()
}

fn changed(plan: &PlanDocument) -> Diagnostic {
    rules::OUT_OF_TURN
        .says(format!("the phases or tests of {} have changed since it was approved", plan.name()))
        .at(&Span::whole(&plan.path))
        .hint("undo the change; or, once a person has approved it, run `kfc plan approve`")
}
