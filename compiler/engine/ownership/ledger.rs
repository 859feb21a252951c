//! Gathers what kfc owns in a folder, from the manifest and from this machine's own records.

use std::fs;
use std::path::Path;

use jsonc_parser::cst::CstRootNode;
use serde_json::Value as Json;

use super::conflict;
use super::folder::{Folder, LocalRecord};
use super::manifest::{self, EntryRecord, FileRecord, Manifest, hash_of_entry};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::{Digest, Fingerprint, GitView, LOCAL_DIR, RelPath, encoding};
use crate::source::native::Generated;

/// What kfc owns in one folder, and the state in which its manifest was found.
#[derive(Default)]
pub struct Ledger {
    /// The manifest, `journal` and `ignored` together, sorted. After a merge or a crash it can
    /// hold several records for one path.
    pub owned: Manifest,
    /// What a build that did not finish meant to write.
    pub journal: Manifest,
    /// The output that git ignores, which only this machine lists.
    pub ignored: Manifest,
    /// What the personal build wrote in the same folder. It is no part of `owned`, and is kept
    /// here so that its files are not taken for sources.
    pub personal: Option<Box<Self>>,
    /// The hash of the manifest file, if there is one.
    pub manifest_hash: Option<Digest>,
    /// The manifest is not as the last build on this machine left it, as after a pull.
    pub manifest_changed_elsewhere: bool,
    /// The manifest has conflict markers. `owned` then holds the records of both sides.
    pub manifest_in_conflict: bool,
    /// Why the manifest could not be read.
    pub manifest_error: Option<Diagnostic>,
}

impl Ledger {
    /// `local_dir` is the project's `.kf/`.
    pub fn load(folder: &Folder, local_dir: &Path) -> Self {
        let mut ledger = Self::default();
        if !folder.is_personal {
            ledger.manifest_error = ledger.read_manifest(folder).err();
        }
        if folder.is_projects_own() && !folder.is_personal {
            let personal = Self::load(&Folder::personal(&folder.dir), local_dir);
            ledger.personal = Some(Box::new(personal));
        }

        let file_of = |record| folder.local_file(local_dir, record);
        ledger.journal = read_local_record(&file_of(LocalRecord::Journal));
        ledger.ignored = read_local_record(&file_of(LocalRecord::IgnoredOutput));
        ledger.owned.absorb(ledger.ignored.clone());
        ledger.owned.absorb(ledger.journal.clone());
        ledger.owned.sort();

        // There is no last manifest before the first build here, and then nothing to recover.
        let last = fs::read(file_of(LocalRecord::LastManifest)).unwrap_or_default();
        ledger.manifest_changed_elsewhere = ledger.manifest_hash != Some(Digest::of(&last));
        if ledger.manifest_changed_elsewhere && !folder.is_personal {
            ledger.recover_untracked(folder, serde_json::from_slice(&last).unwrap_or_default());
        }
        ledger
    }

    /// The ledger of the project's root. Fails if the manifest is damaged or in conflict.
    pub fn of_project(root: &Path) -> Result<Self> {
        owned_in(root)?;
        Ok(Self::load(&Folder::new(root, root), &root.join(LOCAL_DIR)))
    }

    /// The records of one file.
    pub fn records(&self, path: &RelPath) -> &[FileRecord] {
        let start = self.owned.files.partition_point(|record| record.path < *path);
        let from_start = &self.owned.files[start..];
        let count = from_start.iter().take_while(|record| record.path == *path).count();
        &from_start[..count]
    }

    /// The records of each file in turn. No slice is empty.
    pub fn records_by_file(&self) -> impl Iterator<Item = &[FileRecord]> {
        self.owned.files.chunk_by(|a, b| a.path == b.path)
    }

    /// Whether the file is kfc's. A scaffold is listed, but is the user's.
    pub fn owns(&self, path: &RelPath) -> bool {
        self.records(path).iter().any(|record| record.hash.is_some())
    }

    /// Whether the file is recorded with this content, whatever its line ends.
    pub fn has_content(&self, path: &RelPath, content: Fingerprint) -> bool {
        self.records(path).iter().any(|record| record.is_of(content))
    }

    /// A checkout can replace the manifest, and leave behind output that git did not track. Such a
    /// file is still kfc's, for as long as it is just as kfc wrote it.
    fn recover_untracked(&mut self, folder: &Folder, mut last: Manifest) {
        let git = GitView::new(&folder.dir);
        last.files.retain(|record| {
            self.records(&record.path).is_empty()
                && !git.tracks(&record.path)
                && is_as_recorded(&folder.dir, record)
        });
        self.owned.files.append(&mut last.files);
        self.owned.sort();
    }

