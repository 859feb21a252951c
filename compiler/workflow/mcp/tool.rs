//! A tool of the MCP server, made from a function that takes typed arguments.
//!
//! The arguments' JSON schema is derived from their type, so a doc comment on that type or its
//! fields is sent to the model.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::diagnostic::{Diagnostics, rules};
use crate::inspect::schema;

/// The text for the model, or the errors that it is shown instead.
pub type ToolResult = Result<String, Diagnostics>;

/// Takes the folder that the server works in, and the arguments as the client sent them.
type ToolHandler = dyn Fn(&Path, Value) -> ToolResult + Send;

#[derive(Serialize)]
pub struct McpTool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: Map<String, Value>,
    /// A client may run a read-only tool without asking the user.
    #[serde(rename = "read_only")]
    pub is_read_only: bool,
    #[serde(skip)]
    pub handler: Box<ToolHandler>,
}

impl McpTool {
    pub fn read_only<T: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        description: &'static str,
        run: fn(&Path, T) -> ToolResult,
    ) -> Self {
        let handler = move |dir: &Path, arguments| match serde_json::from_value(arguments) {
            Ok(arguments) => run(dir, arguments),
            Err(error) => Err(rules::USAGE.says(error.to_string()).into()),
        };
        // The arguments are a struct, whose schema is always an object.
        let schema = schema::plain::<T>().as_object().cloned().unwrap_or_default();
        Self { name, description, schema, is_read_only: true, handler: Box::new(handler) }
    }

    /// A tool that writes, or runs the project's own programs.
    pub fn with_effects<T: DeserializeOwned + JsonSchema + 'static>(
        name: &'static str,
        description: &'static str,
        run: fn(&Path, T) -> ToolResult,
    ) -> Self {
        Self { is_read_only: false, ..Self::read_only(name, description, run) }
    }
}
