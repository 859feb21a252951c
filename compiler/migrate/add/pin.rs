//! `kfc import --pin`: turns the skills that other installers have copied into pinned packs.
//!
//! `npx skills` records no commit, so the repository's history is searched for the installed text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::collection::SkillCollection;
use super::foreign_locks::{InstalledSkill, broken_locks, installed_skills};
use super::installed_copies::{CopyFinder, files_in, remove_copies};
use super::origin::OriginPlace;
use super::pack_list::{PackList, SkillFiles};
use super::skills_item::SkillsItem;
use super::take::DEFAULT_REV;
use crate::diagnostic::{Diagnostics, Result, rules};
use crate::files::{RelPath, Tree};
use crate::packs::{self, repository_name};
use crate::process::git_clone::ScratchClone;

#[derive(Default, Serialize)]
pub struct PinnedSkills {
    pub skills: Vec<String>,
    /// The lock files that they came from.
    pub lock_files: BTreeSet<&'static str>,
    /// What is not pinned, each in a sentence.
    pub left: Vec<String>,
    /// Where the installed copies have gone.
    pub backups: Option<PathBuf>,
}

/// Where an installed skill is in its repository.
struct UpstreamSkill {
    commit: String,
    folder: RelPath,
}

/// The installed copies are removed, since the next build writes them for every client.
pub fn pin_installed(here: &Path) -> Result<PinnedSkills, Diagnostics> {
    let mut list = PackList::open(here)?;
    let tree = list.tree.afresh();
    let finder = CopyFinder::new(&tree)?;
    let mut by_source: BTreeMap<_, Vec<InstalledSkill>> = BTreeMap::new();
    for skill in installed_skills(&tree) {
        let rev = skill.rev.clone().unwrap_or(DEFAULT_REV.into());
        by_source.entry((skill.url.clone(), rev)).or_default().push(skill);
    }

    let mut report = PinnedSkills::default();
    for lock in broken_locks(&tree) {
        report.left.push(format!("{lock} does not parse; have its installer write it again"));
    }
    let mut copies = Vec::new();
    for ((url, rev), skills) in by_source {
        let place = OriginPlace::Repository(url.clone());
        let clone = match packs::clone(tree.root(), &url) {
            Ok(clone) => clone,
            Err(error) => {
                report.left.push(error.message);
                continue;
            }
        };
        let mut by_commit: BTreeMap<_, Vec<RelPath>> = BTreeMap::new();
        for skill in skills {
            let own_copies = finder.copies_of(&skill.name);
            let UpstreamSkill { commit, folder } =
                match find_upstream(&skill, &rev, &clone, &own_copies, &tree) {
                    Ok(found) => found,
                    Err(error) => {
                        report.left.push(format!("{}: {}", skill.name, error.message));
                        continue;
                    }
                };
            if !list
                .listed_skills()
                .any(|it| it.item.place == place && it.item.skills.contains(&folder))
            {
                by_commit.entry(commit).or_default().push(folder);
                copies.extend(own_copies);
                report.lock_files.insert(skill.lock_file);
                report.skills.push(skill.name);
            }
        }
        for (commit, skills) in by_commit {
            let folder =
                clone.files_of(&commit).map_err(|error| packs::cannot_fetch(&url, &error))?;
            let item = SkillsItem { place: place.clone(), rev: rev.clone(), skills };
            list.add(&item, &SkillFiles { folder, commit: Some(commit) })?;
        }
    }

    if !report.skills.is_empty() {
        list.try_build(&copies)?;
        report.backups = remove_copies(&copies, &tree)?;
        list.save()?;
    }
    Ok(report)
}

fn find_upstream(
    skill: &InstalledSkill,
    rev: &str,
    clone: &ScratchClone,
    copies: &[RelPath],
    tree: &Tree,
) -> Result<UpstreamSkill> {
    let failed = |error| packs::cannot_fetch(&skill.url, &error);
    let mut commit = clone.resolve(skill.commit.as_deref().unwrap_or(rev)).map_err(failed)?;
    let upstream = Tree::new(&clone.files_of(&commit).map_err(failed)?).map_err(failed)?;
    let folder = match &skill.folder {
        Some(folder) => folder.clone(),
        None => {
            let collection =
                SkillCollection::find(&upstream, &RelPath::default(), repository_name(&skill.url));
            let chosen = collection.choose(std::slice::from_ref(&skill.name))?.skills.pop();
            chosen.ok_or_else(|| rules::MISSING_FILE.says("kfc cannot read it"))?.folder
        }
    };

    for copy in copies.iter().filter(|copy| !tree.on_disk(copy).is_symlink()) {
        let files = files_in(copy, tree);
        let inside: Vec<_> =
            files.iter().filter_map(|file| RelPath::new(file.after(copy)?)).collect();
        let found =
            clone.commit_with(&commit, &folder, &tree.on_disk(copy), &inside).map_err(failed)?;
        commit = found.ok_or_else(|| {
            rules::PACK_LOCK.says(format!(
                "{copy} is not what {} has had, so it may have been edited",
                skill.url
            ))
        })?;
    }
    if copies.is_empty() && !upstream.exists(&folder) {
        return Err(rules::MISSING_FILE.says(format!("{} no longer has {folder}", skill.url)));
    }
    Ok(UpstreamSkill { commit, folder })
}
