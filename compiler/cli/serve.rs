//! `kfc serve`.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::job::ModelOptions;
use super::options::Format;
use super::{CommandContext, CommandStatus, print};
use crate::serve::{ConnectionLimits, DatabaseAddress, ServeOptions, serve};

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Where to listen. Any address but loopback needs --access, or a token in KF_SERVE_TOKEN
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8750", value_parser = address)]
    listen: SocketAddr,
    /// The file that names the issuer, keys, tenants and policy; it also turns on the audit log
    #[arg(long, value_name = "FILE")]
    access: Option<PathBuf>,
    /// Refuse to start unless identity, policy, audit, storage and the sandbox all work
    #[arg(long)]
    enterprise: bool,
    #[command(flatten)]
    database: DatabaseOption,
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
    /// How many requests to /verify and /run to serve at once
    #[arg(
        long,
        value_name = "COUNT",
        default_value_t = 4,
        value_parser = clap::value_parser!(u32).range(1..=1_000)
    )]
    max_sandboxes: u32,
    /// How long a connection may stay idle, or take to send a request's headers
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 75,
        value_parser = clap::value_parser!(u32).range(1..)
    )]
    header_timeout: u32,
    /// How long the requests under way may go on after SIGINT or SIGTERM
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    grace: u32,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(clap::Args)]
pub struct DatabaseOption {
    /// A postgres:// URL, or a SQLite file [default: .kf/serve.db]
    #[arg(
        long,
        value_name = "URL",
        env = "KF_DATABASE_URL",
        hide_env_values = true,
        global = true
    )]
    database: Option<String>,
}

impl DatabaseOption {
    /// An environment variable that is set but empty counts as unset.
    pub fn address(&self, dir: &Path) -> Option<DatabaseAddress> {
        let text = self.database.as_deref().filter(|text| !text.is_empty());
        text.map(|text| DatabaseAddress::parse(text, dir))
    }
}

pub(super) fn run(args: &ServeArgs, context: &CommandContext) -> CommandStatus {
    let options = ServeOptions {
        listen: args.listen,
        database: args.database.address(&context.dir),
        redis: args.redis.clone().filter(|url| !url.is_empty()),
        access: args.access.as_ref().map(|file| context.dir.join(file)),
        enterprise: args.enterprise,
        max_concurrent: args.max_concurrent,
        max_sandboxes: args.max_sandboxes,
        limits: ConnectionLimits {
            header_timeout: Duration::from_secs(args.header_timeout.into()),
            grace: Duration::from_secs(args.grace.into()),
        },
        models: args.models.overrides(),
        log: |line| print::note(line),
    };
    match serve(&context.dir, &options) {
        Ok(()) => CommandStatus::Success,
        Err(diagnostics) => context.fail(diagnostics, Format::Text),
    }
}

/// A bare port means loopback. If a host has several addresses, the lowest wins, so IPv4 does.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text.trim_start_matches(':').parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let lowest = text.to_socket_addrs().ok().and_then(Iterator::min);
    lowest.ok_or("write it as HOST:PORT, such as 127.0.0.1:8750")
}
