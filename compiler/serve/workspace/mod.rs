//! `/verify` and `/run`, which check and write the files that a request brings.
//!
//! The server never parses that code or runs a tool on it. A second kfc does, in the sandbox.

mod checker;
mod files;
mod routes;

pub use routes::{RunReply, RunRequest, VerifyFilesRequest, run, verify};
