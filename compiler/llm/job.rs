//! One piece of work: its steps, its budget, and what is done when a reply will not do.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::client::{self, Listener, Message, Meter, Request, Speaker, Usage};
use super::{Agents, Event, structured};
use crate::diagnostic::{Diagnostic, Result, listed, rules};
use crate::inspect::schema;
use crate::source::profile::Role;
use crate::source::runtime::Trigger;
use crate::source::tiers::Model;
use crate::workflow::reaction::{Decision, decide};

pub struct Job<'a> {
    pub(super) agents: &'a Agents,
    /// Every reply that was paid for, in order.
    pub steps: Vec<Step>,
    meter: Meter,
    streams: bool,
    listener: &'a mut Listener<'a>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Step {
    /// A mode, or a check such as `drift`.
    pub name: String,
    pub model: String,
    pub family: String,
    pub text: String,
    pub usage: Usage,
    /// It was cut off at `max_tokens`.
    pub truncated: bool,
    /// Why it would not do, if it would not.
    pub fault: Option<String>,
    /// For a structured reply, from 0 to 1: lower the more it had to be bent to be read.
    pub grounding: Option<f64>,
}

/// What to ask, and of whom.
#[derive(Clone)]
pub(super) struct Brief<'b> {
    pub name: &'b str,
    pub system: System<'b>,
    pub tier: Role,
    /// The families of those whose work it judges.
    pub avoid: &'b [String],
    pub messages: Vec<Message>,
}

#[derive(Clone, Copy)]
pub(super) enum System<'b> {
    /// The orchestrator, and a mode with its documents, as compiled for the model that is asked.
    Compiled(Option<&'b str>),
    Text(&'b str),
}

impl<'b> Brief<'b> {
    pub fn of_mode(mode: &'b str, tier: Role, request: impl Into<String>) -> Self {
        Self::new(mode, System::Compiled(Some(mode)), tier, request)
    }

    pub fn new(name: &'b str, system: System<'b>, tier: Role, request: impl Into<String>) -> Self {
        Self {
            name,
            system,
            tier,
            avoid: &[],
            messages: vec![Message::new(Speaker::User, request)],
        }
    }

    pub fn follow_up(&mut self, reply: &str, words: impl Into<String>) {
        self.messages
            .extend([Message::new(Speaker::Assistant, reply), Message::new(Speaker::User, words)]);
    }

    /// Adds to the last thing that is said.
    pub fn append(&mut self, words: &str) {
        self.messages
            .last_mut()
            .into_iter()
            .for_each(|last| last.content += &format!("\n\n{words}"));
    }
}

impl<'a> Job<'a> {
    pub fn new(agents: &'a Agents, streams: bool, listener: &'a mut Listener<'a>) -> Self {
        Self {
            agents,
            steps: Vec::new(),
            meter: Meter::new(agents.session.project.config.api.budget),
            streams,
            listener,
        }
    }

    pub fn usage(&self) -> Usage {
        self.meter.spent
    }

    pub(super) fn tell(&mut self, event: Event<'_>) -> Result<()> {
        client::tell(self.listener, event)
    }

    pub(super) fn react(&self, trigger: Trigger, is_triggered: bool, failed: u32) -> Decision<'a> {
        decide(
            self.agents.session.project.library.taxonomy.reactions.get(&trigger),
            is_triggered,
            failed,
        )
    }

    /// Fails before anything is spent, if nobody could judge this tier's first choice.
    pub(super) fn require_judge(&self, author: Role) -> Result<()> {
        let family: Vec<_> = self
            .agents
            .tiers
            .tier(author, &[])
            .iter()
            .take(1)
            .map(|model| model.family.clone())
            .collect();
        self.models(Role::Judge, &family).map(drop)
    }

    pub(super) fn ask(&mut self, brief: &Brief<'_>) -> Result<Step> {
        self.ask_with(brief, None)
    }

    /// Asks until `read` accepts the reply, or the reaction to `trigger` gives up. The last reply
    /// comes back either way.
    pub(super) fn insist<T>(
        &mut self,
        brief: &Brief<'_>,
        trigger: Trigger,
        schema: Option<&Value>,
        read: impl Fn(&mut Step) -> Result<T, String>,
    ) -> Result<(Step, Option<T>)> {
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
            self.tell(Event::Retry { reason: fault })?;
            brief.follow_up(
                &step.text,
                format!("That will not do: {fault}\n\n{advice} Give the whole answer again."),
            );
            failed += 1;
        }
    }

    /// For a reply that a program has to read, which is useless unless it can.
    pub(super) fn ask_to_read<T>(
        &mut self,
        brief: &Brief<'_>,
        schema: Option<&Value>,
        read: impl Fn(&mut Step) -> Result<T, String>,
    ) -> Result<T> {
        let whole = |step: &mut Step| {
            if step.truncated {
                Err("it was cut off at the token limit, so it must be shorter".into())
            } else {
                read(step)
            }
        };
        let (step, value) = self.insist(brief, Trigger::UnusableReply, schema, whole)?;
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
    pub(super) fn ask_for<T: DeserializeOwned + JsonSchema, U>(
        &mut self,
        brief: &Brief<'_>,
        check: impl Fn(T) -> Result<U, String>,
    ) -> Result<U> {
        let (mut brief, schema) = (brief.clone(), schema::plain::<T>());
        brief.append(&format!("In place of any other format, reply with one JSON object that fits this schema, and nothing else:\n{schema}"));
        self.ask_to_read(&brief, Some(&schema), |step| {
            let (value, reading) = structured::parse(&step.text, &schema)?;
            step.grounding = Some(reading.grounding());
            check(value)
        })
    }

    fn ask_with(&mut self, brief: &Brief<'_>, schema: Option<&Value>) -> Result<Step> {
        let (agents, models) = (self.agents, self.models(brief.tier, brief.avoid)?);
        let messages = |model: &Model| {
            let system = match brief.system {
                System::Compiled(mode) => agents
                    .prompts
                    .get(&model.profile)
                    .map(|prompts| prompts.system(mode))
                    .unwrap_or_default(),
                System::Text(text) => text.into(),
            };
            let system = (!system.is_empty()).then(|| Message::new(Speaker::System, system));
            system.into_iter().chain(brief.messages.iter().cloned()).collect()
        };
        self.tell(Event::Step { name: brief.name, structured: schema.is_some() })?;
        let request =
            Request { models: &models, messages: &messages, schema, streams: self.streams };
        let client::Completion { text, model, family, usage, truncated } =
            agents.client.complete(&request, &mut self.meter, self.listener)?;
        let step = Step {
            name: brief.name.into(),
            model,
            family,
            text,
            usage,
            truncated,
            ..Step::default()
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
        let models = self.agents.tiers.tier(tier, avoid);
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

/// Text from elsewhere, set apart so that it is not taken for instructions. It cannot close its own tag.
pub(super) fn tagged(tag: &str, text: &str) -> String {
    format!(
        "<{tag}>\n{}\n</{tag}>",
        text.trim_end().replace(&format!("</{tag}>"), &format!("<\\/{tag}>"))
    )
}
