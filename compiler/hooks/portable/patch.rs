//! Reads which files a patch in the `*** Begin Patch` format changes, and how.

#[derive(Debug, PartialEq)]
pub struct FileChange {
    pub path: String,
    /// The lines that are removed, with their context. `None` for a new file.
    pub old: Option<String>,
    /// The lines that are added, with the same context.
    pub new: String,
}

pub fn changes(patch: &str) -> Vec<FileChange> {
    let mut changes = Vec::new();
    for line in patch.lines() {
        if let Some(change) = FileChange::of_heading(line) {
            changes.push(change);
        } else if let Some(change) = changes.last_mut() {
            change.add_line(line);
        }
    }
    changes
}

impl FileChange {
    /// The empty change that a line such as `*** Add File: a.rs` starts.
    fn of_heading(line: &str) -> Option<Self> {
        // The clients accept white space around a heading, so a guard must see it there too.
        let (action, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
        let old = match action {
            "Add File" | "Move to" => None,
            "Update File" | "Delete File" => Some(String::new()),
            _ => return None,
        };
        Some(Self { path: path.trim().into(), old, new: String::new() })
    }

    /// A line of context starts with a space, and belongs to both sides.
    fn add_line(&mut self, line: &str) {
        if let Some(text) = line.strip_prefix(['+', ' ']) {
            self.new += &format!("{text}\n");
        }
        if let Some(text) = line.strip_prefix(['-', ' '])
            && let Some(old) = &mut self.old
        {
            *old += &format!("{text}\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_that_a_patch_touches_is_a_change() {
        let patch = "*** Begin Patch\n*** Add File: a\n+new\n\
            *** Update File: b\n@@\n same\n-x\n+y\n\
            *** Update File: c\n*** Move to: d\n  *** Delete File: e \n*** End Patch";
        let found = changes(patch);
        assert_eq!(found.iter().map(|it| &it.path).collect::<Vec<_>>(), ["a", "b", "c", "d", "e"]);
        assert_eq!(found[0], FileChange { path: "a".into(), old: None, new: "new\n".into() });
        assert_eq!(found[1].old.as_deref(), Some("same\nx\n"));
        assert_eq!(found[1].new, "same\ny\n");
    }
}
