//! `cut`: keeps `kf:detail` in full specifications, and leaves it out of everything else.

use super::PassContext;
use super::resolve::{self, Choice};
use crate::source::module::document::{Block, Document, Guard};
use crate::text::Step;

pub fn run(document: Document, unit: &PassContext<'_>) -> Document {
    resolve::blocks(document, &mut |block: &Block, _| {
        let note = if unit.full { "detail" } else { "in place of detail" };
        (block.guard == Guard::Detail)
            .then(|| Choice { take_first: unit.full, step: Step::new("cut", note) })
    })
}
