//! Works out who wrote what is on the disk, and so whether it may be replaced.

use std::path::Path;

use foldhash::HashMap;

use super::blocks::SplitFile;
use super::style;
use crate::engine::ownership::conflict;
use crate::engine::plan::change::{Action, Change, Overwrite, Payload};
use crate::engine::plan::disk::OnDisk;
use crate::engine::plan::inputs::PlanInputs;
use crate::engine::plan::obstacle::{self, Fate};
use crate::files::atomic::FileMode;
use crate::files::{Digest, Fingerprint, RelPath};
use crate::source::binding::has_banner;
use crate::text::unstyled::Unstyled;

pub struct Provenance<'a> {
    inputs: PlanInputs<'a>,
    /// Recorded hashes by their files' real paths, where the recorded path now goes through a link.
    moved: HashMap<RelPath, Option<Digest>>,
}

impl<'a> Provenance<'a> {
    pub fn new(inputs: PlanInputs<'a>) -> Self {
        Self { inputs, moved: HashMap::default() }
    }

    /// The file that was recorded with `hash` is now at `real`, and is still kfc's.
    pub fn note_moved(&mut self, real: RelPath, hash: Option<Digest>) {
        self.moved.insert(real, hash);
    }

    /// Whether this is the content that the ledger has for the file.
    pub fn is_recorded(&self, path: &RelPath, content: Fingerprint) -> bool {
        self.inputs.ledger.has_content(path, content)
            || self.moved.get(path) == Some(&Some(content.portable))
    }

    /// Judges what was `found` at `path`. The cheap tests come first, and the history last.
    pub fn overwrite(&self, path: &RelPath, found: &OnDisk, fate: Fate) -> Overwrite {
        let PlanInputs { wanted, ledger, disk, .. } = self.inputs;
        let folder = wanted.folder;
        match found {
            OnDisk::File(file) if self.is_recorded(path, file.fingerprint) => Overwrite::Safe,
            OnDisk::Link(target) if self.is_recorded_link(path, target) => Overwrite::Safe,

            OnDisk::File(_) if ledger.owns(path) && self.was_merged(path) => Overwrite::Backup,
            OnDisk::File(file) if self.is_old_or_restyled(path, file.fingerprint) => {
                Overwrite::Backup
            }

            OnDisk::Link(target) => Overwrite::Blocked(obstacle::link(folder, path, target)),
            _ if ledger.owns(path) => Overwrite::Blocked(obstacle::edited(folder, path, fate)),
            OnDisk::File(_) if disk.read(path).is_ok_and(|bytes| has_banner(&bytes)) => {
                Overwrite::Blocked(obstacle::unlisted(folder, path))
            }
            _ => Overwrite::Blocked(obstacle::not_written_by_kfc(folder, path, fate)),
        }
    }

    fn is_recorded_link(&self, path: &RelPath, target: &Path) -> bool {
        let records = self.inputs.ledger.records(path);
        records.iter().any(|record| record.link.as_deref().map(Path::new) == Some(target))
    }

    /// Takes the file apart, if it has other tools' blocks and all the rest is kfc's. `wanted` is
    /// the text that kfc is to write there.
    pub fn split_off_blocks(
        &self,
        path: &RelPath,
        found: &OnDisk,
        wanted: &str,
    ) -> Option<SplitFile> {
        let OnDisk::File(file) = found else { return None };
        if self.is_recorded(path, file.fingerprint) {
            return None;
        }
        // A file that cannot be read as text is judged whole, and so counts as edited.
        let text = String::from_utf8(self.inputs.disk.read(path).ok()?).ok()?;

        let wanted_hash = Fingerprint::of(wanted.as_bytes()).portable;
        let is_known = |own: &str| {
            let content = Fingerprint::of(own.as_bytes());
            own.is_empty() || content.portable == wanted_hash || self.is_recorded(path, content)
        };
        let is_old_or_restyled = |own: &str| {
            let unstyled = Unstyled::of(path, own.as_bytes());
            self.ever_wrote(path, Fingerprint::of(own.as_bytes()), unstyled)
        };
        // Two rounds, since the second may have to start git.
        SplitFile::find(&text, wanted, &is_known)
            .or_else(|| SplitFile::find(&text, wanted, &is_old_or_restyled))
    }

    /// The change that puts `wanted` in the place of kfc's part of a file, and keeps the blocks.
    pub fn update_around_blocks(
        &self,
        path: &RelPath,
        found: &OnDisk,
        split: &SplitFile,
        wanted: &str,
        sources: Vec<RelPath>,
    ) -> Change {
        let is_as_left =
            split.own.is_empty() || self.is_recorded(path, Fingerprint::of(split.own.as_bytes()));
        Change {
            path: path.clone(),
            action: Action::Update,
            sources,
            payload: Payload::Bytes(split.around(wanted).into()),
            mode: FileMode::Kept,
            seen: found.seen(),
            needs_backup: !is_as_left,
            is_ignored: self.inputs.disk.is_ignored(path),
        }
    }

    /// Whether the file is output of an earlier build, or output that a formatter has changed.
    fn is_old_or_restyled(&self, path: &RelPath, content: Fingerprint) -> bool {
        self.ever_wrote(path, content, style::of_disk(self.inputs, path, content))
    }

    fn ever_wrote(&self, path: &RelPath, content: Fingerprint, unstyled: Option<Unstyled>) -> bool {
        unstyled.is_some_and(|unstyled| style::was_written(self.inputs, path, unstyled))
            || self.inputs.disk.ever_wrote(content.portable)
    }

    /// Whether git made the file out of two versions that kfc wrote.
    fn was_merged(&self, path: &RelPath) -> bool {
        let PlanInputs { wanted, ledger, disk, .. } = self.inputs;
        // git may have merged the file cleanly, but it cannot merge the two hashes of it.
        let records = ledger.records(path);
        let has_two_hashes = records.iter().any(|record| record.hash != records[0].hash);
        if ledger.manifest_in_conflict && has_two_hashes {
            return true;
        }
        // The markers count only if the source has none: it may show what a conflict looks like.
        disk.read(path).is_ok_and(|bytes| has_conflict_markers(&bytes))
            && !(wanted.content)(path).is_ok_and(|bytes| has_conflict_markers(&bytes))
    }
}

fn has_conflict_markers(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| conflict::sides(text).is_some())
}
