//! The hooks that kfc registers. Whatever goes wrong in one, the user's turn goes on.

mod compaction;
mod compliance;
mod dialect;
mod gate;
pub mod log;
mod nudge;
mod prompt;
mod state;
pub mod stats;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::files::local;
use crate::hooks::log::{Outcome, Record};
use crate::routing::Route;
use crate::routing::index::Index;
use crate::source::runtime::HookName;
use crate::workflow::anchor;
use crate::workflow::installation::{Client, Installation};
use dialect::{Event, Reply};

pub struct Invocation<'a> {
    pub hook: HookName,
    pub client: Client,
    /// The index, where it is not in its usual place in the project.
    pub index: Option<&'a Path>,
    pub dir: &'a Path,
    pub second_opinion: SecondOpinion,
}

/// Asks a model for a route, given the index, its summary and the prompt. It comes from the layer
/// above, since none in this one may call a model.
pub type SecondOpinion = fn(&Index, &str, &str) -> Result<Route, String>;

/// What a hook has to work with.
struct Call<'a> {
    installation: &'a Installation,
    event: &'a Event,
    second_opinion: SecondOpinion,
}

/// What a hook says to the client, and to the log.
#[derive(Default)]
struct Answer {
    reply: Option<Reply>,
    outcome: Outcome,
    detail: Option<String>,
}

impl Answer {
    fn context(text: Option<String>) -> Self {
        Self {
            outcome: if text.is_some() { Outcome::Spoke } else { Outcome::Silent },
            reply: text.map(Reply::Context),
            detail: None,
        }
    }
}

/// What to print. An error is for stderr, and has been logged if that was possible.
pub fn run(invocation: &Invocation<'_>, payload: &[u8]) -> io::Result<String> {
    let (started, client) = (Instant::now(), invocation.client);
    // `compliance` is also run from a shell, with nothing on stdin.
    let is_bare = invocation.hook == HookName::Compliance && payload.trim_ascii().is_empty();
    let event = if is_bare { Ok(Event::default()) } else { client.read(payload) };
    if event.as_ref().is_ok_and(|event| event.is_foreign) {
        return Ok(String::new());
    }
    let cwd = event.as_ref().ok().and_then(|event| event.cwd.clone());
    let places: Vec<PathBuf> = [client.project_dir(), cwd, Some(invocation.dir.to_owned())]
        .into_iter()
        .flatten()
        .filter(|dir| dir.is_dir())
        .collect();
    let Some(installation) = Installation::find(client, invocation.index, &places)? else {
        // It needs nothing of an index, so it can also be registered by hand, in any project.
        let is_by_hand = invocation.hook == HookName::Compliance && invocation.index.is_none();
        let event = event.unwrap_or_default();
        let warnings = places
            .first()
            .filter(|_| is_by_hand)
            .and_then(|place| compliance::warnings(place, &event));
        return Ok(warnings
            .map(|text| client.write(invocation.hook, &event, &Reply::Context(text)))
            .unwrap_or_default());
    };
    let features = installation.index.features;
    if !features.need(invocation.hook) && !is_bare {
        return Ok(String::new());
    }

    let answer = event
        .as_ref()
        .map_err(|error| io::Error::other(format!("the payload is not usable: {error}")))
        .and_then(|event| {
            let call = Call {
                installation: &installation,
                event,
                second_opinion: invocation.second_opinion,
            };
            std::panic::catch_unwind(|| answer(invocation.hook, &call))
                .unwrap_or_else(|_| Err(io::Error::other("kfc panicked")))
        });
    let event = event.unwrap_or_default();
    let logs_prompts = features.log_prompts
        || std::env::var_os("KF_LOG_PROMPTS").is_some_and(|value| value == "1");
    let record = Record {
        format: log::FORMAT,
        time: crate::workflow::clock::now(),
        hook: invocation.hook.to_string(),
        client: client.to_string(),
        micros: started.elapsed().as_micros() as u64,
        outcome: answer.as_ref().map_or(Outcome::Failed, |answer| answer.outcome),
        detail: answer
            .as_ref()
            .map_or_else(|error| Some(error.to_string()), |answer| answer.detail.clone()),
        prompt: event
            .prompt
            .as_deref()
            .filter(|_| logs_prompts)
            .map(|prompt| anchor::shortened(prompt, 1_000)),
    };
    local::dir(&installation.project).and_then(|local| log::append(&local, &record)).ok();
    Ok(answer?.reply.map(|reply| client.write(invocation.hook, &event, &reply)).unwrap_or_default())
}

fn answer(hook: HookName, call: &Call<'_>) -> io::Result<Answer> {
    match hook {
        HookName::Route => prompt::route(call),
        HookName::EnterMode => gate::enter(call),
        HookName::Stop => gate::stop(call),
        HookName::Precompact => compaction::before(call),
        HookName::Postcompact => compaction::after(call),
        HookName::SessionStart => compaction::restore(call),
        HookName::EditNudge => nudge::count(call),
        HookName::Compliance => compliance::warn(call),
    }
}
