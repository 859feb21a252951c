//! The HTTP and WebSocket server of `kfc serve`, and what `kfc admin` does for it.
//!
//! It never changes the project's sources, and never logs a prompt or a key.

pub mod access;
mod admission;
pub mod audit;
mod body;
mod connections;
mod error;
mod gate;
mod health;
mod job;
mod metrics;
mod objectives;
mod openapi;
mod router;
mod routes;
mod slots;
mod start;
mod state;
mod store;
mod stream;
mod turn;
mod workspace;

pub use connections::ConnectionLimits;
pub use health::ServiceHealth;
pub use objectives::Objectives;
pub use start::{ServeOptions, serve};
pub use store::{AuditNumber, DatabaseAddress};
