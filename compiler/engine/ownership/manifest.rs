//! `.kf-manifest.json`: what kfc owns in an output folder. It is committed, so it is sorted, has
//! one line for each record, and holds nothing that differs between clones.

use std::collections::BTreeSet;
use std::mem::take;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::emit::editor::Slot;
use crate::files::{Digest, RelPath};

pub const FILE: &str = ".kf-manifest.json";
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub format: u32,
    /// In a home folder, the project that installed these. No other manifest has it.
    pub project: Option<PathBuf>,
    pub targets: Vec<TargetRecord>,
    pub files: Vec<FileRecord>,
    pub entries: Vec<EntryRecord>,
    /// Maps and lists that the user had left empty, and which stay when kfc's entries go.
    pub found_empty: Vec<EmptyRecord>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TargetRecord {
    pub name: String,
    pub platform: String,
    pub model: String,
    /// It was named on the command line, so it stays until it is cleaned by name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unlisted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileRecord {
    pub path: RelPath,
    /// Of the content with LF line ends. A scaffold has none: it is the user's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<Digest>,
    /// Of what it says apart from its style, if it is a kind of file that formatters touch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unstyled: Option<Digest>,
    /// Where it leads, if it is a link. The hash is then of this text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    #[serde(default)]
    pub targets: Vec<String>,
    #[serde(default)]
    pub sources: Vec<RelPath>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub patched: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub stripped: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EntryRecord {
    pub path: RelPath,
    #[serde(flatten)]
    pub slot: Slot,
    /// Of the value as compact JSON with sorted keys.
    pub hash: Digest,
    #[serde(default)]
    pub targets: Vec<String>,
    #[serde(default)]
    pub sources: Vec<RelPath>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EmptyRecord {
    pub path: RelPath,
    pub at: Vec<String>,
}

impl FileRecord {
    pub fn of(path: &RelPath, hash: Digest, target: &str) -> Self {
        let (patched, stripped) = Default::default();
        Self {
            path: path.clone(),
            hash: Some(hash),
            unstyled: None,
            link: None,
            targets: vec![target.into()],
            sources: Vec::new(),
            patched,
            stripped,
        }
    }
}

impl Manifest {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.entries.is_empty()
    }

    pub fn lists_the_same(&self, other: &Self) -> bool {
        !self.is_empty()
            && self.project == other.project
            && (&self.targets, &self.files, &self.entries, &self.found_empty)
                == (&other.targets, &other.files, &other.entries, &other.found_empty)
    }

    pub fn hashes(&self) -> impl Iterator<Item = Digest> {
        let of_files =
            self.files.iter().flat_map(|record| [record.hash, record.unstyled]).flatten();
        of_files.chain(self.entries.iter().map(|record| record.hash))
    }

    pub fn absorb(&mut self, other: Self) {
        self.project = self.project.take().or(other.project);
        self.targets.extend(other.targets);
        self.files.extend(other.files);
        self.entries.extend(other.entries);
        self.found_empty.extend(other.found_empty);
    }

    /// Takes out the records of the files that `test` holds for.
    pub fn split_off(&mut self, test: impl Fn(&RelPath) -> bool + Sync) -> Self {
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

    pub fn sort(&mut self) {
        fn tidy<T: Ord>(records: &mut Vec<T>) {
            records.sort();
            records.dedup();
        }
        tidy(&mut self.targets);
        tidy(&mut self.files);
        tidy(&mut self.entries);
        tidy(&mut self.found_empty);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut json = format!("{{\n  \"format\": {FORMAT}").into_bytes();
        if let Some(project) = &self.project {
            json.extend(
                format!(",\n  \"project\": {}", serde_json::json!(project.to_string_lossy()))
                    .bytes(),
            );
        }
        section(&mut json, "targets", &self.targets);
        section(&mut json, "files", &self.files);
        section(&mut json, "entries", &self.entries);
        section(&mut json, "found_empty", &self.found_empty);
        json.extend(b"\n}\n");
        json
    }
}

fn section(json: &mut Vec<u8>, name: &str, records: &[impl Serialize]) {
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

pub fn hash_of_entry(value: &serde_json::Value) -> Digest {
    let mut value = value.clone();
    value.sort_all_objects();
    Digest::of_value(&value)
}
