//! Counts and lists, as a sentence would give them.

use crate::diagnostic::listed;

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b and c`, or `a, b and 3 more` if there are more than `most`.
pub fn first_few(names: &[String], most: usize) -> String {
    if names.len() <= most {
        return listed(names);
    }
    format!("{} and {} more", names[..most].join(", "), names.len() - most)
}
