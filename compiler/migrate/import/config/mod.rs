//! Makes the kf.yaml that a proposal calls for.
//!
//! It never writes the file, and never changes a value that the user has set in it.

mod extend;
mod new;

use super::proposal::ImportProposal;
use crate::diagnostic::Result;
use crate::migrate::config_edit;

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
    config_edit::encoded(&text, &proposal.destination.tree).map(Some)
}
