//! A file that several modules share, such as the always-on instructions.

use indexmap::IndexMap;

use crate::text::yaml::Spanned;
use crate::text::{Step, Text, marked};

#[derive(Default)]
pub struct Combined<'a> {
    pub banner: Option<&'a Spanned<String>>,
    pub parts: Vec<&'a Text>,
    /// The lists of files that the client does not load by itself, under their headings.
    pub lists: IndexMap<&'a Spanned<String>, Vec<&'a Text>>,
    /// What it says of lists that are kept elsewhere.
    pub pointers: Vec<Text>,
}

impl Combined<'_> {
    pub fn render(&self) -> Text {
        let from_binding = |line: &Spanned<String>| {
            Text::derived(line.trim(), &line.span).marked(&Step::new("lower", "binding text"))
        };
        let mut text = Text::default();
        text.push_paragraph(&self.banner.map(from_binding).unwrap_or_default());
        for part in &self.parts {
            text.push_paragraph(part);
        }
        for (heading, entries) in &self.lists {
            text.push_paragraph(&from_binding(heading));
            let mut list = Text::default();
            entries.iter().for_each(|entry| list.push(entry));
            text.push_paragraph(&list);
        }
        self.pointers.iter().for_each(|pointer| text.push_paragraph(pointer));
        text
    }
}

/// A client's own instructions with more text: in kfc's block if they have one, or else at the end.
pub fn added_to(base: &Text, added: &Text) -> Text {
    let mut text = base.clone();
    match marked::own_block(base.as_str()) {
        Some(block) => {
            text = base.slice(0..block.start);
            text.push(&in_block(added));
            text.push_slice(base, block.end..base.len());
        }
        None => text.push_paragraph(added),
    }
    text
}

/// Empty lines keep the markers apart from the text, as formatters want them.
pub fn in_block(added: &Text) -> Text {
    if added.is_empty() {
        return Text::default();
    }
    let mut text = added.replacing(0..1, "\n");
    text.push(added);
    text.push_glue("\n");
    text
}
