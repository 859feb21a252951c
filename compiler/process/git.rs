//! Runs git, to read a repository's commits and its uncommitted changes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Serialize;

use crate::files::RelPath;

/// A file that differs from a commit, with the number of lines that it has gained and lost.
#[derive(Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Changed {
    pub file: String,
    pub added: usize,
    pub removed: usize,
    pub untracked: bool,
}

/// Some or all of a commit's files, in a scratch folder.
pub struct Export {
    /// The copy of the folder that was asked for.
    pub root: PathBuf,
    /// The files that were not copied, and their folders, relative to `root`.
    pub left_out: BTreeSet<RelPath>,
}

/// The short name of the commit that is checked out. `None` if there is none, or no repository.
pub fn head(dir: &Path) -> Option<String> {
    stdout_text(git(dir).args(["rev-parse", "--short", "--verify", "--quiet", "HEAD"])).ok()
}

/// Makes `dir` the top of a new, empty repository.
pub fn init(dir: &Path) -> io::Result<()> {
    stdout_bytes(git(dir).args(["init", "--quiet", "--template="])).map(drop)
}

/// Whether anything in `dir` is uncommitted, apart from the paths in `except`.
pub fn has_changes(dir: &Path, except: &[&str]) -> bool {
    let mut status = git(dir);
    status.args(["--no-optional-locks", "status", "--porcelain", "--", "."]);
    status.args(except.iter().map(|path| format!(":!{path}")));
    stdout_text(&mut status).is_ok_and(|status| !status.is_empty())
}

/// A file's content at a revision. `path` is relative to `dir`.
pub fn show(dir: &Path, revision: &str, path: &RelPath) -> io::Result<Vec<u8>> {
    let object = format!("{revision}:./{path}");
    stdout_bytes(git(dir).args(["cat-file", "--end-of-options", "blob", &object]))
}

/// The files at or under `path` that differ from the revision `since`, or else from HEAD.
///
/// All paths are relative to `dir`.
pub fn changes(dir: &Path, since: Option<&str>, path: &RelPath) -> io::Result<Vec<Changed>> {
    let untracked = list_under(dir, path, &["ls-files", "--others", "--exclude-standard"])?;
    let base = match since {
        Some(revision) => resolve_commit(git(dir), revision)?,
        // Before the first commit, all that is staged counts as new.
        None => head(dir).unwrap_or_else(|| "--cached".into()),
    };
    let diff = [
        "diff",
        "--numstat",
        "--relative",
        "--no-renames",
        "--no-ext-diff",
        "--no-textconv",
        &base,
    ];
    let tracked = list_under(dir, path, &diff)?;

    let mut changes: Vec<_> = tracked.split_terminator('\0').filter_map(parse_numstat).collect();
    changes.extend(untracked.split_terminator('\0').map(|file| untracked_change(dir, file)));
    Ok(changes)
}

/// Runs a subcommand on `path`, and has it end each record with a NUL.
fn list_under(dir: &Path, path: &RelPath, subcommand: &[&str]) -> io::Result<String> {
    let mut list = git(dir);
    list.args(["--no-optional-locks", "--literal-pathspecs"]).args(subcommand);
    stdout_text(list.args(["-z", "--", &path.to_string()]))
}

/// Reads `ADDED<tab>REMOVED<tab>FILE`. A binary file has `-` for both numbers.
fn parse_numstat(record: &str) -> Option<Changed> {
    let (added, rest) = record.split_once('\t')?;
    let (removed, file) = rest.split_once('\t')?;
    Some(Changed {
        file: file.into(),
        added: added.parse().unwrap_or(0),
        removed: removed.parse().unwrap_or(0),
        untracked: false,
    })
}

/// All its lines count as added. A large or binary file counts as having none.
fn untracked_change(dir: &Path, file: &str) -> Changed {
    const MAX_COUNTED_BYTES: u64 = 1 << 20;
    let path = dir.join(file);
    let is_small = path
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_COUNTED_BYTES);
    let added =
        if is_small { fs::read_to_string(path).map_or(0, |text| text.lines().count()) } else { 0 };
    Changed { file: file.into(), added, removed: 0, untracked: true }
}

