//! Ties evidence to the exact code that was tested, and finds the code that a run has now.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::process::git_tree::{self, TreeContent, TreeId};

/// The folders that a tree leaves out. The plan is in one of them, but its approval freezes it.
const NOT_CODE: [&str; 4] = ["docs/context", "docs/forge", ".forge", ".kf"];

/// A checkout as it was before its tests ran. Outside a repository, it has no trees.
pub struct TreeBeforeTests<'a> {
    dir: &'a Path,
    tracked: Option<TreeId>,
    /// With the untracked files that git does not ignore.
    unignored: Option<TreeId>,
}

impl<'a> TreeBeforeTests<'a> {
    pub fn of(dir: &'a Path) -> Result<Self> {
        let tracked = tree(dir, TreeContent::Tracked)?;
        let unignored = tree(dir, TreeContent::Unignored)?;
        Ok(Self { dir, tracked, unignored })
    }

    /// The tree to record as tested, once the tests have run.
    ///
    /// It is the tree as they left it, so that a report that they wrote does not void the evidence.
    /// But if a tracked file changed meanwhile, they may not have seen the change, and it is the
    /// tree from before they ran.
    pub fn proven(self) -> Result<Option<TreeId>> {
        if tree(self.dir, TreeContent::Tracked)? != self.tracked {
            return Ok(self.unignored);
        }
        tree(self.dir, TreeContent::Unignored)
    }
}

/// The code on the run's branch, including uncommitted changes if the branch is checked out.
/// Without such a branch, it is the code in `root`. `None` outside a repository.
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
