//! Everything that calls a model: one client and one job runner, under `kfc run`, `serve`,
//! `research` and `eval`.
//!
//! A build never needs this folder. It never prints, and knows nothing of the HTTP server.

pub mod chain;
pub mod client;
pub mod coding;
pub mod evals;
mod event;
mod job;
pub mod research;
pub mod second_opinion;
mod setup;
mod step;
mod structured;

pub use client::{Streaming, Usage};
pub use event::JobEvent;
pub use job::{JobRecord, ModelJob};
pub use setup::{ModelOverrides, ModelSetup};
pub use step::JobStep;
