//! One run over a project, from loading it to saving the cache.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::assemble::runtime::Runtime;
use super::build::BuildGoal;
use super::folders::{self, FolderTargets};
use super::graph::cache::Cache;
use super::graph::catalogue::Catalogue;
use super::graph::context::BuildContext;
use super::graph::layout::FolderLayout;
use super::graph::spool::OutputSpool;
use super::graph::variables;
use super::ownership::folder::Folder;
use super::ownership::ledger::Ledger;
use super::ownership::manifest::Manifest;
use super::{Build, Progress, assemble, check};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::emit::editor::ignore;
use crate::files::{Ignored, LOCAL_DIR, RelPath, Stamp};
use crate::lint;
use crate::packs::Locator;
use crate::passes::select::ModuleId;
use crate::source::discover::ModuleFile;
use crate::source::module::Module;
use crate::source::project::{Project, ProjectLock};
use crate::source::target::Request;
use crate::source::target_id::TargetId;
use crate::source::{config, starter};
use crate::text::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Waits for other builds, and may write output and the cache.
    Write,
    /// Writes nothing at all.
    Read,
    /// As `Read`, but without the cache, so that every text knows where it came from.
    Trace,
}

pub struct Session {
    pub project: Project,
    pub(super) request: Request,
    pub(super) cache: Cache,
    pub(super) catalogue: Catalogue,
    pub(super) progress: Arc<Progress>,
    pub(super) spool: OutputSpool,
    /// Of the project's own folder.
    pub(super) ledger: Arc<Ledger>,
    /// git's ignore rules without kfc's own block.
    pub(super) ignored_by_people: Arc<Ignored>,
    lock: Option<ProjectLock>,
    /// What loading and scanning found.
    found: Vec<Diagnostic>,
}

impl Session {
    /// Fails only if kf.yaml is unusable.
    pub fn open(
        root: &Path,
        request: &Request,
        access: Access,
        progress: Arc<Progress>,
    ) -> Result<Self, Diagnostics> {
        Self::open_claiming(root, request, access, progress, Manifest::default())
    }

    /// The project as it would be with the request's drafts written, and `claimed` made kfc's.
    pub fn trial(root: &Path, request: &Request, claimed: Manifest) -> Result<Self, Diagnostics> {
        Self::open_claiming(root, request, Access::Read, Arc::default(), claimed)
    }

    fn open_claiming(
        root: &Path,
        request: &Request,
        access: Access,
        progress: Arc<Progress>,
        claimed: Manifest,
    ) -> Result<Self, Diagnostics> {
        let lock = if access == Access::Write { ProjectLock::acquire(root)? } else { None };
        let start = lock.as_ref().map_or(Stamp::default(), |lock| lock.taken_at);
        let mut found = Diagnostics::default();
        let load_cache = || match access {
            Access::Trace => Cache::empty("the cache was not used"),
            Access::Read | Access::Write => Cache::load(root, request, start),
        };
        let load_ledger = || {
            let mut ledger = Ledger::load(&Folder::new(root, root), &root.join(LOCAL_DIR));
            if !claimed.is_empty() {
                ledger.owned.absorb(claimed);
                ledger.owned.sort();
            }
            ledger
        };
        let locator = Locator { fetched_in: request.fetched_in.as_deref() };
        let (project, (cache, ledger)) = rayon::join(
            || Project::load(root, request, &locator, &mut found),
            || rayon::join(load_cache, load_ledger),
        );
        let Some(mut project) = project else { return Err(lint::apply_lint_levels(found, None)) };
        project.add_sources(&ledger, &mut found);

        lint::check_rule_names(&project.config, &mut found);
        lint::check_project(&project, &mut found);
        variables::check_flags(&project.targets, &mut found);
        if let Ok(text) = Text::read(&project.tree, &RelPath::fixed(config::FILE), &mut found) {
            lint::source_text(&text, &mut found);
        }
        let catalogue = Catalogue::scan(&project, &cache, &progress, &mut found);
        for (id, module) in ModuleId::enumerate(&catalogue.candidates(&project)) {
            let platforms = &catalogue.scanned(id).platforms;
            let header = lint::ModuleHeader { project: &project, header: module.header, platforms };
            lint::check_header(&header, &mut found);
        }
        let has_block = ledger.owned.entries.iter().any(|entry| entry.path.name() == ignore::FILE);
        let ignored_by_people = match has_block || project.config.gitignore {
            true => Arc::new(Ignored::without_own_block(project.tree.root())),
            false => project.tree.ignored.clone(),
        };
        Ok(Self {
            ignored_by_people,
            project,
            request: request.clone(),
            cache,
            catalogue,
            progress,
            spool: OutputSpool::new(lock.is_some().then(|| root.join(LOCAL_DIR))),
            ledger: Arc::new(ledger),
            lock,
            found: found.into_vec(),
        })
    }

