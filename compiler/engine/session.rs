//! One run over a project, which loads it once and can then compile it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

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
use super::{Build, BuildProgress, assemble, check};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::emit::editor::ignore;
use crate::files::{GitView, LOCAL_DIR, RelPath, Stamp, parallel};
use crate::lint::{self, ModuleHeader};
use crate::packs::PackFinder;
use crate::passes::select::ModuleId;
use crate::source::module::ParsedModule;
use crate::source::project::{Project, ProjectLock};
use crate::source::target::LoadRequest;
use crate::source::target_id::TargetId;
use crate::source::{config, starter};
use crate::text::Text;

/// What a session may do to the project's folder.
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
    request: LoadRequest,
    cache: Cache,
    catalogue: Catalogue,
    progress: Arc<BuildProgress>,
    spool: OutputSpool,
    /// What kfc owns in the project's own folder.
    ledger: Arc<Ledger>,
    /// git's ignore rules without kfc's own block.
    ignored_by_people: Arc<GitView>,
    lock: Option<ProjectLock>,
    /// What loading and scanning found.
    found: Vec<Diagnostic>,
}

impl Session {
    /// Fails only if kf.yaml is unusable or the project cannot be locked. Any other error is among
    /// the session's diagnostics.
    pub fn open(
        root: &Path,
        request: &LoadRequest,
        access: Access,
        progress: Arc<BuildProgress>,
    ) -> Result<Self, Diagnostics> {
        Self::open_claiming(root, request, access, progress, Manifest::default())
    }

    /// The project as it would be if the request's drafts were written and kfc owned `claimed`.
    pub fn trial(
        root: &Path,
        request: &LoadRequest,
        claimed: Manifest,
    ) -> Result<Self, Diagnostics> {
        Self::open_claiming(root, request, Access::Read, Arc::default(), claimed)
    }

    /// Opens the project at or above `dir` for reading. If there is none, it makes up a project
    /// that has only built-in modules, with `pack` among them.
    pub fn open_or_built_in(
        dir: &Path,
        request: &LoadRequest,
        pack: Option<&str>,
    ) -> Result<Self, Diagnostics> {
        let (root, config) = match Project::find(dir) {
            Ok(root) => (root, None),
            Err(_) => (dir.to_owned(), Some(starter::built_in_project(pack))),
        };
        Self::open(&root, &LoadRequest { config, ..request.clone() }, Access::Read, Arc::default())
    }

    fn open_claiming(
        root: &Path,
        request: &LoadRequest,
        access: Access,
        progress: Arc<BuildProgress>,
        claimed: Manifest,
    ) -> Result<Self, Diagnostics> {
        let lock = if access == Access::Write { ProjectLock::acquire(root)? } else { None };
        let start = lock.as_ref().map_or(Stamp::default(), |lock| lock.taken_at);

        let mut found = Diagnostics::default();
        let locator = PackFinder { fetched_in: request.fetched_in.as_deref() };
        let load_project = || Project::load(root, request, &locator, &mut found);
        let load_cache = || match access {
            Access::Trace => Cache::empty("the cache was not used"),
            Access::Read | Access::Write => Cache::load(root, request, start),
        };
        let (project, (cache, ledger)) =
            rayon::join(load_project, || rayon::join(load_cache, || load_ledger(root, claimed)));
        let Some(mut project) = project else { return Err(lint::apply_lint_levels(found, None)) };
        // Only the ledger can tell a client's own files from kfc's output among them.
        project.add_sources(&ledger, &mut found);

        lint_config(&project, &mut found);
        let catalogue = Catalogue::scan(&project, &cache, &progress, &mut found);
        lint_headers(&project, &catalogue, &mut found);

        Ok(Self {
            ignored_by_people: ignored_by_people(&project, &ledger),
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

    pub fn compile(&self) -> Build<'_> {
        let context = self.context();
        let mut found: Diagnostics = self.found.iter().cloned().collect();
        let mut compilations = Vec::new();
        for FolderTargets { folder, targets } in folders::to_build(context) {
            let layout = FolderLayout::new(context, folder, targets, &mut found);
            let mut compilation = assemble::run(layout, &mut found);
            // The checks need each file's text, so they come before any file becomes a link.
            check::output::run(&compilation, &mut found);
            assemble::link_copies(&mut compilation);
            assemble::keep_out_of_git(&mut compilation);
            compilations.push(compilation);
        }
        found.extend(self.catalogue.plain_files.diagnostics());
        Build { context, compilations, found: found.into_vec(), goal: BuildGoal::Build }
    }

    /// A build of nothing, whose plan removes all that kfc owns. Broken modules do not hinder it.
    pub fn compile_nothing(&self) -> Build<'_> {
        let context = self.context();
        // With no targets nothing is compiled, and what is said of the modules does not matter.
        let irrelevant = &mut Diagnostics::default();
        let mut compilations = Vec::new();
        for FolderTargets { folder, .. } in folders::to_build(context) {
            let layout = FolderLayout::new(context, folder, Vec::new(), irrelevant);
            compilations.push(assemble::run(layout, irrelevant));
        }

        let wanted = self.project.targets.iter().filter(|target| target.wanted);
        let names: Vec<_> = wanted.map(|target| target.name.clone()).collect();
        let goal = if self.request.targets.is_empty() || names.is_empty() {
            BuildGoal::CleanAll
        } else {
            BuildGoal::CleanTargets(names)
        };
        let found = self.found.iter().filter(|found| is_about_the_request(found));
        Build { context, compilations, found: found.cloned().collect(), goal }
    }

    /// Whether the project was made up in memory, for a folder that has no kf.yaml.
    pub fn is_implied(&self) -> bool {
        self.request.config.is_some()
    }

    /// What was found before anything was compiled.
    pub fn diagnostics(&self) -> Diagnostics {
        self.apply_lint_levels(self.found.iter().cloned().collect())
    }

    /// Applies the project's `lints`.
    pub fn apply_lint_levels(&self, diagnostics: Diagnostics) -> Diagnostics {
        self.context().apply_lint_levels(diagnostics)
    }

    /// The findings of the lints that only `kfc check` runs.
    pub fn audit(&self) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        let modules = self.parsed_modules(&mut diagnostics);
        check::audit::run(&self.project, &modules, &mut diagnostics);
        diagnostics
    }

