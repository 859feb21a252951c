//! Reads a drawing of a folder's tree, as the `tree` command prints one.

use std::ops::Range;

use crate::text::lines;

const BRANCHES: [char; 2] = ['├', '└'];

pub struct DiagramEntry {
    /// Relative to the top of the drawing. A folder's trailing `/` is kept.
    pub path: String,
    /// Where the last part of the path is written.
    pub range: Range<usize>,
}

/// A folder that later lines may lie in.
struct OpenFolder {
    /// The column of its branch, from 1. The line that heads a drawing has 0.
    depth: usize,
    path: String,
}

/// Empty if the code is not a drawing of a tree.
pub fn entries(code: &str) -> Vec<DiagramEntry> {
    let mut entries = Vec::new();
    if !code.contains(BRANCHES) {
        return entries;
    }
    let mut open: Vec<OpenFolder> = Vec::new();
    for (offset, line) in lines(code) {
        let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "│├└─".contains(c));
        let Some(name) = rest.split_whitespace().next() else { continue };
        let branch = line.chars().position(|c| BRANCHES.contains(&c));
        // An indented line without a branch continues the comment of the entry above.
        if branch.is_none() && rest.len() < line.len() {
            continue;
        }

        let depth = branch.map_or(0, |column| column + 1);
        open.retain(|folder| folder.depth < depth);
        let path = match open.last() {
            Some(folder) => format!("{}/{name}", folder.path.trim_end_matches('/')),
            None => name.into(),
        };
        if branch.is_some() || name.ends_with('/') {
            open.push(OpenFolder { depth, path: path.clone() });
        }
        if branch.is_some() {
            let start = offset + line.len() - rest.len();
            entries.push(DiagramEntry { path, range: start..start + name.len() });
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_entry_gets_the_folders_above_it() {
        let drawing = "src/\n├── api/   # Routes\n│   └── a.rs\n│         more words\n└── b.rs\n";
        let paths: Vec<_> = entries(drawing).into_iter().map(|entry| entry.path).collect();
        assert_eq!(paths, ["src/api/", "src/api/a.rs", "src/b.rs"]);
    }
}
