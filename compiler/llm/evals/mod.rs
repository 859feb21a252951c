//! Evals in which one model answers, and a model of another family judges the answers.
//!
//! The judge is never told which model or which variant wrote an answer.

pub mod canaries;
mod harness;
pub mod parity;
pub mod parity_report;
