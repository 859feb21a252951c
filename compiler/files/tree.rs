//! The one way to the sources: the project's folder, outside packs and the built-in files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::path::is_drive;
use super::{Ignored, LOCAL_DIR, RelPath, Stamp, builtin, normalise, real_path};

/// Reads files by project-relative path, and never one that lies outside the project.
pub struct Tree {
    root: PathBuf,
    /// Folders elsewhere that kf.yaml names, and the paths at which they appear.
    mounts: Vec<(RelPath, PathBuf)>,
    /// The paths that have led through a link, each with its real place.
    linked: Mutex<Vec<(RelPath, PathBuf)>>,
    dangling: Arc<Mutex<Vec<PathBuf>>>,
    pub ignored: Arc<Ignored>,
    /// These count as written, over whatever is on the disk.
    pub drafts: Drafts,
    /// These count as there, though they cannot be read. A partial copy of a commit lacks them.
    pub left_out: Arc<BTreeSet<RelPath>>,
}

/// Files that a command is about to write, so that it can try them first.
pub type Drafts = Arc<BTreeMap<RelPath, File>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// A file that is known to lie inside the tree.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: RelPath,
    /// Built-in files have none.
    pub stamp: Option<Stamp>,
}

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

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Io(error),
        }
    }
}

type Found = Result<Entry, (RelPath, FileError)>;

/// A file or folder that a walk met and could not read.
#[allow(dead_code)]
#[derive(Debug)]
pub struct Unreadable {
    pub path: RelPath,
    pub error: FileError,
}

#[allow(dead_code)]
pub trait HasPath {
    fn path(&self) -> &RelPath;
}

impl HasPath for (RelPath, FileError) {
    fn path(&self) -> &RelPath {
        &self.0
    }
}

/// A path that has led through a link.
#[allow(dead_code)]
#[derive(Clone)]
pub struct LinkedPath {
    pub path: RelPath,
    pub real: PathBuf,
}

