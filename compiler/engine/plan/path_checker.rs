//! Decides, with links resolved, whether kfc may write or delete at a path.

use foldhash::{HashMap, HashSet};

use super::{Disk, OnDisk, Wanted};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::engine::ownership::manifest;
use crate::files::{LOCAL_DIR, RelPath, fold_case};

pub struct PathChecker<'a> {
    wanted: &'a Wanted<'a>,
    disk: &'a dyn Disk,
    /// The sources that lie in the output folder, in lower case.
    sources: Vec<RelPath>,
    folders: HashMap<RelPath, Resolved>,
    /// The real paths of the files that are reached through links.
    reached: HashSet<RelPath>,
}

#[derive(Clone)]
struct Resolved {
    real: RelPath,
    state: State,
    /// The first link on the way.
    link: Option<RelPath>,
}

#[derive(Clone, PartialEq)]
enum State {
    Folder,
    Missing,
    /// This file stands where a folder is needed.
    Blocked(RelPath),
    Outside,
}

impl<'a> PathChecker<'a> {
    pub fn new(wanted: &'a Wanted<'a>, disk: &'a dyn Disk) -> Self {
        let sources = wanted.sources.iter().map(folded).collect();
        Self { wanted, disk, sources, folders: HashMap::default(), reached: HashSet::default() }
    }

    /// Fails if `path` is off limits. Otherwise gives the file, if any, that stands where one of
    /// its folders should be.
    pub fn check(&mut self, path: &RelPath) -> Result<Option<RelPath>> {
        let folder = self.wanted.folder;
        let Resolved { real, state, link } = self.resolve(&path.parent());
        let real = if link.is_some() { real.child(path.name()) } else { path.clone() };
        let refuse = |place: &str| -> Diagnostic {
            let error = match &link {
                Some(link) => rules::UNSAFE_PATH
                    .says(format!(
                        "{} is a link that leads {place}, so kfc will not write through it",
                        folder.show(link)
                    ))
                    .hint("remove the link, and kfc will write real files there"),
                None => rules::UNSAFE_PATH
                    .says(format!(
                        "{} would be written or removed, but is {place}",
                        folder.show(path)
                    ))
                    .hint("change the source, binding or manifest line that names it"),
            };
            error.at_some(folder.span(link.as_ref().unwrap_or(path)).as_ref())
        };
        let seen_as = folded(&real);
        // Windows drops the dots and spaces at the end of a name.
        let is_reserved = |part: &str| {
            [".git", LOCAL_DIR, manifest::FILE].contains(&part.trim_end_matches(['.', ' ']))
        };
        match state {
            State::Outside => Err(refuse("out of the output folder")),
            _ if real.is_root() || seen_as.parts().any(is_reserved) => {
                Err(refuse("among git's or kfc's own files"))
            }
            _ if self.sources.iter().any(|source| seen_as.is_within(source)) => {
                Err(refuse(if link.is_some() { "into the sources" } else { "among the sources" }))
            }
            _ if link.is_some()
                && (self.wanted.file(&real).is_some() || !self.reached.insert(real.clone())) =>
            {
                Err(refuse("to other generated files"))
            }
            State::Blocked(file) => Ok(Some(file)),
            State::Folder | State::Missing => Ok(None),
        }
    }

    /// A link that the plan removes leads nowhere, and a real folder may take its place.
    pub fn take_as_removed(&mut self, link: &RelPath) {
        let parent = self.resolve(&link.parent());
        let gone =
            Resolved { real: parent.real.child(link.name()), state: State::Missing, ..parent };
        self.folders.insert(link.clone(), gone);
    }

    fn resolve(&mut self, path: &RelPath) -> Resolved {
        if path.is_root() {
            return Resolved { real: path.clone(), state: State::Folder, link: None };
        }
        if let Some(known) = self.folders.get(path) {
            return known.clone();
        }
        let parent = self.resolve(&path.parent());
        let mut resolved = Resolved { real: parent.real.child(path.name()), ..parent };
        if resolved.state == State::Folder {
            resolved.state = match self.disk.observe(&resolved.real) {
                Err(_) | Ok(OnDisk::Nothing) => State::Missing,
                Ok(OnDisk::Folder) => State::Folder,
                Ok(OnDisk::Link(_)) => {
                    resolved.link.get_or_insert_with(|| path.clone());
                    match self.disk.resolve(&resolved.real) {
                        Some(real) if matches!(self.disk.observe(&real), Ok(OnDisk::Folder)) => {
                            resolved.real = real;
                            State::Folder
                        }
                        _ => State::Outside,
                    }
                }
                Ok(OnDisk::File(_) | OnDisk::Other) => State::Blocked(path.clone()),
            };
        }
        self.folders.insert(path.clone(), resolved.clone());
        resolved
    }
}

fn folded(path: &RelPath) -> RelPath {
    match fold_case(path.as_str()) {
        std::borrow::Cow::Borrowed(_) => path.clone(),
        std::borrow::Cow::Owned(lower) => RelPath::default().child(&lower),
    }
}
