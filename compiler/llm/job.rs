//! One command's or one request's calls to models, with their budget and their retries.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::client::{ChatMessage, CompletionRequest, CostMeter, Speaker, Streaming, Usage};
use super::event::{self, EventListener, JobEvent};
use super::setup::ModelSetup;
use super::step::{JobStep, StepRequest, SystemPrompt};
use super::structured;
use crate::diagnostic::{Diagnostic, Result, listed, rules};
use crate::inspect::schema;
use crate::source::api::ApiBudget;
use crate::source::profile::ModelRole;
use crate::source::runtime::Trigger;
use crate::source::tiers::Model;
use crate::workflow::reaction::{self, Decision};

/// A count of failures that is past any reaction's limit.
pub(super) const RETRIES_SPENT: u32 = u32::MAX;

pub struct ModelJob<'a> {
    pub(super) setup: &'a ModelSetup,
    steps: Vec<JobStep>,
    meter: CostMeter,
    streaming: Streaming,
    listener: &'a mut EventListener<'a>,
}

/// What a job has paid for, whether or not it succeeded.
pub struct JobRecord {
    pub steps: Vec<JobStep>,
    pub usage: Usage,
}

/// Accepts a reply, or says what is wrong with it in words for the model.
type ReplyCheck<'a> = dyn FnMut(&mut JobStep) -> Result<(), String> + 'a;

impl<'a> ModelJob<'a> {
    pub fn new(
        setup: &'a ModelSetup,
        streaming: Streaming,
        listener: &'a mut EventListener<'a>,
    ) -> Self {
        let meter = CostMeter::new(setup.project().config.api.budget);
        Self { setup, steps: Vec::new(), meter, streaming, listener }
    }

    /// Lowers the job's budget to `most`, where that is less.
    pub fn limit_to(&mut self, most: ApiBudget) {
        self.meter.limit_to(most);
    }

    pub fn finish(self) -> JobRecord {
        JobRecord { steps: self.steps, usage: self.meter.spent }
    }

    /// Every reply so far, in order, including those that were rejected.
    pub(super) fn steps(&self) -> &[JobStep] {
        &self.steps
    }

    pub(super) fn last_reply(&self) -> &str {
        self.steps.last().map_or("", |step| &step.text)
    }

    pub(super) fn notify(&mut self, event: JobEvent<'_>) -> Result<()> {
        event::notify(self.listener, event)
    }

