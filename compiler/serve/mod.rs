//! The HTTP and WebSocket server of `kfc serve`.
//!
//! It never changes the project's sources, and never logs a prompt or a key.

mod access;
mod body;
mod error;
mod openapi;
mod routes;
mod state;
mod store;
mod stream;
mod turn;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use tokio::net::{TcpListener, TcpSocket};

use crate::diagnostic::{Diagnostic, Result, rules};
use crate::llm::ModelSetup;
use crate::llm::client::env_value;
use state::ServerState;
pub use store::DatabaseAddress;
use store::Store;

pub struct ServeOptions {
    pub listen: SocketAddr,
    /// If absent, a SQLite file under `.kf/`.
    pub database: Option<DatabaseAddress>,
    /// The URL of a Redis server, which then keeps sessions' state in place of the database.
    pub redis: Option<String>,
    pub max_concurrent: u32,
    /// Is given a line for each request.
    pub log: fn(&str),
}

/// Returns once a signal has come and the requests under way have been answered.
pub fn serve(setup: ModelSetup, options: &ServeOptions) -> Result<()> {
    let token = env_value("KF_SERVE_TOKEN");
    if token.is_none() && !options.listen.ip().is_loopback() {
        return Err(rules::USAGE
            .says(format!("anyone who can reach {} could spend your model budget", options.listen))
            .hint(
                "set KF_SERVE_TOKEN to a long random secret, which callers send as a bearer token",
            ));
    }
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
    runtime.block_on(async {
        let root = setup.project().tree.root();
        let store = Store::open(root, options.database.as_ref(), options.redis.as_deref()).await?;
        let server = ServerState::new(setup, store, token, options.max_concurrent, options.log);
        serve_until_signal(Arc::new(server), options.listen).await.map_err(cannot_listen)
    })
}

async fn serve_until_signal(server: Arc<ServerState>, address: SocketAddr) -> io::Result<()> {
    let listener = listen(address)?;
    let signal = shutdown_signal()?;
    (server.log)(&format!("Listening on http://{}", listener.local_addr()?));

    let closing = server.clone();
    let shutdown = async move {
        signal.await;
        (closing.log)("Finishing the requests under way");
        closing.is_closing.send_replace(true);
    };
    axum::serve(listener, router(server.clone())).with_graceful_shutdown(shutdown).await?;
    // axum waits for HTTP requests, but not for WebSockets.
    server.wait_until_idle().await;
    Ok(())
}

fn router(server: Arc<ServerState>) -> Router {
    Router::new()
        .route("/orchestrate", post(routes::orchestrate))
        .route("/chain", post(routes::chain))
        .route("/accrete", post(routes::accrete))
        .route("/findings", get(routes::findings))
        .route("/sessions/{id}", get(routes::session))
        .route("/stream", get(stream::upgrade))
        .route(access::PUBLIC_ROUTE, get(routes::health))
        .route("/openapi.json", get(async || axum::Json(openapi::document())))
        .fallback(routes::no_such_route)
        .method_not_allowed_fallback(routes::wrong_method)
        .layer(DefaultBodyLimit::max(body::LARGEST_BODY))
        .layer(axum::middleware::from_fn_with_state(server.clone(), access::admit_and_log))
        .with_state(server)
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    const BACKLOG: u32 = 1_024;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_nodelay(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// The handlers are in place once this returns, and not only once the future is polled.
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    use tokio::signal::unix::{SignalKind, signal};

    #[cfg(unix)]
    let mut interrupt = signal(SignalKind::interrupt())?;
    #[cfg(unix)]
    let mut terminate = signal(SignalKind::terminate())?;
    #[cfg(windows)]
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_break()?;

    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
