//! What the passes that choose between branches have in common.

use crate::source::module::document::{self, Block, Document, Part};
use crate::text::{Step, Text};

/// A pass's answer for one block.
pub struct Choice {
    pub take_first: bool,
    pub step: Step,
}

/// Replaces each block for which `choose` has an answer with the chosen branch.
///
/// `choose` also sees the blocks in branches that are dropped, with `false` as its second
/// argument, so that it can report a syntax error whatever the flags happen to be.
pub fn blocks(
    document: Document,
    choose: &mut impl FnMut(&Block, bool) -> Option<Choice>,
) -> Document {
    visit(document, true, choose)
}

fn visit(
    document: Document,
    is_live: bool,
    choose: &mut impl FnMut(&Block, bool) -> Option<Choice>,
) -> Document {
    let mut resolved = Document::with_capacity(document.len());
    for part in document {
        let Part::Block(block) = part else {
            resolved.push(part);
            continue;
        };
        let choice = choose(&block, is_live);
        let take =
            |first| is_live && choice.as_ref().is_none_or(|choice| choice.take_first == first);
        let (then, otherwise) =
            (visit(block.then, take(true), choose), visit(block.otherwise, take(false), choose));
        match choice {
            Some(Choice { take_first, step }) => {
                let mut branch = if take_first { then } else { otherwise };
                document::mark(&mut branch, &step);
                resolved.append(&mut branch);
            }
            None => resolved.push(Part::Block(Block { then, otherwise, ..block })),
        }
    }
    resolved
}

/// The text of a document whose blocks are all resolved. Where a directive was, blank lines
/// do not pile up.
pub fn join(document: Document) -> Text {
    let mut texts = document
        .into_iter()
        .filter_map(|part| if let Part::Text(text) = part { Some(text) } else { None });
    let mut joined = texts.next().unwrap_or_default();
    for text in texts {
        let skipped = if joined.as_str().ends_with("\n\n") { text.blank_prefix() } else { 0 };
        joined.push_slice(&text, skipped..text.len());
    }
    joined.trimmed()
}
