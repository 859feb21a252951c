//! Chooses how tools are confined, and runs them that way.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::container::ContainerRunner;
use super::limits::Allowance;
use crate::process::run::{self, Finished};

const LONGEST_TRIAL: Duration = Duration::from_secs(120);

/// Whether tools run in a sandbox.
#[derive(Clone, Default)]
pub enum Isolation {
    #[default]
    Unconfined,
    Sandboxed(Sandbox),
}

/// A sandbox that has been seen to work.
#[derive(Clone)]
pub struct Sandbox(SandboxRunner);

#[derive(Clone)]
enum SandboxRunner {
    #[cfg(target_os = "linux")]
    Landlock(Allowance),
    Container(ContainerRunner),
}

impl Isolation {
    /// `workspace` is the one folder that a sandboxed tool may change.
    pub fn run(&self, command: Command, workspace: &Path, limit: Duration) -> io::Result<Finished> {
        self.run_with_scratch(command, workspace, tempfile::tempdir()?.path(), limit)
    }

    /// As [`Self::run`], for a caller that must know the path of the tool's scratch folder.
    pub fn run_with_scratch(
        &self,
        command: Command,
        workspace: &Path,
        scratch: &Path,
        limit: Duration,
    ) -> io::Result<Finished> {
        match self {
            Self::Unconfined => run::run(command, limit),
            Self::Sandboxed(sandbox) => sandbox.run(&command, workspace, scratch, limit),
        }
    }

    /// Whether programs come from an image, and not from this machine.
    pub fn has_own_programs(&self) -> bool {
        matches!(self, Self::Sandboxed(Sandbox(SandboxRunner::Container(_))))
    }
}

impl Sandbox {
    /// A container if `KF_SANDBOX_IMAGE` names one, and otherwise Landlock. The error says why
    /// there is no sandbox.
    pub fn open(allowance: Allowance) -> Result<Self, String> {
        let sandbox = Self(SandboxRunner::choose(allowance)?);
        match sandbox.run_nothing() {
            Ok(finished) if finished.succeeded() => Ok(sandbox),
            Ok(finished) => Err(format!("{} ({})", finished.tail(1), finished.exit)),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Whether a kernel or an engine can confine a tool shows only when one is run.
    fn run_nothing(&self) -> io::Result<Finished> {
        let workspace = tempfile::tempdir()?;
        let scratch = tempfile::tempdir()?;
        self.run(&Command::new("true"), workspace.path(), scratch.path(), LONGEST_TRIAL)
    }

    fn run(
        &self,
        command: &Command,
        workspace: &Path,
        scratch: &Path,
        limit: Duration,
    ) -> io::Result<Finished> {
        match &self.0 {
            #[cfg(target_os = "linux")]
            SandboxRunner::Landlock(allowance) => {
                let confined = super::confine::wrap(command, workspace, scratch, allowance)?;
                run::run_watched(confined, limit, &mut super::watch::watcher())
            }
            SandboxRunner::Container(runner) => runner.run(command, workspace, scratch, limit),
        }
    }
}

impl SandboxRunner {
    fn choose(allowance: Allowance) -> Result<Self, String> {
        match std::env::var("KF_SANDBOX_IMAGE") {
            Ok(image) if !image.is_empty() => {
                if !allowance.ports.is_empty() {
                    return Err("a container has no network, so no port can be opened".into());
                }
                ContainerRunner::find(image).map(Self::Container)
            }
            #[cfg(target_os = "linux")]
            _ => Ok(Self::Landlock(allowance)),
            #[cfg(not(target_os = "linux"))]
            _ => Err("on this system it takes a container, and no image is named".into()),
        }
    }
}
