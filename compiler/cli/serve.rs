//! `kfc serve`.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use super::job::ModelOptions;
use super::options::Format;
use super::{CommandContext, CommandStatus, print};
use crate::diagnostic::Diagnostics;
use crate::serve::{DatabaseAddress, ServeOptions, serve};

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Where to listen. Any address but loopback needs a bearer token in KF_SERVE_TOKEN
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8750", value_parser = address)]
    listen: SocketAddr,
    /// A postgres:// URL, or a SQLite file [default: .kf/serve.db]
    #[arg(long, value_name = "URL", env = "KF_DATABASE_URL", hide_env_values = true)]
    database: Option<String>,
    /// A redis:// URL, for sessions' working state [default: the database]
    #[arg(long, value_name = "URL", env = "KF_REDIS_URL", hide_env_values = true)]
    redis: Option<String>,
    /// How many requests and sockets to serve at once; any more get status 429
    #[arg(
        long,
        value_name = "COUNT",
        default_value_t = 256,
        value_parser = clap::value_parser!(u32).range(1..=10_000)
    )]
    max_concurrent: u32,
    #[command(flatten)]
    models: ModelOptions,
}

pub(super) fn run(args: &ServeArgs, context: &CommandContext) -> CommandStatus {
    match open_and_serve(args, context) {
        Ok(()) => CommandStatus::Success,
        Err(diagnostics) => context.fail(diagnostics, Format::Text),
    }
}

fn open_and_serve(args: &ServeArgs, context: &CommandContext) -> Result<(), Diagnostics> {
    // An environment variable that is set but empty counts as unset.
    let database = args.database.as_deref().filter(|text| !text.is_empty());
    let redis = args.redis.clone().filter(|url| !url.is_empty());
    let options = ServeOptions {
        listen: args.listen,
        database: database.map(|text| DatabaseAddress::parse(text, &context.dir)),
        redis,
        max_concurrent: args.max_concurrent,
        log: |line| print::note(line),
    };
    Ok(serve(args.models.open(context)?, &options)?)
}

/// A port alone is on loopback. Of a host's addresses the lowest is taken, so IPv4 comes first.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text.trim_start_matches(':').parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let lowest = text.to_socket_addrs().ok().and_then(Iterator::min);
    lowest.ok_or("write it as HOST:PORT, such as 127.0.0.1:8750")
}
