//! `kfc prove`: runs the real clients against a mock model, and reports what arrives at the model
//! and which guards hold. `trial.rs` has the steps for one client.
//!
//! It never takes a result from a binding, never changes the project or the home folder, and never
//! runs the project's own hooks or servers unless it is asked to.

mod agent_files;
mod asked;
mod client;
mod conversation;
mod decoys;
mod delivery;
mod disarm;
mod expected;
mod file_results;
mod guards;
mod installation;
mod mark;
mod mock;
mod options;
mod probe;
mod received;
mod report;
mod sample;
mod scratch;
mod stub_server;
mod stubs;
mod subject;
mod table;
mod trial;
mod wire;

use crate::diagnostic::{Diagnostics, rules};
use crate::engine::Session;
use crate::files::parallel;
use crate::source::target::{LoadRequest, Target};
pub use options::ProveOptions;
pub use probe::probe;
pub use report::{ClientProof, Proof};
pub use stub_server::serve_stub;
use subject::ProofSubject;
pub use table::ProofTable;

/// `request` is the one with which `session` was opened.
pub fn targets_to_prove<'s>(session: &'s Session, request: &LoadRequest) -> Vec<&'s Target> {
    let mut targets: Vec<_> = session.project.targets.iter().filter(|it| it.wanted).collect();
    // With no kf.yaml and no target named, nobody has asked for a client that is not installed.
    if session.is_implied() && request.targets.is_empty() {
        targets.retain(|target| is_installed(target));
    }
    targets
}

fn is_installed(target: &Target) -> bool {
    target.binding.client.program.as_ref().is_some_and(|name| which::which(name).is_ok())
}

/// `session` must have been opened for tracing. `on_done` is told of each client as it ends.
pub fn prove(
    session: &Session,
    targets: &[&Target],
    options: &ProveOptions,
    on_done: &(dyn Fn(&ClientProof) + Sync),
) -> Result<Proof, Diagnostics> {
    let build = (!session.is_implied()).then(|| session.compile());
    let subject = ProofSubject::new(session, build.as_ref())?;
    let clients = parallel::map(targets, |target| {
        let proof = trial::run(&subject, target, options);
        on_done(&proof);
        proof
    });

    let mut diagnostics: Diagnostics = clients.iter().flat_map(ClientProof::diagnostics).collect();
    if clients.iter().all(|client| client.not_run.is_some()) {
        let message = "no client ran, so nothing has been proven";
        let warning = rules::NOT_RUN.says(message).hint("install one, and put it on the PATH");
        // One client that is not run is a warning, but a proof of nothing must not pass.
        diagnostics.extend(Diagnostics::from(warning).deny_warnings());
    }
    Ok(Proof { clients, diagnostics })
}
