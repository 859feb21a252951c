//! The address of one entry in a settings file.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where an entry goes in a settings file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot {
    /// The keys that lead to it, from the top of the file.
    pub at: Vec<String>,
    /// It is one item of the list at `at`, and not the whole value.
    #[serde(default, rename = "item", skip_serializing_if = "std::ops::Not::not")]
    pub is_item: bool,
}

impl Slot {
    pub fn key(within: &[String], key: &str) -> Self {
        Self { at: [within, &[key.to_owned()]].concat(), is_item: false }
    }

    pub fn item(within: &[String], list: &str) -> Self {
        Self { is_item: true, ..Self::key(within, list) }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.at.join("."))
    }
}
