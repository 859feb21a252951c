//! What an import means to do. The trial takes back whatever would do harm.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::copies::{Drift, ModuleCopy, copies};
use super::destination::ImportDestination;
use super::foreign::ForeignSetup;
use super::left_behind::LeftBehind;
use super::options::ImportOptions;
use super::settings::{SettingGroup, rest_of, settings};
use super::survey::ClientSurvey;
use crate::engine::manifest::{EmptyRecord, FileRecord, Manifest};
use crate::files::{File, Fingerprint, RelPath};
use crate::source::native::Installed;
use crate::source::settings::Keys;
use crate::source::starter;
use crate::text::limits::FILE_BYTES;
use crate::text::unstyled::Unstyled;

pub struct ImportProposal<'a> {
    pub survey: &'a ClientSurvey<'a>,
    pub destination: &'a ImportDestination,
    pub foreign: ForeignSetup<'a>,
    pub is_in_place: bool,
    /// Empty for an import in place.
    pub copies: Vec<ModuleCopy>,
    pub settings: Vec<SettingGroup<'a>>,
    pub drift: Vec<Drift>,
    /// Each with its options in kf.yaml.
    pub targets: IndexMap<String, Keys>,
    /// Paths that kfc must neither read nor write.
    pub left_out: IndexSet<RelPath>,
    /// Another sync tool's output, which kfc is to take over and replace.
    pub superseded: BTreeMap<RelPath, Fingerprint>,
    /// The levels that let what the repository had already pass.
    pub lints: BTreeMap<String, &'static str>,
}

impl<'a> ImportProposal<'a> {
    pub fn new(
        survey: &'a ClientSurvey<'a>,
        foreign: ForeignSetup<'a>,
        destination: &'a ImportDestination,
        options: &ImportOptions,
    ) -> Self {
        let mut targets: IndexMap<_, _> =
            survey.targets.iter().map(|name| (name.clone(), Keys::new())).collect();
        targets.extend(foreign.targets.clone());
        if targets.is_empty() {
            targets.insert(starter::DEFAULT_TARGET.into(), Keys::new());
        }
        let mut proposal = Self {
            survey,
            destination,
            foreign,
            is_in_place: options.in_place,
            copies: Vec::new(),
            settings: Vec::new(),
            drift: Vec::new(),
            targets,
            left_out: IndexSet::new(),
            superseded: BTreeMap::new(),
            lints: BTreeMap::new(),
        };
        if !options.in_place {
            (proposal.copies, proposal.drift) = copies(survey, &Installed::in_project(survey.tree));
            proposal.settings = settings(&survey.in_place.settings);
            proposal.keep_what_git_would_ignore();
        }
        proposal
    }

    pub fn is_same_folder(&self) -> bool {
        self.survey.tree.root() == self.destination.tree.root()
    }

    /// An import chooses the targets of a new project only.
    pub fn target_names(&self) -> Vec<String> {
        match &self.destination.existing {
            Some(old) => old.config.targets.keys().map(|name| name.value.clone()).collect(),
            None => self.targets.keys().cloned().collect(),
        }
    }

    pub fn first_target(&self) -> String {
        self.target_names().into_iter().next().unwrap_or_default()
    }

    pub fn modules_folder(&self) -> RelPath {
        self.destination.modules_folder()
    }

    fn keep_what_git_would_ignore(&mut self) {
        let (folder, ignored) = (self.modules_folder(), &self.destination.tree.ignored);
        for copy in self.copies.iter_mut().filter(|copy| copy.stays.is_none()) {
            if copy.paths().any(|path| ignored.file(&folder.join(&path))) {
                copy.stays = Some(format!("git would ignore its copy in {folder}"));
            }
        }
    }

    pub fn copied(&self) -> impl Iterator<Item = &ModuleCopy> {
        self.copies.iter().filter(|copy| copy.stays.is_none())
    }

    /// The files to write, but for kf.yaml.
    pub fn drafts(&self) -> BTreeMap<RelPath, File> {
        let folder = self.modules_folder();
        let mut drafts = BTreeMap::new();
        for rivals in self.copies.chunk_by(|a, b| a.rivals == b.rivals) {
            let is_second = rivals[0].stays.is_some();
            let files = rivals
                .iter()
                .filter(|copy| copy.stays.is_none())
                .flat_map(|copy| copy.drafts(is_second));
            drafts.extend(files.map(|(path, file)| (folder.join(&path), file)));
        }
        drafts.extend(
            self.foreign.drafts().map(|(path, file)| (self.destination.root.join(&path), file)),
        );
        if !self.is_same_folder() {
            drafts.extend(self.brought());
        }
        if drafts.is_empty()
            && self.sources().is_empty()
            && !self.destination.tree.exists(&self.destination.root)
        {
            // Only settings were found. The folder of sources must still exist, in a clone too.
            drafts.insert(folder.child(".gitkeep"), File::plain(""));
        }
        drafts
    }

