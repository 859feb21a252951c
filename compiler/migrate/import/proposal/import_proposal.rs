//! The state of an import between finding its files and writing them.

use std::collections::BTreeMap;

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};

use crate::diagnostic::Level;
use crate::files::{Fingerprint, RelPath};
use crate::migrate::import::copies::{CopyList, Drift, FoundCopies, make_copies};
use crate::migrate::import::destination::ImportDestination;
use crate::migrate::import::foreign::ForeignSetup;
use crate::migrate::import::left_behind::LeftBehind;
use crate::migrate::import::options::ImportOptions;
use crate::migrate::import::settings::{ClientSetting, SettingGroup, group_settings};
use crate::migrate::import::survey::ClientSurvey;
use crate::source::settings::Keys;
use crate::source::starter;

pub struct ImportProposal<'a> {
    pub survey: &'a ClientSurvey<'a>,
    pub destination: &'a ImportDestination,
    pub foreign: ForeignSetup<'a>,
    /// If so, there are no `copies`, `settings` or `drift`.
    is_in_place: bool,
    pub copies: CopyList,
    pub settings: Vec<SettingGroup<'a>>,
    pub drift: Vec<Drift>,
    /// Each target with its options in kf.yaml.
    pub targets: IndexMap<String, Keys>,
    /// Paths that kfc must neither read nor write. `sources` lists them after a `!`.
    pub left_out: IndexSet<RelPath>,
    /// Another sync tool's output, which kfc is to take over and replace.
    pub superseded: BTreeMap<RelPath, Fingerprint>,
    /// Lowered levels, by rule, so that faults which the repository had already do not fail it.
    pub lints: BTreeMap<String, Level>,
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

        let mut found = FoundCopies::default();
        let mut settings = Vec::new();
        if !options.in_place {
            found = make_copies(survey);
            keep_what_git_would_ignore(&mut found.copies, destination);
            settings = group_settings(&survey.in_place.settings);
        }
        Self {
            survey,
            destination,
            foreign,
            is_in_place: options.in_place,
            copies: found.copies,
            settings,
            drift: found.drift,
            targets,
            left_out: IndexSet::new(),
            superseded: BTreeMap::new(),
            lints: BTreeMap::new(),
        }
    }

    /// Whether the files are imported into the folder that they are in.
    pub fn is_same_folder(&self) -> bool {
        self.destination.is_at(self.survey.tree)
    }

    /// An import chooses the targets of a new project only.
    pub fn target_names(&self) -> Vec<String> {
        match &self.destination.existing {
            Some(old) => old.config.targets.keys().map(|name| name.value.clone()).collect(),
            None => self.targets.keys().cloned().collect(),
        }
    }

    pub fn module_count(&self) -> usize {
        let of_clients =
            if self.is_in_place { self.survey.modules.len() } else { self.copies.count() };
        of_clients + self.foreign.module_count()
    }

    /// The settings that go to kf.yaml.
    pub fn moving_settings(&self) -> impl Iterator<Item = &SettingGroup<'a>> {
        self.settings.iter().filter(|group| !group.stays)
    }

    pub fn moves_settings(&self) -> bool {
        self.moving_settings().next().is_some()
    }

    /// Leaves every setting in its client's file.
    pub fn keep_settings_in_place(&mut self) {
        for group in &mut self.settings {
            group.stays = true;
        }
    }

    /// The settings that stay in the client's file at `path`.
    pub fn settings_staying_in(&self, path: &RelPath) -> Vec<&ClientSetting<'a>> {
        let staying = self.settings.iter().filter(|group| group.stays);
        staying.flat_map(|group| &group.items).filter(|found| found.path == path).collect()
    }

    /// The modules that are not copied, as `sources` names them.
    pub fn staying_modules(&self) -> Vec<RelPath> {
        let staying = self.copies.iter().filter(|copy| !copy.is_moving());
        let homes: HashSet<_> = staying.flat_map(|copy| &copy.homes).collect();

        let mut paths = Vec::new();
        for module in self.survey.modules.iter().filter(|module| homes.contains(&module.entry.path))
        {
            let Some(source) = &module.in_place else { continue };
            if source.seen_at.name() == "SKILL.md" {
                paths.push(source.seen_at.parent());
            } else {
                paths.push(self.survey.name_in_sources(&source.seen_at));
            }
        }
        paths
    }

    /// What `sources` in kf.yaml is to list.
    pub fn sources(&self) -> Vec<String> {
        let listed = if self.is_in_place {
            self.survey.roots.iter().chain(&self.foreign.in_place).cloned().collect()
        } else {
            self.staying_paths()
        };
        // An excluded module needs a `!` only if a listed folder would bring it in.
        let is_within_listed =
            |path: &&RelPath| path.ancestors().any(|folder| listed.contains(&folder));
        let negated: IndexSet<_> =
            self.survey.excluded.iter().filter(is_within_listed).chain(&self.left_out).collect();

        let mut sources: Vec<_> = listed.iter().map(RelPath::to_string).collect();
        sources.extend(negated.iter().map(|path| format!("!{path}")));
        sources
    }

    /// The modules and settings files that a copying import leaves in place.
    fn staying_paths(&self) -> IndexSet<RelPath> {
        let moving_homes = self.copies.moving().flat_map(|copy| &copy.homes);
        let folders_losing_files: HashSet<_> = moving_homes.flat_map(RelPath::ancestors).collect();

        let mut paths = IndexSet::new();
        for module in self.staying_modules() {
            // A folder from which nothing is copied is listed whole.
            let mut roots = self.survey.roots.iter();
            let untouched_root =
                roots.find(|root| module.is_within(root) && !folders_losing_files.contains(*root));
            paths.insert(untouched_root.cloned().unwrap_or(module));
        }
        for file in &self.survey.in_place.settings {
            if !self.settings_staying_in(&file.path).is_empty() {
                paths.insert(file.path.clone());
            }
        }
        paths
    }

    /// The keys for kf.yaml other than `sources`, `targets` and `lints`.
    pub fn config_keys(&self) -> Keys {
        let mut config = self.foreign.config.clone();
        if self.survey.has_links && self.is_same_folder() && self.destination.is_new() {
            config.insert("links".into(), true.into());
        }
        for group in self.moving_settings() {
            group.add_to(&mut config);
        }
        config
    }

    pub fn left_behind(&self) -> Vec<LeftBehind> {
        let mut left = Vec::new();
        for copy in self.copies.iter() {
            if let Some(reason) = &copy.reason_to_stay {
                let reason = format!("{reason}; it stays in place, under `sources`");
                left.push(LeftBehind::new(&copy.homes[0], reason));
            }
        }
        for copy in self.copies.moving().filter(|copy| copy.has_foreign_blocks) {
            let reason =
                "a marked block in it counts as another tool's, and stays in that file alone";
            left.push(LeftBehind::new(&copy.homes[0], reason));
        }
        for path in &self.left_out {
            let reason = "a build would have written there, so `sources` excludes it";
            left.push(LeftBehind::new(path, reason));
        }
        left.extend_from_slice(&self.survey.left);
        left.extend_from_slice(&self.foreign.left);
        left
    }
}

/// A clone would lack such a copy, and its first build would remove the original.
fn keep_what_git_would_ignore(copies: &mut CopyList, destination: &ImportDestination) {
    let folder = destination.modules_folder();
    for id in copies.moving_ids() {
        let copy = &mut copies[id];
        if copy.draft_paths().any(|path| destination.tree.ignored.file(&folder.join(&path))) {
            copy.keep_in_place(format!("git would ignore its copy in {folder}"));
        }
    }
}
