//! The files that a repository once had, and what became of them.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::present::{PresentFiles, ends_in};
use crate::files::RelPath;
use crate::process::git_history::{self, Deletion, HistoryStep, Rename};

/// A file that is renamed back and forth must not be followed for ever.
const MOST_RENAMES: usize = 8;

/// Runs git on the first question, so a project in which nothing is missing never pays for it.
pub struct PastFiles<'a> {
    root: &'a Path,
    log: OnceLock<DeletionLog>,
    renames: Mutex<HashMap<HistoryStep, Arc<[Rename]>>>,
}

struct DeletionLog {
    /// Newest first.
    deletions: Vec<Deletion>,
    /// For each lost file, and each folder that has lost one, the position of its last deletion.
    latest: HashMap<RelPath, usize>,
    /// The keys of `latest` by their last part, the most recently lost first.
    by_name: HashMap<String, Vec<RelPath>>,
}

impl<'a> PastFiles<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, log: OnceLock::new(), renames: Mutex::default() }
    }

    pub fn had(&self, path: &RelPath) -> bool {
        self.log().latest.contains_key(path)
    }

    /// The most recently lost path whose last parts are `end`.
    pub fn last_ending_in(&self, end: &RelPath) -> Option<&RelPath> {
        self.log().by_name.get(end.name())?.iter().find(|path| ends_in(path.as_str(), end))
    }

    pub fn lost_files(&self) -> impl Iterator<Item = &RelPath> {
        self.log().deletions.iter().flat_map(|deletion| &deletion.files)
    }

    /// Where a lost file or folder is now, if it was only renamed.
    pub fn new_place_of(&self, lost: &RelPath, present: &PresentFiles<'_>) -> Option<RelPath> {
        let mut path = lost.clone();
        for _ in 0..MOST_RENAMES {
            path = self.renamed_once(&path)?;
            if present.has(&path) {
                return Some(path);
            }
        }
        None
    }

    /// A folder counts as renamed if most of its last files went to one other folder.
    fn renamed_once(&self, lost: &RelPath) -> Option<RelPath> {
        let log = self.log();
        let deletion = &log.deletions[*log.latest.get(lost)?];
        let renames = self.renames_in(&deletion.revision);
        let places: Vec<_> = renames.iter().filter_map(|rename| moved_by(rename, lost)).collect();

        let first = places.first()?;
        let lost_count = deletion.files.iter().filter(|file| file.is_within(lost)).count();
        let have_most_moved = 2 * places.len() > lost_count;
        (have_most_moved && places.iter().all(|place| place == first)).then(|| first.clone())
    }

    fn renames_in(&self, revision: &HistoryStep) -> Arc<[Rename]> {
        let mut known = self.renames.lock().unwrap_or_else(PoisonError::into_inner);
        let ask = || git_history::renames(self.root, revision).into();
        known.entry(revision.clone()).or_insert_with(ask).clone()
    }

    fn log(&self) -> &DeletionLog {
        self.log.get_or_init(|| DeletionLog::new(git_history::deletions(self.root)))
    }
}

impl DeletionLog {
    fn new(deletions: Vec<Deletion>) -> Self {
        let mut latest = HashMap::default();
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for (position, deletion) in deletions.iter().enumerate() {
            let files = deletion.files.iter();
            for path in files.flat_map(|file| file.ancestors().chain([file.clone()])) {
                latest.entry(path).or_insert_with_key(|path| {
                    by_name.entry(path.name().into()).or_default().push(path.clone());
                    position
                });
            }
        }
        Self { deletions, latest, by_name }
    }
}

/// Where `lost` has gone, judging by one renamed file that is `lost` itself or lies within it.
///
/// If `lib/a.py` became `tools/a.py`, then `lib` has gone to `tools`.
fn moved_by(rename: &Rename, lost: &RelPath) -> Option<RelPath> {
    let inside = rename.from.after(lost)?;
    let place = RelPath::new(rename.to.as_str().strip_suffix(inside)?)?;
    // The suffix must be whole parts of the path: `tools/data.py` also ends in `a.py`.
    (!place.is_root() && place.child(inside) == rename.to).then_some(place)
}
