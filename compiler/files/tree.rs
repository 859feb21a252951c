//! Reads sources from the project's folder, from packs outside it, and from the built-in files.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::path::is_drive;
use super::{GitView, LOCAL_DIR, RelPath, Stamp, builtin, normalise, real_path};

/// Reads files by project-relative path, and never one that lies outside the project.
///
/// The built-in files appear under `@builtin`, and each mounted folder under `@NAME`.
pub struct Tree {
    root: PathBuf,
    mounts: Vec<Mount>,
    /// Each path that has led through a link so far.
    linked: Mutex<Vec<LinkedPath>>,
    /// The target of each broken link that has been met so far.
    dangling: Arc<Mutex<Vec<PathBuf>>>,
    pub ignored: Arc<GitView>,
    /// These are read as if they had been written, in place of whatever is on the disk.
    pub drafts: DraftFiles,
    /// Paths that a partial copy of a commit lacks. They count as existing, but cannot be read.
    pub left_out: Arc<BTreeSet<RelPath>>,
}

/// A folder outside the project that kf.yaml names.
struct Mount {
    /// Where it appears in the tree.
    at: RelPath,
    real: PathBuf,
}

/// Files that a command is about to write, held in memory so that it can try them first.
pub type DraftFiles = Arc<BTreeMap<RelPath, DraftFile>>;

/// The content of a file that is not yet written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DraftFile {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// A file that is known to lie inside the tree.
#[derive(Clone, Debug)]
pub struct TreeEntry {
    pub path: RelPath,
    /// Built-in files have none.
    pub stamp: Option<Stamp>,
}

/// A path that has led through a link.
#[derive(Clone)]
pub struct LinkedPath {
    pub path: RelPath,
    pub real: PathBuf,
}

/// Why a path in the tree cannot be read.
#[derive(Debug)]
pub enum FileError {
    Missing,
    /// It is, or lies behind, a link that leaves the project.
    Outside,
    /// It is a link to a folder that holds it.
    Loop,
    /// Its name is not valid on every system.
    BadName,
    /// It is larger than this many bytes.
    TooLarge(u64),
    Io(io::Error),
}

/// A file or folder that a walk met and could not read.
#[derive(Debug)]
pub struct Unreadable {
    pub path: RelPath,
    pub error: FileError,
}

/// One result of a walk.
type WalkItem = Result<TreeEntry, Unreadable>;

impl Tree {
    pub fn new(root: &Path) -> io::Result<Self> {
        let root = dunce::canonicalize(root)?;
        Ok(Self {
            ignored: Arc::new(GitView::new(&root)),
            root,
            mounts: Vec::new(),
            linked: Mutex::default(),
            dangling: Arc::default(),
            drafts: DraftFiles::default(),
            left_out: Arc::default(),
        })
    }