    fn read_manifest(&mut self, folder: &Folder) -> Result<()> {
        let name = RelPath::fixed(manifest::FILE);
        let file = name.under(&folder.dir);
        if !file.is_file() {
            return Ok(());
        }
        let bytes =
            fs::read(file).map_err(|error| Diagnostic::io("read", folder.show(&name), error))?;
        self.manifest_hash = Some(Fingerprint::of(&bytes).portable);

        let text = encoding::decode(&bytes).text;
        let versions = match serde_json::from_str::<Manifest>(&text) {
            Ok(manifest) => vec![manifest],
            Err(error) => self.salvage(&text).ok_or_else(|| damaged(folder, &error))?,
        };
        for version in versions {
            if version.format > manifest::FORMAT {
                return Err(too_new(folder));
            }
            self.owned.absorb(version);
        }
        Ok(())
    }

    /// Reads a manifest that strict parsing refused. One in conflict gives both of its sides.
    fn salvage(&mut self, text: &str) -> Option<Vec<Manifest>> {
        let Some(sides) = conflict::sides(text) else {
            return Some(vec![parse_leniently(text)?]);
        };
        self.manifest_in_conflict = true;
        Some(vec![parse_leniently(&sides.ours)?, parse_leniently(&sides.theirs)?])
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
        self.has_content(path, Fingerprint::of(text))
    }

    fn comes_from(&self, source: &RelPath) -> bool {
        self.owned.files.iter().any(|record| record.sources.contains(source))
            || self.owned.entries.iter().any(|record| record.sources.contains(source))
    }

    fn remove_entries(&self, path: &RelPath, settings: &mut Json) {
        if let Some(personal) = &self.personal {
            personal.remove_entries(path, settings);
        }
        for record in self.owned.entries.iter().filter(|record| record.path == *path) {
            remove_entry(record, settings);
        }
    }
}

/// What a folder's manifest lists, for commands that make no plan. Empty if it has no manifest.
pub fn owned_in(dir: &Path) -> Result<Manifest> {
    let mut ledger = Ledger::default();
    ledger.read_manifest(&Folder::new(dir, dir))?;
    if ledger.manifest_in_conflict {
        let message = format!("a merge has left {} in conflict", manifest::FILE);
        return Err(rules::MANIFEST.says(message).hint("run `kfc build` first"));
    }
    Ok(ledger.owned)
}

/// A record that is missing or damaged lists nothing, so kfc never owns more than it can prove.
pub fn read_local_record(file: &Path) -> Manifest {
    let Ok(bytes) = fs::read(file) else { return Manifest::default() };
    serde_json::from_slice(&bytes).unwrap_or_default()
}

/// Allows for the stray commas that a merge leaves, and for a newer format of any shape.
fn parse_leniently(text: &str) -> Option<Manifest> {
    let json: Json = CstRootNode::parse(text, &Default::default()).ok()?.to_serde_value()?;
    if json.get("format")?.as_u64()? > manifest::FORMAT.into() {
        return Some(Manifest { format: u32::MAX, ..Manifest::default() });
    }
    serde_json::from_value(json).ok()
}

/// Whether the file or link in `dir` still has the recorded content.
fn is_as_recorded(dir: &Path, record: &FileRecord) -> bool {
    let path = record.path.under(dir);
    if let Ok(target) = fs::read_link(&path) {
        return record.is_of(Fingerprint::of(target.as_os_str().as_encoded_bytes()));
    }
    // Reading a pipe would block.
    path.is_file() && fs::read(&path).is_ok_and(|bytes| record.is_of(Fingerprint::of(&bytes)))
}

/// Takes one of kfc's entries out of parsed settings, if it is there.
fn remove_entry(record: &EntryRecord, settings: &mut Json) {
    let Some((key, parents)) = record.slot.at.split_last() else { return };
    let parent = parents.iter().try_fold(settings, |json, key| json.get_mut(key));
    let Some(parent) = parent.and_then(Json::as_object_mut) else { return };
    match parent.get_mut(key) {
        Some(Json::Array(items)) if record.slot.is_item => {
            items.retain(|item| hash_of_entry(item) != record.hash);
        }
        // A key that was edited is still kfc's, and the planner will report the edit.
        _ => {
            parent.shift_remove(key);
        }
    }
}

fn damaged(folder: &Folder, reason: &serde_json::Error) -> Diagnostic {
    let name = RelPath::fixed(manifest::FILE);
    rules::MANIFEST
        .says(format!("{} is damaged: {reason}", folder.show(&name)))
        .at_some(folder.span(&name).as_ref())
        .hint("restore it from git; `kfc explain damaged-manifest` says what to do if you cannot")
}

fn too_new(folder: &Folder) -> Diagnostic {
    let name = RelPath::fixed(manifest::FILE);
    rules::VERSION
        .says(format!("{} was written by a newer kfc", folder.show(&name)))
        .at_some(folder.span(&name).as_ref())
        .hint("install a newer kfc")
}
