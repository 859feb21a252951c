//! The `route` hook: notes what the user asked, and hints at the skill that fits.

use std::{fs, io};

use super::call::{HookAnswer, HookCall};
use super::gate;
use super::state::ConversationState;
use crate::routing::index::{IndexedModule, SUMMARY_FILE};
use crate::routing::{Route, is_aside, is_notice};
use crate::source::module::Kind;
use crate::workflow::anchor::push_recent;
use crate::workflow::route::Routing;

const MOST_REMEMBERED_HINTS: usize = 5;

pub fn route(call: &HookCall<'_>) -> io::Result<HookAnswer> {
    let prompt = match &call.event.prompt {
        Some(prompt) if !is_notice(prompt) && !gate::is_block_reason(prompt) => prompt,
        _ => return Ok(HookAnswer::silent()),
    };
    let features = call.index().features;
    let entered_mode = gate::entered_mode(call.index(), call.event);

    // A user who has named a mode needs no hint.
    let wants_hint = features.route && entered_mode.is_none();
    let route = if wants_hint { sure_route(call, prompt) } else { Ok(None) };
    let hint = match &route {
        Ok(Some(route)) => Some(hint(call, route)),
        _ => None,
    };

    if features.memory || features.stop_gate || entered_mode.is_some() {
        let saved = call.conversation().update(|state| {
            gate::start_turn(state, prompt, entered_mode);
            if features.memory {
                remember(state, prompt, hint.as_deref());
            }
        });
        // A folder that cannot be written to must not cost the hint.
        saved.ok();
    }

    // A failure of the router is reported only now, so that the prompt is remembered anyway.
    let first_suggestion = route?.and_then(|route| route.suggested.into_iter().next());
    Ok(HookAnswer { detail: first_suggestion, ..HookAnswer::context(hint) })
}

/// `None` unless the offline router, or else the project's model router, is sure of a route.
fn sure_route(call: &HookCall<'_>, prompt: &str) -> io::Result<Option<Route>> {
    let mut route = Routing::installed(call.installation).router()?.route(prompt);
    if call.index().model_router.is_some() && route.is_unsure() && !is_aside(prompt) {
        // The unsure route would have been silent, so nothing is lost if this fails.
        route = ask_model(call, prompt)?;
    }
    Ok(route.speaks.then_some(route))
}

fn ask_model(call: &HookCall<'_>, prompt: &str) -> io::Result<Route> {
    let summary = fs::read_to_string(call.installation.index_path.with_file_name(SUMMARY_FILE))?;
    (call.second_opinion)(call.index(), &summary, prompt)
        .map_err(|reason| io::Error::other(format!("the model router failed: {reason}")))
}

fn remember(state: &mut ConversationState, prompt: &str, hint: Option<&str>) {
    state.anchor.hear(prompt);
    if let Some(first_line) = hint.and_then(|hint| hint.lines().next()) {
        push_recent(&mut state.routes, first_line.into(), MOST_REMEMBERED_HINTS);
    }
}

/// Two lines: the route in a fixed form, and the same as advice with the files to read.
fn hint(call: &HookCall<'_>, route: &Route) -> String {
    let index = call.index();
    let path_of = |module: &IndexedModule| {
        call.installation.path_for_model(&module.path, call.event.cwd.as_deref())
    };
    let skills: Vec<_> =
        route.suggested.iter().filter_map(|name| index.skill_or_mode(name)).collect();

    let mut fields = Vec::new();
    let mut advice = Vec::new();
    for skill in &skills {
        advice.push(format!("use the `{}` skill ({})", skill.name, path_of(skill)));
    }
    if let Some(mode) = skills.iter().find(|skill| skill.kind == Kind::Mode) {
        fields.push(format!("mode={}", mode.label()));
        if let Some(decision) = &route.decision {
            fields.push(format!("decision={decision}"));
        }
        fields.push(format!("load=[{}]", route.load.join(", ")));
        for document in index.documents() {
            if route.load.iter().any(|label| label == document.label()) {
                advice.push(format!("read {}", path_of(document)));
            }
        }
    } else if let Some(skill) = skills.first() {
        fields.push(format!("skill={}", skill.name));
    }

    format!(
        "[KF-ROUTE: {}]\nThis is a router's hint, to be ignored if it does not fit: {}.",
        fields.join(" | "),
        advice.join("; ")
    )
}
