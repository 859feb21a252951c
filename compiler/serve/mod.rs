//! The HTTP and WebSocket server.

mod error;
mod guard;
mod openapi;
mod routes;
mod store;
mod stream;
mod turn;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use tokio::net::TcpSocket;
use tokio::sync::{Semaphore, watch};

use crate::diagnostic::{Diagnostic, Result, rules};
use crate::llm::ModelSetup;
use crate::llm::client::env_value;
use store::Store;

const LARGEST_BODY: usize = 1 << 20;

pub struct Options {
    pub listen: SocketAddr,
    /// A PostgreSQL URL, or a SQLite file.
    pub database: Option<String>,
    pub redis: Option<String>,
    pub max_concurrent: u32,
    /// Given a line for each request, which holds no prompt and no key.
    pub log: fn(&str),
}

struct Server {
    setup: ModelSetup,
    store: Store,
    token: Option<String>,
    /// One for each request or socket that may be calling a model.
    places: Arc<Semaphore>,
    is_closing: watch::Sender<bool>,
    log: fn(&str),
}

/// Returns once a signal has come and the requests under way have been answered.
pub fn serve(setup: ModelSetup, options: &Options) -> Result<()> {
    let token = env_value("KF_SERVE_TOKEN");
    if token.is_none() && !options.listen.ip().is_loopback() {
        let error = rules::USAGE
            .says(format!("anyone who can reach {} could spend your model budget", options.listen));
        return Err(error.hint(
            "set KF_SERVE_TOKEN to a long random secret, which callers send as a bearer token",
        ));
    }
    let fail = |error| {
        Diagnostic::io("listen on", options.listen, error)
            .hint("choose another address with `--listen`")
    };
    // A model is called from a thread of its own, and so is SQLite.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(2 * options.max_concurrent as usize + 8)
        .enable_all()
        .build();
    runtime.map_err(fail)?.block_on(async {
        let store = Store::open(
            setup.session.project.tree.root(),
            options.database.as_deref(),
            options.redis.as_deref(),
        )
        .await?;
        let places = Arc::new(Semaphore::new(options.max_concurrent as usize));
        let server = Arc::new(Server {
            setup,
            store,
            token,
            places,
            is_closing: watch::Sender::new(false),
            log: options.log,
        });
        let (listener, signal) = (listen(options.listen).map_err(fail)?, signal().map_err(fail)?);
        (server.log)(&format!("Listening on http://{}", listener.local_addr().map_err(fail)?));
        let closing = server.clone();
        let shutdown = async move {
            signal.await;
            (closing.log)("Finishing the requests under way");
            closing.is_closing.send_replace(true);
        };
        axum::serve(listener, router(server.clone()))
            .with_graceful_shutdown(shutdown)
            .await
            .map_err(fail)?;
        // axum does not wait for sockets.
        drop(server.places.acquire_many(options.max_concurrent).await);
        Ok(())
    })
}

fn router(server: Arc<Server>) -> Router {
    Router::new()
        .route("/orchestrate", post(routes::orchestrate))
        .route("/chain", post(routes::chain))
        .route("/accrete", post(routes::accrete))
        .route("/findings", get(routes::findings))
        .route("/sessions/{id}", get(routes::session))
        .route("/stream", get(stream::upgrade))
        .route("/healthz", get(routes::health))
        .route("/openapi.json", get(async || axum::Json(openapi::document())))
        .fallback(async || {
            error::Refusal::new(
                404,
                "not-found",
                "there is no such route; /openapi.json lists them",
            )
        })
        .method_not_allowed_fallback(async || {
            error::Refusal::new(405, "method", "this route takes another method")
        })
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(axum::middleware::from_fn_with_state(server.clone(), guard::admit))
        .with_state(server)
}

fn listen(address: SocketAddr) -> std::io::Result<tokio::net::TcpListener> {
    const BACKLOG: u32 = 1_024;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_nodelay(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// The handlers are in place once this returns, and not only once the future is polled.
fn signal() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let [mut one, mut other] = {
        use tokio::signal::unix::{SignalKind, signal};
        [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
    };
    #[cfg(windows)]
    let (mut one, mut other) =
        (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = one.recv() => {}
            _ = other.recv() => {}
        }
    })
}
