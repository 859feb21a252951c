//! `kfc add`: works out what would be taken, so that it can be shown before it is saved.

use std::path::Path;

use serde::Serialize;

use super::audit::powers_of;
use super::collection::{ChosenSkills, SkillCollection};
use super::origin::{OriginPlace, SkillOrigin};
use super::pack_list::{ListedSkills, PackList, SkillFiles};
use super::skills_item::SkillsItem;
use super::update::PackApproval;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::{RelPath, Tree};
use crate::packs::{self, PackPowers, repository_name};
use crate::process::git_clone::ScratchClone;

/// The repository's default branch.
pub const DEFAULT_REV: &str = "HEAD";

pub struct AddRequest<'a> {
    pub source: &'a str,
    /// Names of skills or plugins. Empty means every skill.
    pub skills: &'a [String],
    pub rev: Option<&'a str>,
}

#[derive(Serialize)]
pub struct AddProposal {
    pub source: String,
    /// `None` for a folder that is not a repository.
    pub commit: Option<String>,
    /// The names of the chosen skills that the project does not have yet.
    pub skills: Vec<String>,
    pub may: PackPowers,
    /// What is not taken, each in a sentence.
    pub left: Vec<String>,
    #[serde(skip)]
    list: PackList,
}

/// The item of `packs` that is to list the new skills.
struct ReceivingItem {
    item: SkillsItem,
    /// `None` if kf.yaml does not have the item yet.
    position: Option<usize>,
}

/// The files that skills are taken from.
struct OriginFiles {
    files: SkillFiles,
    /// Dropping the clone deletes the files.
    _clone: Option<ScratchClone>,
}

impl AddProposal {
    /// It writes nothing but the download, under `.kf`.
    pub fn new(here: &Path, request: &AddRequest<'_>) -> Result<Self, Diagnostics> {
        let mut list = PackList::open(here)?;
        let SkillOrigin { place, rev, within } = request.origin(here, list.tree.root())?;
        let ReceivingItem { mut item, position } = ReceivingItem::find(&list, place, rev);
        // More skills from a repository that is pinned already come from the same commit.
        let revision = list.pin_of(&item).map_or(&item.rev, |pin| &pin.commit);
        let OriginFiles { files, _clone } =
            OriginFiles::get(list.tree.root(), &item.place, revision)?;

        let ChosenSkills { mut skills, left } = choose(&files, &item, &within, request.skills)?;
        skills.retain(|skill| !item.skills.contains(&skill.folder));
        let folders: Vec<_> = skills.iter().map(|skill| skill.folder.clone()).collect();
        let mut may = PackPowers::default();
        if !folders.is_empty() {
            may = powers_of(&files.folder, &folders)?;
            item.skills.extend(folders);
            match position {
                Some(position) => list.replace(position, &item, &files)?,
                None => list.add(&item, &files)?,
            }
            list.try_build(&[])?;
        }
        let skills = skills.into_iter().map(|skill| skill.name).collect();
        Ok(Self {
            source: item.place.as_str().into(),
            commit: files.commit,
            skills,
            may,
            left,
            list,
        })
    }

    pub fn save(&self, approval: PackApproval) -> Result<()> {
        if approval == PackApproval::Withheld && !self.may.suspicious.is_empty() {
            return Err(rules::NOT_APPROVED
                .says("these skills have suspicious instructions, so nothing was added")
                .hint("read them; if you trust them, add `--approve`"));
        }
        if self.skills.is_empty() { Ok(()) } else { self.list.save() }
    }
}

impl AddRequest<'_> {
    /// `--rev` wins over a revision that is part of the source.
    fn origin(&self, here: &Path, project: &Path) -> Result<SkillOrigin> {
        let mut origin = SkillOrigin::parse(self.source, here, project)?;
        let Some(rev) = self.rev else { return Ok(origin) };
        if let OriginPlace::Folder(path) = &origin.place {
            let error = rules::USAGE.says(format!("{path} is not a repository"));
            return Err(error.hint("leave out `--rev`"));
        }
        origin.rev = Some(rev.into());
        Ok(origin)
    }
}

impl ReceivingItem {
    /// Without a `rev`, any item for the same place will do.
    fn find(list: &PackList, place: OriginPlace, rev: Option<String>) -> Self {
        for ListedSkills { position, item } in list.listed_skills() {
            if item.place == place && rev.as_ref().is_none_or(|rev| item.rev == *rev) {
                return Self { item, position: Some(position) };
            }
        }
        let rev = rev.unwrap_or(DEFAULT_REV.into());
        Self { item: SkillsItem { place, rev, skills: Vec::new() }, position: None }
    }
}

impl OriginFiles {
    fn get(project: &Path, place: &OriginPlace, revision: &str) -> Result<Self> {
        let OriginPlace::Repository(url) = place else {
            let files = SkillFiles { folder: project.join(place.as_str()), commit: None };
            return Ok(Self { files, _clone: None });
        };
        let clone = packs::clone(project, url)?;
        let commit = clone.resolve(revision).map_err(|error| packs::cannot_fetch(url, &error))?;
        let folder = clone.files_of(&commit).map_err(|error| packs::cannot_fetch(url, &error))?;
        Ok(Self { files: SkillFiles { folder, commit: Some(commit) }, _clone: Some(clone) })
    }
}

fn choose(
    files: &SkillFiles,
    item: &SkillsItem,
    within: &RelPath,
    names: &[String],
) -> Result<ChosenSkills> {
    let source = item.place.as_str();
    let tree = Tree::new(&files.folder).map_err(|error| Diagnostic::io("read", source, error))?;
    let collection = SkillCollection::find(&tree, within, repository_name(source));
    let chosen = collection.choose(names).map_err(|mut error| {
        // The skill may well exist upstream, but be newer than the project's pin.
        if let Some(commit) = &files.commit
            && !item.skills.is_empty()
        {
            error.message += &format!(", at the pinned commit {commit:.7}");
        }
        error
    })?;
    if chosen.skills.is_empty() {
        let hint =
            chosen.left.first().map_or("a skill is a folder with a SKILL.md in it", String::as_str);
        return Err(rules::MISSING_FILE
            .says(format!("there is no skill to take in {source}"))
            .hint(hint));
    }
    Ok(chosen)
}
