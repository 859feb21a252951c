//! Runs the deterministic checks of a workspace, and reduces what they find to one packet.
//!
//! It never calls a model, and never counts a check that could not run as passed.

mod code;
mod contracts;
mod packet;
mod readers;
mod request;
mod scope;
mod tool;
mod typescript;
mod verifier;

pub use packet::{CheckFinding, CheckStatus, CheckSummary, Packet, PacketVerdict};
pub use request::VerifyRequest;
pub use verifier::Verifier;
