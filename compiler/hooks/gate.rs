//! The stop gate: `enter-mode` notes that a mode was entered, and `stop` blocks a final answer
//! that plainly lacks a part of that mode's checklist.
//!
//! The gate lasts for one turn, and blocks at most once in it.

use std::io;
use std::time::Duration;

use super::call::{HookAnswer, HookCall};
use super::dialect::{HookEvent, HookReply, ToolUse};
use super::log::HookOutcome;
use super::state::{ConversationState, StopGate};
use crate::routing::checklist::{self, Requirement};
use crate::routing::command_in;
use crate::routing::index::{IndexedModule, RuntimeIndex};
use crate::source::runtime::Trigger;
use crate::workflow::reaction::{Decision, decide};
use crate::workflow::tail::last_lines;
use crate::workflow::transcript;

// A block's reason starts and ends with these, so that `is_block_reason` can recognise it.
const MISSING: &str = "Missing: ";
const SIGNATURE: &str = "(kfc stop gate)";

pub fn enter_mode(call: &HookCall<'_>) -> io::Result<HookAnswer> {
    let Some(mode) = entered_mode(call.index(), call.event) else {
        return Ok(HookAnswer::silent());
    };
    call.conversation().update(|state| arm(state, mode))?;
    Ok(HookAnswer { detail: Some(mode.name.clone()), ..HookAnswer::silent() })
}

pub fn stop(call: &HookCall<'_>) -> io::Result<HookAnswer> {
    let event = call.event;
    let conversation = call.conversation();
    // With work still running in the background, this is not yet the final answer.
    if event.is_subagent || event.has_background_work || conversation.state().gate.is_none() {
        return Ok(HookAnswer::silent());
    }
    let Some(answer) = event.last_message.clone().or_else(|| last_answer_in_transcript(event))
    else {
        return Ok(HookAnswer::silent());
    };

    conversation.update(|state| {
        // Another hook may have removed the gate before the lock was taken.
        let Some(gate) = &mut state.gate else { return HookAnswer::silent() };
        // A format that the user asked for overrides the mode's checklist.
        let mode = if state.has_own_format { None } else { call.index().mode(&gate.mode) };
        let verdict = judge(call, gate, mode, &answer);
        if verdict.reply.is_none() {
            state.gate = None;
        }
        verdict
    })
}

/// The mode that this event enters, by a command or as a skill. A routing hint enters none, and
/// a subagent's mode does not bind the main conversation.
pub fn entered_mode<'a>(index: &'a RuntimeIndex, event: &HookEvent) -> Option<&'a IndexedModule> {
    if event.is_subagent {
        return None;
    }
    match &event.tool {
        ToolUse::Skill(name) => mode_called(index, name),
        ToolUse::Shell(command) if event.reads_skills_itself => {
            index.modes().find(|mode| command.contains(mode.path.as_str()))
        }
        _ => mode_in_prompt(index, event),
    }
}

/// The mode that a prompt names: as `/name` at its start, or as `$name` anywhere in it, if that is
/// how the client loads a skill.
fn mode_in_prompt<'a>(index: &'a RuntimeIndex, event: &HookEvent) -> Option<&'a IndexedModule> {
    let prompt = event.prompt.as_deref()?;
    let mut names = Vec::from_iter(command_in(prompt));
    if event.reads_skills_itself {
        names.extend(prompt.split_whitespace().filter_map(|word| word.strip_prefix('$')));
    }
    names.into_iter().find_map(|name| mode_called(index, name.trim_end_matches([',', '.', ':'])))
}

/// A client may write the name as `/name`, or as `plugin:name` for a plugin's skill.
fn mode_called<'a>(index: &'a RuntimeIndex, written: &str) -> Option<&'a IndexedModule> {
    let name = written.rsplit_once(':').map_or(written, |(_plugin, name)| name);
    index.mode(name.trim_start_matches('/'))
}

