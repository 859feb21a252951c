//! Changes `packs` in kf.yaml together with kf.lock, and tries the result before it is saved.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::audit::powers_of;
use super::skills_item::SkillsItem;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::manifest::Manifest;
use crate::engine::{Planned, Session};
use crate::files::atomic::{self, FileMode};
use crate::files::{RelPath, Tree};
use crate::migrate::config_edit;
use crate::packs::{self, PackLockFile, Pin};
use crate::source::config;
use crate::source::project::{Project, ProjectLock};
use crate::source::target::LoadRequest;
use crate::text::Text;

pub struct PackList {
    pub tree: Tree,
    /// As they are written.
    pub items: Vec<Json>,
    pub lock_file: PackLockFile,
    text: String,
    _lock: Option<ProjectLock>,
}

impl PackList {
    pub fn open(here: &Path) -> Result<Self> {
        let root = Project::find(here).map_err(|error| {
            error.hint("start a project with `kfc import --in-place`, or else `kfc init`")
        })?;
        let lock = ProjectLock::acquire(&root)?;
        let tree =
            Tree::new(&root).map_err(|error| Diagnostic::io("open", root.display(), error))?;
        let text = Text::read(&tree, &RelPath::fixed(config::FILE), &mut Diagnostics::default())?;
        let items = match config_edit::parse(text.as_str())?.get_mut("packs").map(Json::take) {
            Some(Json::Array(items)) => items,
            Some(Json::Null) | None => Vec::new(),
            Some(only) => vec![only],
        };
        let lock_file = PackLockFile::load(&tree)?;
        Ok(Self { tree, items, lock_file, text: text.as_str().into(), _lock: lock })
    }

    pub fn skills_items(&self) -> impl Iterator<Item = (usize, SkillsItem)> {
        self.items.iter().enumerate().filter_map(|(at, item)| Some((at, SkillsItem::read(item)?)))
    }

    pub fn pin_of(&self, item: &SkillsItem) -> Option<&Pin> {
        self.lock_file.pin(&item.git_pack()?)
    }

    /// Puts `item` in the place of the one at `position`, or else at the end. If it is from git, it
    /// is pinned to the `files` of `commit`.
    pub fn put(
        &mut self,
        position: Option<usize>,
        item: &SkillsItem,
        commit: &str,
        files: &Path,
    ) -> Result<()> {
        let old = position.and_then(|position| SkillsItem::read(&self.items[position]));
        if let Some(pack) = item.git_pack() {
            let mut pin = packs::keep(self.tree.root(), &pack, commit, files)?;
            pin.may = Some(powers_of(&pin.folder(self.tree.root()), &pin.skills)?);
            let pins = &mut self.lock_file.packs;
            let old = old.as_ref().and_then(SkillsItem::git_pack);
            match pins.iter_mut().find(|pin| Some(pin.pack()) == old) {
                Some(old) => *old = pin,
                None => pins.push(pin),
            }
        }
        match position {
            Some(position) => self.items[position]["skills"] = item.to_json()["skills"].take(),
            None => self.items.push(item.to_json()),
        }
        Ok(())
    }

    pub fn remove(&mut self, position: usize) {
        let item = self.items.remove(position);
        let is_listed = |url: &str| self.items.iter().any(|other| other["git"] == url);
        let pack = SkillsItem::read(&item).and_then(|item| item.git_pack());
        self.lock_file.packs.retain(|pin| {
            Some(pin.pack()) != pack && (item["git"] != pin.git || is_listed(&pin.git))
        });
    }

    /// Fails if a build would, once the folders that are `leaving` have gone.
    pub fn try_build(&self, leaving: &[RelPath]) -> Result<(), Diagnostics> {
        let config = Some(self.new_text()?);
        let request =
            LoadRequest { config, drafts: self.lock_file.as_draft(), ..LoadRequest::default() };
        let session = Session::trial(self.tree.root(), &request, Manifest::default())?;
        let Planned { plans, mut diagnostics } = session.compile().make_plans();
        let obstacles = plans.iter().flat_map(|plan| &plan.obstacles);
        diagnostics.extend(obstacles.filter(|it| it.rule == rules::NOT_OWNED.name).cloned());
        let stays = |found: &Diagnostic| {
            let mut spans = found.span.iter().chain(found.related.iter().map(|it| &it.span));
            !spans.any(|span| leaving.iter().any(|folder| span.file.is_within(folder)))
        };
        diagnostics.into_iter().filter(stays).collect::<Diagnostics>().or_errors().map_err(
            |mut errors| {
                let error =
                    rules::CANNOT_IMPORT.says("the next build would fail, so nothing was added");
                errors.push(
                    error.hint("fix the errors above, or choose other skills with `--skill`"),
                );
                errors
            },
        )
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
