//! kfc's marked block in `.gitignore`, as a settings file with one key.

use serde_json::{Value as Json, json};

use super::Document;
use crate::files::ignore_block::{self, OWN};

pub const FILE: &str = ".gitignore";
pub const KEY: &str = "ignored";

pub struct IgnoreFile(pub String);

impl Document for IgnoreFile {
    fn to_json(&self) -> Json {
        let mut file = json!({});
        if let Some(rules) = ignore_block::read(&self.0, OWN) {
            file[KEY] = rules.into();
        }
        // So that two sides of a merge are equal only if people's own lines are.
        let rest = ignore_block::with(&self.0, OWN, "");
        if !rest.trim().is_empty() {
            file["rest"] = rest.into();
        }
        file
    }

    fn set(&mut self, _: &[String], value: &Json) -> Option<()> {
        self.0 = ignore_block::with(&self.0, OWN, value.as_str()?);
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
        self.0.clone()
    }
}
