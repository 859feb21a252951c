//! Remembers how a client's own file is written, so that it can be emitted byte for byte.

use std::ops::Range;

use indexmap::IndexMap;

use crate::diagnostic::{Result, rules};
use crate::text::front_matter::{Fence, find_fence};
use crate::text::yaml::{self, Node};
use crate::text::{Text, lines, squeezed, toml};

/// How a client's own file is written, so that it can be given back in the same bytes.
#[derive(Debug, Default)]
pub struct Written {
    /// All before the body, without the `kf` key.
    head: Text,
    /// The blank lines after the body. `None` if the head is the whole file.
    tail: Option<Text>,
    /// The front matter as a strict client reads it. `None` if such a client cannot.
    data: Option<serde_json::Value>,
    /// From the client's placeholders to Claude Code's.
    pub placeholders: IndexMap<String, String>,
}

impl Written {
    /// Takes a Markdown file apart, and gives its body.
    pub(super) fn of_markdown(file: &Text) -> (Self, Text) {
        let fence = find_fence(file).ok().flatten();
        let after = fence.as_ref().map_or(0, |fence| fence.outer.end);
        let start = after + file.slice(after..file.len()).blank_prefix();
        let body = file.slice(start..file.len()).trimmed_end();
        let mut head = Text::default();
        let cut = fence.map_or(0..0, |fence| own_key(file.as_str(), &fence));
        head.push_slice(file, 0..cut.start);
        head.push_slice(file, cut.end..start);
        let tail = Some(file.slice((start + body.len()).min(file.len())..file.len()));
        (Self { data: strict_data(&head), head, tail, ..Self::default() }, body)
    }

    /// Takes apart a TOML file that has its body under `body_key`. Gives its other keys, and the body.
    pub(super) fn of_toml(file: &Text, body_key: &str) -> Result<(Self, Node, Text)> {
        let start = file.span(0..0);
        let table = toml::parse(file.as_str()).map_err(|error| {
            let fault = rules::SYNTAX.says(format!("invalid TOML: {}", error.message));
            fault.at(&file.span(error.range)).hint("correct it")
        })?;
        let mut keys = Node::from_json(toml::to_json(table.as_item()), &start);
        let body = keys.remove(body_key).unwrap_or_default();
        let body = body.text().unwrap_or_default();
        // A literal string is in the file as it stands, so its lines can be traced.
        let body = match file.as_str().find(body) {
            Some(at) => file.slice(at..at + body.len()),
            None => Text::derived(body, &start),
        };
        Ok((Self { head: file.clone(), ..Self::default() }, keys, body.trimmed()))
    }

    /// The file as it was written, around a body that has been through the passes.
    pub fn around(&self, body: &Text) -> Text {
        let mut text = self.head.clone();
        if let Some(tail) = &self.tail {
            text.push(body);
            text.push(tail);
        }
        text
    }

    /// Whether the front matter says just this already, so that it needs no translation.
    pub fn says(&self, keys: &serde_json::Value) -> bool {
        self.data.as_ref() == Some(keys)
    }
}

/// The `kf` key with the lines below it, or the whole front matter if it has no other.
fn own_key(text: &str, fence: &Fence) -> Range<usize> {
    let inside = lines(&text[fence.inner.clone()]).map(|(at, line)| (fence.inner.start + at, line));
    let mut from_key = inside.skip_while(|(_, line)| !line.starts_with("kf:"));
    let Some((start, _)) = from_key.next() else { return 0..0 };
    let next = from_key.find(|(_, line)| !line.starts_with([' ', '\t']));
    let key = start..next.map_or(fence.inner.end, |(at, _)| at);
    if key == fence.inner { fence.outer.clone() } else { key }
}

fn strict_data(head: &Text) -> Option<serde_json::Value> {
    let Some(fence) = find_fence(head).ok()? else { return Some(serde_json::json!({})) };
    // Clients look for front matter on the first line only.
    if fence.outer.start > 0 {
        return None;
    }
    let mut data = yaml::parse(&head.slice(fence.inner)).ok()?.to_json();
    for key in ["description", "when_to_use"] {
        if let Some(serde_json::Value::String(sentence)) = data.get_mut(key) {
            *sentence = squeezed(sentence);
        }
    }
    Some(data)
}
