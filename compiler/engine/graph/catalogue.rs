//! The project's modules and files. An unchanged module is known by its cached header, and is
//! read only if something that depends on it has to be compiled again.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::engine::Progress;
use crate::files::{Digest, Entry, FileError, Fingerprint, Identity, RelPath, Stamps, Tree};
use crate::lint;
use crate::passes::select::{Candidate, ModuleId};
use crate::source::discover::ModuleFile;
use crate::source::limits::{FILE_BYTES, TEXT_BYTES};
use crate::source::module::{Body, Header, Kind, Module};
use crate::source::project::Project;
use crate::source::text::Text;

/// What parsing a module found, and what that depended on.
#[derive(Serialize, Deserialize)]
pub struct Scanned {
    pub digest: Digest,
    implied: (Option<Kind>, String),
    header: Header,
    /// The names under `kf.platforms`.
    pub platforms: Vec<(String, Span)>,
    diagnostics: Vec<Diagnostic>,
}

struct Item {
    /// Its index in the inventory.
    file: usize,
    scanned: Arc<Scanned>,
    /// Until it is released.
    lent: Mutex<Option<Arc<Module>>>,
    /// For the rest of the run.
    kept: OnceLock<Result<Arc<Module>>>,
    was_parsed: AtomicBool,
}

/// What a path among the sources is.
#[derive(Clone, Copy)]
pub enum Source {
    Module(ModuleId),
    /// A skill's folder, or something in it.
    InSkill(ModuleId),
    /// An index into the inventory's shipped files.
    Shipped(usize),
}

/// A file that is included but is not a module.
type Plain = Result<Option<(Digest, Arc<Body>)>>;

pub struct Catalogue {
    items: Vec<Item>,
    by_path: OnceLock<HashMap<RelPath, Source>>,
    plain: Mutex<BTreeMap<RelPath, (Plain, Vec<Diagnostic>)>>,
}

impl Catalogue {
    pub fn scan(
        project: &Project,
        cache: &Cache,
        progress: &Progress,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        progress.expect(project.inventory.modules.len());
        let scan = |(index, file)| {
            let item = Item::scan(index, file, &project.tree, cache);
            progress.step();
            item
        };
        let scanned: Vec<_> = project.inventory.modules.par_iter().enumerate().map(scan).collect();
        let items: Vec<Item> =
            scanned.into_iter().filter_map(|item| diagnostics.take(item)).collect();
        diagnostics.extend(items.iter().flat_map(|item| item.scanned.diagnostics.iter().cloned()));
        Self { items, by_path: OnceLock::new(), plain: Mutex::default() }
    }

    pub fn candidates<'a>(&'a self, project: &'a Project) -> Vec<Candidate<'a>> {
        let candidate = |item: &'a Item| Candidate {
            file: &project.inventory.modules[item.file],
            header: &item.scanned.header,
        };
        self.items.iter().map(candidate).collect()
    }

    pub fn scanned(&self, id: ModuleId) -> &Scanned {
        &self.items[id].scanned
    }

    pub fn module(&self, id: ModuleId, project: &Project) -> Result<&Arc<Module>> {
        self.items[id].kept.get_or_init(|| self.borrow(id, project)).as_ref().map_err(Clone::clone)
    }

    /// For work that goes through every module once, and need not have them all in memory.
    pub fn borrow(&self, id: ModuleId, project: &Project) -> Result<Arc<Module>> {
        let item = &self.items[id];
        let mut lent = item.lent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(module) = lent.as_ref().or_else(|| item.kept.get()?.as_ref().ok()) {
            return Ok(module.clone());
        }
        let file = &project.inventory.modules[item.file];
        let bytes = read_unchanged(&project.tree, &file.entry, item.scanned.digest)?;
        // What there is to say of it has been said, from the cache.
        let ignored = &mut Diagnostics::default();
        let module = Module::parse(file, Text::decode(&file.entry.path, bytes, ignored)?, ignored);
        item.was_parsed.store(true, Relaxed);
        Ok(lent.insert(Arc::new(module)).clone())
    }

    pub fn release(&self, id: ModuleId) {
        self.items[id].lent.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// The modules that this run had to parse.
    pub fn parsed(&self) -> impl Iterator<Item = &RelPath> {
        self.items
            .iter()
            .filter(|item| item.was_parsed.load(Relaxed))
            .map(|item| &item.scanned.header.span.file)
    }

    pub fn source(&self, path: &RelPath, project: &Project) -> Option<Source> {
        let index = || {
            let mut sources = HashMap::default();
            for (id, Candidate { file, .. }) in self.candidates(project).into_iter().enumerate() {
                let folder = file.entry.path.parent();
                let inside = file
                    .files
                    .iter()
                    .flat_map(|entry| entry.path.ancestors().chain([entry.path.clone()]));
                let own_folder = (file.implied == Some(Kind::Skill)).then(|| folder.clone());
                sources.extend(
                    inside
                        .chain(own_folder)
                        .filter(|path| path.is_within(&folder))
                        .map(|path| (path, Source::InSkill(id))),
                );
                sources.insert(file.entry.path.clone(), Source::Module(id));
            }
            let shipped = project.inventory.shipped.iter().enumerate();
            sources.extend(
                shipped.map(|(index, file)| (file.entry.path.clone(), Source::Shipped(index))),
            );
            sources
        };
        self.by_path.get_or_init(index).get(path).copied()
    }

    pub fn plain_file(&self, path: &RelPath, tree: &Tree) -> Plain {
        let load = || {
            let mut diagnostics = Diagnostics::default();
            let plain = match tree.find(path).and_then(|entry| tree.read(&entry, TEXT_BYTES)) {
                Err(FileError::Missing) => Ok(None),
                Err(error) => Err(Diagnostic::unreadable(path, error)),
                Ok(bytes) => {
                    let digest = Digest::of(&bytes);
                    Text::decode(path, bytes, &mut diagnostics).map(|text| {
                        lint::source_text(&text, &mut diagnostics);
                        Some((digest, Arc::new(Body::of_plain_file(text, &mut diagnostics))))
                    })
                }
            };
            (plain, diagnostics.into_vec())
        };
        self.plain
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.clone())
            .or_insert_with(load)
            .0
            .clone()
    }

    /// The paths that includes have tried, with what was wrong in each file.
    pub fn plain_files(&self) -> Vec<(RelPath, Vec<Diagnostic>)> {
        let plain = self.plain.lock().unwrap_or_else(PoisonError::into_inner);
        plain.iter().map(|(path, (_, diagnostics))| (path.clone(), diagnostics.clone())).collect()
    }
}

