//! Opens the sandbox for the commands that run a project's tools.

use crate::diagnostic::{Result, rules};
use crate::process::sandbox::{Allowance, Isolation, Sandbox};

#[derive(Default, clap::Args)]
pub struct SandboxOptions {
    /// Confine the project's tools to its folder, with no network and a clean environment
    #[arg(long)]
    pub sandbox: bool,
    /// A TCP port that sandboxed tools may connect to, such as that of a server on loopback
    #[arg(long = "sandbox-port", value_name = "PORT", requires = "sandbox")]
    ports: Vec<u16>,
}

impl SandboxOptions {
    pub fn isolation(&self) -> Result<Isolation> {
        if self.sandbox { sandboxed(&self.ports) } else { Ok(Isolation::Unconfined) }
    }
}

pub fn sandboxed(ports: &[u16]) -> Result<Isolation> {
    let allowance = Allowance { ports: ports.to_vec(), ..Allowance::default() };
    Sandbox::open(allowance).map(Isolation::Sandboxed).map_err(|reason| {
        rules::NO_SANDBOX
            .says(format!("there is no sandbox: {reason}"))
            .hint("use Linux 6.2 or later, or name a container image in KF_SANDBOX_IMAGE")
    })
}
