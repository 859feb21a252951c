//! Confines kfc's own process with Landlock, and then replaces it with the tool.
//!
//! Limits can only be set between `fork` and `exec`, which safe Rust does not offer. So kfc starts
//! itself, as `kfc confine`, and that process sets them.

use std::error::Error;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, NetPort, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope, path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::limits::{self, Allowance};
use super::syscalls::{self, AllowedSockets};
use super::toolchain;

/// Linux 6.2. Before it, Landlock let any file be truncated.
const OLDEST_ABI: ABI = ABI::V3;
/// The restrictions that were added up to this version apply wherever the kernel has them.
const NEWEST_ABI: ABI = ABI::V6;

#[derive(clap::Args)]
pub struct Confinement {
    #[arg(long)]
    read: Vec<PathBuf>,
    #[arg(long)]
    write: Vec<PathBuf>,
    #[arg(long)]
    port: Vec<u16>,
    #[arg(long)]
    reserves_memory: bool,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// A command that runs `tool` confined. The tool keeps the variables that were set for it. Of kfc's
/// own, it inherits only the `PATH` and those that its toolchain needs.
pub fn wrap(
    tool: &Command,
    workspace: &Path,
    scratch: &Path,
    allowance: &Allowance,
) -> io::Result<Command> {
    // This is the running binary even after an upgrade has replaced its file.
    let mut kfc = Command::new("/proc/self/exe");
    kfc.arg("confine");
    for path in toolchain::readable_paths().iter().chain(&allowance.readable) {
        kfc.arg("--read").arg(path);
    }
    for path in [workspace, scratch, Path::new("/dev/null")] {
        kfc.arg("--write").arg(path);
    }
    for port in &allowance.ports {
        kfc.arg(format!("--port={port}"));
    }
    if allowance.reserves_memory {
        kfc.arg("--reserves-memory");
    }
    kfc.arg("--").arg(tool.get_program()).args(tool.get_args());
    kfc.current_dir(tool.get_current_dir().unwrap_or(workspace));

    kfc.env_clear().envs(toolchain::environment(scratch)?);
    kfc.envs(env::var_os("PATH").map(|path| ("PATH", path)));
    kfc.envs(tool.get_envs().filter_map(|(name, value)| Some((name, value?))));
    Ok(kfc)
}

impl Confinement {
    /// Returns only if it fails, with the reason.
    pub fn run(&self) -> String {
        if let Err(error) = self.enter() {
            return format!("cannot confine a process here: {error}");
        }
        let Some((program, arguments)) = self.command.split_first() else {
            return "no program was named".into();
        };
        let error = Command::new(program).args(arguments).exec();
        format!("cannot run {}: {error}", program.display())
    }

    fn enter(&self) -> Result<(), Box<dyn Error>> {
        if !self.reserves_memory {
            lower_limit(Resource::Data, limits::MEMORY_BYTES)?;
        }
        lower_limit(Resource::Fsize, limits::FILE_BYTES)?;
        lower_limit(Resource::Core, 0)?;
        self.restrict_files_and_ports()?;
        // Root would otherwise keep powers that have nothing to do with files.
        let none = CapabilitySet::empty();
        set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?;
        let sockets = if self.port.is_empty() { AllowedSockets::None } else { AllowedSockets::Tcp };
        syscalls::restrict(sockets)
    }

    fn restrict_files_and_ports(&self) -> Result<(), landlock::RulesetError> {
        let mut ruleset = Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_all(OLDEST_ABI))?;
        // With no port to open, no socket can be made at all, and an older kernel will do.
        if !self.port.is_empty() {
            ruleset = ruleset.handle_access(AccessNet::BindTcp | AccessNet::ConnectTcp)?;
        }
        let mut rules = ruleset
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::from_all(NEWEST_ABI))?
            .scope(Scope::from_all(NEWEST_ABI))?
            .create()?
            .add_rules(path_beneath_rules(&self.read, AccessFs::from_read(NEWEST_ABI)))?
            .add_rules(path_beneath_rules(&self.write, AccessFs::from_all(NEWEST_ABI)))?;
        for port in &self.port {
            rules = rules.add_rule(NetPort::new(*port, AccessNet::ConnectTcp))?;
        }
        rules.restrict_self().map(drop)
    }
}

/// A limit that is lower already stays as it is.
fn lower_limit(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).maximum.map_or(limit, |old| old.min(limit)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
