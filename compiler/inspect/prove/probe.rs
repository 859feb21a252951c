//! The hidden command `kfc probe`, by which kfc's own tests play any script to a real client.
//!
//! The client runs unconfined in the folder that is named, with that folder's hooks and servers.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::client::RealClient;
use super::mock::{CapturedRequest, MockModel};
use super::wire::ScriptedReply;
use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::files::Tree;
use crate::process::sandbox::Isolation;
use crate::source::binding::Launch;
use crate::source::project::Library;

const TIMEOUT: Duration = Duration::from_secs(180);
const SHOWN_LINES: usize = 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProbeRequest {
    platform: String,
    program: PathBuf,
    /// The top of the repository.
    project: PathBuf,
    home: PathBuf,
    model: Option<String>,
    /// The client is started once for each.
    runs: Vec<ProbeRun>,
    replies: Vec<ScriptedReply>,
}

#[derive(Deserialize)]
struct ProbeRun {
    prompt: String,
    options: Vec<String>,
}

#[derive(Serialize)]
pub struct ProbeReport {
    requests: Vec<CapturedRequest>,
    /// What the last run printed.
    stdout: String,
}

/// `request` is JSON. The client starts in `folder`.
pub fn probe(request: &str, folder: &Path) -> Result<ProbeReport, Diagnostics> {
    let request: ProbeRequest =
        serde_json::from_str(request).map_err(|error| rules::USAGE.says(error.to_string()))?;
    let failed = |error| Diagnostic::io("run", request.program.display(), error);
    let tree = Tree::new(folder).map_err(failed)?;
    let mut faults = Diagnostics::default();
    let binding = Library::built_in(&tree).binding(&tree, &request.platform, None, &mut faults);
    let launch = binding.as_ref().and_then(|binding| Launch::of(binding, &tree, &mut faults));
    let (Some(binding), Some(launch)) = (binding, launch) else {
        faults.push(rules::USAGE.says(format!("kfc cannot start `{}`", request.platform)));
        return Err(faults);
    };

    let mock = MockModel::start().map_err(failed)?;
    mock.play(request.replies.clone());
    let client = RealClient {
        binding: &binding,
        launch: &launch,
        program: request.program.clone(),
        model: request.model.as_ref().unwrap_or(&launch.model),
        port: mock.port,
        project: request.project.clone(),
        folder: folder.into(),
        home: request.home.clone(),
        search_path: std::env::var_os("PATH").unwrap_or_default(),
        isolation: Isolation::Unconfined,
        workspace: folder,
        timeout: TIMEOUT,
    };
    client.write_home().map_err(failed)?;

    let mut stdout = String::new();
    for ProbeRun { prompt, options } in &request.runs {
        let finished = client.ask(prompt, options).map_err(failed)?;
        if !finished.succeeded() {
            let message = format!("{}: {}", finished.exit, finished.tail(SHOWN_LINES));
            return Err(rules::IO.says(message).into());
        }
        stdout = finished.stdout;
    }
    Ok(ProbeReport { requests: mock.take_requests(), stdout })
}
