//! Answers one prompt within a session, and stores the turn.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::Tenant;
use super::error::ApiError;
use super::job::{self, JobListener, PaidWork};
use super::slots::WorkSlot;
use super::state::ServerState;
use super::store::{SessionId, SessionState, Store, StoredTurn};
use crate::diagnostic::Result;
use crate::llm::chain::{self, ChainAnswer, ChainRequest, Exchange};
use crate::llm::{JobStep, ModelJob, Streaming, Usage};
use crate::workflow::anchor::shortened;
use crate::workflow::clock::now;

/// How many of a session's turns a model is shown. The anchor stands in for the earlier ones.
const TURNS_RECALLED: u32 = 6;
/// In bytes, for each recalled prompt and answer.
const LONGEST_RECALLED: usize = 8_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with a `prompt`")]
#[schemars(rename = "Question")]
pub struct TurnRequest {
    prompt: String,
    /// The router chooses if neither this nor `modes` is given.
    mode: Option<String>,
    /// A chain of modes, to be run in turn.
    #[serde(default)]
    pub modes: Vec<String>,
    /// Up to 128 letters, digits and `-_.:`. A new one is made if it is absent.
    session: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Reply")]
pub struct TurnReply {
    #[schemars(with = "String")]
    session: SessionId,
    #[serde(flatten)]
    answer: ChainAnswer,
    steps: Vec<JobStep>,
    usage: Usage,
}

/// What a model is told of a session's earlier turns.
#[derive(Default)]
struct SessionContext {
    active_mode: Option<String>,
    history: Vec<Exchange>,
    anchor: Option<String>,
}

/// The turn is stored before it is returned.
pub async fn answer(
    server: &Arc<ServerState>,
    tenant: &Arc<Tenant>,
    request: TurnRequest,
    slot: WorkSlot,
    streaming: Streaming,
    listener: JobListener,
) -> Result<TurnReply, ApiError> {
    let TurnRequest { prompt, mode, mut modes, session } = request;
    if mode.is_some() && !modes.is_empty() {
        return Err(ApiError::usage("give `mode` or `modes`, not both"));
    }
    modes.extend(mode);
    let (session, context) = match session {
        Some(id) => {
            let id = parse_session_id(id)?;
            let context = recall(&server.store, tenant, &id).await?;
            (id, context)
        }
        None => (SessionId::random(), SessionContext::default()),
    };

    let run_chain = {
        let prompt = prompt.clone();
        move |job: &mut ModelJob<'_>| chain::run(job, &context.chain_request(&prompt, &modes))
    };
    // The slot is kept until the turn is stored, so that a closing server waits for that too.
    let PaidWork { value: answer, steps, usage } =
        job::run(server, tenant, slot.clone(), streaming, listener, run_chain).await?;
    if let Err(error) = store_turn(&server.store, tenant, &session, prompt, &answer, usage).await {
        return Err(ApiError::from(error).with_steps(steps));
    }
    Ok(TurnReply { session, answer, steps, usage })
}

pub fn parse_session_id(text: String) -> Result<SessionId, ApiError> {
    SessionId::parse(text)
        .ok_or_else(|| ApiError::usage("a session's id is up to 128 letters, digits and `-_.:`"))
}

/// An id that is not in the store starts a session.
async fn recall(store: &Store, tenant: &Tenant, session: &SessionId) -> Result<SessionContext> {
    let state = store.state(tenant, session).await?.unwrap_or_default();
    let turns = store.turns(tenant, session, TURNS_RECALLED).await?;
    let may_have_earlier_turns = turns.len() == TURNS_RECALLED as usize;
    let history = turns.iter().map(|turn| Exchange {
        prompt: shortened(&turn.prompt, LONGEST_RECALLED),
        answer: shortened(&turn.output, LONGEST_RECALLED),
    });
    Ok(SessionContext {
        active_mode: state.mode,
        history: history.collect(),
        anchor: may_have_earlier_turns.then(|| state.anchor.to_string()),
    })
}

async fn store_turn(
    store: &Store,
    tenant: &Tenant,
    session: &SessionId,
    prompt: String,
    answer: &ChainAnswer,
    usage: Usage,
) -> Result<()> {
    let turn = StoredTurn {
        time: now(),
        prompt,
        output: answer.output.clone(),
        modes: answer.modes.clone(),
        decision: answer.decision.clone(),
        usage,
    };
    store.add_turn(tenant, session, &turn).await?;
    store.update_state(tenant, session, &|state| advance(state, &turn)).await
}

fn advance(state: &mut SessionState, turn: &StoredTurn) {
    state.anchor.hear(&turn.prompt);
    for mode in &turn.modes {
        state.anchor.enter(mode);
        state.mode = Some(mode.clone());
    }
}

impl SessionContext {
    fn chain_request<'a>(&'a self, prompt: &'a str, modes: &'a [String]) -> ChainRequest<'a> {
        ChainRequest {
            prompt,
            modes,
            active_mode: self.active_mode.as_deref(),
            history: &self.history,
            anchor: self.anchor.as_deref(),
        }
    }
}
