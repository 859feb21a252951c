//! The text that a model received, in a form that can be searched for a source's lines.

use memchr::memmem;
use serde_json::Value as Json;

/// Clients indent, escape and re-wrap what they send, so only its letters and digits are compared.
#[derive(Default)]
pub struct ReceivedText {
    /// Every string in the request, each followed by a line end.
    pub exact: String,
    letters: String,
}

impl ReceivedText {
    pub fn of(request: &Json) -> Self {
        let mut exact = String::new();
        add_strings(request, &mut exact);
        Self { letters: letters_of(&exact), exact }
    }

    /// `letters` must have been through [`letters_of`].
    pub fn count(&self, letters: &str) -> usize {
        memmem::find_iter(self.letters.as_bytes(), letters).count()
    }

    /// Whether `name` stands as it would in a list, and not as a word of some sentence.
    pub fn lists(&self, name: &str) -> bool {
        const BEFORE: [&str; 7] = ["- ", "<name>", "\"", "**", "\n", ", ", ": "];
        const AFTER: [char; 7] = [':', '<', '"', '*', '\n', ',', '.'];
        self.exact.match_indices(name).any(|(start, _)| {
            let before = &self.exact[..start];
            let after = &self.exact[start + name.len()..];
            BEFORE.iter().any(|mark| before.ends_with(mark)) && after.starts_with(AFTER)
        })
    }
}

/// The letters and digits of `text`, without those that only spell an XML escape.
pub fn letters_of(text: &str) -> String {
    const ESCAPES: [&str; 7] = ["&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#39;", "&#x27;"];
    let mut text = ESCAPES.iter().fold(text.to_owned(), |text, escape| text.replace(escape, ""));
    text.retain(char::is_alphanumeric);
    text
}

fn add_strings(value: &Json, text: &mut String) {
    match value {
        Json::String(string) => {
            text.push_str(string);
            text.push('\n');
        }
        Json::Array(items) => items.iter().for_each(|item| add_strings(item, text)),
        Json::Object(keys) => keys.values().for_each(|value| add_strings(value, text)),
        _ => {}
    }
}