    /// For reading: the project at or above `dir`, or else one of built-in packs alone.
    pub fn open_or_built_in(
        dir: &Path,
        request: &Request,
        pack: Option<&str>,
    ) -> Result<Self, Diagnostics> {
        let root = Project::find(dir).ok();
        let request = Request {
            config: root.is_none().then(|| starter::built_in_project(pack)),
            ..request.clone()
        };
        Self::open(root.as_deref().unwrap_or(dir), &request, Access::Read, Arc::default())
    }

    /// What was found before anything was compiled.
    pub fn diagnostics(&self) -> Diagnostics {
        self.settle(self.found.iter().cloned().collect())
    }

    /// Applies the project's `lints`.
    pub fn settle(&self, diagnostics: Diagnostics) -> Diagnostics {
        self.context().apply_lint_levels(diagnostics)
    }

    pub fn compile(&self) -> Build<'_> {
        let mut found: Diagnostics = self.found.iter().cloned().collect();
        let mut compilations = Vec::new();
        for FolderTargets { folder, targets } in folders::to_build(self.context()) {
            let mut compilation = assemble::run(
                FolderLayout::new(self.context(), folder, targets, &mut found),
                &mut found,
            );
            check::output::run(&compilation, &mut found);
            assemble::link_copies(&mut compilation);
            assemble::keep_out_of_git(&mut compilation);
            compilations.push(compilation);
        }
        found.extend(self.catalogue.plain_files.diagnostics());
        Build {
            context: self.context(),
            compilations,
            found: found.into_vec(),
            goal: BuildGoal::Build,
        }
    }

    /// A build of nothing, whose plan removes all that kfc owns. Broken modules do not hinder it.
    pub fn compile_nothing(&self) -> Build<'_> {
        let ignored = &mut Diagnostics::default();
        let compile = |FolderTargets { folder, .. }| {
            assemble::run(
                FolderLayout::new(self.context(), folder, Vec::new(), ignored),
                &mut Diagnostics::default(),
            )
        };
        let wanted = self.project.targets.iter().filter(|target| target.wanted);
        let names: Vec<_> = wanted.map(|target| target.name.clone()).collect();
        let goal = if self.request.targets.is_empty() || names.is_empty() {
            BuildGoal::CleanAll
        } else {
            BuildGoal::CleanTargets(names)
        };
        let is_about_the_request = |diagnostic: &&Diagnostic| {
            diagnostic.span.as_ref().is_none_or(|span| span.file.as_str() == config::FILE)
        };
        Build {
            context: self.context(),
            compilations: folders::to_build(self.context()).into_iter().map(compile).collect(),
            found: self.found.iter().filter(is_about_the_request).cloned().collect(),
            goal,
        }
    }

    /// What the hooks of the first wanted target would be given, whether or not it has any.
    pub fn runtime(&self, diagnostics: &mut Diagnostics) -> Option<Runtime> {
        let target = self.project.targets.iter().find(|target| target.wanted)?;
        let site = FolderLayout::new(
            self.context(),
            Folder::new(self.project.tree.root(), &target.output),
            vec![target],
            diagnostics,
        );
        Some(assemble::runtime::build(&site, TargetId::new(0), diagnostics))
    }

    /// Every module, parsed.
    pub fn modules(&self, diagnostics: &mut Diagnostics) -> Vec<(&ModuleFile, &Module)> {
        let candidates = self.catalogue.candidates(&self.project);
        let load =
            |id: ModuleId| Ok((candidates[id].file, &**self.catalogue.keep(id, &self.project)?));
        let ids: Vec<_> = ModuleId::all(candidates.len()).collect();
        let loaded: Vec<_> = ids.into_par_iter().map(load).collect();
        loaded.into_iter().filter_map(|module| diagnostics.ok_or_report(module)).collect()
    }

    /// The findings of the lints that only `kfc check` runs.
    pub fn audit(&self) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        let modules = self.modules(&mut diagnostics);
        let modules: Vec<&Module> = modules.into_iter().map(|(_, module)| module).collect();
        check::audit::run(&self.project, &modules, &mut diagnostics);
        diagnostics
    }

    /// The files and folders in which a change may change the output.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let included = self
            .catalogue
            .plain_files
            .tried_paths()
            .into_iter()
            .map(|path| self.project.tree.on_disk(&path));
        let in_place =
            self.project.in_place.roots.iter().map(|path| self.project.tree.on_disk(path));
        let sources = self.project.source_paths().into_iter().chain(self.project.tree.dangling());
        sources.chain(included).chain(in_place).collect()
    }

    pub(super) fn context(&self) -> BuildContext<'_> {
        BuildContext {
            project: &self.project,
            request: &self.request,
            cache: &self.cache,
            catalogue: &self.catalogue,
            progress: &self.progress,
            spool: &self.spool,
            ledger: &self.ledger,
            ignored_by_people: &self.ignored_by_people,
            holds_lock: self.lock.is_some(),
        }
    }
}
