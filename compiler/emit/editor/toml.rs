//! Edits TOML, and keeps the comments that `toml_edit` would lose or move.

use serde_json::Value as Json;
use toml_edit::{Array, DocumentMut, InlineTable, Item, RawString, Table, Value};
use toml_parser::lexer::TokenKind;

use super::{SettingsDocument, SyntaxError};
use crate::emit::toml::value;
use crate::text::toml::{self, to_json};

pub struct TomlFile {
    document: DocumentMut,
    /// What follows the last value. `toml_edit` would move these comments below a new table.
    trailing: String,
    /// `toml_edit` writes LF, whatever it read.
    is_crlf: bool,
    lacks_final_newline: bool,
}

impl TomlFile {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let document = toml::parse(text)?;
        Ok(Self {
            trailing: document.trailing().as_str().unwrap_or_default().into(),
            document,
            is_crlf: text.contains("\r\n"),
            lacks_final_newline: !text.is_empty() && !text.ends_with('\n'),
        })
    }

    fn find(&mut self, at: &[String]) -> Option<&mut Item> {
        let mut item = self.document.as_item_mut();
        for key in at {
            item = item.as_table_like_mut()?.get_mut(key)?;
        }
        Some(item)
    }
}

impl SettingsDocument for TomlFile {
    fn to_json(&self) -> Json {
        to_json(self.document.as_item())
    }

    fn set(&mut self, at: &[String], json: &Json) -> Option<()> {
        let (key, within) = at.split_last()?;
        let parent = ensure_table(&mut self.document, within)?;
        // A `[header]` cannot stand inside an inline table or among dotted keys.
        let allows_header = parent.as_table().is_some_and(|table| !table.is_dotted());
        let mut new = match value(json)? {
            Value::InlineTable(table) if allows_header => Item::Table(table.into_table()),
            value => Item::Value(value),
        };

        let parent = parent.as_table_like_mut()?;
        match (parent.get(key), &mut new) {
            (Some(Item::Table(old)), Item::Table(new)) => {
                carry_comments(old, new);
                *new.decor_mut() = old.decor().clone();
                new.set_position(old.position());
            }
            (Some(Item::Value(old)), Item::Value(new)) => *new.decor_mut() = old.decor().clone(),
            // The comments that ended the file stay where they were, above the new table.
            (None, Item::Table(new)) if self.trailing.contains('#') => {
                new.decor_mut().set_prefix(format!("{}\n\n", self.trailing.trim_end()));
                self.trailing.clear();
            }
            _ => {}
        }
        parent.insert(key, new);
        Some(())
    }

    fn push(&mut self, at: &[String], json: &Json) -> Option<()> {
        let (key, within) = at.split_last()?;
        let parent = ensure_table(&mut self.document, within)?.as_table_like_mut()?;
        let list = parent.entry(key).or_insert(Item::Value(Array::new().into()));
        match (list, value(json)?) {
            (Item::Value(Value::Array(list)), value) => list.push(value),
            (Item::ArrayOfTables(list), Value::InlineTable(table)) => list.push(table.into_table()),
            _ => return None,
        }
        Some(())
    }

    fn remove(&mut self, at: &[String]) -> Option<()> {
        let (key, within) = at.split_last()?;
        let removed = self.find(within)?.as_table_like_mut()?.remove(key)?;
        // `toml_edit` removes the comments above a header with the table. kfc writes no comments,
        // so they are the user's, and must stay.
        if let Some(table) = removed.as_table() {
            let above = comments_in(table.decor().prefix());
            if !above.is_empty() {
                self.trailing.insert_str(0, &format!("{}\n", above.trim_end()));
            }
        }
        Some(())
    }

    fn remove_item(&mut self, at: &[String], index: usize) -> Option<()> {
        match self.find(at)? {
            Item::Value(Value::Array(list)) if index < list.len() => drop(list.remove(index)),
            Item::ArrayOfTables(list) if index < list.len() => drop(list.remove(index)),
            _ => return None,
        }
        Some(())
    }

    fn has_comments(&self, at: &[String]) -> bool {
        if at.is_empty() {
            return !comment_lines(&self.text()).is_empty();
        }
        let found = at.iter().try_fold(self.document.as_item(), |item, key| item.get(key));
        found.is_some_and(|item| !comment_lines(&item.to_string()).is_empty())
    }

    fn text(&self) -> String {
        let mut document = self.document.clone();
        document.set_trailing(self.trailing.as_str());
        let mut text = document.to_string();
        if self.lacks_final_newline && text.ends_with('\n') {
            text.pop();
        }
        if self.is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }
}

/// The item at `at`. Missing tables are created on the way, in the style of their parents.
fn ensure_table<'d>(document: &'d mut DocumentMut, at: &[String]) -> Option<&'d mut Item> {
    let mut item = document.as_item_mut();
    for key in at {
        let new = if item.is_table() {
            // An implicit table gets no header while it holds only other tables.
            let mut table = Table::new();
            table.set_implicit(true);
            Item::Table(table)
        } else {
            Item::Value(Value::InlineTable(InlineTable::new()))
        };
        item = item.as_table_like_mut()?.entry(key).or_insert(new);
    }
    Some(item)
}

/// Copies the user's comments from a table to the one that replaces it. The comments of a key that
/// is gone move above the next key, or else above the last.
fn carry_comments(old: &Table, new: &mut Table) {
    // Comment lines that are waiting for a key to stand above.
    let mut pending = String::new();
    for (name, old_item) in old {
        pending += comments_in(old.key(name).and_then(|key| key.leaf_decor().prefix()));
        let Some((mut key, new_item)) = new.get_key_value_mut(name) else {
            pending += &comment_lines(&old_item.to_string());
            continue;
        };

        if to_json(new_item) == to_json(old_item) {
            *new_item = old_item.clone();
        } else if let (Item::Value(old_value), Item::Value(new_value)) = (old_item, &mut *new_item)
        {
            // A comment after the value stays there. Those inside it, as in a list, move above.
            new_value.decor_mut().set_suffix(comments_in(old_value.decor().suffix()));
            pending += &comment_lines(&old_value.clone().decorated("", "").to_string());
        } else {
            pending += &comment_lines(&old_item.to_string());
        }
        if new_item.is_value() {
            key.leaf_decor_mut().set_prefix(std::mem::take(&mut pending));
        }
    }

    if let Some((mut last, _)) = new.iter_mut().filter(|(_, item)| item.is_value()).last() {
        pending += comments_in(last.leaf_decor().prefix());
        last.leaf_decor_mut().set_prefix(pending);
    }
}

/// The text around a key or value, if it has a comment in it. Mere white space gives nothing.
fn comments_in(decor: Option<&RawString>) -> &str {
    match decor.and_then(RawString::as_str) {
        Some(text) if text.contains('#') => text,
        _ => "",
    }
}

/// The comments in a piece of TOML, each on a line of its own.
fn comment_lines(toml: &str) -> String {
    let mut lines = String::new();
    for token in toml_parser::Source::new(toml).lex() {
        if token.kind() == TokenKind::Comment {
            lines += &toml[token.span().start()..token.span().end()];
            lines.push('\n');
        }
    }
    lines
}
