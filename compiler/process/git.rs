//! The little that kfc asks of git.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Serialize;

use crate::files::RelPath;

/// A file that differs from the last commit.
#[derive(Serialize)]
pub struct Changed {
    pub file: String,
    pub added: usize,
    pub removed: usize,
    pub untracked: bool,
}

/// The short name of the commit that is checked out.
pub fn head(dir: &Path) -> Option<String> {
    run(git(dir).args(["rev-parse", "--short", "--verify", "--quiet", "HEAD"])).ok()
}

pub fn has_changes(dir: &Path, except: &[&str]) -> bool {
    let except = except.iter().map(|path| format!(":!{path}"));
    run(git(dir).args(["--no-optional-locks", "status", "--porcelain", "--", "."]).args(except))
        .is_ok_and(|status| !status.is_empty())
}

/// A file, from `dir`, as a commit has it.
pub fn show(dir: &Path, revision: &str, path: &RelPath) -> io::Result<Vec<u8>> {
    output(git(dir).args(["cat-file", "--end-of-options", "blob", &format!("{revision}:./{path}")]))
}

/// The lines that a file in `dir` has gained and lost, on every branch and in every stash.
pub fn patches(dir: &Path, file: &str) -> io::Result<Vec<u8>> {
    const MOST_COMMITS: &str = "--max-count=2000";
    let mut log = git(dir);
    // In a partial clone, git would otherwise go to the network for each old version.
    log.env("GIT_NO_LAZY_FETCH", "1")
        .args(["--no-optional-locks", "log", "--all", "--reflog", "--full-history", MOST_COMMITS])
        .args(["--format=", "--patch", "-m", "--root", "--unified=0", "--text", "--no-color"])
        .args(["--no-ext-diff", "--no-textconv", "--no-show-signature", "--", file]);
    Ok(log.output()?.stdout)
}

/// What has changed at or under `path` since a commit, or else the last one, by paths from `dir`.
pub fn changes(dir: &Path, since: Option<&str>, path: &RelPath) -> io::Result<Vec<Changed>> {
    const LARGEST_COUNTED: u64 = 1 << 20;
    let ask = |words: &[&str]| {
        run(git(dir).args(["--no-optional-locks", "--literal-pathspecs"]).args(words).args([
            "-z",
            "--",
            &path.to_string(),
        ]))
    };
    let untracked = ask(&["ls-files", "--others", "--exclude-standard"])?;
    let base = since
        .map(|revision| commit(dir, revision))
        .transpose()?
        .or_else(|| head(dir))
        .unwrap_or("--cached".into());
    let counted = ask(&[
        "diff",
        "--numstat",
        "--relative",
        "--no-renames",
        "--no-ext-diff",
        "--no-textconv",
        &base,
    ])?;
    let tracked = counted.split_terminator('\0').filter_map(|record| {
        let (added, rest) = record.split_once('\t')?;
        let (removed, file) = rest.split_once('\t')?;
        Some(Changed {
            file: file.into(),
            added: added.parse().unwrap_or(0),
            removed: removed.parse().unwrap_or(0),
            untracked: false,
        })
    });
    let new = untracked.split_terminator('\0').map(|file| {
        let is_small = dir
            .join(file)
            .symlink_metadata()
            .is_ok_and(|found| found.is_file() && found.len() <= LARGEST_COUNTED);
        let text = is_small
            .then(|| std::fs::read_to_string(dir.join(file)).ok())
            .flatten()
            .unwrap_or_default();
        Changed { file: file.into(), added: text.lines().count(), removed: 0, untracked: true }
    });
    Ok(tracked.chain(new).collect())
}

/// Some or all of a commit's files, in a scratch folder.
pub struct Export {
    /// What corresponds to the folder that was asked about.
    pub root: PathBuf,
    /// The files and folders in that which were left out, by their paths from it.
    pub left_out: BTreeSet<RelPath>,
}

/// Writes a commit's files under `scratch`: all, or those in `dir` that are `wanted`.
pub fn export(
    dir: &Path,
    revision: &str,
    scratch: &Path,
    wanted: Option<&dyn Fn(&RelPath) -> bool>,
) -> io::Result<Export> {
    let commit = commit(dir, revision)?;
    let (top, prefix) = (
        run(git(dir).args(["rev-parse", "--show-toplevel"]))?,
        run(git(dir).args(["rev-parse", "--show-prefix"]))?,
    );
    let (files, mut left_out) = (scratch.join("files"), BTreeSet::new());
    let mut chosen = None;
    if let Some(wanted) = wanted {
        let mut list = String::new();
        let all = output(git(dir).args(["ls-tree", "-r", "-z", "--name-only", &commit]))?;
        for path in String::from_utf8_lossy(&all).split_terminator('\0').filter_map(RelPath::new) {
            if wanted(&path) {
                list += &format!("{prefix}{path}\0");
            } else {
                left_out.extend(path.ancestors().chain([path.clone()]));
            }
        }
        std::fs::write(scratch.join("list"), list)?;
        chosen = Some(File::open(scratch.join("list"))?);
    }
    check_out(Path::new(&top), &commit, &scratch.join("index"), &files, chosen)?;
    Ok(Export { root: files.join(prefix), left_out })
}

/// Fetches one revision, writes its files to `files`, and gives its commit.
pub fn fetch(
    project: &Path,
    url: &str,
    revision: &str,
    scratch: &Path,
    files: &Path,
) -> io::Result<String> {
    let repository = scratch.join("repository");
    // `ext::` would run a command that a cloned kf.yaml names.
    run(git(project)
        .args(["-c", "protocol.ext.allow=never", "clone", "--quiet", "--bare", "--", url])
        .arg(&repository))?;
    let commit = commit(&repository, revision)?;
    check_out(&repository, &commit, &scratch.join("index"), files, None)?;
    Ok(commit)
}

/// Through an index of its own, so that the repository's is not touched. `chosen` lists the paths
/// to write, if not all are wanted.
fn check_out(
    repository: &Path,
    commit: &str,
    index: &Path,
    files: &Path,
    chosen: Option<File>,
) -> io::Result<()> {
    std::fs::create_dir_all(files)?;
    let with_index = || {
        let mut git = git(repository);
        git.env("GIT_INDEX_FILE", index)
            .args(["-c", "core.autocrlf=false", "-c", "core.eol=lf", "--work-tree"])
            .arg(files);
        git
    };
    run(with_index().args(["read-tree", commit]))?;
    match chosen {
        Some(list) => run(with_index().args(["checkout-index", "-z", "--stdin"]).stdin(list))?,
        None => run(with_index().args(["checkout-index", "--all"]))?,
    };
    Ok(())
}

fn git(dir: &Path) -> Command {
    let mut git = Command::new("git");
    // Inside a git hook, these would point every command at the repository being committed to.
    git.current_dir(dir)
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .env_remove("GIT_WORK_TREE")
        .stdin(Stdio::null());
    git
}

fn commit(dir: &Path, revision: &str) -> io::Result<String> {
    run(git(dir).args([
        "rev-parse",
        "--verify",
        "--end-of-options",
        &format!("{revision}^{{commit}}"),
    ]))
}

fn run(git: &mut Command) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&output(git)?).trim().to_owned())
}

fn output(git: &mut Command) -> io::Result<Vec<u8>> {
    let output = git.output()?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim()))
    }
}
