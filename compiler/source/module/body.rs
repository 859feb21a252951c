//! What follows a module's front matter.

use std::borrow::Cow;

use super::document::{self, Document, Part};
use crate::diagnostic::Diagnostics;
use crate::text::{Text, front_matter};

#[derive(Debug)]
pub enum Body {
    Literal(Document),
    /// It can be parsed only once it has been expanded for a target.
    Template(Text),
}

impl Body {
    /// The body of a file that is included but is not a module.
    pub fn of_plain_file(text: Text, diagnostics: &mut Diagnostics) -> Self {
        let (_, body) = front_matter::split(&text, diagnostics);
        Self::Literal(document::parse(&body, diagnostics))
    }

    /// The body as it is written, for lints that look at every branch at once.
    pub fn unexpanded(&self) -> Cow<'_, Document> {
        match self {
            Self::Literal(document) => Cow::Borrowed(document),
            Self::Template(text) => Cow::Owned(document::parse(text, &mut Diagnostics::default())),
        }
    }

    /// The text of every branch.
    pub fn texts(&self) -> Vec<&Text> {
        match self {
            Self::Literal(document) => document::walk(document)
                .filter_map(|part| if let Part::Text(text) = part { Some(text) } else { None })
                .collect(),
            Self::Template(text) => vec![text],
        }
    }

    pub fn includes(&self) -> Vec<String> {
        let path = |part: &Part| {
            if let Part::Include(include) = part { Some(include.path.clone()) } else { None }
        };
        document::walk(&self.unexpanded()).filter_map(path).collect()
    }
}

/// Whether text has something in it that a module would take for a directive or a reference.
pub fn may_hold_directives(text: &str) -> bool {
    let mut comments = text.split("<!--").skip(1);
    text.contains("[[")
        || comments.any(|comment| {
            comment.trim_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("kf:"))
        })
}
