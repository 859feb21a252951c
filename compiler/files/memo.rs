//! A cache table that is stored between runs.

use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The rows that the last run stored, and those that this run adds for the next.
///
/// A lookup sees only the stored rows. Those never change, so it takes no lock.
pub struct Memo<K, V> {
    stored: HashMap<K, StoredRow<V>>,
    learned: Mutex<Vec<(K, V)>>,
}

struct StoredRow<V> {
    value: V,
    /// Whether this run has looked it up.
    is_used: AtomicBool,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { stored: HashMap::default(), learned: Mutex::default() }
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        let row = self.stored.get(key)?;
        row.is_used.store(true, Relaxed);
        Some(&row.value)
    }

    /// Adds or replaces a row, for the next run to find.
    pub fn learn(&self, key: K, value: V) {
        self.learned().push((key, value));
    }

    pub fn has_learned(&self) -> bool {
        !self.learned().is_empty()
    }

    /// With `prune`, the stored rows that this run never looked up are left out.
    pub fn encode(&self, prune: bool) -> Vec<u8>
    where
        K: Serialize,
        V: Serialize,
    {
        let learned = self.learned();
        let replaced: HashSet<&K> = learned.iter().map(|(key, _)| key).collect();

        let mut rows = Vec::with_capacity(self.stored.len() + learned.len());
        for (key, row) in &self.stored {
            let is_pruned = prune && !row.is_used.load(Relaxed);
            if !is_pruned && !replaced.contains(key) {
                rows.push((key, &row.value));
            }
        }
        for (key, value) in learned.iter() {
            rows.push((key, value));
        }
        // No bytes decode as an empty table, which costs the next run only time.
        postcard::to_stdvec(&rows).unwrap_or_default()
    }

    /// Bytes that do not decode count as an empty table.
    pub fn decode(bytes: &[u8]) -> Self
    where
        (K, V): DeserializeOwned,
    {
        let mut decoder = postcard::Deserializer::from_bytes(bytes);
        let rows = Vec::<(K, V)>::deserialize(&mut decoder).unwrap_or_default();
        let stored = rows
            .into_iter()
            .map(|(key, value)| (key, StoredRow { value, is_used: AtomicBool::new(false) }))
            .collect();
        Self { stored, learned: Mutex::default() }
    }

    fn learned(&self) -> MutexGuard<'_, Vec<(K, V)>> {
        self.learned.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
