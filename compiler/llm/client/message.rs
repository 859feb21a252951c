//! One message of a conversation with a model.

use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct ChatMessage {
    pub role: Speaker,
    pub content: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    System,
    User,
    Assistant,
}

impl ChatMessage {
    pub fn new(role: Speaker, content: impl Into<String>) -> Self {
        Self { role, content: content.into() }
    }
}
