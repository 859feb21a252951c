//! The errors that several steps of `adopt` share.

use crate::diagnostic::{Diagnostic, rules};
use crate::files::RelPath;

pub fn cannot_adopt(message: String) -> Diagnostic {
    rules::CANNOT_ADOPT.says(message).hint(
        "`kfc diff` shows the edit; make it in the source by hand, then run `kfc build --force`",
    )
}

pub fn edited_twice(source: &RelPath) -> Diagnostic {
    cannot_adopt(format!("{source} was edited in two different ways, through two generated files"))
}
