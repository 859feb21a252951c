//! Finds, pins and fetches packs.
//!
//! It must never read a pack's modules, and only `fetch.rs` may use the network.

mod fetch;
mod locate;
mod lock;
mod powers;
mod store;

pub use fetch::{PinPolicy, cannot_fetch, clone, fetch, fetch_for_commit, restore};
pub use locate::PackFinder;
pub use lock::{GitPack, PackLockFile, Pin, repository_name};
pub use powers::{PackPowers, PowerKind};
pub use store::keep;
