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

/// `slot` is held, and the tenant is charged, even if this future is dropped. After a failure the
/// caller still gets the replies that were paid for.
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

        let mut charged = Ok(());
        if tenant.budget.is_some() {
            charged = runtime.block_on(server.store.add_spending(&tenant, usage));
        }
        match charged.and(result) {
            Ok(value) => Ok(PaidWork { value, steps, usage }),
            Err(error) => Err(ApiError::from(error).with_steps(steps)),
        }
    };
    tokio::task::spawn_blocking(job).await?
}

async fn budget_left(server: &ServerState, tenant: &Tenant) -> Result<ApiBudget> {
    let Some(budget) = tenant.budget else { return Ok(ApiBudget::default()) };
    let spent = server.store.spending(tenant).await?;
    let usd = budget.usd.map(|allowed| allowed - spent.usd);
    let tokens = budget.tokens.map(|allowed| allowed.saturating_sub(spent.tokens.unsigned_abs()));
    if usd.is_some_and(|left| left <= 0.0) || tokens == Some(0) {
        return Err(rules::COST_LIMIT.says("this month's budget has been spent"));
    }
    Ok(ApiBudget { usd, tokens })
}
