//! Reads which files a patch in the `*** Begin Patch` format changes, and how.

#[derive(Debug, PartialEq)]
pub struct FileChange {
    pub path: String,
    /// The lines that go, with their context. `None` for a new file.
    pub old: Option<String>,
    pub new: String,
}

pub fn changes(patch: &str) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = Vec::new();
    for line in patch.lines() {
        // The clients accept white space around a heading, so a guard must see it there too.
        let heading = line.trim().strip_prefix("*** ").and_then(|rest| rest.split_once(':'));
        match (heading, changes.last_mut()) {
            (Some((verb @ ("Add File" | "Move to" | "Update File" | "Delete File"), path)), _) => {
                let is_new = matches!(verb, "Add File" | "Move to");
                let old = if is_new { None } else { Some(String::new()) };
                changes.push(FileChange { path: path.trim().into(), old, new: String::new() });
            }
            (_, Some(change)) => change.add_line(line),
            (_, None) => {}
        }
    }
    changes
}

impl FileChange {
    fn add_line(&mut self, line: &str) {
        if let Some(text) = line.strip_prefix(['+', ' ']) {
            self.new += &format!("{text}\n");
        }
        if let (Some(text), Some(old)) = (line.strip_prefix(['-', ' ']), &mut self.old) {
            *old += &format!("{text}\n");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_that_a_patch_touches_is_a_change() {
        let patch = "*** Begin Patch\n*** Add File: a\n+new\n*** Update File: b\n@@\n same\n-x\n+y\n\
            *** Update File: c\n*** Move to: d\n  *** Delete File: e \n*** End Patch";
        let found = changes(patch);
        assert_eq!(found.iter().map(|it| &it.path).collect::<Vec<_>>(), ["a", "b", "c", "d", "e"]);
        assert_eq!(found[0], FileChange { path: "a".into(), old: None, new: "new\n".into() });
        assert_eq!((found[1].old.as_deref(), &*found[1].new), (Some("same\nx\n"), "same\ny\n"));
    }
}
