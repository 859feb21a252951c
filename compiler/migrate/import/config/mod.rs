//! Makes the kf.yaml that a proposal calls for.
//!
//! It never writes the file, and never changes a value that the user has set in it.

mod edit;
mod extend;
mod new;
mod spelling;

use super::proposal::ImportProposal;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::RelPath;
use crate::files::encoding::encode_like;
use crate::source::config;

pub fn config_text(proposal: &ImportProposal<'_>) -> Result<String> {
    match &proposal.destination.existing {
        Some(old) => extend::extended(old, proposal),
        None => Ok(new::new_text(proposal)),
    }
}

/// In the encoding and line ends that it had. `None` if there is no change.
pub fn config_bytes(proposal: &ImportProposal<'_>) -> Result<Option<Vec<u8>>> {
    let text = config_text(proposal)?;
    if proposal.destination.existing.as_ref().is_some_and(|old| old.text == text) {
        return Ok(None);
    }
    let before =
        std::fs::read(proposal.destination.tree.root().join(config::FILE)).unwrap_or_default();
    let bytes = encode_like(&before, &text);
    bytes.map(Some).ok_or_else(|| Diagnostic::not_unicode(&RelPath::fixed(config::FILE)))
}
