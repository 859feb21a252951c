//! Renders a file that several modules share, such as the always-on instructions.

use indexmap::IndexMap;

use crate::text::yaml::Spanned;
use crate::text::{Step, Text, marked};

/// The contents of a combined file, in the order in which they are written.
#[derive(Default)]
pub struct Combined<'a> {
    pub banner: Option<&'a Spanned<String>>,
    /// The text of each module.
    pub parts: Vec<&'a Text>,
    /// The indexes of files that the client does not load by itself: from a heading to its lines.
    pub lists: IndexMap<&'a Spanned<String>, Vec<&'a Text>>,
    /// A sentence for each index that is kept in a separate file.
    pub pointers: Vec<Text>,
}

impl Combined<'_> {
    pub fn render(&self) -> Text {
        let mut text = Text::default();
        if let Some(banner) = self.banner {
            text.push_paragraph(&binding_text(banner));
        }
        for part in &self.parts {
            text.push_paragraph(part);
        }
        for (heading, entries) in &self.lists {
            let mut list = Text::default();
            for entry in entries {
                list.push(entry);
            }
            text.push_paragraph(&binding_text(heading));
            text.push_paragraph(&list);
        }
        for pointer in &self.pointers {
            text.push_paragraph(pointer);
        }
        text
    }
}

fn binding_text(line: &Spanned<String>) -> Text {
    Text::derived(line.trim(), &line.span).marked(&Step::of_binding("lower", "binding text"))
}

/// Adds text to a client's own instructions: in kfc's marked block, or else at the end.
pub fn added_to(base: &Text, added: &Text) -> Text {
    let Some(block) = marked::own_block(base.as_str()) else {
        let mut text = base.clone();
        text.push_paragraph(added);
        return text;
    };
    let mut text = base.slice(0..block.start);
    text.push(&in_block(added));
    text.push_slice(base, block.end..base.len());
    text
}

/// The content of a marked block. It has a blank line at each end, or formatters would add them.
pub fn in_block(added: &Text) -> Text {
    if added.is_empty() {
        return Text::default();
    }
    let mut text = added.replacing(0..1, "\n");
    text.push(added);
    text.push_glue("\n");
    text
}
