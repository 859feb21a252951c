//! Cuts front matter at each top-level key, without asking YAML.

use std::ops::Range;

use crate::text::lines;

/// The key under which kfc's own settings are.
pub(super) const OWN_KEY: &str = "kf";

/// Keys whose value is a sentence, in which `#`, `:` and `[` are just characters.
const PROSE_KEYS: [&str; 4] = ["description", "when_to_use", "argument-hint", "title"];

/// Keys that kfc reads, in the spelling that it looks for.
pub(super) const KNOWN_KEYS: [&str; 11] = [
    OWN_KEY,
    "name",
    "description",
    "paths",
    "globs",
    "applyTo",
    "alwaysApply",
    "tools",
    "disallowedTools",
    "hooks",
    "model",
];

/// One top-level key and the lines below it, as they were written.
pub(super) struct RawEntry<'a> {
    pub key: &'a str,
    /// All that follows the colon, up to the next key.
    pub value: &'a str,
    /// Where the key and the value are in the block.
    pub range: Range<usize>,
}

/// Cuts a block at each line that starts with a key. What stands above the first is left out.
pub(super) fn entries(block: &str) -> Vec<RawEntry<'_>> {
    let mut keys = lines(block).filter_map(|(start, line)| Some((start, key_of(line)?))).peekable();
    let mut entries = Vec::new();
    while let Some((start, key)) = keys.next() {
        let end = keys.peek().map_or(block.len(), |(next, _)| *next);
        let value = block[start..end].split_once(':').map_or("", |(_, value)| value);
        entries.push(RawEntry { key, value, range: start..end });
    }
    entries
}

/// The key with which `line` starts, if any.
///
/// It must be one word, so that a wrapped sentence with a colon in it is not taken for a key.
pub(super) fn key_of(line: &str) -> Option<&str> {
    let (key, after_colon) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = key.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
        && key.chars().all(|c| c.is_alphanumeric() || "_-.$".contains(c));
    if !is_word {
        return None;
    }
    // `name:value` is a key that lacks its space, but `https://example.com` is not.
    let is_spaced = after_colon.is_empty() || after_colon.starts_with(char::is_whitespace);
    (is_spaced || known_spelling(key).is_some()).then_some(key)
}

/// kfc's spelling of `key`, if it is a known key in any letter case.
pub(super) fn known_spelling(key: &str) -> Option<&'static str> {
    KNOWN_KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(key))
}

impl RawEntry<'_> {
    pub fn is_prose(&self) -> bool {
        PROSE_KEYS.iter().any(|prose| prose.eq_ignore_ascii_case(self.key))
    }

    pub fn is_own(&self) -> bool {
        self.key.eq_ignore_ascii_case(OWN_KEY)
    }

    /// Without that space, YAML takes `name:value` for one word.
    pub fn has_space_after_colon(&self) -> bool {
        self.value.starts_with(char::is_whitespace)
    }

    /// Whether the value is in quotes or is a block scalar. Then its author knew YAML's rules.
    pub fn is_quoted_or_block(&self) -> bool {
        self.value.trim_start().starts_with(['"', '\'', '|', '>'])
    }

    /// The offset of the value in the block.
    pub fn value_start(&self) -> usize {
        self.range.end - self.value.len()
    }

    /// Ends the value at the first line that is neither indented nor a comment.
    ///
    /// In valid YAML such a line is another key, even one that [`key_of`] does not take for one,
    /// such as `Last updated`.
    pub fn end_at_unindented_line(&mut self) {
        let is_unindented = |line: &str| !line.starts_with(|c: char| c.is_whitespace() || c == '#');
        if let Some((end, _)) = lines(self.value).skip(1).find(|(_, line)| is_unindented(line)) {
            self.range.end = self.value_start() + end;
            self.value = &self.value[..end];
        }
    }
}
