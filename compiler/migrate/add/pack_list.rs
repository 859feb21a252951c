//! Changes `packs` in kf.yaml together with kf.lock, and tries the result before it is saved.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::audit::powers_of;
use super::skills_item::SkillsItem;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::manifest::Manifest;
use crate::engine::{Planned, Session};
use crate::files::atomic::{self, FileMode};
use crate::files::{RelPath, Tree};
use crate::migrate::config_edit;
use crate::packs::{self, GitPack, PackLockFile, Pin};
use crate::source::config::{self, Config};
use crate::source::project::{Project, ProjectLock};
use crate::source::target::LoadRequest;
use crate::text::Text;

pub struct PackList {
    pub tree: Tree,
    /// The items of `packs`, as they are written.
    pub items: Vec<Json>,
    pub lock_file: PackLockFile,
    /// The packs that targets list for themselves, whose pins must outlast any change here.
    of_targets: Vec<GitPack>,
    /// All of kf.yaml, before any change.
    text: String,
    _lock: Option<ProjectLock>,
}

/// An item of `packs` that lists skills, with its position among all the items.
pub struct ListedSkills {
    pub position: usize,
    pub item: SkillsItem,
}

/// Where the files of a repository or a folder of skills can be read.
pub struct SkillFiles {
    pub folder: PathBuf,
    /// The commit that is checked out there. `None` for a folder that is not a repository.
    pub commit: Option<String>,
}

impl PackList {
    pub fn open(here: &Path) -> Result<Self> {
        let root = Project::find(here).map_err(|error| {
            error.hint("start a project with `kfc import --in-place`, or else `kfc init`")
        })?;
        let lock = ProjectLock::acquire(&root)?;
        let tree =
            Tree::new(&root).map_err(|error| Diagnostic::io("open", root.display(), error))?;
        // A warning about the encoding is left for the next build to give.
        let text = Text::read(&tree, &RelPath::fixed(config::FILE), &mut Diagnostics::default())?;
        let items = match config_edit::parse(text.as_str())?.get_mut("packs").map(Json::take) {
            Some(Json::Array(items)) => items,
            Some(Json::Null) | None => Vec::new(),
            Some(only) => vec![only],
        };
        let lock_file = PackLockFile::load(&tree)?;
        // Faults in the rest of kf.yaml are the build's to report, and must not block a removal.
        let config = Config::load(&tree, None, &mut Diagnostics::default());
        let of_targets = config.as_ref().map(GitPack::of_targets).unwrap_or_default();
        Ok(Self { tree, items, lock_file, of_targets, text: text.as_str().into(), _lock: lock })
    }

    pub fn listed_skills(&self) -> impl Iterator<Item = ListedSkills> {
        self.items.iter().enumerate().filter_map(|(position, item)| {
            Some(ListedSkills { position, item: SkillsItem::read(item)? })
        })
    }

    pub fn pin_of(&self, item: &SkillsItem) -> Option<&Pin> {
        self.lock_file.pin(&item.git_pack()?)
    }

    /// Appends `item`, and pins it to `files` if it is from git.
    pub fn add(&mut self, item: &SkillsItem, files: &SkillFiles) -> Result<()> {
        let pin = self.make_pin(item, files)?;
        self.lock_file.packs.extend(pin);
        self.items.push(item.to_json());
        Ok(())
    }

    /// Gives the item at `position` the skills of `item`, and pins it anew if it is from git.
    pub fn replace(
        &mut self,
        position: usize,
        item: &SkillsItem,
        files: &SkillFiles,
    ) -> Result<()> {
        if let Some(pin) = self.make_pin(item, files)? {
            let old_pack = self.git_pack_at(position).filter(|old| !self.of_targets.contains(old));
            let pins = &mut self.lock_file.packs;
            match pins.iter_mut().find(|old| Some(old.pack()) == old_pack) {
                Some(old) => *old = pin,
                None => pins.push(pin),
            }
        }
        self.items[position]["skills"] = item.to_json()["skills"].take();
        Ok(())
    }

