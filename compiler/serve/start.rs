//! Starts a server, or else reports every part of it that does not work.

use std::fmt;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::access::{AccessControl, AccessFile, ServicePolicy};
use super::admission::Admission;
use super::audit::AuditLog;
use super::connections::{self, ConnectionLimits};
use super::metrics::ServerMetrics;
use super::router::router;
use super::slots::WorkSlots;
use super::state::{ServedProject, ServerState};
use super::store::{DatabaseAddress, Store};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::Session;
use crate::llm::client::env_value;
use crate::llm::{ModelOverrides, ModelSetup};
use crate::process::sandbox::Isolation;
use crate::workflow::{isolation, prompts};

/// For the blocking work that holds no slot, such as the audit log's and the issuer's.
const SPARE_THREADS: usize = 8;

pub struct ServeOptions {
    pub listen: SocketAddr,
    /// If absent, a SQLite file under `.kf/`.
    pub database: Option<DatabaseAddress>,
    /// The URL of a Redis server, which then keeps sessions' state in place of the database.
    pub redis: Option<String>,
    pub access: Option<PathBuf>,
    /// Whether every [`ServerPart`] is required.
    pub enterprise: bool,
    pub max_concurrent: u32,
    pub max_sandboxes: u32,
    pub limits: ConnectionLimits,
    pub models: ModelOverrides,
    /// Writes one line of the server's log.
    pub log: fn(&str),
}

/// The parts that `--enterprise` requires. An error at start-up names the part that it is about.
#[derive(Clone, Copy)]
enum ServerPart {
    Identity,
    Policy,
    Storage,
    Audit,
    Sandbox,
}

#[derive(Default)]
struct AccessParts {
    /// `None` only after a problem has been reported.
    admission: Option<Admission>,
    policy: Option<ServicePolicy>,
}

/// Returns once a signal has come and the requests under way have been answered.
pub fn serve(dir: &Path, options: &ServeOptions) -> Result<(), Diagnostics> {
    let project = open_project(dir, &options.models)?;
    let cannot_listen = |error| {
        Diagnostic::io("listen on", options.listen, error)
            .hint("choose another address with `--listen`")
    };
    // Each request may block one thread on a model, and another on SQLite.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(2 * options.max_concurrent as usize + SPARE_THREADS)
        .enable_all()
        .build()
        .map_err(cannot_listen)?;

    let served = runtime.block_on(async {
        let server = Arc::new(open_server(project, options).await?);
        let routes = router(server.clone());
        let served =
            connections::serve_until_signal(&server, routes, options.listen, options.limits);
        Ok(served.await.map_err(cannot_listen)?)
    });
    // Dropping the runtime would wait for any model that is still being asked.
    runtime.shutdown_background();
    served
}

fn open_project(dir: &Path, models: &ModelOverrides) -> Result<ServedProject, Diagnostics> {
    let session = Session::open_or_built_in(dir, &prompts::request(None), None)?;
    let has_endpoint =
        session.project.config.api.base_url.is_some() || env_value("KF_BASE_URL").is_some();
    if has_endpoint {
        return Ok(ServedProject::WithModels(Box::new(ModelSetup::open(dir, models)?)));
    }
    session.diagnostics().or_errors()?;
    Ok(ServedProject::WithoutModels(Box::new(session)))
}

/// It goes on after a failure, so that one run reports everything that is wrong.
async fn open_server(
    project: ServedProject,
    options: &ServeOptions,
) -> Result<ServerState, Diagnostics> {
    let mut problems = Diagnostics::default();
    let AccessParts { admission, policy } = match &options.access {
        Some(path) => open_access_file(path, options, &project, &mut problems),
        None => without_access_file(options, &mut problems)?,
    };
    let store = open_store(options, &project, &mut problems).await;
    let audit = start_audit_log(options, store.as_ref(), &mut problems).await;
    let sandbox = sandbox_if_required(options, &mut problems);

    if problems.has_errors() {
        return Err(problems);
    }
    let (Some(admission), Some(store)) = (admission, store) else { return Err(problems) };
    Ok(ServerState {
        project,
        store,
        admission,
        policy,
        audit,
        metrics: ServerMetrics::new(),
        slots: WorkSlots::new(options.max_concurrent),
        sandbox_slots: WorkSlots::new(options.max_sandboxes),
        sandbox,
        is_closing: tokio::sync::watch::Sender::new(false),
        log: options.log,
    })
}

