//! What kfc owns in a folder: by its manifest, by both sides of a manifest that a merge has left
//! in conflict, by the list of output that git ignores, and by the journal of a build that did not
//! finish.

use std::fs;
use std::path::Path;

use serde_json::Value as Json;

use super::conflict;
use super::folder::Folder;
use super::manifest::{self, FileRecord, Manifest, hash_of_entry};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::{Digest, Fingerprint, Ignored, LOCAL_DIR, RelPath, encoding};
use crate::source::native::Generated;

/// The kinds of this machine's records of a folder.
pub const JOURNAL: &str = "journal";
pub const IGNORED: &str = "ignored";
/// A copy of the manifest as the last build here left it.
pub const LAST: &str = "last";

#[derive(Default)]
pub struct Ledger {
    /// Sorted. It may hold several records for one path.
    pub owned: Manifest,
    /// What an unfinished build meant to write. It is part of `owned` too.
    pub journal: Manifest,
    /// The output that git ignores, which this machine alone lists. It is part of `owned` too.
    pub ignored: Manifest,
    /// What kfc has written there for one person. It is no source, and no part of `owned`.
    pub personal: Option<Box<Self>>,
    /// Of the manifest file, if there is one.
    pub digest: Option<Digest>,
    /// The manifest is not as the last build on this machine left it.
    pub has_moved: bool,
    pub was_merged: bool,
    /// Why the manifest could not be read.
    pub fault: Option<Diagnostic>,
}

impl Ledger {
    pub fn load(folder: &Folder, local: &Path) -> Self {
        let mut ledger = Self::default();
        if !folder.is_personal {
            ledger.fault = ledger.read_manifest(folder).err();
        }
        if folder.is_projects_own() && !folder.is_personal {
            ledger.personal = Some(Box::new(Self::load(&Folder::personal(&folder.dir), local)));
        }
        ledger.journal = read_local(&folder.local_file(local, JOURNAL));
        ledger.ignored = read_local(&folder.local_file(local, IGNORED));
        ledger.owned.absorb(ledger.ignored.clone());
        ledger.owned.absorb(ledger.journal.clone());
        ledger.owned.sort();
        let last = fs::read(folder.local_file(local, LAST)).unwrap_or_default();
        ledger.has_moved = ledger.digest != Some(Digest::of(&last));
        if ledger.has_moved && !folder.is_personal {
            ledger.recover(folder, serde_json::from_slice(&last).unwrap_or_default());
        }
        ledger
    }

    /// git can take the manifest to another commit, and leave behind output that it did not track.
    /// Such a file is still kfc's, for as long as it is just as kfc wrote it.
    fn recover(&mut self, folder: &Folder, mut last: Manifest) {
        let git = Ignored::new(&folder.dir);
        let is_untouched = |record: &FileRecord| {
            let path = record.path.under(&folder.dir);
            let bytes = match fs::read_link(&path) {
                Ok(target) => Some(target.into_os_string().into_encoded_bytes()),
                Err(_) => path.is_file().then(|| fs::read(&path).ok()).flatten(),
            };
            bytes.is_some_and(|bytes| Some(Fingerprint::of(&bytes).portable) == record.hash)
        };
        last.files.retain(|record| {
            self.records(&record.path).is_empty()
                && !git.tracks(&record.path)
                && is_untouched(record)
        });
        self.owned.files.append(&mut last.files);
        self.owned.sort();
    }

    /// Of a project's own folder, for a command that cannot go on without a sound manifest.
    pub fn of_project(root: &Path) -> Result<Self> {
        owned_in(root)?;
        Ok(Self::load(&Folder::new(root, root), &root.join(LOCAL_DIR)))
    }

