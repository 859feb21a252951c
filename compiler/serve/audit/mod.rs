//! The audit log: a record of each request, chained by hashes so that a change can be found.
//!
//! It never holds a prompt, a file, a path that a caller typed, or a secret.

mod chain;
mod reader;
mod writer;

pub use chain::AuditHead;
pub use reader::{export, verify};
pub use writer::{AuditEvent, AuditLog, AuditRecord, PendingAuditRecord};
