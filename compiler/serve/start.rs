//! Opens all that a server needs, reports each part that does not work, and then serves.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::access::{AccessControl, AccessFile, ServicePolicy};
use super::audit::AuditLog;
use super::connections::{self, ConnectionLimits};
use super::metrics::ServerMetrics;
use super::router::router;
use super::state::{Admission, ServedProject, ServerState, WorkSlots};
use super::store::{DatabaseAddress, Store};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::Session;
use crate::llm::client::env_value;
use crate::llm::{ModelOverrides, ModelSetup};
use crate::workflow::{isolation, prompts};

pub struct ServeOptions {
    pub listen: SocketAddr,
    /// If absent, a SQLite file under `.kf/`.
    pub database: Option<DatabaseAddress>,
    /// The URL of a Redis server, which then keeps sessions' state in place of the database.
    pub redis: Option<String>,
    pub access: Option<PathBuf>,
    pub enterprise: bool,
    pub max_concurrent: u32,
    pub max_sandboxes: u32,
    pub limits: ConnectionLimits,
    pub models: ModelOverrides,
    /// Is given a line for each request.
    pub log: fn(&str),
}

/// The parts that an access file brings.
#[derive(Default)]
struct AccessParts {
    control: Option<AccessControl>,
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
        .max_blocking_threads(2 * options.max_concurrent as usize + 8)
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
    if session.project.config.api.base_url.is_some() || env_value("KF_BASE_URL").is_some() {
        return Ok(ServedProject::WithModels(Box::new(ModelSetup::open(dir, models)?)));
    }
    session.diagnostics().or_errors()?;
    let reason =
        rules::ENDPOINT.says("this server has no model endpoint").hint("set its KF_BASE_URL");
    Ok(ServedProject::WithoutModels(Box::new(session), reason))
}

/// It goes on after a failure, so that one run names all that is wrong.
async fn open_server(
    project: ServedProject,
    options: &ServeOptions,
) -> Result<ServerState, Diagnostics> {
    let mut problems = Diagnostics::default();
    let AccessParts { control, policy } = open_access(options, &project, &mut problems);
    let admission = match control {
        Some(control) => Some(Admission::Identities(Box::new(control))),
        None if options.access.is_some() || options.enterprise => None,
        None => Some(admission_without_identities(options.listen)?),
    };

    let root = project.session().project.tree.root();
    let store = Store::open(root, options.database.as_ref(), options.redis.as_deref()).await;
    let store = problems.ok_or_report(part("storage", store)).map(Arc::new);
    let mut audit = None;
    if options.access.is_some()
        && let Some(store) = &store
    {
        audit = problems.ok_or_report(part("audit", AuditLog::start(store.clone()).await));
    } else if options.enterprise {
        problems.push(required("audit", "it needs `--access`, and storage that works"));
    }

    let sandbox = OnceLock::new();
    if options.enterprise
        && let Some(working) = problems.ok_or_report(part("sandbox", isolation::sandboxed(&[])))
    {
        sandbox.get_or_init(|| working);
    }

    let (Some(admission), Some(store), false) = (admission, store, problems.has_errors()) else {
        return Err(problems);
    };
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

fn open_access(
    options: &ServeOptions,
    project: &ServedProject,
    problems: &mut Diagnostics,
) -> AccessParts {
    let file = match options.access.as_deref().map(AccessFile::read) {
        Some(Ok(file)) => file,
        Some(Err(errors)) => {
            problems.extend(errors);
            return AccessParts::default();
        }
        None => {
            if options.enterprise {
                problems.extend(
                    ["identity", "policy"].map(|name| required(name, "give `--access FILE`")),
                );
            }
            return AccessParts::default();
        }
    };
    if env_value("KF_SERVE_TOKEN").is_some() {
        let error = rules::ACCESS.says("KF_SERVE_TOKEN has no effect beside `--access`");
        problems.push(error.hint("unset it, and make keys with `kfc admin key add`"));
    }

    let loaded = problems.ok_or_report(part("policy", ServicePolicy::load(&file)));
    if options.enterprise && matches!(loaded, Some(None)) {
        problems.push(required("policy", "name a signed bundle under `policy` in the access file"));
    }
    let policy = loaded.flatten();
    if let (Some(policy), ServedProject::WithModels(models)) = (&policy, project) {
        let allowed = policy.require_host(models.endpoint_host(), "the model endpoint");
        problems.ok_or_report(part("policy", allowed));
    }

    let mut faults = Diagnostics::default();
    let control = AccessControl::open(&file, policy.as_ref(), &mut faults);
    problems.extend(faults.into_iter().map(|fault| in_part("identity", fault)));
    if options.enterprise && !control.encrypts_every_tenant() {
        problems.push(required("storage", "give every tenant, `default` too, a `key_env`"));
    }
    AccessParts { control: Some(control), policy }
}

fn admission_without_identities(listen: SocketAddr) -> Result<Admission> {
    match env_value("KF_SERVE_TOKEN") {
        Some(token) => Ok(Admission::Token(token)),
        None if listen.ip().is_loopback() => Ok(Admission::Loopback),
        None => Err(rules::USAGE
            .says(format!("anyone who can reach {listen} could spend your model budget"))
            .hint(
                "set KF_SERVE_TOKEN to a long random secret, which callers send as a bearer token",
            )),
    }
}

fn part<T>(name: &str, result: Result<T>) -> Result<T> {
    result.map_err(|error| in_part(name, error))
}

fn in_part(name: &str, error: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("{name}: {}", error.message), ..error }
}

fn required(name: &str, remedy: &str) -> Diagnostic {
    rules::ACCESS.says(format!("{name}: `--enterprise` needs it to be set up")).hint(remedy)
}
