//! `enter-mode` and `stop`: a mode that was really entered must give its required parts.

use std::io;
use std::time::Duration;

use super::dialect::{Event, Reply, Tool};
use super::log::Outcome;
use super::state::{Gate, State};
use super::{Answer, Call};
use crate::routing::checklist::{self, Requirement, is_question};
use crate::routing::command_in;
use crate::routing::index::Listed;
use crate::source::module::Kind;
use crate::source::runtime::Trigger;
use crate::workflow::reaction::{Decision, decide};
use crate::workflow::transcript;

const MISSING: &str = "Missing: ";
const SIGNATURE: &str = "(kfc stop gate)";

pub fn is_own_reason(prompt: &str) -> bool {
    prompt.contains(MISSING) && prompt.contains(SIGNATURE)
}

/// The mode that this event enters, by its command or its skill. A subagent's is its own affair.
pub fn entered<'a>(call: &Call<'a>) -> Option<&'a Listed> {
    let (event, index) = (call.event, &call.installation.index);
    // A plugin's skills are called `plugin:name`.
    let named =
        |name: &str| index.mode(name.rsplit(':').next().unwrap_or(name).trim_start_matches('/'));
    let mut modes = index.modules.iter().filter(|module| module.kind == Kind::Mode);
    match (&event.tool, &event.prompt) {
        _ if event.is_subagent => None,
        (Tool::Skill(name), _) => named(name),
        (Tool::Shell(command), _) if event.reads_skills_itself => {
            modes.find(|mode| command.contains(mode.path.as_str()))
        }
        (_, Some(prompt)) => {
            let mentions = prompt
                .split_whitespace()
                .filter_map(|word| word.strip_prefix('$'))
                .filter(|_| event.reads_skills_itself);
            command_in(prompt)
                .into_iter()
                .chain(mentions)
                .find_map(|name| named(name.trim_end_matches([',', '.', ':'])))
        }
        _ => None,
    }
}

pub fn open(state: &mut State, mode: &Listed) {
    state.anchor.enter(&mode.name);
    // Reading the skill again after a block must not earn a new set of retries.
    if state.gate.as_ref().is_none_or(|gate| gate.mode != mode.name) {
        state.gate = Some(Gate { mode: mode.name.clone(), ..Gate::default() });
    }
}

pub fn enter(call: &Call<'_>) -> io::Result<Answer> {
    let Some(mode) = entered(call) else { return Ok(Answer::default()) };
    call.update(|state, _| open(state, mode))?;
    Ok(Answer { detail: Some(mode.name.clone()), ..Answer::default() })
}

pub fn stop(call: &Call<'_>) -> io::Result<Answer> {
    let (event, index) = (call.event, &call.installation.index);
    if event.is_subagent || event.has_background_work || call.state().gate.is_none() {
        return Ok(Answer::default());
    }
    let Some(answer) = event.last_message.clone().or_else(|| last_in_transcript(event)) else {
        return Ok(Answer::default());
    };
    call.update(|state, _| {
        let Some(mut gate) = state.gate.take() else { return Answer::default() };
        let checklist = index.mode(&gate.mode).map_or(&[][..], |mode| &mode.checklist);
        let mut missing = checklist::missing(checklist, &answer);
        missing.retain(|part| !(event.stop_hook_active && gate.given.contains(&part.item)));
        gate.failed_retries +=
            u32::from(event.stop_hook_active && std::mem::take(&mut gate.was_blocked));

        let detail = Some(gate.mode.clone());
        let (outcome, reply) = match decide(
            index.reactions.get(&Trigger::ModeFailure),
            !missing.is_empty(),
            gate.failed_retries,
        ) {
            Decision::Continue => return Answer { outcome: Outcome::Passed, reply: None, detail },
            Decision::Escalate(_) => {
                return Answer { outcome: Outcome::LetGo, reply: None, detail };
            }
            Decision::Respond(_) if event.stop_hook_active || is_question(&answer) => {
                (Outcome::Silent, None)
            }
            Decision::Respond(advice) => {
                gate.was_blocked = true;
                let items = checklist.iter().map(|part| part.item.clone());
                gate.given =
                    items.filter(|item| missing.iter().all(|part| part.item != *item)).collect();
                (Outcome::Blocked, Some(Reply::Block(reason(&gate.mode, &missing, advice))))
            }
        };
        state.gate = Some(gate);
        Answer { outcome, reply, detail }
    })
}

/// For a client whose payload lacks the answer. `None` rather than an earlier answer, if the
/// transcript does not catch up soon.
fn last_in_transcript(event: &Event) -> Option<String> {
    const ENOUGH_FOR_AN_ANSWER: u64 = 256 << 10;
    const TRIES: usize = 150;
    for _ in 0..TRIES {
        let tail =
            crate::workflow::tail::last_lines(event.transcript.as_ref()?, ENOUGH_FOR_AN_ANSWER)
                .ok()?;
        if event
            .transcript_mark
            .as_ref()
            .is_none_or(|mark| memchr::memmem::find(&tail, mark.as_bytes()).is_some())
        {
            return Some(
                transcript::messages(&tail)
                    .into_iter()
                    .rfind(|message| message.is_by_assistant())?
                    .text,
            );
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    None
}

fn reason(mode: &str, missing: &[&Requirement], advice: &str) -> String {
    let items: Vec<_> = missing.iter().map(|part| part.item.as_str()).collect();
    let labels: Vec<_> = missing.iter().map(|part| format!("\"{}\"", part.label())).collect();
    format!(
        "{MISSING}{}\nThe `{mode}` mode asks for these under the labels {}. {advice} {SIGNATURE}",
        items.join(", "),
        labels.join(", ")
    )
}