    /// A copy that has no mounts, and has not yet followed any link.
    pub fn afresh(&self) -> Self {
        Self {
            root: self.root.clone(),
            mounts: Vec::new(),
            linked: Mutex::default(),
            dangling: self.dangling.clone(),
            ignored: self.ignored.clone(),
            drafts: self.drafts.clone(),
            left_out: self.left_out.clone(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Makes `folder` readable through the tree, and returns the path at which it appears.
    pub fn mount(&mut self, folder: &Path) -> io::Result<RelPath> {
        let real = dunce::canonicalize(self.root.join(folder))?;
        // Fetched packs lie inside the project, but under `.kf`, which is otherwise closed.
        if let Some(inside) = RelPath::below(&self.root, &real)
            && inside.parts().next() != Some(LOCAL_DIR)
        {
            return Ok(inside);
        }
        if let Some(mount) = self.mounts.iter().find(|mount| mount.real == real) {
            return Ok(mount.at.clone());
        }

        let mut name = format!("@{}", real.file_name().unwrap_or_default().to_string_lossy());
        // Two packs may have folders of the same name.
        while self.is_mounted(&RelPath::default().child(&name)) {
            name.push('+');
        }
        let at = RelPath::default().child(&name);
        self.mounts.push(Mount { at: at.clone(), real });
        Ok(at)
    }

    /// Whether `path` is built in or belongs to an outside pack.
    pub fn is_mounted(&self, path: &RelPath) -> bool {
        builtin::holds(path) || self.mounts.iter().any(|mount| path.is_within(&mount.at))
    }

    /// Where `path` is on the disk. Links are neither resolved nor checked.
    pub fn on_disk(&self, path: &RelPath) -> PathBuf {
        for mount in &self.mounts {
            if let Some(rest) = path.after(&mount.at) {
                return mount.real.join(rest);
            }
        }
        path.under(&self.root)
    }

    /// Where to write the file `path`, provided that no link on the way leaves the project.
    pub fn writable(&self, path: &RelPath) -> Result<PathBuf, FileError> {
        let real = real_path(&path.under(&self.root));
        if real.starts_with(&self.root) { Ok(real) } else { Err(FileError::Outside) }
    }

    /// Whether there is a file or a folder at `path`.
    pub fn exists(&self, path: &RelPath) -> bool {
        if builtin::holds(path) {
            return builtin::files_under(path).next().is_some();
        }
        self.drafts_under(path).next().is_some()
            || self.left_out.contains(path)
            || self.on_disk(path).exists()
    }

    /// The file at `path`. A folder counts as missing.
    pub fn find(&self, path: &RelPath) -> Result<TreeEntry, FileError> {
        if builtin::holds(path) {
            builtin::read(path).ok_or(FileError::Missing)?;
            return Ok(TreeEntry { path: path.clone(), stamp: None });
        }
        if let Some(draft) = self.drafts.get(path) {
            return Ok(draft.entry(path));
        }
        let metadata = fs::metadata(self.resolve_inside(path)?)?;
        if !metadata.is_file() {
            return Err(FileError::Missing);
        }
        Ok(TreeEntry { path: path.clone(), stamp: Some(Stamp::of(&metadata)) })
    }

    /// Reads a file of at most `limit` bytes.
    pub fn read(&self, entry: &TreeEntry, limit: u64) -> Result<Vec<u8>, FileError> {
        let Some(stamp) = entry.stamp else {
            return builtin::read(&entry.path).map(Vec::from).ok_or(FileError::Missing);
        };
        if stamp.size > limit {
            return Err(FileError::TooLarge(limit));
        }
        if let Some(draft) = self.drafts.get(&entry.path) {
            return Ok(draft.bytes.clone());
        }
        // The spare byte lets `read_to_end` find the end without growing the buffer.
        let mut bytes = Vec::with_capacity(stamp.size as usize + 1);
        fs::File::open(self.on_disk(&entry.path))?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The file at `path`, or else every file under it.
    pub fn entries_at(&self, path: &RelPath) -> Vec<WalkItem> {
        match self.find(path) {
            Ok(entry) => vec![Ok(entry)],
            Err(_) => self.walk(path),
        }
    }

    /// Every file under `folder` but editors' litter, depth first and by name.
    ///
    /// A missing folder counts as empty.
    pub fn walk(&self, folder: &RelPath) -> Vec<WalkItem> {
        if builtin::holds(folder) {
            let paths = builtin::files_under(folder);
            return paths.map(|path| Ok(TreeEntry { path, stamp: None })).collect();
        }

        let mut items = match self.resolve_inside(folder) {
            Ok(real) => self.walk_folder(folder, &real, &[]),
            Err(FileError::Missing) => Vec::new(),
            Err(error) => unreadable(folder, error),
        };
        if self.drafts_under(folder).next().is_some() {
            items.retain(|item| !self.drafts.contains_key(path_of(item)));
            items.extend(self.drafts_under(folder).map(Ok));
            items.sort_by(|a, b| path_of(a).parts().cmp(path_of(b).parts()));
        }
        items
    }

    /// Each path that has led through a link so far.
    pub fn linked_paths(&self) -> Vec<LinkedPath> {
        self.linked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The target of each broken link that has been met so far.
    pub fn dangling(&self) -> Vec<PathBuf> {
        self.dangling.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn drafts_under(&self, folder: &RelPath) -> impl Iterator<Item = TreeEntry> {
        // Paths sort as strings, so `a-b` falls between `a` and `a/b` and has to be filtered out.
        self.drafts
            .range(folder.clone()..)
            .take_while(|(path, _)| path.as_str().starts_with(folder.as_str()))
            .filter(|(path, _)| path.is_within(folder))
            .map(|(path, draft)| draft.entry(path))
    }

    /// `real` is where `folder` is on the disk. `link_folders` holds the folder of each link that
    /// was followed to get there, so that a loop can be seen.
    fn walk_folder(&self, folder: &RelPath, real: &Path, link_folders: &[&Path]) -> Vec<WalkItem> {
        // Most folders hold one skill, which is too little work to share among threads.
        const MIN_PARALLEL_CHILDREN: usize = 16;

        let children = match sorted_children(real) {
            Ok(children) => children,
            Err(error) => return unreadable(folder, error.into()),
        };
        let visit = |child: &DirEntry| {
            let name = child.file_name();
            let path = folder.child(&name.to_string_lossy());
            if is_litter(path.name()) {
                return Vec::new();
            }
            if !is_portable(&name) {
                return unreadable(&path, FileError::BadName);
            }
            self.walk_child(&path, child, real, link_folders)
                .unwrap_or_else(|error| unreadable(&path, error))
        };
        if children.len() < MIN_PARALLEL_CHILDREN {
            children.iter().flat_map(visit).collect()
        } else {
            children.par_iter().flat_map_iter(visit).collect()
        }
    }

    fn walk_child(
        &self,
        path: &RelPath,
        child: &DirEntry,
        real_parent: &Path,
        link_folders: &[&Path],
    ) -> Result<Vec<WalkItem>, FileError> {
        let kind = child.file_type()?;
        if kind.is_dir() {
            Ok(self.walk_folder(path, &child.path(), link_folders))
        } else if kind.is_file() {
            let stamp = Stamp::of(&child.metadata()?);
            Ok(vec![Ok(TreeEntry { path: path.clone(), stamp: Some(stamp) })])
        } else if kind.is_symlink() {
            self.walk_link(path, &[link_folders, &[real_parent]].concat())
        } else {
            // A pipe, a socket or a device.
            Ok(Vec::new())
        }
    }

    fn walk_link(
        &self,
        link: &RelPath,
        link_folders: &[&Path],
    ) -> Result<Vec<WalkItem>, FileError> {
        let real = self.resolve_inside(link)?;
        if !real.is_dir() {
            return Ok(vec![Ok(self.find(link)?)]);
        }
        if link_folders.iter().any(|folder| folder.starts_with(&real)) {
            return Err(FileError::Loop);
        }
        Ok(self.walk_folder(link, &real, link_folders))
    }

    /// Where `path` really is, once links are resolved, provided that is still in the tree.
    fn resolve_inside(&self, path: &RelPath) -> Result<PathBuf, FileError> {
        let named = self.on_disk(path);
        let real = dunce::canonicalize(&named).inspect_err(|_| self.record_if_dangling(&named))?;

        // Mounts come first, since a fetched pack also lies under the project's `.kf`.
        // A link in a pack from outside must not pull in the project's files.
        let project = (!self.is_mounted(path)).then_some(&self.root);
        let mut roots = self.mounts.iter().map(|mount| &mount.real).chain(project);
        let Some(inside) = roots.find_map(|root| real.strip_prefix(root).ok()) else {
            return Err(FileError::Outside);
        };
        // These two hold credentials and transcripts, and are no part of what was cloned.
        if inside.iter().any(|part| part.eq_ignore_ascii_case(".git") || part == LOCAL_DIR) {
            return Err(FileError::Outside);
        }

        if real != named {
            let linked = LinkedPath { path: path.clone(), real: real.clone() };
            self.linked.lock().unwrap_or_else(PoisonError::into_inner).push(linked);
        }
        Ok(real)
    }

    fn record_if_dangling(&self, path: &Path) {
        if let Ok(target) = fs::read_link(path)
            && let Some(folder) = path.parent()
        {
            let target = normalise(&folder.join(target));
            self.dangling.lock().unwrap_or_else(PoisonError::into_inner).push(target);
        }
    }
}

impl DraftFile {
    /// A file that is not executable.
    pub fn plain(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), executable: false }
    }

    fn entry(&self, path: &RelPath) -> TreeEntry {
        let stamp = Stamp::unwritten(self.bytes.len(), self.executable);
        TreeEntry { path: path.clone(), stamp: Some(stamp) }
    }
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Io(error),
        }
    }
}

fn unreadable(path: &RelPath, error: FileError) -> Vec<WalkItem> {
    vec![Err(Unreadable { path: path.clone(), error })]
}

fn path_of(item: &WalkItem) -> &RelPath {
    match item {
        Ok(entry) => &entry.path,
        Err(unreadable) => &unreadable.path,
    }
}

fn sorted_children(folder: &Path) -> io::Result<Vec<DirEntry>> {
    let mut children = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    children.sort_by_cached_key(DirEntry::file_name);
    Ok(children)
}

/// Whether a name can go into a manifest and mean the same on every system.
fn is_portable(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| !name.contains(['\\', '\n']) && !is_drive(name))
}

/// What editors, file managers and tools leave beside the files that people write.
fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 7] =
        [".git", LOCAL_DIR, ".DS_Store", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"];
    const STARTS: [&str; 4] = [".#", "._", "~$", ".~lock."];
    const ENDS: [&str; 7] = ["~", ".swp", ".swo", ".swx", ".orig", ".kf-tmp", ":Zone.Identifier"];
    NAMES.contains(&name)
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || (name.starts_with('#') && name.ends_with('#'))
}
