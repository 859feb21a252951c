//! Accepts connections until a signal comes, and then ends them within a time limit.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::state::ServerState;

/// How long the last replies get to be sent, once no work is under way.
const LONGEST_FLUSH: Duration = Duration::from_secs(2);
/// Accepting fails when the process is out of file descriptors, so trying again at once would spin.
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub struct ConnectionLimits {
    /// How long a connection may take to send a request's headers, or stay idle.
    pub header_timeout: Duration,
    /// How long work may go on after a signal.
    pub grace: Duration,
}

pub async fn serve_until_signal(
    server: &Arc<ServerState>,
    router: Router,
    address: SocketAddr,
    limits: ConnectionLimits,
) -> io::Result<()> {
    let listener = listen(address)?;
    let mut signal = pin!(shutdown_signal()?);
    (server.log)(&format!("Listening on http://{}", listener.local_addr()?));

    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            () = &mut signal => break,
            // This frees the connections that have ended.
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => {
                    connections.spawn(serve_one(server.clone(), router.clone(), stream, limits));
                }
                Err(_) => sleep(AFTER_FAILED_ACCEPT).await,
            },
        }
    }
    drop(listener);
    finish(server, connections, limits.grace).await;
    Ok(())
}

/// Waits for the work under way, and then drops whatever connections are left.
async fn finish(server: &ServerState, mut connections: JoinSet<()>, grace: Duration) {
    (server.log)("Finishing the requests under way");
    server.is_closing.send_replace(true);
    if timeout(grace, server.slots.wait_until_idle()).await.is_err() {
        (server.log)("The time is up, so the rest are dropped");
    }
    // A connection that has sent half a request would never end by itself.
    let all_have_ended = async { while connections.join_next().await.is_some() {} };
    timeout(LONGEST_FLUSH, all_have_ended).await.ok();
}

/// Errors are ignored, since they come from the caller, as when it hangs up, and harm nobody else.
async fn serve_one(
    server: Arc<ServerState>,
    router: Router,
    stream: TcpStream,
    limits: ConnectionLimits,
) {
    let mut closing = server.is_closing.subscribe();
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(limits.header_timeout)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    let mut connection = pin!(connection.with_upgrades());
    tokio::select! {
        _ = &mut connection => return,
        _ = closing.wait_for(|is_closing| *is_closing) => {}
    }
    connection.as_mut().graceful_shutdown();
    connection.await.ok();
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

/// The handlers are installed at once, so a signal that comes before the first poll is not lost.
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