fn open_access_file(
    path: &Path,
    options: &ServeOptions,
    project: &ServedProject,
    problems: &mut Diagnostics,
) -> AccessParts {
    let file = match AccessFile::read(path) {
        Ok(file) => file,
        Err(errors) => {
            problems.extend(errors);
            return AccessParts::default();
        }
    };
    if env_value("KF_SERVE_TOKEN").is_some() {
        let error = rules::ACCESS.says("KF_SERVE_TOKEN has no effect beside `--access`");
        problems.push(error.hint("unset it, and make keys with `kfc admin key add`"));
    }

    let policy = load_policy(&file, options, problems);
    if let (Some(policy), ServedProject::WithModels(models)) = (&policy, project) {
        let allowed = policy.require_host(models.endpoint_host(), "the model endpoint");
        ServerPart::Policy.ok_or_report(allowed, problems);
    }

    let mut faults = Diagnostics::default();
    let control = AccessControl::open(&file, policy.as_ref(), &mut faults);
    problems.extend(faults.into_iter().map(|fault| ServerPart::Identity.named_in(fault)));
    if options.enterprise && !control.encrypts_every_tenant() {
        problems.push(ServerPart::Storage.missing("give every tenant, `default` too, a `key_env`"));
    }
    AccessParts { admission: Some(Admission::Identities(Box::new(control))), policy }
}

fn load_policy(
    file: &AccessFile,
    options: &ServeOptions,
    problems: &mut Diagnostics,
) -> Option<ServicePolicy> {
    let policy = ServerPart::Policy.ok_or_report(ServicePolicy::load(file), problems)?;
    if options.enterprise && policy.is_none() {
        let remedy = "name a signed bundle under `policy` in the access file";
        problems.push(ServerPart::Policy.missing(remedy));
    }
    policy
}

fn without_access_file(options: &ServeOptions, problems: &mut Diagnostics) -> Result<AccessParts> {
    if options.enterprise {
        for part in [ServerPart::Identity, ServerPart::Policy] {
            problems.push(part.missing("give `--access FILE`"));
        }
        return Ok(AccessParts::default());
    }
    Ok(AccessParts { admission: Some(token_or_loopback(options.listen)?), policy: None })
}

fn token_or_loopback(listen: SocketAddr) -> Result<Admission> {
    if let Some(token) = env_value("KF_SERVE_TOKEN") {
        return Ok(Admission::Token(token));
    }
    if listen.ip().is_loopback() {
        return Ok(Admission::Loopback);
    }
    Err(rules::USAGE
        .says(format!("anyone who can reach {listen} could spend your model budget"))
        .hint("set KF_SERVE_TOKEN to a long random secret, which callers send as a bearer token"))
}

async fn open_store(
    options: &ServeOptions,
    project: &ServedProject,
    problems: &mut Diagnostics,
) -> Option<Arc<Store>> {
    let root = project.session().project.tree.root();
    let store = Store::open(root, options.database.as_ref(), options.redis.as_deref()).await;
    ServerPart::Storage.ok_or_report(store, problems).map(Arc::new)
}

/// Only a server with an access file keeps an audit log.
async fn start_audit_log(
    options: &ServeOptions,
    store: Option<&Arc<Store>>,
    problems: &mut Diagnostics,
) -> Option<AuditLog> {
    if options.access.is_some()
        && let Some(store) = store
    {
        let log = AuditLog::start(store.clone(), options.log).await;
        return ServerPart::Audit.ok_or_report(log, problems);
    }
    if options.enterprise {
        problems.push(ServerPart::Audit.missing("it needs `--access`, and storage that works"));
    }
    None
}

/// Without `--enterprise` the cell stays empty until a request needs the sandbox.
fn sandbox_if_required(options: &ServeOptions, problems: &mut Diagnostics) -> OnceLock<Isolation> {
    if !options.enterprise {
        return OnceLock::new();
    }
    match ServerPart::Sandbox.ok_or_report(isolation::sandboxed(&[]), problems) {
        Some(sandbox) => OnceLock::from(sandbox),
        None => OnceLock::new(),
    }
}

impl ServerPart {
    fn ok_or_report<T>(self, result: Result<T>, problems: &mut Diagnostics) -> Option<T> {
        problems.ok_or_report(result.map_err(|error| self.named_in(error)))
    }

    fn named_in(self, error: Diagnostic) -> Diagnostic {
        Diagnostic { message: format!("{self}: {}", error.message), ..error }
    }

    fn missing(self, remedy: &str) -> Diagnostic {
        self.named_in(rules::ACCESS.says("`--enterprise` needs it to be set up").hint(remedy))
    }
}

impl fmt::Display for ServerPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Identity => "identity",
            Self::Policy => "policy",
            Self::Storage => "storage",
            Self::Audit => "audit",
            Self::Sandbox => "sandbox",
        })
    }
}
