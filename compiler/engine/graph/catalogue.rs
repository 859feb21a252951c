//! The project's modules and files. An unchanged module is known by its cached header, and is
//! read only if something that depends on it has to be compiled again.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result, Span, rules};
use crate::engine::Progress;
use crate::files::encoding::Saved;
use crate::files::{Digest, Entry, FileError, Fingerprint, Identity, RelPath, Stamps, Tree};
use crate::lint;
use crate::passes::select::{CandidateModule, ModuleId};
use crate::source::discover::ModuleFile;
use crate::source::module::{self, Body, Header, Kind, Module};
use crate::source::native;
use crate::source::project::Project;
use crate::text::Text;
use crate::text::limits::{FILE_BYTES, TEXT_BYTES};

/// What parsing a module found, and what that depended on.
#[derive(Serialize, Deserialize)]
pub struct Scanned {
    pub digest: Digest,
    /// Of all else that parsing depended on.
    pub setting: Digest,
    header: Header,
    /// The names under `kf.platforms`.
    pub platforms: Vec<lint::PlatformName>,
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
    /// A skill's folder, or something in it, with the number of parts in that folder's path.
    InSkill(ModuleId, usize),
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
        let clients = project.clients.digest();
        let scan = |(index, file)| {
            let item = Item::scan(index, file, project, clients, cache);
            progress.step();
            item.map_err(|fault| if file.in_place.is_some() { native::stays(fault) } else { fault })
        };
        let scanned: Vec<_> = project.inventory.modules.par_iter().enumerate().map(scan).collect();
        let items: Vec<Item> =
            scanned.into_iter().filter_map(|item| diagnostics.ok_or_report(item)).collect();
        diagnostics.extend(items.iter().flat_map(|item| item.scanned.diagnostics.iter().cloned()));
        Self { items, by_path: OnceLock::new(), plain: Mutex::default() }
    }

    pub fn candidates<'a>(&'a self, project: &'a Project) -> Vec<CandidateModule<'a>> {
        let candidate = |item: &'a Item| CandidateModule {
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
        // Its diagnostics have been replayed already, from the cached header.
        let module = parse(file, bytes, project, |_, _| {}, &mut Diagnostics::default())?;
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
            for (id, module) in ModuleId::enumerate(&self.candidates(project)) {
                let (file, own_folder) = (module.file, module.file.entry.path.parent());
                // A copy's links were written for the place that it came from.
                let homes = module.native().into_iter().flat_map(|native| &native.homes);
                for path in homes.chain([&file.entry.path]) {
                    let folder = path.parent();
                    let files = file
                        .files
                        .iter()
                        .filter_map(|entry| Some(folder.child(entry.path.after(&own_folder)?)));
                    let inside = files.flat_map(|file| {
                        file.ancestors().chain([file.clone()]).collect::<Vec<_>>()
                    });
                    let whole = (file.implied == Some(Kind::Skill)).then(|| folder.clone());
                    let source = Source::InSkill(id, folder.parts().count());
                    sources.extend(
                        inside
                            .chain(whole)
                            .filter(|path| path.is_within(&folder))
                            .map(|path| (path, source)),
                    );
                    sources.insert(path.clone(), Source::Module(id));
                }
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

    /// `clients` is the digest of the ways in which the clients' own files are read.
    fn scan(
        index: usize,
        file: &ModuleFile,
        project: &Project,
        clients: Digest,
        cache: &Cache,
    ) -> Result<Self> {
        let (path, tree) = (&file.entry.path, &project.tree);
        let (identity, bytes) = identify(tree, &cache.stamps, &file.entry, TEXT_BYTES)?;
        let digest = identity.fingerprint.exact;
        let setting = |header: &Header| {
            let seen_at = file.in_place.as_ref().map(|source| &source.seen_at);
            Digest::of_value(&(
                file.implied,
                &file.name,
                seen_at,
                header.native.as_ref().map(|_| clients),
            ))
        };
        let is_current = |known: &&Arc<Scanned>| {
            known.digest == digest && known.setting == setting(&known.header)
        };
        if let Some(known) = cache.headers.get(path).filter(is_current) {
            return Ok(Self::new(index, known.clone(), None));
        }

        let mut diagnostics = Diagnostics::default();
        let bytes = bytes.map_or_else(|| read_unchanged(tree, &file.entry, digest), Ok)?;
        let mut module = parse(file, bytes, project, lint::source_text, &mut diagnostics)?;
        if file.in_place.is_some() {
            diagnostics = keep_with_its_client(&mut module.header, diagnostics);
        }
        lint::check_module(&module, &mut diagnostics);
        let scanned = Arc::new(Scanned {
            digest,
            setting: setting(&module.header),
            header: module.header.clone(),
            platforms: module
                .platforms
                .pairs()
                .iter()
                .map(|(name, _)| lint::PlatformName {
                    name: name.value.clone(),
                    span: name.span.clone(),
                })
                .collect(),
            diagnostics: diagnostics.into_vec(),
        });
        cache.headers.learn(path.clone(), scanned.clone());
        Ok(Self::new(index, scanned, Some(module)))
    }
}

fn parse(
    file: &ModuleFile,
    bytes: Vec<u8>,
    project: &Project,
    lint: fn(&Text, &mut Diagnostics),
    diagnostics: &mut Diagnostics,
) -> Result<Module> {
    let saved = Saved::of(&bytes);
    let text = Text::decode(&file.entry.path, bytes, diagnostics)?;
    lint(&text, diagnostics);
    Ok(module::parse(file, text, saved, &|path| project.clients.spot(path), diagnostics))
}

/// A source in place that kfc cannot read whole may hold a guard, so it is not passed on.
fn keep_with_its_client(header: &mut Header, found: Diagnostics) -> Diagnostics {
    let is_fault = |found: &Diagnostic| {
        found.level == Level::Error || found.rule == rules::LEGACY_ENCODING.name
    };
    if let Some(native) = header.native.as_mut().filter(|_| found.iter().any(is_fault)) {
        native.stays = Some("kfc cannot read it whole".into());
    }
    found
        .into_iter()
        .map(|found| if is_fault(&found) { native::stays(found) } else { found })
        .collect()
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
