//! What a platform can do, as `can.*` tests it in a module.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    /// The model can read the project's files.
    Files,
    Shell,
    Skills,
    Commands,
    Subagents,
    Hooks,
    /// The platform can run kfc's own hooks.
    Runtime,
    Mcp,
    Permissions,
    /// The platform searches uploaded files.
    Knowledge,
}

impl Capability {
    pub const ALL: [Self; 10] = [
        Self::Files,
        Self::Shell,
        Self::Skills,
        Self::Commands,
        Self::Subagents,
        Self::Hooks,
        Self::Runtime,
        Self::Mcp,
        Self::Permissions,
        Self::Knowledge,
    ];
}