    fn read_manifest(&mut self, folder: &Folder) -> Result<()> {
        let name = RelPath::fixed(manifest::FILE);
        let (path, span) = (name.under(&folder.dir), folder.span(&name));
        if !path.is_file() {
            return Ok(());
        }
        let bytes =
            fs::read(path).map_err(|error| Diagnostic::io("read", folder.show(&name), error))?;
        self.digest = Some(Fingerprint::of(&bytes).portable);
        let damaged = |reason: String| {
            let error =
                rules::MANIFEST.says(format!("{} is damaged: {reason}", folder.show(&name)));
            error.at_some(span.as_ref()).hint(
                "restore it from git; `kfc explain damaged-manifest` says what to do if you cannot",
            )
        };
        let text = encoding::decode(&bytes).text.into_owned();
        let manifests = match serde_json::from_str::<Manifest>(&text) {
            Ok(manifest) => vec![manifest],
            Err(error) => {
                // A newer format need not have this one's shape, and a merge may leave a comma astray.
                let sides = conflict::sides(&text);
                self.was_merged = sides.is_some();
                let read = |side: &String| lenient(side).ok_or_else(|| damaged(error.to_string()));
                sides
                    .map_or_else(|| vec![text], Vec::from)
                    .iter()
                    .map(read)
                    .collect::<Result<_>>()?
            }
        };
        for found in manifests {
            if found.format > manifest::FORMAT {
                let error = rules::VERSION
                    .says(format!("{} was written by a newer kfc", folder.show(&name)));
                return Err(error.at_some(span.as_ref()).hint("install a newer kfc"));
            }
            self.owned.absorb(found);
        }
        Ok(())
    }

    pub fn records(&self, path: &RelPath) -> &[FileRecord] {
        let files = &self.owned.files;
        let start = files.partition_point(|record| record.path < *path);
        &files
            [start..start + files[start..].iter().take_while(|record| record.path == *path).count()]
    }

    pub fn owns(&self, path: &RelPath) -> bool {
        self.records(path).iter().any(|record| record.hash.is_some())
    }
}

impl Generated for Ledger {
    fn has_file(&self, path: &RelPath) -> bool {
        self.owns(path) || self.personal.as_ref().is_some_and(|personal| personal.owns(path))
    }

    fn has_link(&self, path: &RelPath) -> bool {
        self.records(path).iter().any(|record| record.link.is_some())
    }

    fn has_text(&self, path: &RelPath, text: &[u8]) -> bool {
        let hash = Some(Fingerprint::of(text).portable);
        self.records(path).iter().any(|record| record.hash == hash)
    }

    fn comes_from(&self, source: &RelPath) -> bool {
        let of_files = self.owned.files.iter().map(|record| &record.sources);
        let of_entries = self.owned.entries.iter().map(|record| &record.sources);
        of_files.chain(of_entries).any(|sources| sources.contains(source))
    }

    fn remove_entries(&self, path: &RelPath, settings: &mut Json) {
        self.personal.iter().for_each(|personal| personal.remove_entries(path, settings));
        for record in self.owned.entries.iter().filter(|record| record.path == *path) {
            let Some((key, within)) = record.slot.at.split_last() else { continue };
            let holder = within.iter().try_fold(&mut *settings, |json, key| json.get_mut(key));
            let Some(holder) = holder.and_then(Json::as_object_mut) else { continue };
            match holder.get_mut(key) {
                Some(Json::Array(items)) if record.slot.is_item => {
                    items.retain(|item| hash_of_entry(item) != record.hash)
                }
                // A key that was edited is still kfc's, and the planner will say so.
                _ => drop(holder.shift_remove(key)),
            }
        }
    }
}

/// What a folder's manifest lists, for commands that make no plan. Nothing, if it has none.
pub fn owned_in(dir: &Path) -> Result<Manifest> {
    let mut ledger = Ledger::default();
    ledger.read_manifest(&Folder::new(dir, dir))?;
    if ledger.was_merged {
        let error =
            rules::MANIFEST.says(format!("a merge has left {} in conflict", manifest::FILE));
        return Err(error.hint("run `kfc build` first"));
    }
    Ok(ledger.owned)
}

fn lenient(text: &str) -> Option<Manifest> {
    let json: serde_json::Value =
        jsonc_parser::cst::CstRootNode::parse(text, &Default::default()).ok()?.to_serde_value()?;
    match json.get("format")?.as_u64()? {
        format if format > manifest::FORMAT.into() => {
            Some(Manifest { format: u32::MAX, ..Manifest::default() })
        }
        _ => serde_json::from_value(json).ok(),
    }
}

/// A record that is missing or damaged lists nothing, so that kfc claims no more than it can show.
pub fn read_local(path: &Path) -> Manifest {
    let bytes = fs::read(path).ok();
    bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}
