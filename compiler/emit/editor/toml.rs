//! TOML.

use serde_json::Value as Json;
use toml_edit::{Array, DocumentMut, Item, RawString, Table, Value};

use super::{Document, SyntaxError};
use crate::emit::toml::value;
use crate::text::toml::to_json;

pub struct Toml {
    document: DocumentMut,
    /// toml_edit writes LF, whatever it read.
    crlf: bool,
    /// Comments at the end of the file, which toml_edit would move below a table that is added.
    trailing: String,
    lacks_final_newline: bool,
}

impl Toml {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let document = crate::text::toml::parse(text)?;
        Ok(Self {
            trailing: document.trailing().as_str().unwrap_or_default().into(),
            document,
            crlf: text.contains("\r\n"),
            lacks_final_newline: !text.is_empty() && !text.ends_with('\n'),
        })
    }

    fn find(&mut self, at: &[String]) -> Option<&mut Item> {
        at.iter().try_fold(self.document.as_item_mut(), |item, key| {
            item.as_table_like_mut()?.get_mut(key)
        })
    }

    fn table(&mut self, at: &[String]) -> Option<&mut Item> {
        at.iter().try_fold(self.document.as_item_mut(), |item, key| {
            let mut headless = Table::new();
            headless.set_implicit(true);
            let new = if item.is_table() {
                Item::Table(headless)
            } else {
                Item::Value(Value::InlineTable(Default::default()))
            };
            Some(item.as_table_like_mut()?.entry(key).or_insert(new))
        })
    }
}

/// Gives `new` what people have written beside the keys of `old`. The comments of a key that is
/// gone move to the next key, or else to the last.
fn keep_comments(old: &Table, new: &mut Table) {
    let comments = |raw: Option<&RawString>| {
        raw.and_then(RawString::as_str)
            .filter(|text| text.contains('#'))
            .unwrap_or_default()
            .to_owned()
    };
    let mut homeless = String::new();
    for (name, item) in old {
        let above = comments(old.key(name).and_then(|key| key.leaf_decor().prefix()));
        let beside = comments(item.as_value().and_then(|value| value.decor().suffix()));
        homeless += &above;
        let is_equal = new.get(name).is_some_and(|now| to_json(now) == to_json(item));
        let Some((mut key, now)) = new.get_key_value_mut(name) else {
            homeless += &comment_lines(&item.to_string());
            continue;
        };
        match (item, &mut *now) {
            _ if is_equal => *now = item.clone(),
            (Item::Value(before), Item::Value(value)) => {
                homeless += &comment_lines(before.clone().decorated("", "").to_string().as_str());
                value.decor_mut().set_suffix(beside);
            }
            _ => homeless += &comment_lines(&item.to_string()),
        }
        if now.is_value() {
            key.leaf_decor_mut().set_prefix(std::mem::take(&mut homeless));
        }
    }
    if let Some((mut key, _)) = new.iter_mut().filter(|(_, item)| item.is_value()).last() {
        let above = homeless + &comments(key.leaf_decor().prefix());
        key.leaf_decor_mut().set_prefix(above);
    }
}

/// The comments within a value, each on a line of its own.
fn comment_lines(value: &str) -> String {
    let source = toml_parser::Source::new(value);
    let comments =
        source.lex().filter(|token| token.kind() == toml_parser::lexer::TokenKind::Comment);
    comments
        .map(|token| format!("{}\n", &value[token.span().start()..token.span().end()]))
        .collect()
}

impl Document for Toml {
    fn to_json(&self) -> Json {
        to_json(self.document.as_item())
    }

    fn set(&mut self, at: &[String], json: &Json) -> Option<()> {
        let (key, within) = at.split_last()?;
        let trailing = self.trailing.clone();
        let parent = self.table(within)?;
        let takes_header = parent.as_table().is_some_and(|table| !table.is_dotted());
        let mut new = match value(json)? {
            Value::InlineTable(table) if takes_header => Item::Table(table.into_table()),
            value => Item::Value(value),
        };
        let parent = parent.as_table_like_mut()?;
        let mut took_trailing = false;
        match (parent.get(key), &mut new) {
            (Some(Item::Table(old)), Item::Table(new)) => {
                keep_comments(old, new);
                *new.decor_mut() = old.decor().clone();
                new.set_position(old.position());
            }
            (Some(Item::Value(old)), Item::Value(new)) => *new.decor_mut() = old.decor().clone(),
            (None, Item::Table(new)) if trailing.contains('#') => {
                new.decor_mut().set_prefix(format!("{}\n\n", trailing.trim_end()));
                took_trailing = true;
            }
            _ => {}
        }
        parent.insert(key, new);
        if took_trailing {
            self.trailing.clear();
        }
        Some(())
    }

    fn push(&mut self, at: &[String], json: &Json) -> Option<()> {
        let (key, within) = at.split_last()?;
        match (
            self.table(within)?
                .as_table_like_mut()?
                .entry(key)
                .or_insert(Item::Value(Array::new().into())),
            value(json)?,
        ) {
            (Item::Value(Value::Array(list)), value) => list.push(value),
            (Item::ArrayOfTables(list), Value::InlineTable(table)) => list.push(table.into_table()),
            _ => return None,
        }
        Some(())
    }

    fn remove(&mut self, at: &[String]) -> Option<()> {
        let (key, within) = at.split_last()?;
        let removed = self.find(within)?.as_table_like_mut()?.remove(key)?;
        // toml_edit counts the comments above a header as the table's, but kfc wrote none.
        let above =
            removed.as_table().and_then(|table| table.decor().prefix()).and_then(RawString::as_str);
        if let Some(comments) = above.filter(|above| above.contains('#')) {
            self.trailing.insert_str(0, &format!("{}\n", comments.trim_end()));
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
        let found = at.iter().try_fold(self.document.as_item(), |item, key| item.get(key));
        let text = if at.is_empty() { Some(self.text()) } else { found.map(Item::to_string) };
        text.is_some_and(|text| !comment_lines(&text).is_empty())
    }

    fn text(&self) -> String {
        let mut document = self.document.clone();
        document.set_trailing(self.trailing.as_str());
        let mut text = document.to_string();
        if self.lacks_final_newline && text.ends_with('\n') {
            text.pop();
        }
        if self.crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }
}