impl Item {
    fn new(file: usize, scanned: Arc<Scanned>, module: Option<Module>) -> Self {
        Self {
            file,
            scanned,
            was_parsed: module.is_some().into(),
            lent: module.map(Arc::new).into(),
            kept: OnceLock::new(),
        }
    }

    fn scan(index: usize, file: &ModuleFile, tree: &Tree, cache: &Cache) -> Result<Self> {
        let path = &file.entry.path;
        let (identity, bytes) = identify(tree, &cache.stamps, &file.entry, TEXT_BYTES)?;
        let digest = identity.fingerprint.exact;
        let is_current = |known: &&Arc<Scanned>| {
            known.digest == digest
                && known.implied.0 == file.implied
                && known.implied.1 == file.name
        };
        if let Some(known) = cache.headers.get(path).filter(is_current) {
            return Ok(Self::new(index, known.clone(), None));
        }

        let mut diagnostics = Diagnostics::default();
        let bytes = bytes.map_or_else(|| read_unchanged(tree, &file.entry, digest), Ok)?;
        let text = Text::decode(path, bytes, &mut diagnostics)?;
        lint::source_text(&text, &mut diagnostics);
        let module = Module::parse(file, text, &mut diagnostics);
        diagnostics.extend(lint::missing_description::check(&module));
        let scanned = Arc::new(Scanned {
            digest,
            implied: (file.implied, file.name.clone()),
            header: module.header.clone(),
            platforms: module
                .platforms
                .pairs()
                .iter()
                .map(|(name, _)| (name.value.clone(), name.span.clone()))
                .collect(),
            diagnostics: diagnostics.into_vec(),
        });
        cache.headers.learn(path.clone(), scanned.clone());
        Ok(Self::new(index, scanned, Some(module)))
    }
}

/// The file's identity, and its bytes if they had to be read to find that out.
pub fn identify(
    tree: &Tree,
    stamps: &Stamps,
    entry: &Entry,
    limit: u64,
) -> Result<(Identity, Option<Vec<u8>>)> {
    if let Some(known) = entry.stamp.and_then(|stamp| stamps.recall(&entry.path, &stamp)) {
        return Ok((known, None));
    }
    let bytes =
        tree.read(entry, limit).map_err(|error| Diagnostic::unreadable(&entry.path, error))?;
    let identity = match &entry.stamp {
        Some(stamp) => stamps.identify(&entry.path, stamp, &bytes),
        None => {
            Identity { fingerprint: Fingerprint::of(&bytes), executable: bytes.starts_with(b"#!") }
        }
    };
    Ok((identity, Some(bytes)))
}

/// Reads a file that was identified earlier in this run, so that no output mixes two versions.
pub fn read_unchanged(tree: &Tree, entry: &Entry, digest: Digest) -> Result<Vec<u8>> {
    let bytes =
        tree.read(entry, FILE_BYTES).map_err(|error| Diagnostic::unreadable(&entry.path, error))?;
    if Digest::of(&bytes) == digest {
        return Ok(bytes);
    }
    let error = rules::IO.says(format!("{} changed while kfc was running", entry.path));
    Err(error.at(&Span::whole(&entry.path)).hint("run kfc again"))
}