/// A prompt starts a new turn, to which the gate of an interrupted one does not apply.
pub fn start_turn(state: &mut ConversationState, prompt: &str, mode: Option<&IndexedModule>) {
    state.gate = None;
    state.has_own_format = checklist::asks_for_format(prompt);
    if let Some(mode) = mode {
        arm(state, mode);
    }
}

/// Holds the next final answer to this mode's checklist.
fn arm(state: &mut ConversationState, mode: &IndexedModule) {
    state.anchor.enter(&mode.name);
    // Reading the skill again after a block must not earn a new set of retries.
    if state.gate.as_ref().is_none_or(|gate| gate.mode != mode.name) {
        state.gate = Some(StopGate { mode: mode.name.clone(), ..StopGate::default() });
    }
}

/// Checks an answer against the mode's checklist, and notes a block in the gate. Without a `mode`,
/// as when a later build has removed it, nothing is required.
fn judge(
    call: &HookCall<'_>,
    gate: &mut StopGate,
    mode: Option<&IndexedModule>,
    answer: &str,
) -> HookAnswer {
    let checklist = mode.map_or(&[][..], |mode| &mode.checklist);
    let waivers = mode.map_or(&[][..], |mode| &mode.waivers);
    let mut missing = checklist::missing(checklist, waivers, answer);
    missing.retain(|part| !gate.given.contains(&part.item));

    // Two blocks in a row could loop, even if the first came from someone else's hook.
    let is_retry = call.event.follows_block || gate.was_blocked;
    let decision = decide(call.reaction(Trigger::ModeFailure), !missing.is_empty(), 0);
    let (outcome, reply) = match decision {
        Decision::Continue => (HookOutcome::Passed, None),
        Decision::Respond(advice) if !is_retry => {
            gate.was_blocked = true;
            gate.given = given_parts(checklist, &missing);
            let reason = block_reason(&gate.mode, &missing, advice);
            (HookOutcome::Blocked, Some(HookReply::Block(reason)))
        }
        Decision::Respond(_) | Decision::Escalate(_) => (HookOutcome::LetGo, None),
    };
    HookAnswer { outcome, reply, detail: Some(gate.mode.clone()) }
}

fn given_parts(checklist: &[Requirement], missing: &[&Requirement]) -> Vec<String> {
    checklist
        .iter()
        .filter(|part| missing.iter().all(|absent| absent.item != part.item))
        .map(|part| part.item.clone())
        .collect()
}

fn block_reason(mode: &str, missing: &[&Requirement], advice: &str) -> String {
    let items: Vec<_> = missing.iter().map(|part| part.item.as_str()).collect();
    let labels: Vec<_> = missing.iter().map(|part| format!("\"{}\"", part.label())).collect();
    format!(
        "{MISSING}{}\nThe `{mode}` mode asks for these under the labels {}. {advice} {SIGNATURE}",
        items.join(", "),
        labels.join(", ")
    )
}

/// Some clients hand the reason for a block back to the hooks, as if the user had typed it.
pub fn is_block_reason(prompt: &str) -> bool {
    prompt.contains(MISSING) && prompt.contains(SIGNATURE)
}

/// For a client whose payload lacks the answer. The client may still be writing the transcript,
/// so this waits a little, and gives `None` rather than judge an earlier answer.
fn last_answer_in_transcript(event: &HookEvent) -> Option<String> {
    const ENOUGH_FOR_AN_ANSWER: u64 = 256 << 10;
    const TRIES: usize = 150;
    const PAUSE: Duration = Duration::from_millis(10);

    let path = event.transcript.as_ref()?;
    for _ in 0..TRIES {
        let tail = last_lines(path, ENOUGH_FOR_AN_ANSWER).ok()?;
        let is_up_to_date = match &event.transcript_mark {
            Some(mark) => memchr::memmem::find(&tail, mark.as_bytes()).is_some(),
            None => true,
        };
        if is_up_to_date {
            let mut messages = transcript::messages(&tail).into_iter();
            return Some(messages.rfind(|message| message.is_by_assistant())?.text);
        }
        std::thread::sleep(PAUSE);
    }
    None
}
