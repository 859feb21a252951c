//! Edits JSON that may have comments in it.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value as Json, json};

use super::{SettingsDocument, SyntaxError};
use crate::text::json;

pub struct JsonFile {
    root: CstRootNode,
}

impl JsonFile {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Ok(Self { root: json::parse(text)? })
    }

    /// The object at `at`, which is created if it is missing.
    fn ensure_object(&self, at: &[String]) -> Option<CstObject> {
        let mut object = self.root.object_value()?;
        for key in at {
            let property = match property(&object, key) {
                Some(found) => found,
                None => object.append(key, CstInputValue::Object(Vec::new())),
            };
            object = property.object_value()?;
        }
        Some(object)
    }

    fn find(&self, at: &[String]) -> Option<CstObjectProp> {
        let (last, within) = at.split_last()?;
        let mut object = self.root.object_value()?;
        for key in within {
            object = property(&object, key)?.object_value()?;
        }
        property(&object, last)
    }
}

/// Of two properties with one name, the last is the one that a client sees.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object
        .properties()
        .into_iter()
        .rfind(|property| property.decoded_name().as_deref() == Some(key))
}

impl SettingsDocument for JsonFile {
    fn to_json(&self) -> Json {
        self.root.to_serde_value().unwrap_or_default()
    }

    fn set(&mut self, at: &[String], value: &Json) -> Option<()> {
        let (key, within) = at.split_last()?;
        let object = self.ensure_object(within)?;
        match property(&object, key) {
            Some(old) => old.set_value(to_input(value)),
            None => drop(object.append(key, to_input(value))),
        }
        Some(())
    }

    fn push(&mut self, at: &[String], value: &Json) -> Option<()> {
        if self.find(at).is_none() {
            self.set(at, &Json::Array(Vec::new()))?;
            self.find(at)?.array_value()?.ensure_multiline();
        }
        self.find(at)?.array_value()?.append(to_input(value));
        Some(())
    }

    /// Each append walks the whole list, so a new list of several strings is made in one piece.
    fn extend(&mut self, at: &[String], values: &[&Json]) -> Option<()> {
        let is_new = self.find(at).is_none();
        if is_new && values.len() > 1 && values.iter().all(|value| value.is_string()) {
            // The library spreads a new list over several lines only if it holds another list, so
            // add one and take it out again.
            let mut items: Vec<Json> = values.iter().copied().cloned().collect();
            items.push(json!([0]));
            self.set(at, &Json::Array(items))?;
            return self.remove_item(at, values.len());
        }
        values.iter().try_for_each(|value| self.push(at, value))
    }

    fn remove(&mut self, at: &[String]) -> Option<()> {
        self.find(at).map(CstObjectProp::remove)
    }

    fn remove_item(&mut self, at: &[String], index: usize) -> Option<()> {
        self.find(at)?.array_value()?.elements().into_iter().nth(index).map(CstNode::remove)
    }

    fn has_comments(&self, at: &[String]) -> bool {
        let children = if at.is_empty() {
            self.root.children()
        } else {
            let Some(property) = self.find(at) else { return false };
            property.children()
        };
        children.iter().any(holds_comment)
    }

    fn text(&self) -> String {
        self.root.to_string()
    }
}

fn holds_comment(node: &CstNode) -> bool {
    node.is_comment() || node.children().iter().any(holds_comment)
}

fn to_input(json: &Json) -> CstInputValue {
    match json {
        Json::Null => CstInputValue::Null,
        Json::Bool(flag) => CstInputValue::Bool(*flag),
        Json::Number(number) => CstInputValue::Number(number.to_string()),
        Json::String(text) => CstInputValue::String(text.clone()),
        Json::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Json::Object(pairs) => CstInputValue::Object(
            pairs.iter().map(|(key, value)| (key.clone(), to_input(value))).collect(),
        ),
    }
}
