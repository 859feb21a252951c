//! Harnesses for what kfc finds inside prose: placeholders, marked blocks and references.

use std::ops::Range;

use crate::files::{RelPath, ignore_block};
use crate::lint::stale_reference::{mention, wording::Wording};
use crate::passes::placeholders::parse;
use crate::source::binding::PlaceholderForms;
use crate::text::unstyled::Unstyled;
use crate::text::{markdown, marked};

/// The first line is also tried as a client's spellings, since a project may define those.
pub fn placeholders(text: &str) {
    let first_line = text.lines().next().unwrap_or_default();
    let spellings: Vec<String> = first_line.split(' ').take(4).map(String::from).collect();
    let own_forms = PlaceholderForms {
        arguments: spellings.clone(),
        argument: spellings.clone(),
        command: spellings.clone(),
        file: spellings,
    };
    for forms in [PlaceholderForms::of_sources(), &own_forms] {
        let found = parse::find(text, forms, &["file", "é"]);
        check_ranges(text, found.into_iter().map(|it| it.range));
    }
}

pub fn marked_blocks(text: &str) {
    let blocks = marked::blocks(text);
    check_ranges(text, blocks.iter().map(|block| block.outer.clone()));
    for marked::MarkedBlock { outer, inner, .. } in &blocks {
        check_ranges(text, [outer.start..inner.start, inner.clone(), inner.end..outer.end]);
    }

    let with_rules = ignore_block::with(text, ignore_block::OWN, "/a\n");
    assert_eq!(ignore_block::read(&with_rules, ignore_block::OWN).as_deref(), Some("/a\n"));

    // Blocks are compared in this form, to tell a formatter's work from an edit.
    Unstyled::of(&RelPath::fixed("a.md"), text.as_bytes());
}

pub fn references(text: &str) {
    let mentions = mention::find(text);
    check_ranges(text, mentions.iter().map(|mention| mention.range.clone()));
    let wording = Wording::of(text);
    for mention in &mentions {
        wording.stance_at(mention);
    }
    check_ranges(text, markdown::imports(text));
    check_ranges(text, markdown::references(text).into_iter().map(|it| it.range));
}

/// The ranges are in order, do not overlap, and split no character.
fn check_ranges(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) {
    let mut end = 0;
    for range in ranges {
        assert!(range.start >= end, "{range:?} starts before {end}");
        assert!(text.get(range.clone()).is_some(), "{range:?} is not a part of the text");
        end = range.end;
    }
}
