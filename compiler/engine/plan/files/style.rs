//! Recognises output that a formatter has only restyled, which is neither stale nor edited.

use foldhash::{HashMap, HashSet};

use crate::engine::ownership::manifest::FileRecord;
use crate::engine::plan::disk::OnDisk;
use crate::engine::plan::inputs::PlanInputs;
use crate::engine::plan::wanted::{Shape, WantedFile};
use crate::files::{Digest, Fingerprint, RelPath, parallel};
use crate::text::unstyled::Unstyled;

/// The file's record, if it is not in the bytes that kfc wrote and yet says what is wanted.
pub fn record_if_restyled<'a>(
    inputs: PlanInputs<'a>,
    file: &WantedFile<'_>,
    found: &OnDisk,
) -> Option<&'a FileRecord> {
    let OnDisk::File(found) = found else { return None };
    let may_stay = match file.shape {
        Shape::Text { .. } => true,
        Shape::Copy { executable } => executable == found.executable,
        Shape::Scaffold | Shape::Link(_) => false,
    };
    let records = inputs.ledger.records(file.path);
    let is_untouched = records.iter().any(|record| record.is_of(found.fingerprint));
    if !may_stay || records.is_empty() || is_untouched {
        return None;
    }

    let found = of_disk(inputs, file.path, found.fingerprint)?;
    let wanted = cached(inputs, file.fingerprint.exact, &|| of_wanted(inputs, file))?;
    if let Some(record) = records.iter().find(|record| record.is_of(file.fingerprint)) {
        // The source is as it was, so the difference is all the formatter's, or else an edit.
        return (found.loose == wanted.loose).then_some(record);
    }

    // The source has changed, and even a comma in its code may be meant. The file stays only if
    // the formatter has been over both, so that their code is still the same to the letter.
    if found.strict != wanted.strict {
        return None;
    }
    records.iter().find(|record| record.unstyled == Some(wanted.loose))
}

/// Whether kfc once wrote something at `path` that says the same as `found`.
pub fn was_written(inputs: PlanInputs<'_>, path: &RelPath, found: Unstyled) -> bool {
    let records = inputs.ledger.records(path);
    records.iter().any(|record| record.unstyled == Some(found.loose))
        || (!records.is_empty() && inputs.disk.ever_wrote(found.loose))
}

/// The manifest's `unstyled` hashes. Each costs a parse. So an unchanged file keeps its old hash,
/// and a text that several clients get is hashed once.
pub struct HashesToRecord(HashMap<StyledContent, Option<Digest>>);

/// The same bytes say something else in a file of another type.
#[derive(PartialEq, Eq, Hash)]
struct StyledContent {
    bytes: Digest,
    extension: String,
}

impl StyledContent {
    fn of(file: &WantedFile<'_>) -> Self {
        let extension = file.path.name().rsplit('.').next().unwrap_or_default().to_owned();
        Self { bytes: file.fingerprint.exact, extension }
    }
}

impl HashesToRecord {
    pub fn of(inputs: PlanInputs<'_>, files: &[&WantedFile<'_>]) -> Self {
        let is_new = |file: &WantedFile<'_>| has_style(file) && old_record(inputs, file).is_none();
        let mut seen = HashSet::default();
        let mut distinct = files.to_vec();
        distinct.retain(|file| is_new(file) && seen.insert(StyledContent::of(file)));

        let hashes = parallel::map(&distinct, |file| {
            (StyledContent::of(file), of_wanted(inputs, file).map(|unstyled| unstyled.loose))
        });
        Self(hashes.into_iter().collect())
    }

    pub fn get(&self, inputs: PlanInputs<'_>, file: &WantedFile<'_>) -> Option<Digest> {
        match old_record(inputs, file) {
            Some(record) => record.unstyled,
            None if has_style(file) => *self.0.get(&StyledContent::of(file))?,
            None => None,
        }
    }
}

fn old_record<'a>(inputs: PlanInputs<'a>, file: &WantedFile<'_>) -> Option<&'a FileRecord> {
    inputs.ledger.records(file.path).iter().rfind(|record| record.is_of(file.fingerprint))
}

fn has_style(file: &WantedFile<'_>) -> bool {
    matches!(file.shape, Shape::Text { .. } | Shape::Copy { .. }) && Unstyled::applies_to(file.path)
}

/// What the file at `path` says, which was observed to hold `content`.
pub fn of_disk(inputs: PlanInputs<'_>, path: &RelPath, content: Fingerprint) -> Option<Unstyled> {
    if !Unstyled::applies_to(path) {
        return None;
    }
    if let Some(known) = inputs.wanted.styles.get(&content.exact) {
        return *known;
    }
    // It may have been removed or saved since, and the cache must not learn the wrong text.
    let bytes = inputs.disk.read(path).ok()?;
    if Digest::of(&bytes) != content.exact {
        return None;
    }
    cached(inputs, content.exact, &|| Unstyled::of(path, &bytes))
}

fn of_wanted(inputs: PlanInputs<'_>, file: &WantedFile<'_>) -> Option<Unstyled> {
    if !has_style(file) {
        return None;
    }
    // A source that cannot be read is reported when the file comes to be written.
    let bytes = (inputs.wanted.content)(file.path).ok()?;
    Unstyled::of(file.path, &bytes)
}

fn cached(
    inputs: PlanInputs<'_>,
    exact: Digest,
    parse: &dyn Fn() -> Option<Unstyled>,
) -> Option<Unstyled> {
    let cache = inputs.wanted.styles;
    if let Some(known) = cache.get(&exact) {
        return *known;
    }
    let unstyled = parse();
    cache.learn(exact, unstyled);
    unstyled
}
