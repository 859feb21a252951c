//! Records what a pass did to a piece of text, for `kfc explain` and `kfc adopt`.

use std::fmt;

use serde::Serialize;

/// What a pass did to a piece of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    pub pass: &'static str,
    /// A detail for people, such as the name of a patch. It may be empty.
    pub note: String,
    #[serde(skip)]
    pub author: Author,
}

/// Whose words the text of a step is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Source,
    /// A platform binding's, so an edit to it belongs in no module.
    Binding,
}

impl Step {
    pub fn new(pass: &'static str, note: impl Into<String>) -> Self {
        Self { pass, note: note.into(), author: Author::Source }
    }

    pub fn of_binding(pass: &'static str, note: &str) -> Self {
        Self { pass, note: note.to_owned(), author: Author::Binding }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.note.is_empty() {
            f.write_str(self.pass)
        } else {
            write!(f, "{} ({})", self.pass, self.note)
        }
    }
}