    /// What the taxonomy says to do about `trigger`, which holds after `retries` tries to mend it.
    pub(super) fn react(&self, trigger: Trigger, retries: u32) -> Decision<'a> {
        reaction::react(self.setup.reaction(trigger), retries)
    }

    /// Fails before anything is spent if no model could judge this tier's first choice.
    pub(super) fn require_judge(&self, author_tier: ModelRole) -> Result<()> {
        let author = self.setup.first_choice(author_tier);
        let family = author.map(|model| model.family.clone());
        self.models(ModelRole::Judge, family.as_slice())?;
        Ok(())
    }

    /// Asks once, and takes whatever comes.
    pub(super) fn ask(&mut self, request: &StepRequest<'_>) -> Result<JobStep> {
        self.send(request, None)
    }

    /// Asks until `check` accepts a reply, or the reaction to `trigger` runs out of retries.
    /// Returns the last reply either way, with its `fault` set if it was rejected.
    pub(super) fn ask_until_accepted(
        &mut self,
        request: &StepRequest<'_>,
        trigger: Trigger,
        schema: Option<&Value>,
        check: &mut ReplyCheck<'_>,
    ) -> Result<JobStep> {
        let mut request = request.clone();
        let mut retries = 0;
        loop {
            let mut step = self.send(&request, schema)?;
            step.fault = check(&mut step).err();
            // The record was made before the check had its say.
            if let Some(recorded) = self.steps.last_mut() {
                recorded.clone_from(&step);
            }

            let Some(fault) = &step.fault else { return Ok(step) };
            let Decision::Respond(advice) = self.react(trigger, retries) else { return Ok(step) };
            self.notify(JobEvent::Retry { reason: fault })?;
            request.follow_up(
                &step.text,
                &format!("That will not do: {fault}\n\n{advice} Give the whole answer again."),
            );
            retries += 1;
        }
    }

    /// Asks until `parse` can read a reply, and fails if it never can.
    pub(super) fn ask_and_parse<T>(
        &mut self,
        request: &StepRequest<'_>,
        parse: &dyn Fn(&str) -> Result<T, String>,
    ) -> Result<T> {
        let mut parsed = None;
        let last = self.ask_until_usable(request, None, &mut |step| {
            parsed = Some(parse(&step.text)?);
            Ok(())
        })?;
        parsed.ok_or_else(|| self.unusable(&last))
    }

    /// Asks for JSON that fits `T`. The model is sent `T`'s schema, with its doc comments.
    pub(super) fn ask_for_json<T: DeserializeOwned + JsonSchema>(
        &mut self,
        request: &StepRequest<'_>,
    ) -> Result<T> {
        self.ask_for_checked_json(request, Ok)
    }

    /// As [`Self::ask_for_json`], and asks again if `check` finds fault with the value.
    pub(super) fn ask_for_checked_json<T: DeserializeOwned + JsonSchema, U>(
        &mut self,
        request: &StepRequest<'_>,
        mut check: impl FnMut(T) -> Result<U, String>,
    ) -> Result<U> {
        let schema = schema::plain::<T>();
        let mut checked = None;
        let last = self.ask_until_usable(request, Some(&schema), &mut |step| {
            let parsed = structured::parse(&step.text, &schema)?;
            step.grounding = Some(parsed.leniency.grounding());
            checked = Some(check(parsed.value)?);
            Ok(())
        })?;
        checked.ok_or_else(|| self.unusable(&last))
    }

    /// For a reply that a program reads. One that was cut off is rejected even if it would parse.
    fn ask_until_usable(
        &mut self,
        request: &StepRequest<'_>,
        schema: Option<&Value>,
        check: &mut ReplyCheck<'_>,
    ) -> Result<JobStep> {
        let mut request = request.clone();
        if let Some(schema) = schema {
            request.append(&format!(
                "In place of any other format, reply with one JSON object that fits this schema, \
                 and nothing else:\n{schema}"
            ));
        }
        self.ask_until_accepted(&request, Trigger::UnusableReply, schema, &mut |step| {
            if step.truncated {
                return Err("it was cut off at the token limit, so it must be shorter".into());
            }
            check(step)
        })
    }

    fn unusable(&self, step: &JobStep) -> Diagnostic {
        let fault = step.fault.as_deref().unwrap_or_default();
        let advice = self.react(Trigger::UnusableReply, RETRIES_SPENT).words();
        rules::UNUSABLE_REPLY
            .says(format!("the reply of {} to `{}` cannot be used: {fault}", step.model, step.name))
            .hint(advice.unwrap_or_default())
    }

    /// Gets one completion, and records it as a step.
    fn send(&mut self, request: &StepRequest<'_>, schema: Option<&Value>) -> Result<JobStep> {
        let setup = self.setup;
        let models = self.models(request.tier, request.avoid)?;
        self.notify(JobEvent::Step { name: request.name, structured: schema.is_some() })?;

        let completion_request = CompletionRequest {
            models: &models,
            messages: &|model| messages_for(setup, request, model),
            schema,
            streaming: self.streaming,
        };
        let completion =
            setup.client.complete(&completion_request, &mut self.meter, self.listener)?;
        let step = JobStep {
            name: request.name.into(),
            model: completion.model,
            family: completion.family,
            text: completion.text,
            usage: completion.usage,
            truncated: completion.truncated,
            input_cut: completion.input_cut,
            fault: None,
            grounding: None,
        };
        self.steps.push(step.clone());

        // A local server answers with its one model, whichever is asked for.
        if request.avoid.contains(&step.family) {
            return Err(no_judge(format!(
                "the endpoint gave the judge's work to {}, which is of the author's family",
                step.model
            )));
        }
        Ok(step)
    }

    fn models(&self, tier: ModelRole, avoid: &[String]) -> Result<Vec<&'a Model>> {
        let models = self.setup.tiers.tier(tier, avoid);
        if models.is_empty() {
            let families = listed(avoid);
            return Err(no_judge(format!(
                "no judge is configured outside the family of {families}"
            )));
        }
        Ok(models)
    }
}

fn messages_for(setup: &ModelSetup, request: &StepRequest<'_>, model: &Model) -> Vec<ChatMessage> {
    let system = match request.system {
        SystemPrompt::Compiled { mode } => setup.system_prompt(model, mode),
        SystemPrompt::Text(text) => text.into(),
    };
    let mut messages = Vec::new();
    if !system.is_empty() {
        messages.push(ChatMessage::new(Speaker::System, system));
    }
    messages.extend_from_slice(&request.messages);
    messages
}

fn no_judge(message: String) -> Diagnostic {
    rules::NO_JUDGE
        .says(message)
        .hint("name a model of another family under `api.models.judge` in kf.yaml")
}
