//! Finds the modules of which clients have different versions.

use serde::Serialize;
use similar::TextDiff;

use super::copy::ModuleCopy;
use crate::files::RelPath;

/// Versions of one module that differ.
#[derive(Serialize)]
pub struct Drift {
    pub copies: Vec<RelPath>,
    /// From the first version to the first that differs from it.
    pub diff: String,
}

/// Front matter is not compared, since each client has keys of its own.
pub fn between(versions: &[ModuleCopy]) -> Option<Drift> {
    let (first, others) = versions.split_first()?;
    if others.is_empty() || first.spot.is_none() {
        return None;
    }
    let first_body = first.body();
    for other in others {
        let other_body = other.body();
        let old = first_body.as_str();
        let new = other_body.as_str();
        // A stub that imports the other version has all of its text, and so has not drifted.
        if old == new || imports(new, first) || imports(old, other) {
            continue;
        }
        let diff = TextDiff::from_lines(old, new)
            .unified_diff()
            .header(first.homes[0].as_str(), other.homes[0].as_str())
            .to_string();
        let copies = versions.iter().map(|version| version.homes[0].clone()).collect();
        return Some(Drift { copies, diff });
    }
    None
}

/// Whether `text` has an `@path` for one of the originals of `copy`.
fn imports(text: &str, copy: &ModuleCopy) -> bool {
    let is_named =
        |home| text.contains(&format!("@{home}")) || text.contains(&format!("@./{home}"));
    copy.homes.iter().any(is_named)
}