    /// What the hooks of the first wanted target would be given, whether or not it has any.
    pub fn runtime(&self, diagnostics: &mut Diagnostics) -> Option<Runtime> {
        let target = self.project.targets.iter().find(|target| target.wanted)?;
        let folder = Folder::new(self.project.tree.root(), &target.output);
        let layout = FolderLayout::new(self.context(), folder, vec![target], diagnostics);
        let only_target = TargetId::new(0);
        Some(assemble::runtime::build(&layout, only_target, diagnostics))
    }

    /// Parses every module, and keeps them all in memory for the rest of the run.
    pub fn parsed_modules(&self, diagnostics: &mut Diagnostics) -> Vec<ParsedModule<'_>> {
        let candidates = self.catalogue.candidates(&self.project);
        let parse = |&id: &ModuleId| {
            let module = self.catalogue.keep(id, &self.project)?;
            Ok(ParsedModule { file: candidates[id].file, module })
        };
        let ids: Vec<_> = ModuleId::all(candidates.len()).collect();
        let results = parallel::map(&ids, parse);
        results.into_iter().filter_map(|result| diagnostics.ok_or_report(result)).collect()
    }

    /// The files and folders in which a change may change the output. Included files are among
    /// them only once the project has been compiled.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let tree = &self.project.tree;
        let mut inputs = self.project.source_paths();
        inputs.extend(tree.dangling());
        inputs.extend(self.catalogue.plain_files.tried_paths().iter().map(|it| tree.on_disk(it)));
        inputs.extend(self.project.in_place.roots.iter().map(|root| tree.on_disk(root)));
        inputs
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

fn load_ledger(root: &Path, claimed: Manifest) -> Ledger {
    let mut ledger = Ledger::load(&Folder::new(root, root), &root.join(LOCAL_DIR));
    if !claimed.is_empty() {
        ledger.owned.absorb(claimed);
        ledger.owned.sort();
    }
    ledger
}

fn lint_config(project: &Project, found: &mut Diagnostics) {
    lint::check_rule_names(&project.config, found);
    lint::check_project(project, found);
    variables::check_flags(&project.targets, found);
    // A project of built-in modules has no kf.yaml. Any other has been read once without an error.
    if let Ok(text) = Text::read(&project.tree, &RelPath::fixed(config::FILE), found) {
        lint::check_text(&text, found);
    }
}

fn lint_headers(project: &Project, catalogue: &Catalogue, found: &mut Diagnostics) {
    for (id, module) in ModuleId::enumerate(&catalogue.candidates(project)) {
        let platforms = &catalogue.scanned(id).platforms;
        lint::check_header(&ModuleHeader { project, header: module.header, platforms }, found);
    }
}

/// The rules are read a second time only if kfc has, or is about to have, a block among them.
fn ignored_by_people(project: &Project, ledger: &Ledger) -> Arc<GitView> {
    let has_block = ledger.owned.entries.iter().any(|entry| entry.path.name() == ignore::FILE);
    if has_block || project.config.gitignore {
        Arc::new(GitView::without_own_block(project.tree.root()))
    } else {
        project.tree.ignored.clone()
    }
}

/// Whether a diagnostic concerns the command line or kf.yaml, and not some source.
fn is_about_the_request(diagnostic: &Diagnostic) -> bool {
    diagnostic.span.as_ref().is_none_or(|span| span.file.as_str() == config::FILE)
}
