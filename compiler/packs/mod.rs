//! Finds, pins and fetches packs. It never reads their modules, and only `fetch` uses the network.

mod fetch;
mod locate;
mod lock;

pub use fetch::{fetch, fetch_for_commit};
pub use locate::Locator;
