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
    /// Tools that it lets the agent use without asking.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub tools: BTreeSet<String>,
    /// The host of each URL in its files.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub hosts: BTreeSet<String>,
    /// The lints' findings that may be an attack.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub suspicious: BTreeSet<String>,
}

/// One of the fields of [`PackPowers`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PowerKind {
    Hooks,
    Servers,
    Scripts,
    Tools,
    Hosts,
    Suspicious,
}

impl PowerKind {
    pub const ALL: [Self; 6] =
        [Self::Hooks, Self::Servers, Self::Scripts, Self::Tools, Self::Hosts, Self::Suspicious];

    /// Its key in kf.lock.
    pub fn key(self) -> &'static str {
        match self {
            Self::Hooks => "hooks",
            Self::Servers => "servers",
            Self::Scripts => "scripts",
            Self::Tools => "tools",
            Self::Hosts => "hosts",
            Self::Suspicious => "suspicious",
        }
    }
}

impl PackPowers {
    pub fn of_kind(&self, kind: PowerKind) -> &BTreeSet<String> {
        match kind {
            PowerKind::Hooks => &self.hooks,
            PowerKind::Servers => &self.servers,
            PowerKind::Scripts => &self.scripts,
            PowerKind::Tools => &self.tools,
            PowerKind::Hosts => &self.hosts,
            PowerKind::Suspicious => &self.suspicious,
        }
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
