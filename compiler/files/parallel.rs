//! Spreads work on many files over the cores.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Applies `work` to each item, in parallel, and returns the results in the items' order.
///
/// rayon's iterators are compiled again for every closure and type that they are used with, and
/// they are large. Here they see only an index, so they are compiled once.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    let slots: Vec<Mutex<Option<R>>> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each_index(items.len(), &|index| {
        let result = work(&items[index]);
        *slots[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });

    let mut results = Vec::with_capacity(slots.len());
    for slot in slots {
        results.extend(slot.into_inner().unwrap_or_else(PoisonError::into_inner));
    }
    results
}

fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(work);
}

/// Makes the calling thread one of the workers, so that a small job is done on the spot and never
/// waits for another thread to wake. From then on, no other thread may start parallel work.
pub fn enlist_this_thread() {
    // If the workers are running already, they serve as well.
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global().ok();
}
