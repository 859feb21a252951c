//! The workflow packs' SQLite store: how tasks ended, how they were split, which fixes worked,
//! and a graph of the contracts. It never judges a task itself; it records what it is told.

mod confidence;
mod decompositions;
mod fixes;
mod graph;
mod observations;
mod query;
mod recall;
mod requests;
mod store;

pub use decompositions::Subtask;
pub use fixes::{FixReport, KnownFix};
pub use graph::ContractGraph;
pub use observations::Delegation;
pub use recall::Recall;
pub use requests::{MemoryAnswer, MemoryQuestion, OutcomeReport};
pub use store::Memory;
