//! One prompt and its answer, within a session.

use std::ops::ControlFlow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::OwnedSemaphorePermit;

use super::Server;
use super::error::Refusal;
use super::store::{SessionState, Turn};
use crate::llm::chain::{ChainAnswer, ChainRequest, Exchange};
use crate::llm::{JobEvent, JobRecord, JobStep, ModelJob, Streaming, Usage};
use crate::workflow::anchor::shortened;
use crate::workflow::clock::now;

/// What a model is shown of a session; the anchor stands in for the rest.
const TURNS_RECALLED: u32 = 6;
const LONGEST_RECALLED: usize = 8_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    prompt: String,
    /// The router chooses if neither this nor `modes` is given.
    mode: Option<String>,
    /// A chain.
    #[serde(default)]
    pub modes: Vec<String>,
    /// Up to 128 letters, digits and `-_.:`. A new one is made if it is absent.
    session: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    session: String,
    #[serde(flatten)]
    answer: ChainAnswer,
    steps: Vec<JobStep>,
    usage: Usage,
}

pub fn check_id(id: &str) -> Result<(), Refusal> {
    let is_fit = (1..=128).contains(&id.len())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
    if is_fit {
        Ok(())
    } else {
        Err(Refusal::new(400, "usage", "a session's id is up to 128 letters, digits and `-_.:`"))
    }
}

impl Server {
    /// The turn is stored before it is given back. `place` is held for as long as a model is being asked.
    pub(super) async fn answer(
        self: Arc<Self>,
        Question { prompt, mode, mut modes, session }: Question,
        place: Arc<OwnedSemaphorePermit>,
        streaming: Streaming,
        mut listener: impl FnMut(JobEvent<'_>) -> ControlFlow<()> + Send + 'static,
    ) -> Result<Reply, Refusal> {
        if mode.is_some() && !modes.is_empty() {
            return Err(Refusal::new(400, "usage", "give `mode` or `modes`, not both"));
        }
        modes.extend(mode);
        let (state, turns) = match &session {
            Some(id) => {
                check_id(id)?;
                (
                    self.store.state(id).await?.unwrap_or_default(),
                    self.store.turns(id, TURNS_RECALLED).await?,
                )
            }
            None => Default::default(),
        };
        let session = session.unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        let anchor = (turns.len() == TURNS_RECALLED as usize).then(|| state.anchor.to_string());
        let history: Vec<_> = turns
            .iter()
            .map(|turn| Exchange {
                prompt: shortened(&turn.prompt, LONGEST_RECALLED),
                answer: shortened(&turn.output, LONGEST_RECALLED),
            })
            .collect();
        let (server, asked, active) = (self.clone(), prompt.clone(), state.mode);
        let work = move || {
            let _place = place;
            let mut job = ModelJob::new(&server.setup, streaming, &mut listener);
            let request = ChainRequest {
                prompt: &asked,
                modes: &modes,
                active_mode: active.as_deref(),
                history: &history,
                anchor: anchor.as_deref(),
            };
            (crate::llm::chain::run(&mut job, &request), job.finish())
        };
        let (answer, JobRecord { steps, usage }) = tokio::task::spawn_blocking(work).await?;
        let kept = async {
            let answer = answer?;
            let turn = Turn {
                time: now(),
                prompt,
                output: answer.output.clone(),
                modes: answer.modes.clone(),
                decision: answer.decision.clone(),
                usage,
            };
            self.store.add_turn(&session, &turn).await?;
            let advance = |state: &mut SessionState| {
                state.anchor.hear(&turn.prompt);
                turn.modes.iter().for_each(|mode| state.anchor.enter(mode));
                state.mode = turn.modes.last().cloned().or(state.mode.take());
            };
            self.store.update_state(&session, advance).await?;
            Ok::<_, Refusal>(answer)
        };
        match kept.await {
            Ok(answer) => Ok(Reply { session, answer, steps, usage }),
            Err(mut refusal) => {
                refusal.steps = steps;
                Err(refusal)
            }
        }
    }
}
