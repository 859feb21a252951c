//! Which of kfc's own hooks a project wants, and how they react.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which of kfc's own hooks to install. A key in kf.yaml overrides the same key in a pack.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, rename = "Options")]
pub struct RuntimeOptions {
    /// Check a mode's final answer against its checklist. On by default if there are modes.
    pub stop_gate: Option<bool>,
    /// Remind the model of what the user asked for, after the conversation is compacted.
    pub memory: Option<bool>,
    /// Ask the model for a checkpoint after this many edits without one. 0 means never.
    pub nudge_after: Option<u32>,
    /// Write the text of prompts to the local log. `KF_LOG_PROMPTS=1` does so for one person.
    pub log_prompts: Option<bool>,
    /// Warn when contracts, tests and journeys no longer match each other.
    pub compliance: Option<bool>,
    /// Register `kfc mcp` as an MCP server, on the platforms that can run it.
    pub mcp: Option<bool>,
    /// Enforce the deny rules with kfc's own hook, in every client but Claude Code.
    pub guards: Option<bool>,
    /// Give the model a path rule when it touches a matching file, in a client that would not.
    pub path_rules: Option<bool>,
}

/// One target's runtime options, with every layer and default applied.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RuntimeFeatures {
    pub route: bool,
    pub stop_gate: bool,
    pub memory: bool,
    pub nudge_after: u32,
    pub log_prompts: bool,
    pub compliance: bool,
    pub mcp: bool,
    /// These two have a file of their own, and are not in the runtime index.
    #[serde(skip)]
    pub guards: bool,
    #[serde(skip)]
    pub path_rules: bool,
}

/// One of kfc's own hooks, as `kfc hook NAME` runs it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum HookName {
    Route,
    EnterMode,
    Stop,
    Precompact,
    Postcompact,
    EditNudge,
    SessionStart,
    Compliance,
}

impl fmt::Display for HookName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A way in which `kfc hook` acts for any client, from the file that a build wrote for it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PortableEntry {
    /// Runs the portable hooks of one event.
    Exec,
    /// Enforces the deny rules.
    Guard,
    PathRules,
}

impl fmt::Display for PortableEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl RuntimeFeatures {
    /// Applies `layers` in order, each overriding those before it. `route` is kf.yaml's key.
    pub fn decide(
        route: Option<bool>,
        has_modes: bool,
        layers: impl Iterator<Item = RuntimeOptions>,
    ) -> Self {
        let mut features =
            Self { route: route.unwrap_or(has_modes), stop_gate: true, ..Self::default() };
        for layer in layers {
            features.apply(layer);
        }
        // Only modes have checklists, so without them the gate would have nothing to check.
        features.stop_gate &= has_modes;
        features
    }

    fn apply(&mut self, layer: RuntimeOptions) {
        self.stop_gate = layer.stop_gate.unwrap_or(self.stop_gate);
        self.memory = layer.memory.unwrap_or(self.memory);
        self.nudge_after = layer.nudge_after.unwrap_or(self.nudge_after);
        self.log_prompts = layer.log_prompts.unwrap_or(self.log_prompts);
        self.compliance = layer.compliance.unwrap_or(self.compliance);
        self.mcp = layer.mcp.unwrap_or(self.mcp);
        self.guards = layer.guards.unwrap_or(self.guards);
        self.path_rules = layer.path_rules.unwrap_or(self.path_rules);
    }

    /// Whether `hook` must be registered.
    pub fn need(self, hook: HookName) -> bool {
        match hook {
            // It is the only hook that sees prompts, so the stop gate and memory depend on it.
            HookName::Route => self.route || self.stop_gate || self.memory,
            HookName::EnterMode | HookName::Stop => self.stop_gate,
            HookName::Precompact | HookName::Postcompact | HookName::SessionStart => self.memory,
            HookName::EditNudge => self.nudge_after > 0,
            HookName::Compliance => self.compliance,
        }
    }

    /// Whether any hook must be registered. Every hook but these three implies `Route`.
    pub fn any(self) -> bool {
        self.need(HookName::Route)
            || self.need(HookName::EditNudge)
            || self.need(HookName::Compliance)
    }
}

pub type Reactions = BTreeMap<Trigger, Reaction>;

/// A situation for which the taxonomy's `reactions` say what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// A mode's answer lacks a required part.
    ModeFailure,
    /// Many edits have gone by without a checkpoint.
    UnsavedEdits,
    /// The conversation has been compacted.
    ContextPressure,
    /// A conversation is resumed after a day or more.
    StaleState,
    /// A request to a model fails in a way that may be temporary.
    ProviderFailure,
    /// A reply cannot be read as what was asked for.
    UnusableReply,
    /// A critical or major finding is open after a review.
    ReviewLoop,
    /// A chain has wandered from the request.
    SpecDrift,
    /// Code from a model fails verification.
    VerificationFailure,
}

impl Trigger {
    /// Whether a hook reacts to it. The others arise only in chains, so the runtime index omits
    /// them.
    pub fn concerns_hooks(self) -> bool {
        matches!(
            self,
            Self::ModeFailure | Self::UnsavedEdits | Self::ContextPressure | Self::StaleState
        )
    }
}

/// What to do when a trigger occurs.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reaction {
    /// What to tell the model.
    pub respond: String,
    /// How many times to respond before escalating.
    pub retries: u32,
    /// What to say once the retries are used up.
    pub escalate: String,
}
