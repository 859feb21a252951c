//! What a parser made of a file.

use crate::files::encoding::LineColumn;

pub enum SyntaxStatus {
    Sound,
    /// The first error. Those after it mostly follow from it.
    Broken {
        place: LineColumn,
        message: String,
    },
    /// It did not parse, but may still be sound. The text says why.
    Undecided(String),
}