    /// From another folder, what cannot become a module is brought to the same place here.
    fn brought(&self) -> Vec<(RelPath, File)> {
        let tree = self.survey.tree;
        let files_at = |path: &RelPath| match tree.find(path) {
            Ok(entry) => vec![entry],
            Err(_) => tree.walk(path).into_iter().flatten().collect(),
        };
        let read = |entry: crate::files::Entry| {
            let executable = entry.stamp.is_some_and(|stamp| stamp.executable);
            let file = File { bytes: tree.read(&entry, FILE_BYTES).ok()?, executable };
            (!tree.ignored.file(&entry.path)).then_some((entry.path, file))
        };
        let staying = self.staying_modules().into_iter().flat_map(|path| files_at(&path));
        let mut brought: Vec<_> = staying.filter_map(read).collect();
        let helpers = self.survey.clients.all().iter().flat_map(|binding| &binding.import.brings);
        for (path, file) in
            helpers.collect::<BTreeSet<_>>().into_iter().flat_map(files_at).filter_map(read)
        {
            brought.push((self.modules_folder().child("files").join(&path), file));
        }
        for file in
            self.survey.in_place.settings.iter().filter(|file| self.has_staying_entries(&file.path))
        {
            brought.extend(rest_of(file, &self.settings).map(|rest| (file.path.clone(), rest)));
        }
        brought
    }

    /// The modules that are not copied, as their clients find them.
    fn staying_modules(&self) -> Vec<RelPath> {
        let staying: HashSet<_> = self
            .copies
            .iter()
            .filter(|copy| copy.stays.is_some())
            .flat_map(|copy| &copy.homes)
            .collect();
        let modules =
            self.survey.modules.iter().filter(|module| staying.contains(&module.entry.path));
        let seen_at = modules.filter_map(|module| Some(&module.in_place.as_ref()?.seen_at));
        seen_at
            .map(|path| {
                if path.name() == "SKILL.md" {
                    path.parent()
                } else {
                    self.survey.name_in_sources(path)
                }
            })
            .collect()
    }

    fn has_staying_entries(&self, path: &RelPath) -> bool {
        let mut staying =
            self.settings.iter().filter(|setting| setting.stays).flat_map(|setting| &setting.items);
        staying.any(|(file, _)| file.path == *path)
    }

    /// What `sources` is to list.
    pub fn sources(&self) -> Vec<String> {
        let mut paths: IndexSet<RelPath> = IndexSet::new();
        if self.is_in_place {
            paths.extend(self.survey.roots.iter().chain(&self.foreign.in_place).cloned());
        } else {
            let staying = self.staying_modules();
            let moved: HashSet<_> =
                self.copied().flat_map(|copy| &copy.homes).flat_map(RelPath::ancestors).collect();
            for path in staying {
                // A folder of which nothing is copied is listed whole.
                let root = self
                    .survey
                    .roots
                    .iter()
                    .find(|root| path.is_within(root) && !moved.contains(*root));
                paths.insert(root.cloned().unwrap_or(path));
            }
            let files = self.survey.in_place.settings.iter().map(|file| &file.path);
            paths.extend(files.filter(|path| self.has_staying_entries(path)).cloned());
        }
        let is_listed = |path: &&RelPath| path.ancestors().any(|folder| paths.contains(&folder));
        let left_out = self.survey.excluded.iter().filter(is_listed).chain(&self.left_out);
        let left_out: IndexSet<_> = left_out.map(|path| format!("!{path}")).collect();
        paths.iter().map(RelPath::to_string).chain(left_out).collect()
    }

    /// The keys for kf.yaml, but for `sources`, `targets` and `lints`.
    pub fn config(&self) -> Keys {
        let mut config = self.foreign.config.clone();
        if self.survey.has_links && self.is_same_folder() && self.destination.is_new() {
            config.insert("links".into(), true.into());
        }
        for setting in self.settings.iter().filter(|setting| !setting.stays) {
            setting.add_to(&mut config);
        }
        config
    }

    /// The files and entries that kfc is to own, all recorded for `target`.
    pub fn claimed(&self, target: &str) -> Manifest {
        let mut claimed = Manifest::default();
        if !self.is_same_folder() {
            return claimed;
        }
        let originals =
            self.copied().flat_map(ModuleCopy::originals).chain(self.superseded.clone());
        claimed.files.par_extend(Vec::from_iter(originals).into_par_iter().map(|(path, found)| {
            let bytes =
                Unstyled::applies_to(&path).then(|| fs::read(self.survey.tree.on_disk(&path)).ok());
            let unstyled = bytes.flatten().and_then(|bytes| Unstyled::of(&path, &bytes));
            FileRecord {
                unstyled: unstyled.map(|it| it.loose),
                ..FileRecord::of(&path, found.portable, target)
            }
        }));
        for setting in self.settings.iter().filter(|setting| !setting.stays) {
            claimed.entries.extend(setting.records(target));
        }
        // A file that was here before kfc is never written afresh, and outlives its last entry.
        let files: BTreeSet<_> = claimed.entries.iter().map(|entry| entry.path.clone()).collect();
        claimed
            .found_empty
            .extend(files.into_iter().map(|path| EmptyRecord { path, at: Vec::new() }));
        claimed
    }

    pub fn left(&self) -> Vec<LeftBehind> {
        let staying = self.copies.iter().filter_map(|copy| {
            Some(LeftBehind::new(
                &copy.homes[0],
                format!("{}; it is a source where it is", copy.stays.as_ref()?),
            ))
        });
        let left_out = self
            .left_out
            .iter()
            .map(|path| LeftBehind::new(path, "kfc would have had to write there"));
        let blocks = self.copied().filter(|copy| copy.has_blocks).map(|copy| {
            LeftBehind::new(
                &copy.homes[0],
                "a marked block in it counts as another tool's, and stays in that file alone",
            )
        });
        staying
            .chain(blocks)
            .chain(left_out)
            .chain(self.survey.left.iter().chain(&self.foreign.left).cloned())
            .collect()
    }
}
