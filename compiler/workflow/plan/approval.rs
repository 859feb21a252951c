//! Freezes a plan once it is approved, so that a run cannot pass by changing its own tests.
//!
//! An approval is a note in results.md that holds a digest of the plan.

use super::document::PlanDocument;
use super::journal::{Journal, JournalNote};
use super::outline::ItemId;
use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::files::Digest;
use crate::text::yaml::Spanned;
use crate::workflow::workspace::Workspace;

const SUBJECT: &str = "run";
const LABEL: &str = "approved";

pub enum PlanApproval {
    OnRecord,
    /// The plan says that it is approved, but has no digest on record. Saving this note freezes it.
    ToRecord(JournalNote),
}

/// `kfc plan approve`: records the plan as it is now.
pub fn approve(workspace: &Workspace, plan: &PlanDocument) -> Result<()> {
    plan.require_approval()?;
    let _lock = workspace.lock()?;
    if approved_digest(workspace, plan)? == Some(digest_of(plan)) {
        return Ok(());
    }
    Journal::Results.append(workspace, plan.name(), &[note(plan)])
}

/// Fails for a draft, and for a plan that has changed since it was approved.
pub fn require(workspace: &Workspace, plan: &PlanDocument) -> Result<PlanApproval> {
    plan.require_approval()?;
    match approved_digest(workspace, plan)? {
        None => Ok(PlanApproval::ToRecord(note(plan))),
        Some(approved) if approved == digest_of(plan) => Ok(PlanApproval::OnRecord),
        Some(_) => Err(changed(plan)),
    }
}

/// The digest in the latest approval.
fn approved_digest(workspace: &Workspace, plan: &PlanDocument) -> Result<Option<String>> {
    let mut notes = Journal::Results.read(workspace, plan.name())?.into_iter();
    Ok(notes.rfind(|note| note.subject == SUBJECT && note.label == LABEL).map(|note| note.text))
}

fn note(plan: &PlanDocument) -> JournalNote {
    JournalNote { subject: SUBJECT.into(), label: LABEL.into(), text: digest_of(plan) }
}

/// Covers all that decides when the run is done, and leaves prose, levels and budgets free to
/// change. Projects store this digest, so changing what goes into it would void their approvals.
fn digest_of(plan: &PlanDocument) -> String {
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
