//! The part of a module that follows its front matter.

use std::borrow::Cow;

use super::document::{self, Document, Part};
use crate::diagnostic::Diagnostics;
use crate::text::{Text, front_matter};

pub enum Body {
    /// It is no template, so its directives are parsed once for all targets.
    Literal(Document),
    /// Its directives can be parsed only after it has been expanded for a target.
    Template(Text),
}

impl Body {
    /// The body of a file that is included but is not a module.
    pub fn of_plain_file(text: Text, diagnostics: &mut Diagnostics) -> Self {
        let body = front_matter::parse(&text, diagnostics).body;
        Self::Literal(document::parse(&body, diagnostics))
    }

    /// The body as it is written, for lints that look at every branch at once.
    pub fn unexpanded(&self) -> Cow<'_, Document> {
        match self {
            Self::Literal(document) => Cow::Borrowed(document),
            // A template's directives need to be valid only once it is expanded, and are checked
            // then.
            Self::Template(text) => Cow::Owned(document::parse(text, &mut Diagnostics::default())),
        }
    }

    /// The parts between the directives, from every branch. A part may begin within a list, and so
    /// is not whole Markdown. A template comes in one piece, with its directives.
    pub fn texts(&self) -> Vec<&Text> {
        match self {
            Self::Literal(document) => document::walk(document).filter_map(Part::as_text).collect(),
            Self::Template(text) => vec![text],
        }
    }

    /// The path in each `kf:include`, in every branch.
    pub fn includes(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for part in document::walk(&self.unexpanded()) {
            if let Part::Include(include) = part {
                paths.push(include.path.clone());
            }
        }
        paths
    }
}

/// Whether text has something in it that a module would take for a directive or a reference.
pub fn may_hold_directives(text: &str) -> bool {
    let mut comments = text.split("<!--").skip(1);
    text.contains("[[")
        || comments.any(|comment| document::after_prefix(comment.trim_start()).is_some())
}
