//! `cut`: keeps `kf:detail` in full specifications, and leaves it out of everything else.

use super::PassContext;
use super::branches::{self, BranchChoice};
use crate::source::module::document::{BlockCondition, ConditionalBlock, Document};
use crate::text::Step;

pub fn run(document: Document, context: &mut PassContext<'_>) -> Document {
    let take_first = context.keeps_detail;
    let note = if take_first { "detail" } else { "in place of detail" };
    branches::resolve(document, &mut |block: &ConditionalBlock, _| {
        if block.guard != BlockCondition::Detail {
            return None;
        }
        Some(BranchChoice { take_first, step: Step::new("cut", note) })
    })
}
