//! Ties evidence to the exact code that was tested, and finds the code that a run has now.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::process::git_tree::{self, TreeContent, TreeId};

/// A change in these is no change to the code. The plan is held still by its approval instead.
const NOT_CODE: [&str; 4] = ["docs/context", "docs/forge", ".forge", ".kf"];

/// A checkout as it was before its tests ran.
pub struct TreeBeforeTests<'a> {
    dir: &'a Path,
    tracked: Option<TreeId>,
    whole: Option<TreeId>,
}

impl<'a> TreeBeforeTests<'a> {
    pub fn of(dir: &'a Path) -> Result<Self> {
        let tracked = tree(dir, TreeContent::Tracked)?;
        Ok(Self { dir, tracked, whole: tree(dir, TreeContent::Unignored)? })
    }

    /// The tree that the tests prove. What they leave behind, such as a report, counts as part of
    /// it. A change to a tracked file while they ran does not, since they may not have seen it.
    pub fn proven(self) -> Result<Option<TreeId>> {
        if tree(self.dir, TreeContent::Tracked)? != self.tracked {
            return Ok(self.whole);
        }
        tree(self.dir, TreeContent::Unignored)
    }
}

/// The code on the run's branch, with what is uncommitted where that is checked out. If there is
/// no such branch, it is the code in `root`. `None` outside a repository.
pub fn of_run(root: &Path, branch: &str) -> Result<Option<TreeId>> {
    match git_tree::checkout_of(root, branch) {
        Some(checkout) => tree(&checkout, TreeContent::Unignored),
        None if git_tree::has_branch(root, branch) => tree(root, TreeContent::Branch(branch)),
        None => tree(root, TreeContent::Unignored),
    }
}

fn tree(dir: &Path, content: TreeContent<'_>) -> Result<Option<TreeId>> {
    git_tree::id(dir, content, &NOT_CODE)
        .map_err(|error| Diagnostic::io("read the code in", dir.display(), error))
}
