//! What a client loads, as `kfc context` reports it.

use serde::Serialize;

use crate::emit::tokens;
use crate::files::RelPath;

#[derive(Default, Serialize)]
pub struct ClientContext {
    pub target: String,
    /// Sent whole, in every request.
    pub always: Vec<LoadedFile>,
    /// Sent by name and description, in every request.
    pub listed: Vec<LoadedFile>,
    /// Sent when the model or the user asks for them.
    pub on_demand: Vec<LoadedFile>,
    pub duplicates: Vec<DuplicateText>,
    pub cut: Vec<Truncation>,
}

#[derive(Serialize)]
pub struct LoadedFile {
    pub path: RelPath,
    /// The name under which it is listed, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Exact for OpenAI's models, and an estimate for any other.
    pub tokens: usize,
    /// What the model is sent.
    #[serde(skip)]
    pub text: String,
}

/// Text that every request has twice.
#[derive(Serialize)]
pub struct DuplicateText {
    pub paths: [RelPath; 2],
    pub tokens: usize,
}

/// Text that the client drops, to keep within one of its limits.
#[derive(Serialize)]
pub struct Truncation {
    pub path: RelPath,
    /// Which part is dropped.
    pub reason: String,
}

impl ClientContext {
    pub fn empty(target: &str) -> Self {
        Self { target: target.into(), ..Self::default() }
    }
}

impl LoadedFile {
    pub fn whole(path: &RelPath, text: String) -> Self {
        Self { path: path.clone(), name: None, tokens: tokens::count(&text), text }
    }

    pub fn listed(path: &RelPath, name: &str, description: &str) -> Self {
        Self { name: Some(name.into()), ..Self::whole(path, format!("- {name}: {description}\n")) }
    }
}
