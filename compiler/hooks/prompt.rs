//! `route`: notes what the user asked, and hints at the skill that fits.

use std::io;

use super::{Answer, Call, gate};
use crate::routing::index::{Listed, SUMMARY_FILE};
use crate::routing::{Route, is_aside, is_notice};
use crate::source::module::Kind;
use crate::workflow::anchor::remember;
use crate::workflow::route::Routing;

const MOST_ROUTES: usize = 5;

pub fn route(call: &Call<'_>) -> io::Result<Answer> {
    // Some clients hand the gate's own words back as a prompt.
    let Some(prompt) = call
        .event
        .prompt
        .as_deref()
        .filter(|prompt| !is_notice(prompt) && !gate::is_own_reason(prompt))
    else {
        return Ok(Answer::default());
    };
    let features = call.installation.index.features;
    let entered = gate::entered(call);
    let route = match features.route && entered.is_none() {
        true => Routing::installed(call.installation)
            .router()
            .and_then(|mut router| reconsidered(call, prompt, router.route(prompt)))
            .map(|route| Some(route).filter(|route| route.speaks)),
        false => Ok(None),
    };
    let hint = route.as_ref().ok().and_then(Option::as_ref).map(|route| hint(call, route));
    if features.memory || entered.is_some() {
        // A folder that cannot be written to must not cost the hint.
        call.update(|state, _| {
            entered.into_iter().for_each(|mode| gate::open(state, mode));
            if features.memory {
                state.anchor.hear(prompt);
                hint.iter().filter_map(|hint| hint.lines().next()).for_each(|directive| {
                    remember(&mut state.routes, directive.into(), MOST_ROUTES)
                });
            }
        })
        .ok();
    }
    Ok(Answer {
        detail: route?.and_then(|route| route.suggested.into_iter().next()),
        ..Answer::context(hint)
    })
}

/// An unsure route says nothing, so a failure here is the offline answer, with the reason in the log.
fn reconsidered(call: &Call<'_>, prompt: &str, offline: Route) -> io::Result<Route> {
    let index = &call.installation.index;
    if index.model_router.is_none() || !offline.is_unsure() || is_aside(prompt) {
        return Ok(offline);
    }
    let summary =
        std::fs::read_to_string(call.installation.index_path.with_file_name(SUMMARY_FILE))?;
    (call.second_opinion)(index, &summary, prompt)
        .map_err(|why| io::Error::other(format!("the model router failed: {why}")))
}

fn hint(call: &Call<'_>, route: &Route) -> String {
    let modules = &call.installation.index.modules;
    let show = |module: &Listed| call.installation.show(&module.path, call.event.cwd.as_deref());
    let skills: Vec<_> = route
        .suggested
        .iter()
        .filter_map(|name| {
            modules.iter().find(|module| module.kind != Kind::Doc && module.name == *name)
        })
        .collect();
    let mut fields = Vec::new();
    let mut advice: Vec<_> = skills
        .iter()
        .map(|skill| format!("use the `{}` skill ({})", skill.name, show(skill)))
        .collect();
    if let Some(mode) = skills.iter().find(|skill| skill.kind == Kind::Mode) {
        fields.push(format!("mode={}", mode.label()));
        fields.extend(route.decision.as_ref().map(|decision| format!("decision={decision}")));
        fields.push(format!("load=[{}]", route.load.join(", ")));
        let documents = modules.iter().filter(|module| {
            module.kind == Kind::Doc && route.load.iter().any(|label| label == module.label())
        });
        advice.extend(documents.map(|document| format!("read {}", show(document))));
    } else {
        fields.extend(skills.first().map(|skill| format!("skill={}", skill.name)));
    }
    format!(
        "[KF-ROUTE: {}]\nThis is a router's hint, to be ignored if it does not fit: {}.",
        fields.join(" | "),
        advice.join("; ")
    )
}
