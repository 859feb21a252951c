//! Code from a worker model: emit, verify, correct, and then accept or escalate.

mod decompose;
mod delivery;
mod desk;
mod view;

use std::collections::BTreeSet;

use serde::Serialize;

use super::ModelJob;
use super::step::{StepRequest, SystemPrompt};
use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::source::runtime::Trigger;
use crate::workflow::memory::{Delegation, Memory};
use crate::workflow::reaction::Decision;
use crate::workflow::verify::{self, Finding, Packet, Verdict, Verifier};
pub use decompose::decompose;
use desk::Desk;

const INSTRUCTIONS: &str = "You write code for one task in an existing workspace. Change only what the task needs, and follow the code around it. \
                            Give each file that you create or change whole, never a part or a diff. Linters and type checkers will be run on it.";
const UNVERIFIED: &str = "A check was not run, so the code is not verified. Install its tool, or leave it out with `--skip`.";
const UNSEEN: &str =
    "Nothing was written, since you had not seen these files. Answer again in their light.";

pub struct CodingTask<'a> {
    pub description: &'a str,
    /// As memory recommends, if absent.
    pub delegation: Option<Delegation>,
    /// To show the worker, beside those that the description names.
    pub files: &'a [RelPath],
    pub checks: verify::Request,
}

#[derive(Serialize)]
pub struct Coded {
    pub delegation: Delegation,
    pub written: BTreeSet<RelPath>,
    /// Those that were there before, and have a copy under `.kf/backups/`.
    pub replaced: BTreeSet<RelPath>,
    pub corrections: u32,
    /// Why a person has to take over, if one does.
    pub escalation: Option<String>,
    /// Without what was already wrong in files that the worker did not touch.
    pub packet: Packet,
}

/// No outcome is put in memory, since only the caller can say whether the task was done.
pub fn code(job: &mut ModelJob<'_>, verifier: &Verifier, task: &CodingTask<'_>) -> Result<Coded> {
    let workspace = &verifier.workspace;
    let remembered = || {
        Memory::open_to_read(workspace.root(), None)
            .ok()?
            .recall(task.description, None)
            .ok()?
            .recommendation?
            .delegation()
    };
    let delegation = task.delegation.or_else(remembered).unwrap_or_default();
    let before = verifier.verify(&task.checks)?.findings;
    let system = format!("{INSTRUCTIONS} {}", delivery::instructions(delegation));
    let tier = job.setup.tier_for(job.setup.route(task.description).decision.as_deref());
    let mut desk = Desk::in_workspace(workspace);
    let briefing = desk.view.briefing(task.description, task.files)?;
    let mut brief = StepRequest::new("emit", SystemPrompt::Text(&system), tier, &briefing);
    let (mut corrections, mut failing) = (0, None);
    let (packet, escalation) = loop {
        match (deliver_to(job, &mut desk, &mut brief, delegation), failing) {
            (Ok(()), _) => {}
            // Files have been written, so the person must hear of those too.
            (Err(error), Some(packet)) => break (packet, Some(error.to_string())),
            (Err(error), None) => return Err(error),
        }
        let written = &desk.written;
        let is_old = |finding: &Finding| {
            finding.file.as_ref().is_none_or(|file| !written.contains_key(file))
                && before.contains(finding)
        };
        let checks =
            verify::Request { also: written.keys().cloned().collect(), ..task.checks.clone() };
        let packet = verifier.verify(&checks)?.without(is_old);
        let verdict = packet.verdict;
        let decision = if verdict == Verdict::Fail {
            job.react(Trigger::VerificationFailure, corrections)
        } else {
            Decision::Continue
        };
        match decision {
            Decision::Continue => {
                break (packet, (verdict == Verdict::Incomplete).then(|| UNVERIFIED.into()));
            }
            Decision::Escalate(words) => break (packet, Some(words.to_owned())),
            Decision::Respond(advice) => {
                brief.follow_up(job.last_reply(), &format!("{}\n{advice}", packet.prompt()));
                (brief.name, corrections, failing) = ("correct", corrections + 1, Some(packet));
            }
        }
    };
    let (written, replaced) = (desk.written.into_keys().collect(), desk.replaced);
    Ok(Coded { delegation, written, replaced, corrections, escalation, packet })
}

/// Asks until the worker has seen each file that it would replace.
fn deliver_to(
    job: &mut ModelJob<'_>,
    desk: &mut Desk<'_>,
    brief: &mut StepRequest<'_>,
    delegation: Delegation,
) -> Result<()> {
    loop {
        let files = delivery::take_delivery(job, brief, delegation, desk.workspace)?;
        match desk.unseen(&files)? {
            Some(unseen) => brief.follow_up(job.last_reply(), &format!("{UNSEEN}{unseen}")),
            None => return desk.write(files),
        }
    }
}
