//! Reads how a wiki entry is classified, from its front matter.

use serde::Serialize;

use super::module::items;
use crate::text::yaml::Node;

/// An entry's domain, topic and tags, in lower case.
#[derive(Clone, Default, Serialize)]
pub struct Filing {
    pub domain: Option<String>,
    pub topic: Option<String>,
    pub tags: Vec<String>,
}

impl Filing {
    pub fn of(keys: &Node) -> Self {
        let word = |key| keys.get(key).and_then(Node::text).map(str::to_lowercase);
        let tags = keys.get("tags").map(items).unwrap_or_default();
        Self {
            domain: word("domain"),
            topic: word("topic"),
            tags: tags.iter().map(|tag| tag.to_lowercase()).collect(),
        }
    }
}
