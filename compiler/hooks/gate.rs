//! The stop gate: `enter-mode` notes that a mode was entered, and `stop` blocks a final answer
//! that lacks a part of that mode's checklist.

use std::io;
use std::time::Duration;

use super::call::{HookAnswer, HookCall};
use super::dialect::{HookEvent, HookReply, ToolUse};
use super::log::HookOutcome;
use super::state::{ConversationState, StopGate};
use crate::routing::checklist::{self, Requirement, is_question};
use crate::routing::command_in;
use crate::routing::index::{IndexedModule, RuntimeIndex};
use crate::source::runtime::Trigger;
use crate::workflow::reaction::{Decision, decide};
use crate::workflow::tail::last_lines;
use crate::workflow::transcript;

// A block's reason starts and ends with these, by which it is recognised later.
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
        let verdict = judge(call, gate, &answer);
        if matches!(verdict.outcome, HookOutcome::Passed | HookOutcome::LetGo) {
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

/// By `/name` at the start of the prompt, or by `$name` anywhere in it where that loads a skill.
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

/// Holds the next final answer to this mode's checklist.
pub fn arm(state: &mut ConversationState, mode: &IndexedModule) {
    state.anchor.enter(&mode.name);
    // Reading the skill again after a block must not earn a new set of retries.
    if state.gate.as_ref().is_none_or(|gate| gate.mode != mode.name) {
        state.gate = Some(StopGate { mode: mode.name.clone(), ..StopGate::default() });
    }
}

/// Checks an answer against the gate's checklist, and notes a block or a retry in the gate.
fn judge(call: &HookCall<'_>, gate: &mut StopGate, answer: &str) -> HookAnswer {
    // A mode that a later build has removed requires nothing.
    let checklist = call.index().mode(&gate.mode).map_or(&[][..], |mode| &mode.checklist);
    let mut missing = checklist::missing(checklist, answer);
    let is_retry = call.event.follows_block;
    if is_retry {
        missing.retain(|part| !gate.given.contains(&part.item));
        // The block may have come from someone else's hook, and then it is not counted.
        if gate.was_blocked {
            gate.was_blocked = false;
            gate.failed_retries += 1;
        }
    }

    let is_incomplete = !missing.is_empty();
    let reaction = call.reaction(Trigger::ModeFailure);
    let (outcome, reply) = match decide(reaction, is_incomplete, gate.failed_retries) {
        Decision::Continue => (HookOutcome::Passed, None),
        Decision::Escalate(_) => (HookOutcome::LetGo, None),
        // Two blocks in a row could loop, and a question to the user is not the final answer.
        // The gate stays for the next turn.
        Decision::Respond(_) if is_retry || is_question(answer) => (HookOutcome::Silent, None),
        Decision::Respond(advice) => {
            gate.was_blocked = true;
            gate.given = given_parts(checklist, &missing);
            let reason = block_reason(&gate.mode, &missing, advice);
            (HookOutcome::Blocked, Some(HookReply::Block(reason)))
        }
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
