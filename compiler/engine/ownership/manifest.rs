//! The format of `.kf-manifest.json`, which lists what kfc owns in an output folder.
//!
//! It is committed and merged by git. So it is sorted, has one line for each record, and holds
//! nothing that differs between clones.

use std::collections::BTreeSet;
use std::mem::take;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::emit::editor::Slot;
use crate::files::{Digest, Fingerprint, RelPath};

pub const FILE: &str = ".kf-manifest.json";
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub format: u32,
    /// The project that ran `kfc build --user`. Only the home folder's manifest has it.
    pub project: Option<PathBuf>,
    pub targets: Vec<TargetRecord>,
    pub files: Vec<FileRecord>,
    pub entries: Vec<EntryRecord>,
    pub found_empty: Vec<EmptyRecord>,
}

/// A target that owns something in the folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TargetRecord {
    pub name: String,
    pub platform: String,
    pub model: String,
    /// It was named on the command line and is not in kf.yaml, so its files stay until cleaned.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unlisted: bool,
}

/// A file or link that kfc wrote whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileRecord {
    pub path: RelPath,
    /// The hash of the content with LF line ends. A scaffold has none, since it is the user's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<Digest>,
    /// A hash that ignores formatting, if it is a kind of file that formatters touch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unstyled: Option<Digest>,
    /// Where it leads, if it is a link. The hash is then of this text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    #[serde(default)]
    pub targets: Vec<String>,
    #[serde(default)]
    pub sources: Vec<RelPath>,
    /// The model's weaknesses for which text was added.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub patched: BTreeSet<String>,
    /// The model's strengths for which scaffolding text was left out.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub stripped: BTreeSet<String>,
}

/// A key or list item that kfc put in a settings file which it shares with the user.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EntryRecord {
    pub path: RelPath,
    #[serde(flatten)]
    pub slot: Slot,
    /// The hash of the value as compact JSON with sorted keys.
    pub hash: Digest,
    #[serde(default)]
    pub targets: Vec<String>,
    #[serde(default)]
    pub sources: Vec<RelPath>,
}

/// A map or list that was there, empty, before kfc added to it. It stays when kfc's entries go.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EmptyRecord {
    pub path: RelPath,
    /// The keys that lead to it. There are none for the whole file.
    pub at: Vec<String>,
}

impl FileRecord {
    pub fn of(path: &RelPath, hash: Digest, target: &str) -> Self {
        Self {
            path: path.clone(),
            hash: Some(hash),
            unstyled: None,
            link: None,
            targets: vec![target.into()],
            sources: Vec::new(),
            patched: BTreeSet::new(),
            stripped: BTreeSet::new(),
        }
    }

    /// Whether this records the given content, whatever its line ends.
    pub fn is_of(&self, content: Fingerprint) -> bool {
        self.hash == Some(content.portable)
    }
}

impl Manifest {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.entries.is_empty()
    }

    /// Whether both hold the same records, and at least one.
    pub fn lists_the_same(&self, other: &Self) -> bool {
        !self.is_empty()
            && self.project == other.project
            && self.targets == other.targets
            && self.files == other.files
            && self.entries == other.entries
            && self.found_empty == other.found_empty
    }

    pub fn hashes(&self) -> impl Iterator<Item = Digest> {
        let of_files =
            self.files.iter().flat_map(|record| [record.hash, record.unstyled]).flatten();
        of_files.chain(self.entries.iter().map(|record| record.hash))
    }

    /// The path of each file record and each entry record.
    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        let of_files = self.files.iter().map(|record| &record.path);
        of_files.chain(self.entries.iter().map(|record| &record.path))
    }

    /// Appends the records of `other`, which leaves this manifest unsorted.
    pub fn absorb(&mut self, other: Self) {
        self.project = self.project.take().or(other.project);
        self.targets.extend(other.targets);
        self.files.extend(other.files);
        self.entries.extend(other.entries);
        self.found_empty.extend(other.found_empty);
    }

    /// Moves the records whose paths pass `test` into a new manifest.
    pub fn split_off(&mut self, test: &(dyn Fn(&RelPath) -> bool + Sync)) -> Self {
        let (files, rest) =
            take(&mut self.files).into_par_iter().partition(|file| test(&file.path));
        self.files = rest;
        Self {
            files,
            entries: self.entries.extract_if(.., |entry| test(&entry.path)).collect(),
            found_empty: self.found_empty.extract_if(.., |empty| test(&empty.path)).collect(),
            ..Self::default()
        }
    }

    /// Sorts the records, and drops duplicates.
    pub fn sort(&mut self) {
        sort_and_dedup(&mut self.targets);
        sort_and_dedup(&mut self.files);
        sort_and_dedup(&mut self.entries);
        sort_and_dedup(&mut self.found_empty);
    }

    /// The file's content. The outer two levels are laid out here, since serde_json cannot put
    /// each record on a line of its own.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut json = format!("{{\n  \"format\": {FORMAT}").into_bytes();
        if let Some(project) = &self.project {
            let project = serde_json::Value::from(project.to_string_lossy());
            json.extend(format!(",\n  \"project\": {project}").bytes());
        }
        write_list(&mut json, "targets", &self.targets);
        write_list(&mut json, "files", &self.files);
        write_list(&mut json, "entries", &self.entries);
        write_list(&mut json, "found_empty", &self.found_empty);
        json.extend(b"\n}\n");
        json
    }
}

fn sort_and_dedup<T: Ord>(records: &mut Vec<T>) {
    records.sort();
    records.dedup();
}

fn write_list(json: &mut Vec<u8>, name: &str, records: &[impl Serialize]) {
    if records.is_empty() {
        return;
    }
    json.extend(format!(",\n  \"{name}\": [").bytes());
    for (index, record) in records.iter().enumerate() {
        json.extend_from_slice(if index == 0 { b"\n    " } else { b",\n    " });
        // Writing to memory cannot fail.
        serde_json::to_writer(&mut *json, record).ok();
    }
    json.extend(b"\n  ]");
}

/// The hash of a settings value. The order of its keys makes no difference.
pub fn hash_of_entry(value: &serde_json::Value) -> Digest {
    let mut value = value.clone();
    value.sort_all_objects();
    Digest::of_value(&value)
}