    /// Stores the skills under `.kf/packs`, and records what they may do. `None` for a folder.
    fn make_pin(&self, item: &SkillsItem, files: &SkillFiles) -> Result<Option<Pin>> {
        let Some(pack) = item.git_pack() else { return Ok(None) };
        let Some(commit) = &files.commit else { return Ok(None) };
        let project = self.tree.root();
        let mut pin = packs::keep(project, &pack, commit, &files.folder)?;
        pin.may = Some(powers_of(&pin.folder(project), &pin.skills)?);
        Ok(Some(pin))
    }

    fn git_pack_at(&self, position: usize) -> Option<GitPack> {
        SkillsItem::read(&self.items[position])?.git_pack()
    }

    /// Removes the item's pin too, and every pin of its repository if no other item names that.
    pub fn remove(&mut self, position: usize) {
        let pack = self.git_pack_at(position);
        let item = self.items.remove(position);
        let url = item["git"].as_str();
        let is_last_of_repository = self.items.iter().all(|other| other["git"].as_str() != url);
        self.lock_file.packs.retain(|pin| {
            let was_for_item = Some(pin.pack()) == pack
                || (is_last_of_repository && Some(pin.git.as_str()) == url);
            !was_for_item || self.of_targets.contains(&pin.pack())
        });
    }

    /// Fails if a build would, once the folders that are `leaving` have gone.
    pub fn try_build(&self, leaving: &[RelPath]) -> Result<(), Diagnostics> {
        let mut errors = Diagnostics::default();
        for found in self.trial_diagnostics()? {
            if found.is_error() && !points_into(&found, leaving) {
                errors.push(found);
            }
        }
        if !errors.has_errors() {
            return Ok(());
        }
        let error = rules::CANNOT_IMPORT.says("the next build would fail, so nothing was added");
        errors.push(error.hint("fix the errors above, or choose other skills with `--skill`"));
        Err(errors)
    }

    /// Compiles and plans with the new kf.yaml and kf.lock in memory.
    fn trial_diagnostics(&self) -> Result<Diagnostics, Diagnostics> {
        let config = Some(self.new_text()?);
        let request =
            LoadRequest { config, drafts: self.lock_file.as_draft(), ..LoadRequest::default() };
        let session = Session::trial(self.tree.root(), &request, Manifest::default())?;
        let Planned { plans, mut diagnostics } = session.compile().make_plans();
        // A new skill can run into a file that is not kfc's. Any other obstacle was there before.
        let obstacles = plans.iter().flat_map(|plan| &plan.obstacles);
        diagnostics.extend(obstacles.filter(|it| it.rule == rules::NOT_OWNED.name).cloned());
        Ok(diagnostics)
    }

    pub fn save(&self) -> Result<()> {
        let bytes = config_edit::encoded(&self.new_text()?, &self.tree)?;
        let path = RelPath::fixed(config::FILE);
        let real =
            self.tree.writable(&path).map_err(|error| Diagnostic::unreadable(&path, error))?;
        if self.lock_file != PackLockFile::load(&self.tree)? {
            self.lock_file.save(self.tree.root())?;
        }
        atomic::write(&real, &bytes, FileMode::Kept)
            .map_err(|error| Diagnostic::io("write", &path, error))
    }

    fn new_text(&self) -> Result<String> {
        let old = config_edit::parse(&self.text)?;
        let Json::Object(mut new) = old.clone() else { return Ok(self.text.clone()) };
        new.insert("packs".into(), json!(self.items));
        config_edit::edited(&self.text, &old, &new.into())
    }
}

/// Whether any of the diagnostic's places is in one of the `folders`.
fn points_into(found: &Diagnostic, folders: &[RelPath]) -> bool {
    let related = found.related.iter().map(|related| &related.span);
    let mut spans = found.span.iter().chain(related);
    spans.any(|span| folders.iter().any(|folder| span.file.is_within(folder)))
}
