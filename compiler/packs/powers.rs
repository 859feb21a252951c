//! What a pack may do on a machine, as kf.lock records it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PackPowers {
    /// Commands that a client runs by itself.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub hooks: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub servers: BTreeSet<String>,
    /// Programs that it ships.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub scripts: BTreeSet<String>,
    /// What the agent may then use without asking.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub tools: BTreeSet<String>,
    /// The hosts of the addresses in it.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub hosts: BTreeSet<String>,
    /// The lints' findings that may be an attack.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub suspicious: BTreeSet<String>,
}

impl PackPowers {
    /// Each list, after its key in kf.lock.
    pub fn lists(&self) -> [(&'static str, &BTreeSet<String>); 6] {
        [
            ("hooks", &self.hooks),
            ("servers", &self.servers),
            ("scripts", &self.scripts),
            ("tools", &self.tools),
            ("hosts", &self.hosts),
            ("suspicious", &self.suspicious),
        ]
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What this has and `other` lacks.
    pub fn beyond(&self, other: &Self) -> Self {
        Self {
            hooks: &self.hooks - &other.hooks,
            servers: &self.servers - &other.servers,
            scripts: &self.scripts - &other.scripts,
            tools: &self.tools - &other.tools,
            hosts: &self.hosts - &other.hosts,
            suspicious: &self.suspicious - &other.suspicious,
        }
    }
}
