//! Counts the steps of a build, for a progress bar on another thread.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A step is a module scanned, a unit compiled or a file written.
#[derive(Default)]
pub struct BuildProgress {
    done: AtomicU64,
    total: AtomicU64,
}

impl BuildProgress {
    pub(super) fn expect(&self, steps: usize) {
        self.total.fetch_add(steps as u64, Relaxed);
    }

    pub(super) fn step(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// It grows as the build learns what there is to do.
    pub fn total(&self) -> u64 {
        self.total.load(Relaxed)
    }
}
