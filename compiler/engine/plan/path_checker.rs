//! Decides, with links resolved, whether kfc may write or delete at a path.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::disk::{Disk, OnDisk};
use super::wanted::Wanted;
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::engine::ownership::manifest;
use crate::files::{LOCAL_DIR, RelPath, fold_case};

/// Paths come from sources, bindings and the manifest, any of which may have come with a clone.
/// Names are compared in lower case, since the file system may ignore case.
pub struct PathChecker<'a> {
    wanted: &'a Wanted<'a>,
    disk: &'a dyn Disk,
    /// The sources that lie in the output folder, in lower case.
    sources: Vec<RelPath>,
    /// So that each folder is looked at once.
    folders: HashMap<RelPath, ResolvedFolder>,
    /// The real paths of the files that were reached through links so far.
    reached: HashSet<RelPath>,
}

#[derive(Clone)]
struct ResolvedFolder {
    real: RelPath,
    state: FolderState,
    /// The first link on the way to it.
    link: Option<RelPath>,
}

#[derive(Clone, PartialEq)]
enum FolderState {
    Exists,
    Missing,
    /// This file stands where a folder is needed.
    Blocked(RelPath),
    /// A link on the way leads to no folder within the output folder.
    Outside,
}

impl<'a> PathChecker<'a> {
    pub fn new(wanted: &'a Wanted<'a>, disk: &'a dyn Disk) -> Self {
        let sources = wanted.sources.iter().map(in_lower_case).collect();
        Self { wanted, disk, sources, folders: HashMap::default(), reached: HashSet::default() }
    }

    /// Fails if `path` is off limits. Otherwise returns the file, if there is one, that stands
    /// where one of its folders should be.
    pub fn check(&mut self, path: &RelPath) -> Result<Option<RelPath>> {
        let parent = self.resolve(&path.parent());
        if let Some(place) = self.forbidden_place(path, &parent) {
            return Err(self.refusal(path, parent.link.as_ref(), place));
        }
        match parent.state {
            FolderState::Blocked(file) => Ok(Some(file)),
            _ => Ok(None),
        }
    }

    /// A link that the plan removes leads nowhere, and a real folder may take its place.
    pub fn take_as_removed(&mut self, link: &RelPath) {
        let mut gone = self.resolve(&link.parent());
        gone.real = gone.real.child(link.name());
        gone.state = FolderState::Missing;
        self.folders.insert(link.clone(), gone);
    }

    /// Where `path` really is, in words, if kfc must not write there.
    fn forbidden_place(&mut self, path: &RelPath, parent: &ResolvedFolder) -> Option<&'static str> {
        if parent.state == FolderState::Outside {
            return Some("out of the output folder");
        }
        let is_linked = parent.link.is_some();
        let real = if is_linked { parent.real.child(path.name()) } else { path.clone() };
        let lower = in_lower_case(&real);
        if real.is_root() || lower.parts().any(is_reserved) {
            return Some("among git's or kfc's own files");
        }
        if self.sources.iter().any(|source| lower.is_within(source)) {
            return Some(if is_linked { "into the sources" } else { "among the sources" });
        }
        // Two paths that lead to one file would overwrite each other.
        if is_linked && (self.wanted.file(&real).is_some() || !self.reached.insert(real)) {
            return Some("to other generated files");
        }
        None
    }

    fn refusal(&self, path: &RelPath, link: Option<&RelPath>, place: &str) -> Diagnostic {
        let culprit = link.unwrap_or(path);
        let shown = self.wanted.folder.show(culprit);
        let error = if link.is_some() {
            rules::UNSAFE_PATH
                .says(format!(
                    "{shown} is a link that leads {place}, so kfc will not write through it"
                ))
                .hint("remove the link, and kfc will write real files there")
        } else {
            rules::UNSAFE_PATH
                .says(format!("{shown} would be written or removed, but is {place}"))
                .hint("change the source, binding or manifest line that names it")
        };
        error.at_some(self.wanted.folder.span(culprit).as_ref())
    }

    /// Follows a folder's path from the top. What is wrong with a parent holds for its children.
    fn resolve(&mut self, folder: &RelPath) -> ResolvedFolder {
        if folder.is_root() {
            return ResolvedFolder { real: folder.clone(), state: FolderState::Exists, link: None };
        }
        if let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let mut resolved = self.resolve(&folder.parent());
        resolved.real = resolved.real.child(folder.name());
        if resolved.state == FolderState::Exists {
            self.look_at(folder, &mut resolved);
        }
        self.folders.insert(folder.clone(), resolved.clone());
        resolved
    }

    /// Takes the last step to `folder`, whose parent exists.
    fn look_at(&self, folder: &RelPath, resolved: &mut ResolvedFolder) {
        resolved.state = match self.disk.observe(&resolved.real) {
            // A folder that cannot be read is reported when the file in it is observed.
            Err(_) | Ok(OnDisk::Nothing) => FolderState::Missing,
            Ok(OnDisk::Folder) => FolderState::Exists,
            Ok(OnDisk::File(_) | OnDisk::Other) => FolderState::Blocked(folder.clone()),
            Ok(OnDisk::Link(_)) => {
                resolved.link.get_or_insert_with(|| folder.clone());
                match self.disk.resolve(&resolved.real) {
                    Some(real) if matches!(self.disk.observe(&real), Ok(OnDisk::Folder)) => {
                        resolved.real = real;
                        FolderState::Exists
                    }
                    _ => FolderState::Outside,
                }
            }
        };
    }
}

fn is_reserved(name: &str) -> bool {
    // Windows drops the dots and spaces at the end of a name.
    [".git", LOCAL_DIR, manifest::FILE].contains(&name.trim_end_matches(['.', ' ']))
}

fn in_lower_case(path: &RelPath) -> RelPath {
    match fold_case(path.as_str()) {
        Cow::Borrowed(_) => path.clone(),
        Cow::Owned(lower) => RelPath::default().child(&lower),
    }
}
