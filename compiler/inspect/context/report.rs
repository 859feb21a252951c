//! What a client loads, as `kfc context` reports it.

use std::sync::OnceLock;

use serde::{Serialize, Serializer};

use crate::diagnostic::Span;
use crate::emit::tokens;
use crate::files::RelPath;
use crate::source::module::Role;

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
    #[serde(skip)]
    pub role: Role,
    #[serde(rename = "tokens")]
    text: SentText,
}

/// What the model is sent. It is printed as its number of tokens, which is counted on demand.
struct SentText {
    text: String,
    tokens: OnceLock<usize>,
}

/// Text that every request has twice.
#[derive(Serialize)]
pub struct DuplicateText {
    pub paths: [RelPath; 2],
    pub tokens: usize,
    /// The first line that is repeated. `None` for an entry in the listing.
    #[serde(skip)]
    pub first_line: Option<String>,
}

/// Text that the client drops, to keep within one of its limits.
#[derive(Serialize)]
pub struct Truncation {
    pub path: RelPath,
    /// Which part is dropped.
    pub reason: String,
    #[serde(skip)]
    pub span: Span,
}

impl ClientContext {
    pub fn empty(target: &str) -> Self {
        Self { target: target.into(), ..Self::default() }
    }
}

impl LoadedFile {
    pub fn whole(path: &RelPath, role: Role, text: String) -> Self {
        let text = SentText { text, tokens: OnceLock::new() };
        Self { path: path.clone(), name: None, role, text }
    }

    pub fn listed(path: &RelPath, role: Role, name: &str, description: &str) -> Self {
        let entry = format!("- {name}: {description}\n");
        Self { name: Some(name.into()), ..Self::whole(path, role, entry) }
    }

    pub fn text(&self) -> &str {
        &self.text.text
    }

    /// Exact for OpenAI's models, and an estimate for any other.
    pub fn tokens(&self) -> usize {
        self.text.tokens()
    }
}

impl SentText {
    fn tokens(&self) -> usize {
        *self.tokens.get_or_init(|| tokens::count(&self.text))
    }
}

impl Serialize for SentText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.tokens().serialize(serializer)
    }
}
