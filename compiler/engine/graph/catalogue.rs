//! The project's modules, each known by its header and parsed in full only when it is needed.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;

use super::cache::Cache;
use super::cached::ScannedModule;
use super::plain_files::PlainFiles;
use super::scan::{ModuleScan, ModuleScanner, parse_again};
use crate::diagnostic::{Diagnostics, Result};
use crate::engine::BuildProgress;
use crate::files::{RelPath, parallel};
use crate::passes::select::{CandidateModule, ModuleId};
use crate::source::module::{Kind, Module};
use crate::source::project::Project;

pub struct Catalogue {
    /// By [`ModuleId`]. A module that could not be read is not among them.
    modules: Vec<CataloguedModule>,
    by_path: OnceLock<HashMap<RelPath, SourceAtPath>>,
    pub plain_files: PlainFiles,
}

struct CataloguedModule {
    /// Its position among the inventory's modules.
    file_index: usize,
    scanned: Arc<ScannedModule>,
    /// The parsed module, until it is released.
    borrowed: Mutex<Option<Arc<Module>>>,
    /// The parsed module, for the rest of the run.
    kept: OnceLock<Result<Arc<Module>>>,
    was_parsed: AtomicBool,
}

/// What a path among the sources is.
#[derive(Clone, Copy)]
pub enum SourceAtPath {
    Module(ModuleId),
    /// A skill's folder, or something in it.
    InSkill {
        skill: ModuleId,
        /// The number of parts in the path of the skill's folder.
        folder_depth: usize,
    },
    /// A file under `files/`, by its position among the inventory's shipped files.
    Shipped(usize),
}

impl Catalogue {
    pub fn scan(
        project: &Project,
        cache: &Cache,
        progress: &BuildProgress,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let files = &project.inventory.modules;
        progress.expect(files.len());
        let scanner = ModuleScanner::new(project, cache);
        let scan = |&(index, file): &_| {
            let scan = scanner.scan(file);
            progress.step();
            Ok(CataloguedModule::new(index, scan?))
        };
        let numbered: Vec<_> = files.iter().enumerate().collect();
        let results = parallel::map(&numbered, scan);

        let modules: Vec<_> =
            results.into_iter().filter_map(|result| diagnostics.ok_or_report(result)).collect();
        for module in &modules {
            diagnostics.extend(module.scanned.diagnostics.iter().cloned());
        }
        Self { modules, by_path: OnceLock::new(), plain_files: PlainFiles::default() }
    }

    /// By [`ModuleId`].
    pub fn candidates<'a>(&'a self, project: &'a Project) -> Vec<CandidateModule<'a>> {
        let candidate = |module: &'a CataloguedModule| CandidateModule {
            file: &project.inventory.modules[module.file_index],
            header: &module.scanned.header,
        };
        self.modules.iter().map(candidate).collect()
    }

    pub fn scanned(&self, id: ModuleId) -> &ScannedModule {
        &self.modules[id].scanned
    }

    /// The parsed module, which stays in memory for the rest of the run.
    pub fn keep(&self, id: ModuleId, project: &Project) -> Result<&Arc<Module>> {
        let kept = self.modules[id].kept.get_or_init(|| self.borrow(id, project));
        kept.as_ref().map_err(Clone::clone)
    }

    /// The parsed module, which stays in memory until [`Self::release`]. This is for work that goes
    /// through every module once, and need not hold them all.
    pub fn borrow(&self, id: ModuleId, project: &Project) -> Result<Arc<Module>> {
        let module = &self.modules[id];
        let mut borrowed = module.lock_borrowed();
        if let Some(parsed) = &*borrowed {
            return Ok(parsed.clone());
        }
        if let Some(Ok(parsed)) = module.kept.get() {
            return Ok(parsed.clone());
        }
        let file = &project.inventory.modules[module.file_index];
        let parsed = parse_again(file, module.scanned.digest, project)?;
        module.was_parsed.store(true, Relaxed);
        Ok(borrowed.insert(Arc::new(parsed)).clone())
    }

    pub fn release(&self, id: ModuleId) {
        *self.modules[id].lock_borrowed() = None;
    }

    /// The modules that this run had to parse.
    pub fn parsed(&self) -> impl Iterator<Item = &RelPath> {
        let parsed = self.modules.iter().filter(|module| module.was_parsed.load(Relaxed));
        parsed.map(|module| &module.scanned.header.span.file)
    }

    pub fn source_at(&self, path: &RelPath, project: &Project) -> Option<SourceAtPath> {
        self.by_path.get_or_init(|| self.index_by_path(project)).get(path).copied()
    }

    fn index_by_path(&self, project: &Project) -> HashMap<RelPath, SourceAtPath> {
        let mut sources = HashMap::default();
        for (id, &module) in ModuleId::enumerate(&self.candidates(project)) {
            // An imported copy is also known by its homes, since links were written for those.
            for path in module.homes().iter().chain([module.path()]) {
                let folder = path.parent();
                let folder_depth = folder.parts().count();
                for inside in paths_in_skill(module, &folder) {
                    sources.insert(inside, SourceAtPath::InSkill { skill: id, folder_depth });
                }
                sources.insert(path.clone(), SourceAtPath::Module(id));
            }
        }
        for (index, file) in project.inventory.shipped.iter().enumerate() {
            sources.insert(file.entry.path.clone(), SourceAtPath::Shipped(index));
        }
        sources
    }
}

impl CataloguedModule {
    fn new(file_index: usize, ModuleScan { scanned, parsed }: ModuleScan) -> Self {
        Self {
            file_index,
            scanned,
            was_parsed: AtomicBool::new(parsed.is_some()),
            borrowed: Mutex::new(parsed.map(Arc::new)),
            kept: OnceLock::new(),
        }
    }

    fn lock_borrowed(&self) -> MutexGuard<'_, Option<Arc<Module>>> {
        self.borrowed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A skill's folder and all the files and folders in it, as they would be if it were at `folder`.
fn paths_in_skill(module: CandidateModule<'_>, folder: &RelPath) -> Vec<RelPath> {
    let mut paths = Vec::new();
    if module.file.implied == Some(Kind::Skill) {
        paths.push(folder.clone());
    }
    let real_folder = module.path().parent();
    for inside in module.file.files.iter().filter_map(|entry| entry.path.after(&real_folder)) {
        let file = folder.child(inside);
        paths.extend(file.ancestors().filter(|ancestor| ancestor.is_within(folder)));
        paths.push(file);
    }
    paths
}
