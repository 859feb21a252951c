//! Translates the names of tools and models from Claude Code's to a platform's.

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::source::settings::McpToolName;

/// The platform's names for tools and models. Sources use Claude Code's names.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Names {
    /// Maps each tool to one or more of the platform's. If empty, tools keep their names.
    pub tools: IndexMap<String, Vec<String>>,
    /// Overrides `tools` in a hook's matcher, for tools that hooks know by other names.
    pub hook_tools: IndexMap<String, Vec<String>>,
    /// The name of an MCP server's tool. `{server}` and `{tool}` in it are replaced.
    pub mcp_tool: Option<String>,
    /// Overrides `mcp_tool` in hooks.
    pub hook_mcp_tool: Option<String>,
    /// In hooks, each `-` in the name of a server or its tool is written as `_`.
    pub underscores_in_mcp_names: bool,
    /// Maps each model to the platform's. A model that is not listed is left out. By default,
    /// models keep their names.
    pub models: Option<IndexMap<String, String>>,
}

impl Names {
    /// The platform's names for a tool. Empty if it has no such tool.
    pub fn tool(&self, name: &str) -> Vec<String> {
        let is_platforms_own = self.tools.values().flatten().any(|own| own == name);
        if self.tools.is_empty() || is_platforms_own {
            return vec![name.into()];
        }
        match McpToolName::parse(name) {
            Some(name) => Vec::from_iter(self.mcp_tool.as_ref().map(|pattern| name.spelt(pattern))),
            None => self.tools.get(name).cloned().unwrap_or_default(),
        }
    }

    pub fn all_tools(&self) -> IndexSet<String> {
        self.tools.values().flatten().cloned().collect()
    }

    pub fn hooks_have_claude_names(&self) -> bool {
        self.tools.is_empty() && self.hook_tools.is_empty()
    }

    /// Every name under which the platform's hooks may see one of Claude Code's tools.
    pub fn in_hooks(&self, tool: &str) -> Vec<String> {
        if self.hooks_have_claude_names() {
            return vec![tool.into()];
        }
        self.hook_tools.get(tool).or_else(|| self.tools.get(tool)).cloned().unwrap_or_default()
    }

    pub fn mcp_tool_in_hooks(&self) -> Option<&str> {
        let as_in_claude_code = self.tools.is_empty().then_some("mcp__{server}__{tool}");
        self.hook_mcp_tool.as_deref().or(self.mcp_tool.as_deref()).or(as_in_claude_code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names() -> Names {
        let names = serde_json::json!({
            "tools": {"Edit": ["patch"], "Write": ["patch", "create"]},
            "mcp_tool": "{server}/{tool}",
        });
        serde_json::from_value(names).unwrap()
    }

    #[test]
    fn a_tool_has_any_number_of_names_on_a_platform() {
        assert_eq!(names().tool("Write"), ["patch", "create"]);
        assert_eq!(names().tool("patch"), ["patch"]);
        assert_eq!(names().tool("mcp__db"), ["db/*"]);
        assert!(names().tool("WebFetch").is_empty());
    }
}
