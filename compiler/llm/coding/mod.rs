//! Has a worker model write code until the checks pass, or split a task into a plan.
//!
//! It never writes outside the workspace, and never replaces a file that the model has not seen or
//! that has no backup.

mod decompose;
mod delivery;
mod view;
mod weakening;
mod writer;

use std::collections::BTreeSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::job::ModelJob;
use super::step::{StepRequest, SystemPrompt};
use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::source::runtime::Trigger;
use crate::workflow::memory::{Delegation, Memory};
use crate::workflow::reaction::Decision;
use crate::workflow::verify::{self, CheckFinding, Packet, PacketVerdict};
use crate::workflow::workspace::Workspace;
pub use decompose::decompose;
use view::WorkerView;
pub use view::files_to_show;
use writer::DeliveryWriter;

const INSTRUCTIONS: &str = "You write code for one task in an existing workspace. Change only what \
    the task needs, and follow the code around it. Give each file that you create or change whole, \
    never a part or a diff. Linters and type checkers will be run on it.";
const UNVERIFIED: &str = "A check was not run, so the code is not verified. Install its tool, or \
    leave it out with `--skip`.";
const WEAKENED: &str = "The model changed what the checks look for, so review this before you \
    trust them:";
const UNSEEN: &str =
    "Nothing was written, since you had not seen these files. Answer again in their light.";

/// Verifies the workspace as it is now.
type RunChecks<'a> = dyn Fn(&verify::VerifyRequest) -> Result<Packet> + 'a;

pub struct CodingTask<'a> {
    pub description: &'a str,
    /// The form in which the worker delivers files. If absent, the one that memory recommends.
    pub delegation: Option<Delegation>,
    /// Files to show the worker, beside those that the description names.
    pub files: &'a [RelPath],
    pub checks: verify::VerifyRequest,
}

#[derive(Serialize, JsonSchema)]
pub struct CodingOutcome {
    pub delegation: Delegation,
    pub written: BTreeSet<RelPath>,
    /// The written files that were there before. Each has a copy under `.kf/backups/`.
    pub replaced: BTreeSet<RelPath>,
    pub corrections: u32,
    /// Why a person has to take over, if one does.
    pub escalation: Option<String>,
    /// The last results of the checks, less what was already wrong in other files.
    pub packet: Packet,
}

/// The conversation with the worker, and what it has seen and written.
struct CodingWorker<'a> {
    request: StepRequest<'a>,
    delegation: Delegation,
    view: WorkerView<'a>,
    writer: DeliveryWriter<'a>,
    corrections: u32,
}

/// Has the worker write the files, and correct them for as long as the checks fail.
///
/// No outcome is put in memory, since only the caller can say whether the task was done.
pub fn write_code(
    job: &mut ModelJob<'_>,
    workspace: &Workspace,
    verify: &RunChecks<'_>,
    task: &CodingTask<'_>,
) -> Result<CodingOutcome> {
    let delegation = task
        .delegation
        .or_else(|| recommended_delegation(workspace.root(), task.description))
        .unwrap_or_default();
    let old_findings = verify(&task.checks)?.findings;

    let system = format!("{INSTRUCTIONS} {}", delivery::instructions(delegation));
    let tier = job.setup.tier_for(job.setup.route(task.description).decision.as_deref());
    let mut view = WorkerView::new(workspace);
    let prompt = view.first_prompt(task.description, task.files)?;
    let mut worker = CodingWorker {
        request: StepRequest::new("emit", SystemPrompt::Text(&system), tier, &prompt),
        delegation,
        view,
        writer: DeliveryWriter::new(workspace),
        corrections: 0,
    };

    worker.deliver(job)?;
    loop {
        let packet = check_work(verify, task, &worker.writer.written(), &old_findings)?;
        if packet.verdict == PacketVerdict::Incomplete {
            return Ok(worker.finish(packet, Some(UNVERIFIED.into())));
        }
        if packet.verdict != PacketVerdict::Fail {
            return Ok(worker.finish(packet, None));
        }
        let advice = match job.react(Trigger::VerificationFailure, worker.corrections) {
            Decision::Continue => return Ok(worker.finish(packet, None)),
            Decision::Escalate(words) => return Ok(worker.finish(packet, Some(words.into()))),
            Decision::Respond(advice) => advice,
        };
        // Files have been written by now, and a plain error would not tell the user of them.
        if let Err(error) = worker.correct(job, &packet, advice) {
            return Ok(worker.finish(packet, Some(error.to_string())));
        }
    }
}

/// Memory only advises, so one that is missing or cannot be read does not stop the work.
fn recommended_delegation(root: &Path, description: &str) -> Option<Delegation> {
    let memory = Memory::open_to_read(root, None).ok()?;
    memory.recall(description, None).ok()?.recommendation?.delegation()
}

/// Runs the checks, and leaves out the `old_findings` that are not in a file of the worker's.
fn check_work(
    verify: &RunChecks<'_>,
    task: &CodingTask<'_>,
    written: &BTreeSet<RelPath>,
    old_findings: &[CheckFinding],
) -> Result<Packet> {
    // Named one by one, so that the worker cannot hide a file by adding it to .gitignore.
    let checks =
        verify::VerifyRequest { also: written.iter().cloned().collect(), ..task.checks.clone() };
    let is_old = |finding: &CheckFinding| {
        let is_in_written_file = finding.file.as_ref().is_some_and(|file| written.contains(file));
        !is_in_written_file && old_findings.contains(finding)
    };
    Ok(verify(&checks)?.without(is_old))
}

impl CodingWorker<'_> {
    /// Asks for files and writes them, once the worker has seen each one that it would replace.
    fn deliver(&mut self, job: &mut ModelJob<'_>) -> Result<()> {
        loop {
            let workspace = self.writer.workspace;
            let files = delivery::ask_for_files(job, &self.request, self.delegation, workspace)?;
            let unseen = self.view.show_unseen(&self.writer.first_replaced_by(&files))?;
            if unseen.is_empty() {
                return self.writer.write(files);
            }
            self.request.follow_up(job.last_reply(), &format!("{UNSEEN}{unseen}"));
        }
    }

    fn correct(&mut self, job: &mut ModelJob<'_>, packet: &Packet, advice: &str) -> Result<()> {
        self.request.name = "correct";
        self.request.follow_up(job.last_reply(), &format!("{}\n{advice}", packet.prompt()));
        self.corrections += 1;
        self.deliver(job)
    }

    /// Work that has weakened the checks is escalated, even if they now pass.
    fn finish(self, packet: Packet, escalation: Option<String>) -> CodingOutcome {
        let escalation = match (escalation, self.weakening_notice()) {
            (Some(reason), Some(notice)) => Some(format!("{reason}\n{notice}")),
            (reason, notice) => reason.or(notice),
        };
        CodingOutcome {
            delegation: self.delegation,
            written: self.writer.written(),
            replaced: self.writer.replaced,
            corrections: self.corrections,
            escalation,
            packet,
        }
    }

    fn weakening_notice(&self) -> Option<String> {
        let weakenings = self.writer.weakenings();
        if weakenings.is_empty() {
            return None;
        }
        let list: String = weakenings.iter().map(|each| format!("\n- {each}")).collect();
        Some(format!("{WEAKENED}{list}"))
    }
}
