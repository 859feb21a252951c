//! Finds a client's program on this machine.

use std::path::{Path, PathBuf};

use super::options::ProveOptions;
use super::subject::ProofSubject;
use crate::diagnostic::Diagnostics;
use crate::source::binding::Launch;
use crate::source::target::Target;

pub fn find_client(
    subject: &ProofSubject<'_>,
    target: &Target,
    options: &ProveOptions,
) -> Result<(Launch, PathBuf), String> {
    let tree = &subject.project.tree;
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
    Ok((launch, program))
}

/// The folder that holds a client's files: its `node_modules`, or else that of its program.
pub fn installation_of(program: &Path) -> Option<PathBuf> {
    let real = dunce::canonicalize(program).ok()?;
    let packages = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    packages.or(real.parent()).map(Into::into)
}
