//! One piece of work: its steps, its budget, and what is done when a reply will not do.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::client::{self, ChatMessage, CompletionRequest, CostMeter, Speaker, Usage};
use super::event::{self, EventListener};
use super::step::{JobStep, StepRequest, SystemPrompt};
use super::{JobEvent, ModelSetup, structured};
use crate::diagnostic::{Diagnostic, Result, listed, rules};
use crate::inspect::schema;
use crate::source::profile::Role;
use crate::source::runtime::Trigger;
use crate::source::tiers::Model;
use crate::workflow::reaction::{Decision, decide};

pub struct ModelJob<'a> {
    pub(super) setup: &'a ModelSetup,
    /// Every reply that was paid for, in order.
    pub steps: Vec<JobStep>,
    meter: CostMeter,
    streams: bool,
    listener: &'a mut EventListener<'a>,
}

impl<'a> ModelJob<'a> {
    pub fn new(setup: &'a ModelSetup, streams: bool, listener: &'a mut EventListener<'a>) -> Self {
        Self {
            setup,
            steps: Vec::new(),
            meter: CostMeter::new(setup.session.project.config.api.budget),
            streams,
            listener,
        }
    }

    pub fn usage(&self) -> Usage {
        self.meter.spent
    }

    pub(super) fn notify(&mut self, event: JobEvent<'_>) -> Result<()> {
        event::notify(self.listener, event)
    }

    pub(super) fn react(&self, trigger: Trigger, is_triggered: bool, failed: u32) -> Decision<'a> {
        decide(
            self.setup.session.project.library.taxonomy.reactions.get(&trigger),
            is_triggered,
            failed,
        )
    }

    /// Fails before anything is spent, if nobody could judge this tier's first choice.
    pub(super) fn require_judge(&self, author: Role) -> Result<()> {
        let family: Vec<_> = self
            .setup
            .tiers
            .tier(author, &[])
            .iter()
            .take(1)
            .map(|model| model.family.clone())
            .collect();
        self.models(Role::Judge, &family).map(drop)
    }

    pub(super) fn ask(&mut self, brief: &StepRequest<'_>) -> Result<JobStep> {
        self.ask_with(brief, None)
    }

    /// Asks until `read` accepts the reply, or the reaction to `trigger` gives up. The last reply
    /// comes back either way.
    pub(super) fn ask_until_accepted<T>(
        &mut self,
        brief: &StepRequest<'_>,
        trigger: Trigger,
        schema: Option<&Value>,
        read: impl Fn(&mut JobStep) -> Result<T, String>,
    ) -> Result<(JobStep, Option<T>)> {
        let (mut brief, mut failed) = (brief.clone(), 0);
        loop {
            let mut step = self.ask_with(&brief, schema)?;
            let value = read(&mut step).map_err(|fault| step.fault = Some(fault)).ok();
            self.steps.last_mut().into_iter().for_each(|last| last.clone_from(&step));
            let (Decision::Respond(advice), Some(fault)) =
                (self.react(trigger, value.is_none(), failed), &step.fault)
            else {
                return Ok((step, value));
            };
            self.notify(JobEvent::Retry { reason: fault })?;
            brief.follow_up(
                &step.text,
                format!("That will not do: {fault}\n\n{advice} Give the whole answer again."),
            );
            failed += 1;
        }
    }

    /// For a reply that a program has to read, which is useless unless it can.
    pub(super) fn ask_and_parse<T>(
        &mut self,
        brief: &StepRequest<'_>,
        schema: Option<&Value>,
        read: impl Fn(&mut JobStep) -> Result<T, String>,
    ) -> Result<T> {
        let whole = |step: &mut JobStep| {
            if step.truncated {
                Err("it was cut off at the token limit, so it must be shorter".into())
            } else {
                read(step)
            }
        };
        let (step, value) =
            self.ask_until_accepted(brief, Trigger::UnusableReply, schema, whole)?;
        value.ok_or_else(|| {
            let error = rules::UNUSABLE_REPLY.says(format!(
                "the reply of {} to `{}` cannot be used: {}",
                step.model,
                step.name,
                step.fault.unwrap_or_default()
            ));
            error.hint(
                self.react(Trigger::UnusableReply, true, u32::MAX).words().unwrap_or_default(),
            )
        })
    }

    /// Asks for JSON, which `check` may still find fault with.
    pub(super) fn ask_for_checked_json<T: DeserializeOwned + JsonSchema, U>(
        &mut self,
        brief: &StepRequest<'_>,
        check: impl Fn(T) -> Result<U, String>,
    ) -> Result<U> {
        let (mut brief, schema) = (brief.clone(), schema::plain::<T>());
        brief.append(&format!("In place of any other format, reply with one JSON object that fits this schema, and nothing else:\n{schema}"));
        self.ask_and_parse(&brief, Some(&schema), |step| {
            let (value, reading) = structured::parse(&step.text, &schema)?;
            step.grounding = Some(reading.grounding());
            check(value)
        })
    }

    fn ask_with(&mut self, brief: &StepRequest<'_>, schema: Option<&Value>) -> Result<JobStep> {
        let (setup, models) = (self.setup, self.models(brief.tier, brief.avoid)?);
        let messages = |model: &Model| {
            let system = match brief.system {
                SystemPrompt::Compiled(mode) => setup
                    .prompts
                    .get(&model.profile)
                    .map(|prompts| prompts.system(mode))
                    .unwrap_or_default(),
                SystemPrompt::Text(text) => text.into(),
            };
            let system = (!system.is_empty()).then(|| ChatMessage::new(Speaker::System, system));
            system.into_iter().chain(brief.messages.iter().cloned()).collect()
        };
        self.notify(JobEvent::Step { name: brief.name, structured: schema.is_some() })?;
        let request = CompletionRequest {
            models: &models,
            messages: &messages,
            schema,
            streaming: if self.streams { client::Streaming::On } else { client::Streaming::Off },
        };
        let client::Completion { text, model, family, usage, truncated } =
            setup.client.complete(&request, &mut self.meter, self.listener)?;
        let step = JobStep {
            name: brief.name.into(),
            model,
            family,
            text,
            usage,
            truncated,
            ..JobStep::default()
        };
        self.steps.push(step.clone());
        // A local server answers with its one model, whichever is asked for.
        if brief.avoid.contains(&step.family) {
            return Err(no_judge(format!(
                "the endpoint gave the judge's work to {}, which is of the author's family",
                step.model
            )));
        }
        Ok(step)
    }

    fn models(&self, tier: Role, avoid: &[String]) -> Result<Vec<&'a Model>> {
        let models = self.setup.tiers.tier(tier, avoid);
        if models.is_empty() {
            Err(no_judge(format!("no judge is configured outside the family of {}", listed(avoid))))
        } else {
            Ok(models)
        }
    }
}

fn no_judge(message: String) -> Diagnostic {
    rules::NO_JUDGE
        .says(message)
        .hint("name a model of another family under `api.models.judge` in kf.yaml")
}
