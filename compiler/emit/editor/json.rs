//! JSON with comments.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value as Json, json};

use super::{Document, SyntaxError};
use crate::text::json;

pub struct Jsonc(CstRootNode);

impl Jsonc {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        json::parse(text).map(Self)
    }

    fn object(&self, at: &[String]) -> Option<CstObject> {
        at.iter().try_fold(self.0.object_value()?, |object, key| match property(&object, key) {
            Some(found) => found.object_value(),
            None => object.append(key, CstInputValue::Object(Vec::new())).object_value(),
        })
    }

    fn find(&self, at: &[String]) -> Option<CstObjectProp> {
        let (last, within) = at.split_last()?;
        property(
            &within.iter().try_fold(self.0.object_value()?, |object, key| {
                property(&object, key)?.object_value()
            })?,
            last,
        )
    }
}

/// Of two properties with one name, the last is the one that a client sees.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object
        .properties()
        .into_iter()
        .rfind(|property| property.decoded_name().as_deref() == Some(key))
}

impl Document for Jsonc {
    fn to_json(&self) -> Json {
        self.0.to_serde_value().unwrap_or_default()
    }

    fn set(&mut self, at: &[String], value: &Json) -> Option<()> {
        let (key, within) = at.split_last()?;
        let object = self.object(within)?;
        match property(&object, key) {
            Some(old) => old.set_value(input(value)),
            None => drop(object.append(key, input(value))),
        }
        Some(())
    }

    fn push(&mut self, at: &[String], value: &Json) -> Option<()> {
        if self.find(at).is_none() {
            self.set(at, &Json::Array(Vec::new()))?;
            self.find(at)?.array_value()?.ensure_multiline();
        }
        self.find(at)?.array_value()?.append(input(value));
        Some(())
    }

    /// Each append walks the whole list, so a new list of several strings is made in one piece.
    fn extend(&mut self, at: &[String], values: &[&Json]) -> Option<()> {
        if self.find(at).is_none()
            && values.len() > 1
            && values.iter().all(|value| value.is_string())
        {
            // The library puts a list on several lines only if it holds another, so one is lent to it.
            let lent = json!([0]);
            self.set(at, &values.iter().copied().chain([&lent]).cloned().collect())?;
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
        fn any(node: &CstNode) -> bool {
            node.is_comment() || node.children().iter().any(any)
        }
        let children = if at.is_empty() {
            Some(self.0.children())
        } else {
            self.find(at).map(|found| found.children())
        };
        children.unwrap_or_default().iter().any(any)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

fn input(json: &Json) -> CstInputValue {
    match json {
        Json::Null => CstInputValue::Null,
        Json::Bool(flag) => CstInputValue::Bool(*flag),
        Json::Number(number) => CstInputValue::Number(number.to_string()),
        Json::String(text) => CstInputValue::String(text.clone()),
        Json::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Json::Object(pairs) => CstInputValue::Object(
            pairs.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
