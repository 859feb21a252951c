//! One line of an outline, and the key or the id that it may start with.

use std::ops::Range;

use super::id::{ItemId, LeadingId, leading_id};
use crate::diagnostic::Span;
use crate::text::yaml::Spanned;

const LONGEST_KEY: usize = 24;
/// What may stand between an id and its title.
const AFTER_ID: [char; 12] = ['*', '_', '`', ']', ')', ':', '.', '-', '–', '—', '|', ' '];

#[derive(Clone, Default)]
pub struct OutlineLine {
    /// Without its indentation, its list or quote marker, or any comment.
    pub text: String,
    pub kind: LineKind,
    /// It is blank in the file. A fence or a comment has no text either, but is not blank.
    pub(super) is_blank: bool,
    pub(super) indent: usize,
    pub span: Span,
    /// The whole line, with its line break.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum LineKind {
    #[default]
    Prose,
    /// The first line of a list item.
    Item,
    /// Between fences.
    Code,
}

pub struct KeyValue<'a> {
    pub key: &'a str,
    pub value: &'a str,
}

/// What a line such as `AC-1: Rows are typed` says.
pub struct IdDefinition<'a> {
    pub id: Spanned<ItemId>,
    pub text: &'a str,
}

impl OutlineLine {
    pub fn is_item(&self) -> bool {
        self.kind == LineKind::Item
    }

    pub fn is_code(&self) -> bool {
        self.kind == LineKind::Code
    }

    /// Whether it is a `---`, with which people part one record from the next.
    pub(super) fn is_divider(&self) -> bool {
        self.text.starts_with("---")
    }

    /// The same line, read as if it held only `text`.
    pub fn with_text(&self, text: &str) -> Self {
        Self { text: text.trim().into(), ..self.clone() }
    }

    /// The id that it starts with, after any tick, number or symbol, and the text after the id.
    pub fn definition(&self) -> Option<IdDefinition<'_>> {
        if self.is_code() {
            return None;
        }
        let text = self.text.as_str();
        let unticked = text.strip_prefix("[x]").or(text.strip_prefix("[X]")).unwrap_or(text);
        let LeadingId { id, rest } =
            leading_id(unticked.trim_start_matches(|c: char| !c.is_alphabetic()))?;
        Some(IdDefinition {
            id: Spanned::new(id, &self.span),
            text: rest.trim_start_matches(AFTER_ID),
        })
    }

    /// `key: value`, `**Key:** value`, `**Key**: value` or `**Key** value`.
    pub(super) fn key_value(&self) -> Option<KeyValue<'_>> {
        if self.is_code() {
            return None;
        }
        let text = self.text.as_str();
        let bold_key = text
            .strip_prefix("**")
            .and_then(|rest| rest.split_once("** "))
            .filter(|(key, _)| !key.contains(':'));
        let (key, mut value) = bold_key.or_else(|| text.split_once(':'))?;

        // The emphasis may close on either side of the colon.
        let emphasis = &text[..text.len() - text.trim_start_matches(['*', '_']).len()];
        if !key.ends_with(emphasis) {
            value = value.strip_prefix(emphasis).unwrap_or(value);
        }
        let key = key.trim_matches(['*', '_', '`', ' ']);

        // `npm run test:unit` is a command, while `tier:junior` is a field.
        let touches_colon = !value.is_empty() && !value.starts_with([' ', '\t']);
        let is_command = bold_key.is_none() && touches_colon && key.contains(' ');
        (is_key(key) && !is_command).then(|| KeyValue { key, value: value.trim() })
    }
}

fn is_key(text: &str) -> bool {
    (1..=LONGEST_KEY).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphabetic() || " _-".contains(c))
}
