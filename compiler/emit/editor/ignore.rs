//! Treats kfc's marked block in `.gitignore`, or in a client's file like it, as a settings file
//! with one key.

use serde_json::{Value as Json, json};

use super::SettingsDocument;
use crate::files::ignore_block::{self, OWN};

pub const FILE: &str = ".gitignore";
/// The key whose value is the content of the block.
pub const KEY: &str = "ignored";

pub struct IgnoreFile {
    text: String,
}

impl IgnoreFile {
    pub fn new(text: &str) -> Self {
        Self { text: text.into() }
    }
}

impl SettingsDocument for IgnoreFile {
    fn to_json(&self) -> Json {
        let mut file = json!({});
        if let Some(rules) = ignore_block::read(&self.text, OWN) {
            file[KEY] = rules.into();
        }
        // The lines outside the block are included, so that two sides of a merge conflict compare
        // equal only if the users' own lines do.
        let rest = ignore_block::with(&self.text, OWN, "");
        if !rest.trim().is_empty() {
            file["rest"] = rest.into();
        }
        file
    }

    fn set(&mut self, _: &[String], value: &Json) -> Option<()> {
        self.text = ignore_block::with(&self.text, OWN, value.as_str()?);
        Some(())
    }

    fn push(&mut self, _: &[String], _: &Json) -> Option<()> {
        None
    }

    fn remove(&mut self, at: &[String]) -> Option<()> {
        self.set(at, &json!(""))
    }

    fn remove_item(&mut self, _: &[String], _: usize) -> Option<()> {
        None
    }

    fn has_comments(&self, _: &[String]) -> bool {
        false
    }

    fn text(&self) -> String {
        self.text.clone()
    }
}
