//! Output that a formatter has only restyled is neither stale nor edited.

use crate::engine::ownership::manifest::FileRecord;
use crate::engine::plan::{OnDisk, PlanInputs, Shape, WantedFile};
use crate::files::{Digest, Fingerprint, RelPath};
use crate::text::unstyled::Unstyled;

/// The record of a file that may stay as it is, though it is not in the bytes that kfc wrote.
pub fn restyled<'a>(
    inputs: PlanInputs<'a>,
    file: &WantedFile<'_>,
    found: &OnDisk,
) -> Option<&'a FileRecord> {
    let OnDisk::File(on_disk) = found else { return None };
    let records = inputs.ledger.records(file.path);
    let has_hash = |record: &FileRecord, of: Fingerprint| record.hash == Some(of.portable);
    let has_mode = match file.shape {
        Shape::Text { .. } => true,
        Shape::Copy { executable } => executable == on_disk.executable,
        Shape::Scaffold | Shape::Link(_) => false,
    };
    if !has_mode
        || records.is_empty()
        || records.iter().any(|record| has_hash(record, on_disk.fingerprint))
    {
        return None;
    }
    let found = of_found(inputs, file.path, on_disk.fingerprint)?;
    let wanted = remembered(inputs, file.fingerprint.exact, || of_wanted(inputs, file))?;
    match records.iter().find(|record| has_hash(record, file.fingerprint)) {
        Some(record) => (found.loose == wanted.loose).then_some(record),
        // The source has changed. Unless the formatter did that too, a comma in its code may be meant.
        None if found.strict == wanted.strict => {
            records.iter().find(|record| record.unstyled == Some(wanted.loose))
        }
        None => None,
    }
}

/// Whether what is on the disk is some output of kfc's, restyled.
pub fn was_written(inputs: PlanInputs<'_>, path: &RelPath, found: Unstyled) -> bool {
    let records = inputs.ledger.records(path);
    records.iter().any(|record| record.unstyled == Some(found.loose))
        || (!records.is_empty() && inputs.disk.ever_wrote(found.loose))
}

/// For the manifest. It is worked out once for each text, and taken from the last record after that.
pub fn digest(inputs: PlanInputs<'_>, file: &WantedFile<'_>) -> Option<Digest> {
    let mut records = inputs.ledger.records(file.path).iter();
    match records.rfind(|record| record.hash == Some(file.fingerprint.portable)) {
        Some(record) => record.unstyled,
        None => of_wanted(inputs, file).map(|unstyled| unstyled.loose),
    }
}

pub fn of_found(inputs: PlanInputs<'_>, path: &RelPath, found: Fingerprint) -> Option<Unstyled> {
    if !Unstyled::applies_to(path) {
        return None;
    }
    if let Some(known) = inputs.wanted.styles.get(&found.exact) {
        return *known;
    }
    // It may have been saved again since it was seen.
    let bytes = inputs.disk.read(path).ok().filter(|bytes| Digest::of(bytes) == found.exact)?;
    remembered(inputs, found.exact, || Unstyled::of(path, &bytes))
}

fn of_wanted(inputs: PlanInputs<'_>, file: &WantedFile<'_>) -> Option<Unstyled> {
    let is_content = matches!(file.shape, Shape::Text { .. } | Shape::Copy { .. });
    if !is_content || !Unstyled::applies_to(file.path) {
        return None;
    }
    Unstyled::of(file.path, &(inputs.wanted.content)(file.path).ok()?)
}

fn remembered(
    inputs: PlanInputs<'_>,
    exact: Digest,
    work_out: impl FnOnce() -> Option<Unstyled>,
) -> Option<Unstyled> {
    let known = inputs.wanted.styles;
    known.get(&exact).copied().unwrap_or_else(|| {
        let unstyled = work_out();
        known.learn(exact, unstyled);
        unstyled
    })
}
