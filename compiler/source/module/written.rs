//! Remembers how a client's own file is written, so that it can be emitted byte for byte.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::keys::PROSE_KEYS;
use crate::diagnostic::{Result, rules};
use crate::source::binding::PlaceholderForms;
use crate::text::front_matter::{Fence, find_fence};
use crate::text::yaml::{self, Node};
use crate::text::{Text, lines, squeezed, toml};

/// The text around the body of a client's own file.
#[derive(Default)]
pub struct Written {
    /// All that comes before the body, without the `kf` key.
    head: Text,
    /// The blank lines after the body. `None` if `head` is the whole file, body and all.
    tail: Option<Text>,
    /// The front matter as a strict YAML parser reads it. `None` if it needs kfc's leniency.
    strict_keys: Option<Json>,
    /// How its client spells placeholders, if that has spellings of its own.
    pub forms: Option<PlaceholderForms>,
    /// The reverse of what its binding would replace in it.
    pub replacements: IndexMap<String, String>,
}

/// A client's own file, taken apart.
#[derive(Default)]
pub(super) struct NativeParts {
    pub written: Written,
    /// Empty for Markdown, whose front matter the caller parses, as it does any module's.
    pub keys: Node,
    pub body: Text,
}

impl Written {
    pub(super) fn split_markdown(file: &Text) -> NativeParts {
        // Front matter that is never closed is reported when the caller parses it.
        let fence = find_fence(file).ok().flatten();
        let after_fence = fence.as_ref().map_or(0, |fence| fence.outer.end);
        let body_start = after_fence + file.slice(after_fence..file.len()).blank_prefix();
        let body = file.slice(body_start..file.len()).trimmed_end();
        // Trimming gives the last line a line end, even if the file has none.
        let body_end = (body_start + body.len()).min(file.len());

        let options = fence.and_then(|fence| kf_key_range(file.as_str(), &fence)).unwrap_or(0..0);
        let mut head = Text::default();
        head.push_slice(file, 0..options.start);
        head.push_slice(file, options.end..body_start);

        let written = Self {
            strict_keys: strict_keys(&head),
            head,
            tail: Some(file.slice(body_end..file.len())),
            ..Self::default()
        };
        NativeParts { written, keys: Node::default(), body }
    }

    /// Splits a TOML file that has its body under `body_key`.
    pub(super) fn split_toml(file: &Text, body_key: &str) -> Result<NativeParts> {
        let table = toml::parse(file.as_str()).map_err(|error| {
            rules::SYNTAX
                .says(format!("invalid TOML: {}", error.message))
                .at(&file.span(error.range))
                .hint("correct it")
        })?;
        let start = file.span(0..0);
        let mut keys = Node::from_json(toml::to_json(table.as_item()), &start);
        let body = keys.remove(body_key);
        let body = body.as_ref().and_then(Node::text).unwrap_or_default();

        // A string without escapes is in the file as it stands, so its lines can be traced.
        let body = match file.as_str().find(body) {
            Some(offset) => file.slice(offset..offset + body.len()),
            None => Text::derived(body, &start),
        };
        let written = Self { head: file.clone(), ..Self::default() };
        Ok(NativeParts { written, keys, body: body.trimmed() })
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

    /// Whether any client would read exactly `keys` from the front matter as it is written.
    pub fn has_front_matter(&self, keys: &Json) -> bool {
        self.strict_keys.as_ref() == Some(keys)
    }
}

/// The `kf` key with the indented lines below it. If it is the only key, the whole front matter.
fn kf_key_range(text: &str, fence: &Fence) -> Option<Range<usize>> {
    let offset = fence.inner.start;
    let mut lines = lines(&text[fence.inner.clone()]);
    let (start, _) = lines.find(|(_, line)| line.starts_with("kf:"))?;
    let end = match lines.find(|(_, line)| !line.starts_with([' ', '\t'])) {
        Some((next_key, _)) => offset + next_key,
        None => fence.inner.end,
    };
    let range = offset + start..end;
    Some(if range == fence.inner { fence.outer.clone() } else { range })
}

/// `None` if a strict client would not read the front matter at all.
fn strict_keys(head: &Text) -> Option<Json> {
    let Some(fence) = find_fence(head).ok()? else { return Some(json!({})) };
    // Clients look for front matter on the first line only.
    if fence.outer.start > 0 {
        return None;
    }
    let mut keys = yaml::parse(&head.slice(fence.inner)).ok()?.to_json();
    // A module's keys have these on one line, and wrapping alone is no reason to rewrite a file.
    for key in PROSE_KEYS {
        if let Some(Json::String(prose)) = keys.get_mut(key) {
            *prose = squeezed(prose);
        }
    }
    Some(keys)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::RelPath;

    fn split(file: &str) -> NativeParts {
        Written::split_markdown(&Text::of_file(&RelPath::fixed("a.md"), file.into()))
    }

    #[test]
    fn a_file_comes_back_as_it_was_but_for_the_kf_key() {
        let NativeParts { written, body, .. } =
            split("---\nkf:\n  from: x.md\nname:   'a'  # mine\n---\n\n\nText.\n\n");
        assert_eq!(body.as_str(), "Text.\n");
        assert_eq!(written.around(&body).as_str(), "---\nname:   'a'  # mine\n---\n\n\nText.\n\n");
        assert!(written.has_front_matter(&json!({"name": "a"})));
    }

    #[test]
    fn front_matter_with_only_the_kf_key_goes_altogether() {
        let NativeParts { written, body, .. } = split("---\nkf: {from: x.md}\n---\nText.\n");
        assert_eq!(written.around(&body).as_str(), "Text.\n");
    }
}
