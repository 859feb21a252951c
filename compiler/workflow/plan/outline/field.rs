//! A `key: value` field, in whatever case, emphasis and layout it was written.

use super::command;
use super::id::ItemId;
use super::inline::{is_nothing, plain};
use super::line::{KeyValue, OutlineLine};
use crate::diagnostic::Result;
use crate::text::yaml::Spanned;

/// All that a section says under one key. If the key is repeated, the values add up.
pub struct OutlineField<'a> {
    /// The last line that has the key.
    pub line: &'a OutlineLine,
    /// What follows each colon, and the lines below that belong to it. None is empty.
    pub values: Vec<OutlineLine>,
}

impl<'a> OutlineField<'a> {
    pub(super) fn find(lines: &'a [OutlineLine], keys: &[&str]) -> Option<Self> {
        let keys: Vec<_> = keys.iter().map(|key| plain(key)).collect();
        let mut key_line = None;
        let mut values = Vec::new();

        let mut lines = lines.iter().peekable();
        while let Some(line) = lines.next() {
            let Some(KeyValue { key, value }) = line.key_value() else { continue };
            if !keys.contains(&plain(key)) {
                continue;
            }
            key_line = Some(line);
            values.push(line.with_text(value));
            // Blank lines, comments and an opening fence may stand between a key and what is below.
            while lines.next_if(|next| next.text.is_empty()).is_some() {}
            while let Some(next) = lines.next_if(|next| continues(line, value, next)) {
                values.push(next.clone());
            }
        }

        values.retain(|value| !value.text.is_empty());
        Some(Self { line: key_line?, values })
    }

    /// Where its last line ends.
    pub fn end(&self) -> usize {
        self.values.last().map_or(0, |last| last.range.end).max(self.line.range.end)
    }

    /// Whether its lines in `file` hold nothing else, neither another field nor a comment.
    pub fn stands_alone(&self, file: &str) -> bool {
        let mut own = plain(&self.line.text);
        for below in self.values.iter().filter(|value| value.range != self.line.range) {
            own += &plain(&below.text);
        }
        plain(&file[self.line.range.start..self.end()]) == own
    }

    /// The ids that it lists. One in brackets is a remark, as in `P4 (and not P3)`.
    pub fn ids(&self) -> Vec<Spanned<ItemId>> {
        let mut found = Vec::new();
        for value in &self.values {
            let listed = without_remarks(&value.text);
            found.extend(ItemId::all_in(&listed).map(|id| Spanned::new(id, &value.span)));
        }
        found
    }

    /// The shell commands that it lists. A code block is one command.
    pub fn commands(&self) -> Result<Vec<String>> {
        let mut commands = Vec::new();
        for lines in self.values.chunk_by(|one, next| one.is_code() && next.is_code()) {
            match lines {
                [line] if !line.is_code() => commands.extend(command::in_line(line)?),
                block => commands.push(command::in_block(block)?),
            }
        }
        commands.retain(|command| !is_nothing(command));
        Ok(commands)
    }

    /// Its first value, without emphasis, quotes or a remark after it.
    pub fn scalar(&self) -> Option<Spanned<&str>> {
        let first = self.values.first()?;
        let mut text = first.text.as_str();
        for remark_start in [" (", " #"] {
            if let Some((before, _)) = text.split_once(remark_start) {
                text = before;
            }
        }
        let text = text.trim_matches(['*', '`', '"', '\'', '“', '”', '.', ' ']);
        (!text.is_empty()).then(|| Spanned::new(text, &first.span))
    }
}

/// Whether `next` belongs to the field whose key is on `key_line`, with `value` after the colon.
fn continues(key_line: &OutlineLine, value: &str, next: &OutlineLine) -> bool {
    if next.is_code() {
        return value.is_empty();
    }
    if next.text.is_empty() || next.is_divider() {
        return false;
    }

    let is_indented = next.indent > key_line.indent;
    let is_nested_item = next.is_item() && (is_indented || !key_line.is_item());
    let has_own_key = next.key_value().is_some();
    if value.is_empty() {
        // A bare key takes what follows, up to the next field that is not nested in it.
        !has_own_key || is_nested_item
    } else if has_own_key {
        is_indented
    } else {
        is_nested_item
    }
}

/// Drops each `(...)`. A bracket that is not closed reaches to the next one, or to the end.
fn without_remarks(text: &str) -> String {
    let mut parts = text.split('(');
    let mut kept = Vec::from_iter(parts.next());
    for part in parts {
        kept.push(part.split_once(')').map_or("", |(_, after)| after));
    }
    kept.join(" ")
}
