//! Answers a prompt in one mode, or in several modes in turn.
//!
//! A chain never touches a file, and never lets a critic judge work of its own model family.

mod checklist;
mod drift;
mod review;
mod state;

use schemars::JsonSchema;
use serde::Serialize;

use super::job::ModelJob;
use super::setup::ModelSetup;
use crate::diagnostic::{Result, rules};
use crate::routing::Route;
pub(super) use checklist::ask_in_mode;
pub(super) use drift::{DriftOutcome, check_drift};
pub(super) use state::BUILDER;
use state::{CRITIC, ChainState};
pub use state::{ChainRequest, Exchange};

/// The mode that the router picks for a vague prompt.
const NAVIGATOR: &str = "navigator";
const MOST_MODES: usize = 12;
/// The work is checked for drift once, after this many modes, if another follows.
const MODES_BEFORE_DRIFT_CHECK: usize = 2;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Answer")]
pub struct ChainAnswer {
    pub output: String,
    /// Empty if the prompt needed no mode.
    pub modes: Vec<String>,
    pub decision: Option<String>,
    /// Why a person has to look at it, if one does.
    pub escalation: Option<String>,
    /// What the drift check corrected, if anything.
    pub drift: Option<String>,
}

pub fn run(job: &mut ModelJob<'_>, request: &ChainRequest<'_>) -> Result<ChainAnswer> {
    check_request(request)?;
    let route = job.setup.route(request.prompt);
    let modes = choose_modes(job.setup, request, &route)?;
    let tier = job.setup.tier_for(route.decision.as_deref());
    if needs_judge(&modes) {
        job.require_judge(tier)?;
    }

    let mut state = ChainState::new(request, tier);
    if modes.is_empty() {
        let answer = job.ask(&state.step_request(None))?;
        state.results.push(answer);
    } else {
        run_modes(job, &mut state, &modes)?;
    }
    Ok(ChainAnswer {
        output: state.results.pop().map(|last| last.text).unwrap_or_default(),
        modes,
        decision: route.decision,
        escalation: state.escalation,
        drift: state.correction,
    })
}

fn check_request(request: &ChainRequest<'_>) -> Result<()> {
    if request.prompt.trim().is_empty() {
        return Err(rules::USAGE.says("the prompt is empty").hint("say what you want done"));
    }
    if request.modes.len() > MOST_MODES {
        return Err(rules::USAGE
            .says(format!("a chain may have at most {MOST_MODES} modes"))
            .hint("split the work"));
    }
    Ok(())
}

/// The labels of the modes to run.
fn choose_modes(
    setup: &ModelSetup,
    request: &ChainRequest<'_>,
    route: &Route,
) -> Result<Vec<String>> {
    if !request.modes.is_empty() {
        return request.modes.iter().map(|name| setup.mode_label(name)).collect();
    }
    // A prompt that is vague by itself usually continues the conversation, so it stays in that
    // mode, unless the project has lost the mode since.
    let is_follow_up = route.is_unsure() || route.mode.as_deref() == Some(NAVIGATOR);
    if is_follow_up
        && let Some(active) = request.active_mode
        && let Ok(label) = setup.mode_label(active)
    {
        return Ok(vec![label]);
    }
    Ok(Vec::from_iter(route.mode.clone()))
}

/// A critic that comes first judges the user's work. Only one after another mode judges a model's.
fn needs_judge(modes: &[String]) -> bool {
    modes.iter().skip_while(|mode| *mode == CRITIC).any(|mode| mode == CRITIC)
}

fn run_modes(job: &mut ModelJob<'_>, state: &mut ChainState<'_>, modes: &[String]) -> Result<()> {
    for (position, mode) in modes.iter().enumerate() {
        let mut was_just_corrected = false;
        if position == MODES_BEFORE_DRIFT_CHECK {
            match check_drift(job, state.request.prompt, &state.results)? {
                DriftOutcome::OnCourse => {}
                DriftOutcome::Corrected(correction) => {
                    state.correction = Some(correction);
                    was_just_corrected = true;
                }
                DriftOutcome::Lost(why) => state.escalation = Some(why),
            }
        }
        if state.escalation.is_some() {
            break;
        }

        // In builder,critic,builder the review loop has made the revision already. The second
        // builder has work only if the drift check has just given it some.
        let earlier = &modes[..position];
        if mode == BUILDER && ends_with_review(earlier) && !was_just_corrected {
            continue;
        }
        run_mode(job, state, mode, earlier.last().map(String::as_str))?;
    }
    Ok(())
}

fn ends_with_review(modes: &[String]) -> bool {
    matches!(modes, [.., author, reviewer] if author == BUILDER && reviewer == CRITIC)
}

fn run_mode(
    job: &mut ModelJob<'_>,
    state: &mut ChainState<'_>,
    mode: &str,
    previous: Option<&str>,
) -> Result<()> {
    if mode == CRITIC && previous == Some(BUILDER) {
        return review::review_and_revise(job, state);
    }
    let authors = state.authors();
    let mut request = state.step_request(Some(mode));
    if mode == CRITIC && previous.is_some() {
        request = request.for_judge_of(&authors);
    }
    state.results.push(ask_in_mode(job, &request)?);
    Ok(())
}
