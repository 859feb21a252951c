//! The clients that `kfc hook --client` knows, and where each has its runtime index.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A client that runs kfc's hooks.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HookClient {
    #[default]
    #[serde(alias = "claude")]
    ClaudeCode,
    Codex,
    Gemini,
    #[serde(alias = "vscode")]
    Copilot,
    /// Its binding ships a plugin, which runs the hooks with payloads like Claude Code's.
    Opencode,
}

impl HookClient {
    pub const ALL: [Self; 5] =
        [Self::ClaudeCode, Self::Codex, Self::Gemini, Self::Copilot, Self::Opencode];

    /// Where its binding puts the runtime index.
    pub fn index_path(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/kf/index.json",
            Self::Codex => ".codex/kf/index.json",
            Self::Gemini => ".gemini/kf/index.json",
            Self::Copilot => ".github/kf/index.json",
            Self::Opencode => ".opencode/kf/index.json",
        }
    }

    /// The project's folder, from the client's environment variable. Unlike the payload's `cwd`,
    /// it stays the same when the model runs `cd`.
    pub fn project_dir(self) -> Option<PathBuf> {
        let variable = match self {
            Self::ClaudeCode => "CLAUDE_PROJECT_DIR",
            Self::Gemini => "GEMINI_PROJECT_DIR",
            Self::Copilot => "COPILOT_PROJECT_DIR",
            Self::Codex | Self::Opencode => return None,
        };
        std::env::var_os(variable).map(PathBuf::from)
    }
}

impl fmt::Display for HookClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