/// Writes a revision's files under `scratch`: all of them, or those in `dir` that are `wanted`.
pub fn export(
    dir: &Path,
    revision: &str,
    scratch: &Path,
    wanted: Option<&dyn Fn(&RelPath) -> bool>,
) -> io::Result<Export> {
    let commit = resolve_commit(git(dir), revision)?;
    let top = stdout_text(git(dir).args(["rev-parse", "--show-toplevel"]))?;
    let prefix = stdout_text(git(dir).args(["rev-parse", "--show-prefix"]))?;

    let mut left_out = BTreeSet::new();
    let mut path_list = None;
    if let Some(wanted) = wanted {
        let mut list = String::new();
        for path in files_in_commit(dir, &commit)? {
            if wanted(&path) {
                list += &format!("{prefix}{path}\0");
            } else {
                left_out.extend(path.ancestors());
                left_out.insert(path);
            }
        }
        let list_file = scratch.join("list");
        fs::write(&list_file, list)?;
        path_list = Some(File::open(list_file)?);
    }

    let files = scratch.join("files");
    check_out(&|| git(Path::new(&top)), &commit, scratch, &files, path_list)?;
    Ok(Export { root: files.join(prefix), left_out })
}

/// The commit's files under `dir`, with paths relative to it.
fn files_in_commit(dir: &Path, commit: &str) -> io::Result<Vec<RelPath>> {
    let names = stdout_bytes(git(dir).args(["ls-tree", "-r", "-z", "--name-only", commit]))?;
    Ok(String::from_utf8_lossy(&names).split_terminator('\0').filter_map(RelPath::new).collect())
}

/// Writes a commit's files to `destination`: all of them, or those that `path_list` names.
///
/// It keeps its own index in `scratch`, so that the repository's is not touched.
pub(super) fn check_out(
    git_in_repository: &dyn Fn() -> Command,
    commit: &str,
    scratch: &Path,
    destination: &Path,
    path_list: Option<File>,
) -> io::Result<()> {
    fs::create_dir_all(destination)?;
    let scratch_git = || {
        let mut git = git_in_repository();
        // The bytes must be the same on every system, since a pack is pinned by their hash.
        git.env("GIT_INDEX_FILE", scratch.join("index"))
            .args(["-c", "core.autocrlf=false", "-c", "core.eol=lf", "--work-tree"])
            .arg(destination);
        git
    };

    stdout_bytes(scratch_git().args(["read-tree", commit]))?;
    let mut checkout = scratch_git();
    match path_list {
        Some(list) => checkout.args(["checkout-index", "-z", "--stdin"]).stdin(list),
        None => checkout.args(["checkout-index", "--all"]),
    };
    stdout_bytes(&mut checkout)?;
    Ok(())
}

/// The full hash of the commit that `revision` names.
pub(super) fn resolve_commit(mut git: Command, revision: &str) -> io::Result<String> {
    let commit = format!("{revision}^{{commit}}");
    stdout_text(git.args(["rev-parse", "--verify", "--end-of-options", &commit]))
}

pub(super) fn git(dir: &Path) -> Command {
    let mut git = Command::new("git");
    // Inside a git hook, these would point every command at the repository being committed to.
    git.current_dir(dir)
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .env_remove("GIT_WORK_TREE")
        .stdin(Stdio::null());
    git
}

/// As [`stdout_bytes`], without white space at either end.
pub(super) fn stdout_text(git: &mut Command) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&stdout_bytes(git)?).trim().to_owned())
}

/// Runs git. If it fails, what it printed to stderr becomes the error.
pub(super) fn stdout_bytes(git: &mut Command) -> io::Result<Vec<u8>> {
    let output = git.output()?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim()))
    }
}
