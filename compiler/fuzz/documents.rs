//! Harnesses for whole documents: Markdown with front matter, and plans.

use crate::diagnostic::Diagnostics;
use crate::files::RelPath;
use crate::text::{Text, front_matter, yaml};
use crate::workflow::plan::document::PlanDocument;

/// Keys that were read, even by repairing them, read the same once kfc has written them.
pub fn front_matter(source: &str) {
    let mut found = Diagnostics::default();
    let Ok(text) = Text::decode(&RelPath::fixed("a.md"), source.into(), &mut found) else { return };
    let keys = front_matter::parse(&text, &mut found).keys;
    check_spans(&found, &text);
    if found.has_errors() || keys.pairs().is_empty() {
        return;
    }

    let written = yaml::document(keys.pairs());
    let read_again = yaml::parse(&written).map(|node| node.to_json());
    assert_eq!(read_again, Ok(keys.to_json()), "written as {:?}", written.as_str());
}

pub fn plan(source: &str) {
    let path = RelPath::fixed("plan-001.md");
    let mut found = Diagnostics::default();
    let Ok(text) = Text::decode(&path, source.into(), &mut found) else { return };
    let plan = PlanDocument::parse(&path, &text, &mut found);
    check_spans(&found, &text);
    if plan.cycle().is_none() {
        assert_eq!(plan.order().len(), plan.indices().count());
    }
}

/// Each finding starts at a character of the text, or at its end.
fn check_spans(found: &Diagnostics, text: &Text) {
    for span in found.iter().filter_map(|finding| finding.span.as_ref()) {
        assert!(text.as_str().is_char_boundary(span.start()), "{span:?}");
    }
}
