//! Finds, pins and fetches packs.
//!
//! It must never read a pack's modules, and only `fetch.rs` may use the network.

mod fetch;
mod locate;
mod lock;

pub use fetch::{PinPolicy, fetch, fetch_for_commit};
pub use locate::PackFinder;
pub use lock::Pin;
