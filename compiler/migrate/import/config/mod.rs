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
        Some(existing) => extend::extended_text(existing, proposal),
        None => Ok(new::new_text(proposal)),
    }
}

/// kf.yaml in the encoding and line ends that it had. `None` if it needs no change.
pub fn config_bytes(proposal: &ImportProposal<'_>) -> Result<Option<Vec<u8>>> {
    let text = config_text(proposal)?;
    let Some(existing) = &proposal.destination.existing else { return Ok(Some(text.into())) };
    if existing.text == text {
        return Ok(None);
    }
    let file = RelPath::fixed(config::FILE);
    let before = std::fs::read(proposal.destination.tree.on_disk(&file))
        .map_err(|error| Diagnostic::io("read", &file, error))?;
    encode_like(&before, &text).map(Some).ok_or_else(|| Diagnostic::not_unicode(&file))
}
