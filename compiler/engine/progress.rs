//! How far a build has got, for whoever cares to look.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Counts steps: a module scanned, a unit compiled, a file written. The total grows as the build
/// learns what there is to do.
#[derive(Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    pub(super) fn expect(&self, steps: usize) {
        self.total.fetch_add(steps as u64, Relaxed);
    }

    pub(super) fn step(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    /// The steps done, and those known of.
    pub fn position(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }
}
