//! Treats kfc's marked block in a Markdown file as a settings file with one key.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::SettingsDocument;
use crate::text::marked::{self, OWN};

pub struct MarkedFile {
    text: String,
    /// Its lines end with CR alone, as in classic Mac OS. `text` then has LF in their place.
    has_bare_crs: bool,
}

impl MarkedFile {
    pub fn new(text: &str) -> Self {
        let has_bare_crs = text.contains('\r') && !text.contains('\n');
        let text = if has_bare_crs { text.replace('\r', "\n") } else { text.into() };
        Self { text, has_bare_crs }
    }

    fn block(&self) -> Option<Range<usize>> {
        marked::own_block(&self.text)
    }

    /// Replaces the block's content, in the line ends that the file uses.
    fn fill(&mut self, content: &str) -> Option<()> {
        let block = self.block()?;
        let line_end = if self.text[..block.start].ends_with("\r\n") { "\r\n" } else { "\n" };
        self.text.replace_range(block, &content.replace('\n', line_end));
        Some(())
    }
}

impl SettingsDocument for MarkedFile {
    fn to_json(&self) -> Json {
        match self.block().map(|block| &self.text[block]) {
            Some(content) if !content.trim().is_empty() => {
                json!({ OWN: content.replace("\r\n", "\n") })
            }
            _ => json!({}),
        }
    }

    fn set(&mut self, _: &[String], value: &Json) -> Option<()> {
        self.fill(value.as_str()?)
    }

    fn push(&mut self, _: &[String], _: &Json) -> Option<()> {
        None
    }

    fn remove(&mut self, _: &[String]) -> Option<()> {
        self.fill("")
    }

    fn remove_item(&mut self, _: &[String], _: usize) -> Option<()> {
        None
    }

    /// The text around the block is the user's. Counting it as a comment keeps the file from being
    /// deleted as empty.
    fn has_comments(&self, _: &[String]) -> bool {
        true
    }

    fn text(&self) -> String {
        if self.has_bare_crs { self.text.replace('\n', "\r") } else { self.text.clone() }
    }
}
