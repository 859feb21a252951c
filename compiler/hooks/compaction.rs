//! `precompact`, `postcompact` and `session-start`: what must outlive a summary or a restart.

use std::io;

use super::dialect::{Reply, Start};
use super::log::Outcome;
use super::state::{SUMMARY, State, latest_summary};
use super::{Answer, Call, anchor, gate};
use crate::files::atomic::{self, Mode};
use crate::files::local;
use crate::routing::is_notice;
use crate::source::runtime::Trigger;
use crate::workflow::clock::now;
use crate::workflow::reaction::decide;
use crate::workflow::transcript;

const DAY: i64 = 24 * 3600;

pub fn before(call: &Call<'_>) -> io::Result<Answer> {
    let said = call
        .event
        .transcript
        .as_ref()
        .and_then(|path| crate::workflow::tail::last_lines(path, transcript::MOST_BYTES).ok());
    let saved = call.update(|state, folder| {
        // The hooks may have been installed in the midst of this conversation.
        if state.anchor.intent.is_none() {
            let messages = transcript::messages(said.as_deref().unwrap_or_default());
            let prompts =
                messages.iter().filter(|message| message.is_by_user()).map(|message| &message.text);
            prompts
                .filter(|text| {
                    !text.starts_with('<') && !is_notice(text) && !gate::is_own_reason(text)
                })
                .for_each(|prompt| state.anchor.hear(prompt));
        }
        if state.anchor.is_empty() && said.is_none() {
            return Ok(());
        }
        state.compactions = state.compactions.saturating_add(1);
        let local = local::dir(&call.installation.project)?;
        state.transcript = said
            .as_ref()
            .and_then(|said| transcript::back_up(said, &local, &call.conversation()).ok())
            .or(state.transcript.take());
        atomic::write(&folder.join(SUMMARY), in_full(state).as_bytes(), Mode::Private)
    });
    let anchor = call.state().anchor;
    if anchor.is_empty() {
        return saved?.map(|()| Answer::default());
    }
    let reply = Reply::ToSummariser(format!(
        "Copy this anchor into the summary word for word. Do not shorten or reword it.\n\n{anchor}\n"
    ));
    Ok(Answer { reply: Some(reply), outcome: Outcome::Spoke, detail: None })
}

/// What this prints would not reach the model, so it only files the client's summary with kfc's.
pub fn after(call: &Call<'_>) -> io::Result<Answer> {
    const LONGEST: usize = 64 << 10;
    if let Some(summary) = &call.event.summary {
        let text = |state: &State| {
            format!(
                "{}\n## The client's summary\n\n{}\n",
                in_full(state),
                anchor::shortened(summary, LONGEST)
            )
        };
        call.update(|state, folder| {
            atomic::write(&folder.join(SUMMARY), text(state).as_bytes(), Mode::Private)
        })??;
    }
    Ok(Answer::default())
}

pub fn restore(call: &Call<'_>) -> io::Result<Answer> {
    let (state, reactions) = (call.state(), &call.installation.index.reactions);
    let react = |trigger, holds, failed| {
        decide(reactions.get(&trigger), holds, failed)
            .words()
            .map(|words| format!("{words}\n"))
            .unwrap_or_default()
    };
    let text = match call.event.start {
        Start::Cleared => None,
        // Another conversation's task is not this one's, so it is only pointed to.
        Start::Fresh if state.anchor.is_empty() => latest_summary(&call.installation.project)
            .map(|path| format!("If the user is continuing earlier work, the last long conversation here left notes in {}.", path.display())),
        Start::Compacted if state.anchor.is_empty() => None,
        // Little enough that it does not bring the next compaction closer.
        Start::Compacted => {
            let advice = react(Trigger::ContextPressure, true, state.compactions.saturating_sub(1));
            let notes = if state.compactions > 0 { format!("More is in {}.", call.state_folder().join(SUMMARY).display()) } else { String::new() };
            Some(format!("{}\n{advice}{notes}", state.anchor))
        }
        Start::Fresh => Some(in_full(&state) + &react(Trigger::StaleState, now().saturating_sub(state.updated) > DAY, 0)),
    };
    Ok(Answer::context(text))
}

fn in_full(state: &State) -> String {
    let mut text = format!("# Where this conversation stands\n\n{}\n", state.anchor);
    let gate = state
        .gate
        .iter()
        .map(|gate| format!("`{}`, whose answer is still owed", gate.mode))
        .collect();
    let lists = [
        ("Active mode", &gate),
        ("Routing index", &state.routes),
        ("Files edited", &state.edits.files),
        ("Earlier transcript", &Vec::from_iter(state.transcript.clone())),
    ];
    for (heading, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        text += &format!("\n{heading}:\n- {}\n", items.join("\n- "));
    }
    text
}
