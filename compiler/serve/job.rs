//! Runs a request's model job on a thread of its own, within its tenant's budget.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::access::Tenant;
use super::error::ApiError;
use super::slots::WorkSlot;
use super::state::ServerState;
use crate::diagnostic::{Result, rules};
use crate::llm::{JobEvent, JobRecord, JobStep, ModelJob, Streaming, Usage};
use crate::source::api::ApiBudget;

/// It is called from the job's own thread, so it may block.
pub type JobListener = Box<dyn FnMut(JobEvent<'_>) -> ControlFlow<()> + Send>;

/// Lives as long as a request's future, which axum drops if the caller hangs up.
#[derive(Default)]
pub struct Connection(Arc<()>);

pub struct PaidWork<T> {
    pub value: T,
    pub steps: Vec<JobStep>,
    pub usage: Usage,
}

impl Connection {
    /// Stops the job at its first event after the caller has gone.
    pub fn listener(&self) -> JobListener {
        let watched = Arc::downgrade(&self.0);
        Box::new(move |_| match watched.upgrade() {
            Some(_) => ControlFlow::Continue(()),
            None => ControlFlow::Break(()),
        })
    }
}

/// Runs `work`, and charges the tenant for it.
///
/// Even if this future is dropped, the job keeps its `slot` until it ends, and is charged. If it
/// fails, the error carries the replies that had been paid for.
pub async fn run<T: Send + 'static>(
    server: &Arc<ServerState>,
    tenant: &Arc<Tenant>,
    slot: WorkSlot,
    streaming: Streaming,
    mut listener: JobListener,
    work: impl FnOnce(&mut ModelJob<'_>) -> Result<T> + Send + 'static,
) -> Result<PaidWork<T>, ApiError> {
    let left = budget_left(server, tenant).await?;
    let server = server.clone();
    let tenant = tenant.clone();
    let runtime = tokio::runtime::Handle::current();
    let job = move || {
        let _slot = slot;
        let mut job = ModelJob::new(server.models()?, streaming, &mut listener);
        job.limit_to(left);
        let result = work(&mut job);
        let JobRecord { steps, usage } = job.finish();

        let charged = runtime.block_on(charge(&server, &tenant, usage));
        match charged.and(result) {
            Ok(value) => Ok(PaidWork { value, steps, usage }),
            Err(error) => Err(ApiError::from(error).with_steps(steps)),
        }
    };
    tokio::task::spawn_blocking(job).await?
}

/// What is left of this month's budget. The default sets no limit.
async fn budget_left(server: &ServerState, tenant: &Tenant) -> Result<ApiBudget> {
    let Some(budget) = tenant.budget else { return Ok(ApiBudget::default()) };
    let spent = server.store.spending(tenant).await?;
    let usd = budget.usd.map(|allowed| allowed - spent.usd);
    let tokens = budget.tokens.map(|allowed| allowed.saturating_sub(spent.tokens.unsigned_abs()));
    let is_used_up = usd.is_some_and(|left| left <= 0.0) || tokens == Some(0);
    if is_used_up {
        return Err(rules::COST_LIMIT.says("this month's budget has been spent"));
    }
    Ok(ApiBudget { usd, tokens })
}

/// Spending is counted only for a tenant that has a budget.
async fn charge(server: &ServerState, tenant: &Tenant, usage: Usage) -> Result<()> {
    if tenant.budget.is_none() {
        return Ok(());
    }
    server.store.add_spending(tenant, usage).await
}
