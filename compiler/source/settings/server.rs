//! One MCP server.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::Keys;
use crate::diagnostic::{Diagnostics, rules};
use crate::text::yaml::Spanned;

pub type Servers = IndexMap<Spanned<String>, ServerDefinition>;

/// An MCP server. Keys other than these are passed on to the platforms that accept them.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[schemars(rename = "Server")]
pub struct ServerDefinition {
    /// The transport. Defaults to `http` if there is a `url`, and otherwise to `stdio`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub transport: Option<String>,
    /// The program that runs a local server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The arguments for `command`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
    /// Environment variables for `command`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<IndexMap<String, String>>,
    /// The address of a remote server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// HTTP headers to send to `url`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<IndexMap<String, String>>,
    #[serde(flatten)]
    pub other: Keys,
}

impl ServerDefinition {
    /// The server that `kfc mcp` runs.
    pub fn kfc() -> Self {
        Self { command: Some("kfc".into()), args: Some(vec!["mcp".into()]), ..Self::default() }
    }

    /// Whether it has a `command` or a `url`, and not both.
    pub fn has_one_address(&self) -> bool {
        self.command.is_some() != self.url.is_some()
    }

    pub fn effective_transport(&self) -> &str {
        match &self.transport {
            Some(stated) if stated == "streamable-http" => "http",
            Some(stated) => stated,
            None if self.url.is_some() => "http",
            None => "stdio",
        }
    }
}

pub(super) fn check(servers: &Servers, diagnostics: &mut Diagnostics) {
    for (name, server) in servers {
        if !server.has_one_address() {
            let error = rules::INVALID_VALUE
                .says(format!("the server `{name}` needs either `command` or `url`"))
                .at(&name.span)
                .hint("give `command` for a local server, or `url` for a remote one");
            diagnostics.push(error);
        }
    }
}
