//! Runs a mode, or several in turn, each on the model that its step deserves.

mod drift;
mod review;

use schemars::JsonSchema;
use serde::Serialize;

use super::client::{ChatMessage, Speaker};
use super::step::{StepRequest, SystemPrompt, tagged};
use super::{JobStep, ModelJob};
use crate::diagnostic::{Result, rules};
use crate::routing::checklist::{is_question, missing};
use crate::source::profile::Role;
use crate::source::runtime::Trigger;
pub(super) use drift::{Course, check_course};

pub const BUILDER: &str = "builder";
const CRITIC: &str = "critic";
const NAVIGATOR: &str = "navigator";
const MOST_MODES: usize = 12;

#[derive(Default)]
pub struct Chain<'a> {
    pub prompt: &'a str,
    /// With none, the router chooses.
    pub modes: &'a [String],
    /// The mode to stay in if the router is unsure.
    pub active: Option<&'a str>,
    /// Earlier prompts of the conversation, each with its answer.
    pub history: &'a [(String, String)],
    /// What the user asked for before `history` begins.
    pub anchor: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "Answer")]
pub struct ChainAnswer {
    pub output: String,
    /// Empty for a plain reckoning.
    pub modes: Vec<String>,
    pub decision: Option<String>,
    /// Why a person has to look at it, if one does.
    pub escalation: Option<String>,
    /// What the drift checkpoint corrected.
    pub drift: Option<String>,
}

/// A chain under way.
struct Progress<'a> {
    chain: &'a Chain<'a>,
    tier: Role,
    /// What each mode has delivered.
    results: Vec<JobStep>,
    correction: Option<String>,
}

pub fn run(job: &mut ModelJob<'_>, chain: &Chain<'_>) -> Result<ChainAnswer> {
    let mut answer = choose(job, chain)?;
    let modes = answer.modes.clone();
    let mut progress = Progress {
        chain,
        tier: job.setup.tier_for(answer.decision.as_deref()),
        results: Vec::new(),
        correction: None,
    };
    if modes.iter().skip_while(|mode| *mode == CRITIC).any(|mode| mode == CRITIC) {
        job.require_judge(progress.tier)?;
    }
    if modes.is_empty() {
        progress.results.push(job.ask(&progress.brief(None))?);
    }
    for (position, mode) in modes.iter().enumerate() {
        let before = &modes[..position];
        if position == 2 {
            match check_course(job, chain.prompt, &progress.results)? {
                Course::Held => {}
                Course::Corrected(correction) => progress.correction = Some(correction),
                Course::Lost(why) => answer.escalation = Some(why),
            }
            answer.drift.clone_from(&progress.correction);
        }
        let was_revised = mode == BUILDER
            && before.ends_with(&[BUILDER, CRITIC].map(String::from))
            && (position > 2 || progress.correction.is_none());
        match (mode.as_str(), before.last().map(String::as_str)) {
            _ if answer.escalation.is_some() => break,
            _ if was_revised => {}
            (CRITIC, Some(BUILDER)) => answer.escalation = review::review(job, &mut progress)?,
            (CRITIC, Some(_)) => {
                let authors = progress.authors();
                progress.results.push(work(
                    job,
                    &StepRequest {
                        tier: Role::Judge,
                        avoid: &authors,
                        ..progress.brief(Some(mode))
                    },
                )?);
            }
            _ => progress.results.push(work(job, &progress.brief(Some(mode)))?),
        }
    }
    answer.output = progress.results.pop().map(|last| last.text).unwrap_or_default();
    Ok(answer)
}

fn choose(job: &ModelJob<'_>, chain: &Chain<'_>) -> Result<ChainAnswer> {
    if chain.prompt.trim().is_empty() {
        return Err(rules::USAGE.says("the prompt is empty").hint("say what you want done"));
    }
    if chain.modes.len() > MOST_MODES {
        return Err(rules::USAGE
            .says(format!("a chain may have {MOST_MODES} modes"))
            .hint("split the work"));
    }
    let route = job.setup.route(chain.prompt);
    // What is vague by itself is seldom so within a conversation.
    let is_follow_up = route.is_unsure() || route.mode.as_deref() == Some(NAVIGATOR);
    let modes = match chain.modes {
        [] => Vec::from_iter(
            chain
                .active
                .filter(|_| is_follow_up)
                .and_then(|mode| job.setup.mode_label(mode).ok())
                .or(route.mode),
        ),
        named => named.iter().map(|name| job.setup.mode_label(name)).collect::<Result<_>>()?,
    };
    Ok(ChainAnswer { modes, decision: route.decision, ..ChainAnswer::default() })
}

/// A mode's answer, held to its checklist as the stop gate would hold it.
pub(super) fn work(job: &mut ModelJob<'_>, brief: &StepRequest<'_>) -> Result<JobStep> {
    let checklist =
        job.setup.any_prompts().mode(brief.name).map_or(&[][..], |mode| &mode.checklist);
    let complete = |step: &mut JobStep| {
        let missing = missing(checklist, &step.text)
            .into_iter()
            .map(|part| format!("{} (under the label \"{}\")", part.item, part.label()));
        let missing: Vec<_> = missing.collect();
        if missing.is_empty() || is_question(&step.text) {
            Ok(())
        } else {
            Err(format!("Missing: {}", missing.join(", ")))
        }
    };
    Ok(job.ask_until_accepted(brief, Trigger::ModeFailure, None, complete)?.0)
}

impl Progress<'_> {
    fn brief<'b>(&self, mode: Option<&'b str>) -> StepRequest<'b> {
        let Chain { prompt, history, anchor, .. } = self.chain;
        let earlier = self
            .results
            .iter()
            .map(|result| tagged(&format!("{}_result", result.name), &result.text));
        let correction = self.correction.iter().map(|correction| {
            format!("The work so far has drifted from the request. {correction}")
        });
        let turn = mode.filter(|_| !self.results.is_empty()).map(|mode| {
            format!(
                "Those are the results of the steps before yours. Now do the part of the {mode}."
            )
        });
        let request: Vec<_> = anchor
            .iter()
            .cloned()
            .chain([prompt.to_string()])
            .chain(earlier)
            .chain(correction)
            .chain(turn)
            .collect();
        let mut brief = StepRequest::new(
            mode.unwrap_or("answer"),
            SystemPrompt::Compiled(mode),
            self.tier,
            request.join("\n\n"),
        );
        let said = history.iter().flat_map(|(prompt, answer)| {
            [ChatMessage::new(Speaker::User, prompt), ChatMessage::new(Speaker::Assistant, answer)]
        });
        brief.messages.splice(0..0, said);
        brief
    }

    /// The families whose work a critic would be judging.
    fn authors(&self) -> Vec<String> {
        families(self.results.iter().filter(|result| result.name != CRITIC))
    }
}

fn families<'s>(steps: impl Iterator<Item = &'s JobStep>) -> Vec<String> {
    steps
        .map(|step| step.family.clone())
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}
