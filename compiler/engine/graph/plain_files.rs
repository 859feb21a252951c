//! The files that are included but are not modules, each read and linted once in a run.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::files::{Digest, FileError, RelPath, Tree};
use crate::lint;
use crate::source::module::Body;
use crate::text::Text;
use crate::text::limits::TEXT_BYTES;

#[derive(Default)]
pub struct PlainFiles(Mutex<BTreeMap<RelPath, PlainLookup>>);

#[derive(Clone)]
pub struct PlainFile {
    pub digest: Digest,
    pub body: Arc<Body>,
}

struct PlainLookup {
    result: Result<Option<PlainFile>>,
    diagnostics: Diagnostics,
}

impl PlainFiles {
    /// `None` if there is no such file.
    pub fn get(&self, path: &RelPath, tree: &Tree) -> Result<Option<PlainFile>> {
        let mut lookups = self.lock();
        let lookup = lookups.entry(path.clone()).or_insert_with(|| {
            let mut diagnostics = Diagnostics::default();
            let result = load(path, tree, &mut diagnostics);
            PlainLookup { result, diagnostics }
        });
        lookup.result.clone()
    }

    /// Every path that was tried, even in vain, since creating that file would change the output.
    pub fn tried_paths(&self) -> Vec<RelPath> {
        self.lock().keys().cloned().collect()
    }

    /// What was found in the files that were read.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.lock().values().flat_map(|lookup| lookup.diagnostics.iter().cloned()).collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<RelPath, PlainLookup>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn load(path: &RelPath, tree: &Tree, diagnostics: &mut Diagnostics) -> Result<Option<PlainFile>> {
    let bytes = match tree.find(path).and_then(|entry| tree.read(&entry, TEXT_BYTES)) {
        Ok(bytes) => bytes,
        Err(FileError::Missing) => return Ok(None),
        Err(error) => return Err(Diagnostic::unreadable(path, error)),
    };
    let digest = Digest::of(&bytes);
    let text = Text::decode(path, bytes, diagnostics)?;
    lint::check_text(&text, diagnostics);
    Ok(Some(PlainFile { digest, body: Arc::new(Body::of_plain_file(text, diagnostics)) }))
}