impl Tree {
    pub fn new(root: &Path) -> io::Result<Self> {
        let root = dunce::canonicalize(root)?;
        Ok(Self {
            ignored: Arc::new(Ignored::new(&root)),
            drafts: Drafts::default(),
            dangling: Arc::default(),
            left_out: Arc::default(),
            root,
            mounts: Vec::new(),
            linked: Mutex::default(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Makes `folder` reachable, and returns its path in the tree.
    pub fn mount(&mut self, folder: &Path) -> io::Result<RelPath> {
        let real = dunce::canonicalize(self.root.join(folder))?;
        if let Some(inside) = RelPath::below(&self.root, &real)
            .filter(|inside| inside.parts().next() != Some(LOCAL_DIR))
        {
            return Ok(inside);
        }
        if let Some((at, _)) = self.mounts.iter().find(|(_, mounted)| *mounted == real) {
            return Ok(at.clone());
        }
        let mut name = format!("@{}", real.file_name().unwrap_or_default().to_string_lossy());
        while self.is_mounted(&RelPath::default().child(&name)) {
            name.push('+');
        }
        let at = RelPath::default().child(&name);
        self.mounts.push((at.clone(), real));
        Ok(at)
    }

    /// Whether `path` is built in or belongs to an outside pack.
    pub fn is_mounted(&self, path: &RelPath) -> bool {
        builtin::holds(path) || self.mounts.iter().any(|(at, _)| path.is_within(at))
    }

    pub fn on_disk(&self, path: &RelPath) -> PathBuf {
        match self.mounts.iter().find_map(|(at, real)| Some(real.join(path.after(at)?))) {
            Some(mounted) => mounted,
            None => path.under(&self.root),
        }
    }

    /// The project's own folder, with no memory of the links that this tree has followed.
    pub fn afresh(&self) -> Self {
        Self {
            root: self.root.clone(),
            mounts: Vec::new(),
            linked: Mutex::default(),
            ignored: self.ignored.clone(),
            drafts: self.drafts.clone(),
            dangling: self.dangling.clone(),
            left_out: self.left_out.clone(),
        }
    }

    #[allow(dead_code)]
    pub fn linked_paths(&self) -> Vec<LinkedPath> {
        self.linked().into_iter().map(|(path, real)| LinkedPath { path, real }).collect()
    }

    /// The file at `path`, or else every file under it.
    #[allow(dead_code)]
    pub fn entries_at(&self, path: &RelPath) -> Vec<Result<Entry, Unreadable>> {
        match self.find(path) {
            Ok(entry) => vec![Ok(entry)],
            Err(_) => self
                .walk(path)
                .into_iter()
                .map(|found| found.map_err(|(path, error)| Unreadable { path, error }))
                .collect(),
        }
    }

    pub fn linked(&self) -> Vec<(RelPath, PathBuf)> {
        self.linked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn exists(&self, path: &RelPath) -> bool {
        if builtin::holds(path) {
            return builtin::files_under(path).next().is_some();
        }
        self.drafts_under(path).next().is_some()
            || self.left_out.contains(path)
            || self.on_disk(path).exists()
    }

    pub fn find(&self, path: &RelPath) -> Result<Entry, FileError> {
        if builtin::holds(path) {
            builtin::read(path).ok_or(FileError::Missing)?;
            return Ok(Entry { path: path.clone(), stamp: None });
        }
        if let Some(file) = self.drafts.get(path) {
            return Ok(file.entry(path));
        }
        let metadata = fs::metadata(self.confine(path)?)?;
        if !metadata.is_file() {
            return Err(FileError::Missing);
        }
        Ok(Entry { path: path.clone(), stamp: Some(Stamp::of(&metadata)) })
    }

    /// Where to create a file, provided that its links lead nowhere out of the project.
    pub fn writable(&self, path: &RelPath) -> Result<PathBuf, FileError> {
        let real = real_path(&path.under(&self.root));
        if real.starts_with(&self.root) { Ok(real) } else { Err(FileError::Outside) }
    }

    pub fn read(&self, entry: &Entry, limit: u64) -> Result<Vec<u8>, FileError> {
        let Some(stamp) = entry.stamp else {
            return builtin::read(&entry.path).map(Vec::from).ok_or(FileError::Missing);
        };
        if stamp.size > limit {
            return Err(FileError::TooLarge(limit));
        }
        if let Some(file) = self.drafts.get(&entry.path) {
            return Ok(file.bytes.clone());
        }
        let mut bytes = Vec::with_capacity(stamp.size as usize + 1);
        fs::File::open(self.on_disk(&entry.path))?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Every file under `folder` but editor litter, each folder's by name. A missing folder is empty.
    pub fn walk(&self, folder: &RelPath) -> Vec<Found> {
        if builtin::holds(folder) {
            return builtin::files_under(folder)
                .map(|path| Ok(Entry { path, stamp: None }))
                .collect();
        }
        let mut found = match self.confine(folder) {
            Ok(real) => self.walk_below(folder, &real, &[]),
            Err(FileError::Missing) => Vec::new(),
            Err(error) => vec![Err((folder.clone(), error))],
        };
        if self.drafts_under(folder).next().is_some() {
            found.retain(|found| !self.drafts.contains_key(path_of(found)));
            found.extend(self.drafts_under(folder).map(Ok));
            found.sort_by(|a, b| path_of(a).parts().cmp(path_of(b).parts()));
        }
        found
    }

    fn drafts_under(&self, path: &RelPath) -> impl Iterator<Item = Entry> {
        let from_here = self.drafts.range(path.clone()..);
        let near = from_here.take_while(|(draft, _)| draft.as_str().starts_with(path.as_str()));
        near.filter(|(draft, _)| draft.is_within(path)).map(|(draft, file)| file.entry(draft))
    }

    /// `followed` holds the folders from which links were followed to get here.
    fn walk_below(&self, folder: &RelPath, real: &Path, followed: &[&Path]) -> Vec<Found> {
        let mut children = match fs::read_dir(real).and_then(Iterator::collect::<Result<Vec<_>, _>>)
        {
            Ok(children) => children,
            Err(error) => return vec![Err((folder.clone(), error.into()))],
        };
        children.sort_by_cached_key(DirEntry::file_name);
        let visit = |child: &DirEntry| {
            let name = child.file_name();
            let path = folder.child(&name.to_string_lossy());
            if is_litter(path.name()) {
                return Vec::new();
            }
            if name.to_str().is_none_or(|name| name.contains(['\\', '\n']) || is_drive(name)) {
                return vec![Err((path, FileError::BadName))];
            }
            self.visit(&path, child, real, followed)
                .unwrap_or_else(|error| vec![Err((path, error))])
        };
        // Most folders hold one skill, which is not worth a task of its own.
        if children.len() < 16 {
            return children.iter().flat_map(visit).collect();
        }
        children.par_iter().flat_map_iter(visit).collect()
    }

    fn visit(
        &self,
        path: &RelPath,
        child: &DirEntry,
        here: &Path,
        followed: &[&Path],
    ) -> Result<Vec<Found>, FileError> {
        let kind = child.file_type()?;
        if kind.is_dir() {
            return Ok(self.walk_below(path, &child.path(), followed));
        }
        if kind.is_file() {
            return Ok(vec![Ok(Entry {
                path: path.clone(),
                stamp: Some(Stamp::of(&child.metadata()?)),
            })]);
        }
        if !kind.is_symlink() {
            return Ok(Vec::new());
        }
        let real = self.confine(path)?;
        if !real.is_dir() {
            return Ok(vec![Ok(self.find(path)?)]);
        }
        let followed = [followed, &[here]].concat();
        if followed.iter().any(|folder| folder.starts_with(&real)) {
            return Err(FileError::Loop);
        }
        Ok(self.walk_below(path, &real, &followed))
    }

    fn note_dangling(&self, path: &Path) {
        if let (Ok(target), Some(folder)) = (fs::read_link(path), path.parent()) {
            let target = normalise(&folder.join(target));
            self.dangling.lock().unwrap_or_else(PoisonError::into_inner).push(target);
        }
    }

    /// Where the links lead that have so far led to nothing.
    pub fn dangling(&self) -> Vec<PathBuf> {
        self.dangling.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Where `path` really is, once links are resolved, provided that is still in the tree.
    fn confine(&self, path: &RelPath) -> Result<PathBuf, FileError> {
        let named = self.on_disk(path);
        let real = dunce::canonicalize(&named).inspect_err(|_| self.note_dangling(&named))?;
        let mut roots = self.mounts.iter().map(|(_, real)| real).chain([&self.root]);
        let inside =
            roots.find_map(|root| real.strip_prefix(root).ok()).ok_or(FileError::Outside)?;
        // These two hold credentials and transcripts, and are no part of what was cloned.
        if inside.iter().any(|part| part.eq_ignore_ascii_case(".git") || part == LOCAL_DIR) {
            return Err(FileError::Outside);
        }
        if real != named {
            self.linked
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((path.clone(), real.clone()));
        }
        Ok(real)
    }
}

impl File {
    pub fn plain(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), executable: false }
    }

    fn entry(&self, path: &RelPath) -> Entry {
        let stamp = Stamp::unwritten(self.bytes.len(), self.executable);
        Entry { path: path.clone(), stamp: Some(stamp) }
    }
}

fn path_of(found: &Found) -> &RelPath {
    match found {
        Ok(entry) => &entry.path,
        Err((path, _)) => path,
    }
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
