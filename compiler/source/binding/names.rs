//! Translates the names of tools and models from Claude Code's to a platform's.

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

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
        let Some(rest) = name.strip_prefix("mcp__") else {
            return self.tools.get(name).cloned().unwrap_or_default();
        };
        let Some(pattern) = &self.mcp_tool else { return Vec::new() };
        // `mcp__db` alone stands for all of that server's tools.
        let (server, tool) = rest.split_once("__").unwrap_or((rest, "*"));
        vec![pattern.replace("{server}", server).replace("{tool}", tool)]
    }

    pub fn all_tools(&self) -> IndexSet<String> {
        self.tools.values().flatten().cloned().collect()
    }

    /// Translates a hook's matcher. What is not a known tool's name, such as a pattern, is kept.
    pub fn matcher(&self, matcher: &str) -> String {
        let mut alternatives = IndexSet::new();
        for name in matcher.split('|') {
            let translated = self.hook_tools.get(name).cloned().unwrap_or_else(|| self.tool(name));
            if translated.is_empty() {
                alternatives.insert(name.to_owned());
            }
            alternatives.extend(translated);
        }
        Vec::from_iter(alternatives).join("|")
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

    #[test]
    fn a_matcher_names_each_tool_once_and_keeps_its_patterns() {
        assert_eq!(names().matcher("Edit|Write|Note.*"), "patch|create|Note.*");
    }
}
