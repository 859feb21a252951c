//! Finds a client's program on this machine, and opens a sandbox in which it can run.

use std::path::PathBuf;

use super::options::ProveOptions;
use crate::diagnostic::Diagnostics;
use crate::files::Tree;
use crate::process::sandbox::{Allowance, Sandbox};
use crate::source::binding::Launch;
use crate::source::target::Target;

pub struct InstalledClient {
    pub program: PathBuf,
    pub launch: Launch,
}

impl InstalledClient {
    /// The error says why the target's client cannot be run.
    pub fn find(target: &Target, tree: &Tree, options: &ProveOptions) -> Result<Self, String> {
        if target.output != tree.root() {
            return Err("its output is not in the project's own folder".into());
        }
        let mut faults = Diagnostics::default();
        let launch = Launch::of(&target.binding, tree, &mut faults);
        if faults.has_errors() {
            return Err(faults.to_string());
        }
        let (Some(launch), Some(name)) = (launch, &target.binding.client.program) else {
            return Err("its binding does not say how to start it".into());
        };
        if !launch.is_built_in && !options.run_hooks {
            return Err("the project's own binding starts it, which takes `--run-hooks`".into());
        }
        let program = which::which(name).map_err(|_| format!("`{name}` is not on the PATH"))?;
        Ok(Self { program, launch })
    }

    /// The error says why there is no sandbox.
    pub fn open_sandbox(&self, mock_port: u16) -> Result<Sandbox, String> {
        let mut readable = Vec::from_iter(self.folder());
        // Bun aborts if it cannot read its own memory map, and `/proc/self` is another folder for
        // each child. Landlock still hides the environment and memory of the processes outside.
        readable.push("/proc".into());
        Sandbox::open(Allowance { ports: vec![mock_port], readable, reserves_memory: true })
    }

    /// The folder that holds the client's files: its outermost `node_modules`, or its program's.
    fn folder(&self) -> Option<PathBuf> {
        let real = dunce::canonicalize(&self.program).ok()?;
        let packages = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
        packages.or(real.parent()).map(Into::into)
    }
}
