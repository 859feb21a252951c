//! Runs `kfc verify` on a request's files, in the sandbox.

use std::process::Command;
use std::time::Duration;

use super::files::RequestFiles;
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::process::sandbox::Isolation;
use crate::serve::access::ServicePolicy;
use crate::workflow::verify::Packet;

const SECONDS_FOR_A_TOOL: u64 = 60;
const LONGEST_VERIFICATION: Duration = Duration::from_secs(120);

/// The tools work on a fresh copy of the files, so nothing that they write is ever read back.
pub fn verify(
    files: &RequestFiles,
    sandbox: &Isolation,
    policy: Option<&ServicePolicy>,
) -> Result<Packet> {
    let folder = files.lay_out()?;
    let mut kfc = verify_command(files, sandbox, policy);
    kfc.current_dir(folder.path());

    let finished = sandbox
        .run(kfc, folder.path(), LONGEST_VERIFICATION)
        .map_err(|error| Diagnostic::io("start", "the sandbox", error))?;
    // A kfc that ran out of time or memory prints no packet, and its exit says why.
    match serde_json::from_str(&finished.stdout) {
        Ok(packet) if finished.succeeded() => Ok(packet),
        _ => Err(rules::LIMIT
            .says(format!("the checks did not finish: {}", finished.exit))
            .hint("send fewer or smaller files")),
    }
}

fn verify_command(
    files: &RequestFiles,
    sandbox: &Isolation,
    policy: Option<&ServicePolicy>,
) -> Command {
    // A container has a kfc of its own. Otherwise the server runs its own binary again.
    let mut kfc = Command::new(if sandbox.has_own_programs() { "kfc" } else { "/proc/self/exe" });
    kfc.args(["verify", "--format=json", "--skip=changes"]);
    kfc.arg(format!("--timeout={SECONDS_FOR_A_TOOL}"));
    // Each file is named, so that a .gitignore in the request cannot hide one from the checks.
    kfc.args(files.paths().map(|path| format!("--also={path}")));
    if let Some(policy) = policy {
        kfc.arg(format!("--programs={}", policy.commands.join(",")));
    }
    kfc
}
