use std::net::{SocketAddr, ToSocketAddrs};

use super::job::Models;
use super::options::Format;
use super::{Context, Status, print};
use crate::serve::{Options, serve};

/// Serve the modes and chains over HTTP and WebSocket
#[derive(clap::Args)]
pub struct Args {
    /// Any address but loopback needs a bearer token in KF_SERVE_TOKEN
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8750", value_parser = address)]
    listen: SocketAddr,
    /// A postgres:// URL, or a SQLite file [default: .kf/serve.db]
    #[arg(long, value_name = "URL", env = "KF_DATABASE_URL", hide_env_values = true)]
    database: Option<String>,
    /// A redis:// URL, for sessions' working state [default: the database]
    #[arg(long, value_name = "URL", env = "KF_REDIS_URL", hide_env_values = true)]
    redis: Option<String>,
    /// Past this many requests and sockets, a new one gets 429
    #[arg(long, value_name = "COUNT", default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    max_concurrent: u32,
    #[command(flatten)]
    models: Models,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let given = |url: &Option<String>| url.clone().filter(|url| !url.is_empty());
    let database = given(&args.database)
        .map(|stated| stated.trim_start_matches("sqlite://").to_owned())
        .map(|stated| {
            if stated.contains("://") {
                stated
            } else {
                context.dir.join(stated).display().to_string()
            }
        });
    let options = Options {
        listen: args.listen,
        database,
        redis: given(&args.redis),
        max_concurrent: args.max_concurrent,
        log: |line| print::note(line),
    };
    match args.models.open(context).and_then(|setup| Ok(serve(setup, &options)?)) {
        Ok(()) => Status::Success,
        Err(diagnostics) => context.fail(diagnostics, Format::Text),
    }
}

/// A port alone is on loopback.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text
        .trim_start_matches(':')
        .parse::<u16>()
        .ok()
        .map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
    port.or_else(|| text.to_socket_addrs().ok()?.min())
        .ok_or("write it as HOST:PORT, such as 127.0.0.1:8750")
}
