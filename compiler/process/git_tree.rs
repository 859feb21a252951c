//! Names the content of a checkout or a branch by the id that git would give its tree.
//!
//! It works in a scratch index and object store, so the repository is left as it was.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs, io};

use serde::Serialize;
use tempfile::TempDir;

use super::git::{git, stdout_text};

/// The start of a tree's hash.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct TreeId(pub String);

/// Which files make up a tree.
#[derive(Clone, Copy)]
pub enum TreeContent<'a> {
    /// Those that git tracks, as they are on the disk.
    Tracked,
    /// All on the disk that git does not ignore.
    Unignored,
    /// Those at the tip of this branch.
    Branch(&'a str),
}

/// The id of the whole repository that holds `dir`, without the folders in `except`. Those are
/// relative to `dir`. `None` outside a repository.
pub fn id(dir: &Path, content: TreeContent<'_>, except: &[&str]) -> io::Result<Option<TreeId>> {
    const SHOWN_DIGITS: usize = 16;

    let Some(scratch) = ScratchRepository::open(dir)? else { return Ok(None) };
    let run = |arguments: &[&str]| stdout_text(scratch.git().args(arguments));
    match content {
        TreeContent::Tracked => run(&["add", "--update"])?,
        TreeContent::Unignored => run(&["add", "--all"])?,
        TreeContent::Branch(name) => run(&["read-tree", &format!("refs/heads/{name}")])?,
    };
    run(&[&["rm", "-r", "--force", "--cached", "--ignore-unmatch", "--"], except].concat())?;
    let hash = run(&["write-tree"])?;
    Ok(Some(TreeId(hash.chars().take(SHOWN_DIGITS).collect())))
}

pub fn has_branch(dir: &Path, name: &str) -> bool {
    stdout_text(git(dir).args(["show-ref", "--verify", &format!("refs/heads/{name}")])).is_ok()
}

/// The folder that corresponds to `dir` in the worktree that has this branch checked out.
pub fn checkout_of(dir: &Path, branch: &str) -> Option<PathBuf> {
    let worktrees = stdout_text(git(dir).args(["worktree", "list", "--porcelain"])).ok()?;
    let wanted = format!("branch refs/heads/{branch}");
    let entry = worktrees.split("\n\n").find(|entry| entry.lines().any(|line| line == wanted))?;
    let top = entry.lines().find_map(|line| line.strip_prefix("worktree "))?;
    let prefix = stdout_text(git(dir).args(["rev-parse", "--show-prefix"])).ok()?;
    Some(Path::new(top).join(prefix)).filter(|folder| folder.is_dir())
}

/// The repository around `dir`, with an index and a place for new objects that are thrown away.
struct ScratchRepository<'a> {
    dir: &'a Path,
    folder: TempDir,
}

impl<'a> ScratchRepository<'a> {
    fn open(dir: &'a Path) -> io::Result<Option<Self>> {
        let real_path = |name| stdout_text(git(dir).args(["rev-parse", "--git-path", name]));
        let Ok(index) = real_path("index") else { return Ok(None) };
        let folder = TempDir::new()?;

        // git reads the objects that exist already from this alternate store.
        let objects = folder.path().join("objects/info");
        fs::create_dir_all(&objects)?;
        let real_objects = dir.join(real_path("objects")?);
        fs::write(objects.join("alternates"), real_objects.as_os_str().as_encoded_bytes())?;

        // With a copy of the index, git reads only the files that have changed. It compares their
        // times with that of the index itself, so the copy must keep the original's time.
        if let Ok(original) = fs::metadata(dir.join(&index)) {
            let copy = folder.path().join("index");
            fs::copy(dir.join(&index), &copy)?;
            fs::File::options().write(true).open(copy)?.set_modified(original.modified()?)?;
        }
        Ok(Some(Self { dir, folder }))
    }

    fn git(&self) -> Command {
        let mut git = git(self.dir);
        git.env("GIT_INDEX_FILE", self.folder.path().join("index"))
            .env("GIT_OBJECT_DIRECTORY", self.folder.path().join("objects"))
            .args(["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"]);
        git
    }
}

impl fmt::Display for TreeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
