//! Runs a tool in a container, with Docker or Podman.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::limits;
use crate::process::run::{self, Exit, Finished};

const LONGEST_REMOVAL: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct ContainerRunner {
    engine: PathBuf,
    image: String,
}

impl ContainerRunner {
    pub fn find(image: String) -> Result<Self, String> {
        match which::which("docker").or_else(|_| which::which("podman")) {
            Ok(engine) => Ok(Self { engine, image }),
            Err(_) => Err("neither Docker nor Podman is installed".into()),
        }
    }

    pub fn run(
        &self,
        command: &Command,
        workspace: &Path,
        scratch: &Path,
        limit: Duration,
    ) -> io::Result<Finished> {
        let name = format!("kfc-{}", uuid::Uuid::new_v4());
        let finished = run::run(self.wrap(command, &name, workspace, scratch), limit)?;
        // Killing the engine's client leaves the container running.
        if !matches!(finished.exit, Exit::Code(_)) {
            let mut remove = Command::new(&self.engine);
            remove.args(["rm", "--force", &name]);
            run::run(remove, LONGEST_REMOVAL)?;
        }
        Ok(finished)
    }

    /// The engine's command that runs `command` in a new container called `name`.
    fn wrap(&self, command: &Command, name: &str, workspace: &Path, scratch: &Path) -> Command {
        let mut engine = Command::new(&self.engine);
        engine.args(["run", "--rm", "--name", name, "--network=none", "--read-only"]);
        engine.args(["--cap-drop=ALL", "--security-opt=no-new-privileges", "--tmpfs=/tmp"]);
        engine.arg(format!("--memory={}", limits::MEMORY_BYTES));
        engine.arg(format!("--pids-limit={}", limits::PROCESSES));
        engine.arg(format!("--ulimit=fsize={}", limits::FILE_BYTES));
        engine.args(self.as_this_user());
        for folder in [workspace, scratch] {
            engine.arg(format!("--volume={}:{}", folder.display(), inside(folder)));
        }
        engine.arg(format!("--env=HOME={}", inside(scratch)));
        engine.arg(format!("--workdir={}", inside(command.get_current_dir().unwrap_or(workspace))));
        engine.arg("--entrypoint").arg(command.get_program());
        engine.arg(&self.image).args(command.get_args());
        engine
    }

    /// The option that makes the files which the tool writes belong to whoever ran kfc.
    fn as_this_user(&self) -> Option<OsString> {
        if self.engine.file_stem().is_some_and(|name| name == "podman") {
            return Some("--userns=keep-id".into());
        }
        #[cfg(unix)]
        {
            use rustix::process::{getgid, getuid};
            Some(format!("--user={}:{}", getuid().as_raw(), getgid().as_raw()).into())
        }
        #[cfg(not(unix))]
        None
    }
}

/// A folder keeps its path in the container, so that the paths which a tool prints are right.
/// `C:\work` cannot, and becomes `/C/work`.
fn inside(folder: &Path) -> String {
    let path = folder.to_string_lossy();
    if cfg!(windows) {
        format!("/{}", path.replace(':', "").replace('\\', "/"))
    } else {
        path.into()
    }
}
