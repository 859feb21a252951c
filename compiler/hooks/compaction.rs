//! The `precompact`, `postcompact` and `session-start` hooks, which carry the user's intent
//! through a compaction (when the client replaces a conversation by a summary) or a restart.

use std::io;

use super::call::{HookAnswer, HookCall};
use super::conversation::latest_summary;
use super::dialect::{HookReply, StartReason};
use super::gate;
use super::state::ConversationState;
use crate::files::local;
use crate::routing::is_notice;
use crate::source::runtime::Trigger;
use crate::workflow::anchor::{Anchor, shortened};
use crate::workflow::clock::{SECONDS_PER_DAY, now};
use crate::workflow::reaction::{Decision, decide, react};
use crate::workflow::tail::last_lines;
use crate::workflow::transcript;

/// Saves what the compaction is about to lose, and asks the summariser to keep the anchor.
pub fn before(call: &HookCall<'_>) -> io::Result<HookAnswer> {
    // Without a readable transcript, there is still the anchor to save.
    let path = call.event.transcript.as_ref();
    let transcript = path.and_then(|path| last_lines(path, transcript::MOST_BYTES).ok());
    let conversation = call.conversation();
    let saved = conversation.update(|state| save(call, state, transcript.as_deref())).flatten();

    let anchor = conversation.state().anchor;
    if anchor.is_empty() {
        return saved.map(|()| HookAnswer::silent());
    }
    // A failure to save is not reported here, since that would cost the summariser the anchor.
    Ok(HookAnswer::spoken(HookReply::ToSummariser(format!(
        "Copy this anchor into the summary word for word. Do not shorten or reword it.\n\n\
         {anchor}\n"
    ))))
}

fn save(
    call: &HookCall<'_>,
    state: &mut ConversationState,
    transcript: Option<&[u8]>,
) -> io::Result<()> {
    // The rules that were delivered are about to be summarised away.
    state.path_rules.clear();
    match transcript {
        // The hooks may have been installed after this conversation began.
        Some(transcript) if state.anchor.intent.is_none() => {
            recover_prompts(&mut state.anchor, transcript);
        }
        None if state.anchor.is_empty() => return Ok(()),
        _ => {}
    }
    state.compactions = state.compactions.saturating_add(1);

    let conversation = call.conversation();
    let local = local::dir(&call.installation.project)?;
    // If the backup fails, the state goes on pointing to the one before.
    if let Some(transcript) = transcript
        && let Ok(backup) = transcript::back_up(transcript, &local, conversation.name())
    {
        state.transcript = Some(backup);
    }
    conversation.write_summary(&full_summary(state))
}

fn recover_prompts(anchor: &mut Anchor, transcript: &[u8]) {
    for message in transcript::messages(transcript) {
        // Clients record their own additions as the user's, in tags such as `<command-name>`.
        let text = &message.text;
        let is_injected = text.starts_with('<') || is_notice(text) || gate::is_block_reason(text);
        if message.is_by_user() && !is_injected {
            anchor.hear(text);
        }
    }
}

/// Files the client's summary with kfc's own. A reply to this hook would not reach the model.
pub fn after(call: &HookCall<'_>) -> io::Result<HookAnswer> {
    const LONGEST_SUMMARY: usize = 64 << 10;

    if let Some(summary) = &call.event.summary {
        let theirs = shortened(summary, LONGEST_SUMMARY);
        let conversation = call.conversation();
        let written = conversation.update(|state| {
            let ours = full_summary(state);
            conversation.write_summary(&format!("{ours}\n## The client's summary\n\n{theirs}\n"))
        });
        written.flatten()?;
    }
    Ok(HookAnswer::silent())
}

/// Tells the model where the conversation stood.
pub fn restore(call: &HookCall<'_>) -> HookAnswer {
    let state = call.conversation().state();
    let text = match call.event.start {
        StartReason::Cleared => None,
        StartReason::Compacted if state.anchor.is_empty() => None,
        StartReason::Compacted => Some(after_compaction(call, &state)),
        StartReason::Opened if state.anchor.is_empty() => pointer_to_earlier_work(call),
        StartReason::Opened => Some(after_resuming(call, &state)),
    };
    HookAnswer::context(text)
}

/// This is kept short, so that it does not bring the next compaction closer.
fn after_compaction(call: &HookCall<'_>, state: &ConversationState) -> String {
    let earlier_compactions = state.compactions.saturating_sub(1);
    let advice = advice_line(react(call.reaction(Trigger::ContextPressure), earlier_compactions));

    let mut text = format!("{}\n{advice}", state.anchor);
    // There is a summary only if the client ran the `precompact` hook.
    if state.compactions > 0 {
        text += &format!("More is in {}.", call.conversation().summary_path().display());
    }
    text
}

fn after_resuming(call: &HookCall<'_>, state: &ConversationState) -> String {
    let is_stale = now().saturating_sub(state.updated) > SECONDS_PER_DAY;
    full_summary(state) + &advice_line(decide(call.reaction(Trigger::StaleState), is_stale, 0))
}

/// A new conversation may be about something else, so another's notes are only pointed to.
fn pointer_to_earlier_work(call: &HookCall<'_>) -> Option<String> {
    let notes = latest_summary(&call.installation.project)?;
    Some(format!(
        "If the user is continuing earlier work, the last long conversation here left notes in {}.",
        notes.display()
    ))
}

fn advice_line(decision: Decision<'_>) -> String {
    match decision.words() {
        Some(words) => format!("{words}\n"),
        None => String::new(),
    }
}

fn full_summary(state: &ConversationState) -> String {
    let mut text = format!("# Where this conversation stands\n\n{}\n", state.anchor);
    if let Some(gate) = &state.gate {
        let mode = format!("`{}`, whose answer is still owed", gate.mode);
        push_list(&mut text, "Active mode", &[mode]);
    }
    push_list(&mut text, "Routing index", &state.routes);
    push_list(&mut text, "Files edited", &state.edits.files);
    push_list(&mut text, "Earlier transcript", state.transcript.as_slice());
    text
}

fn push_list(text: &mut String, heading: &str, items: &[String]) {
    if !items.is_empty() {
        *text += &format!("\n{heading}:\n- {}\n", items.join("\n- "));
    }
}
