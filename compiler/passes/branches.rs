//! Replaces blocks such as `kf:if` with one of their branches, for the passes that choose one.

use crate::source::module::document::{self, ConditionalBlock, Document, Part};
use crate::text::{Step, Text};

/// A pass's answer for one block.
pub struct BranchChoice {
    /// Take the first branch, and not the one after `kf:else`.
    pub take_first: bool,
    /// What `kfc explain` says of the text in that branch.
    pub step: Step,
}

/// Whether a block lies in a branch that this pass keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Liveness {
    Live,
    Dead,
}

type BranchChooser<'a> = dyn FnMut(&ConditionalBlock, Liveness) -> Option<BranchChoice> + 'a;

/// Replaces each block for which `choose` has an answer with the chosen branch.
///
/// `choose` also sees dead blocks, so that it can report a syntax error whatever the flags are.
pub fn resolve(document: Document, choose: &mut BranchChooser<'_>) -> Document {
    visit(document, Liveness::Live, choose)
}

fn visit(document: Document, liveness: Liveness, choose: &mut BranchChooser<'_>) -> Document {
    let mut resolved = Document::with_capacity(document.len());
    for part in document {
        let Part::Block(block) = part else {
            resolved.push(part);
            continue;
        };
        let choice = choose(&block, liveness);
        let (of_then, of_otherwise) = match &choice {
            Some(choice) if choice.take_first => (liveness, Liveness::Dead),
            Some(_) => (Liveness::Dead, liveness),
            None => (liveness, liveness),
        };
        let then = visit(block.then, of_then, choose);
        let otherwise = visit(block.otherwise, of_otherwise, choose);
        match choice {
            Some(BranchChoice { take_first, step }) => {
                let mut branch = if take_first { then } else { otherwise };
                document::mark(&mut branch, &step);
                resolved.append(&mut branch);
            }
            None => resolved.push(Part::Block(ConditionalBlock { then, otherwise, ..block })),
        }
    }
    resolved
}

/// The text of a document whose blocks are all resolved.
pub fn join(document: Document) -> Text {
    let mut texts = document.into_iter().filter_map(|part| match part {
        Part::Text(text) => Some(text),
        _ => None,
    });
    let mut joined = texts.next().unwrap_or_default();
    for text in texts {
        // The blank lines on both sides of a directive would otherwise pile up.
        let start = if joined.as_str().ends_with("\n\n") { text.blank_prefix() } else { 0 };
        joined.push_slice(&text, start..text.len());
    }
    joined.trimmed()
}
