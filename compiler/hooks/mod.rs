//! The hooks that kfc registers with a client, and the log of what they did. A hook never reads
//! sources or calls a model itself, and whatever goes wrong in one, the user's turn goes on. Only
//! the guards in [`portable`] block when they fail.
//!
//! Hooks run on every prompt and edit, in about 5 ms, so they read and write as little as they can.

mod call;
mod compaction;
mod compliance;
mod conversation;
mod dialect;
mod gate;
mod log;
mod nudge;
pub mod portable;
mod prompt;
mod state;
pub mod stats;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::files::local;
use crate::source::hook_client::HookClient;
use crate::source::runtime::HookName;
use crate::workflow::installation::Installation;
use crate::workflow::{anchor, clock};
use call::{HookAnswer, HookCall, SecondOpinion};
use dialect::{HookEvent, HookReply};
use log::{HookOutcome, LogRecord};

/// How `kfc hook` was run.
pub struct HookInvocation<'a> {
    pub hook: HookName,
    pub client: HookClient,
    /// The runtime index, if it is not in its usual place in the project.
    pub index: Option<&'a Path>,
    pub dir: &'a Path,
    pub second_opinion: SecondOpinion,
}

/// Runs a hook on a client's payload, and returns what to print. An error is for stderr, and has
/// been logged if the project could be found.
pub fn run(invocation: &HookInvocation<'_>, payload: &[u8]) -> io::Result<String> {
    let started = Instant::now();
    let &HookInvocation { hook, client, .. } = invocation;

    // People also run `compliance` from a shell, with nothing on stdin.
    let is_from_shell = hook == HookName::Compliance && payload.trim_ascii().is_empty();
    let parsed =
        if is_from_shell { Ok(HookEvent::default()) } else { dialect::parse(client, payload) };
    // A payload that does not parse is still logged, so the project must be found without it.
    let blank = HookEvent::default();
    let event = parsed.as_ref().unwrap_or(&blank);
    if event.is_from_other_client {
        return Ok(String::new());
    }

    let folders = working_folders(invocation, event);
    let Some(installation) = Installation::find(client, invocation.index, &folders)? else {
        let reply = reply_without_index(invocation, event, &folders);
        return Ok(render(invocation, event, reply));
    };
    if !installation.index.features.need(hook) && !is_from_shell {
        return Ok(String::new());
    }

    let second_opinion = invocation.second_opinion;
    let call = HookCall { installation: &installation, event, second_opinion };
    let answer = match parsed {
        Ok(_) => std::panic::catch_unwind(|| dispatch(hook, &call))
            .unwrap_or_else(|_| Err(io::Error::other("kfc panicked"))),
        Err(reason) => Err(io::Error::other(format!("the payload is not usable: {reason}"))),
    };

    let record = log_record(invocation, &call, &answer, started);
    // A log that cannot be written must not cost the answer.
    local::dir(&installation.project).and_then(|local| log::append(&local, &record)).ok();
    Ok(render(invocation, event, answer?.reply))
}

/// The folders that the client may be working in, the likeliest first.
fn working_folders(invocation: &HookInvocation<'_>, event: &HookEvent) -> Vec<PathBuf> {
    [invocation.client.project_dir(), event.cwd.clone(), Some(invocation.dir.to_owned())]
        .into_iter()
        .flatten()
        .filter(|folder| folder.is_dir())
        .collect()
}

/// `compliance` needs nothing from an index, so it can be registered by hand in any project.
fn reply_without_index(
    invocation: &HookInvocation<'_>,
    event: &HookEvent,
    folders: &[PathBuf],
) -> Option<HookReply> {
    if invocation.hook != HookName::Compliance || invocation.index.is_some() {
        return None;
    }
    compliance::warnings(folders.first()?, &event.tool).map(HookReply::Context)
}

fn dispatch(hook: HookName, call: &HookCall<'_>) -> io::Result<HookAnswer> {
    match hook {
        HookName::Route => prompt::route(call),
        HookName::EnterMode => gate::enter_mode(call),
        HookName::Stop => gate::stop(call),
        HookName::Precompact => compaction::before(call),
        HookName::Postcompact => compaction::after(call),
        HookName::SessionStart => Ok(compaction::restore(call)),
        HookName::EditNudge => nudge::count_edits(call),
        HookName::Compliance => Ok(compliance::warn(call)),
    }
}

fn log_record(
    invocation: &HookInvocation<'_>,
    call: &HookCall<'_>,
    answer: &io::Result<HookAnswer>,
    started: Instant,
) -> LogRecord {
    const LONGEST_PROMPT: usize = 1_000;

    let (outcome, detail) = match answer {
        Ok(answer) => (answer.outcome, answer.detail.clone()),
        Err(error) => (HookOutcome::Failed, Some(error.to_string())),
    };
    let logs_prompts = call.index().features.log_prompts
        || std::env::var_os("KF_LOG_PROMPTS").is_some_and(|value| value == "1");
    let prompt = match &call.event.prompt {
        Some(prompt) if logs_prompts => Some(anchor::shortened(prompt, LONGEST_PROMPT)),
        _ => None,
    };
    LogRecord {
        format: log::FORMAT,
        time: clock::now(),
        hook: invocation.hook.to_string(),
        client: invocation.client.to_string(),
        micros: started.elapsed().as_micros() as u64,
        outcome,
        detail,
        prompt,
    }
}

fn render(invocation: &HookInvocation<'_>, event: &HookEvent, reply: Option<HookReply>) -> String {
    match reply {
        Some(reply) => dialect::render(invocation.client, invocation.hook, event, reply),
        None => String::new(),
    }
}
