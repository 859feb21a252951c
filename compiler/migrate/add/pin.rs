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
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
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

/// A repository, with the branch or tag that skills were installed from.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct InstallSource {
    url: String,
    rev: String,
}

/// Where an installed skill is in its repository.
struct UpstreamSkill {
    commit: String,
    folder: RelPath,
}

/// The installed copies are removed, since the next build writes them for every client.
pub fn pin_installed(here: &Path) -> Result<PinnedSkills, Diagnostics> {
    let list = PackList::open(here)?;
    let tree = list.tree.afresh();
    let mut pinner = SkillPinner {
        tree: &tree,
        finder: CopyFinder::new(&tree)?,
        list,
        copies: Vec::new(),
        report: PinnedSkills::default(),
    };
    for lock in broken_locks(&tree) {
        let remark = format!("{lock} does not parse; have its installer write it again");
        pinner.report.left.push(remark);
    }
    for (source, skills) in by_source(installed_skills(&tree)) {
        pinner.pin_from(&source, skills)?;
    }
    pinner.finish()
}

fn by_source(skills: Vec<InstalledSkill>) -> BTreeMap<InstallSource, Vec<InstalledSkill>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for skill in skills {
        let rev = skill.rev.clone().unwrap_or(DEFAULT_REV.into());
        groups.entry(InstallSource { url: skill.url.clone(), rev }).or_default().push(skill);
    }
    groups
}

struct SkillPinner<'t> {
    tree: &'t Tree,
    finder: CopyFinder<'t>,
    list: PackList,
    /// The installed copies of the skills that have been pinned so far.
    copies: Vec<RelPath>,
    report: PinnedSkills,
}

impl SkillPinner<'_> {
    /// A source or a skill that cannot be found goes in the report, and does not stop the others.
    fn pin_from(&mut self, source: &InstallSource, skills: Vec<InstalledSkill>) -> Result<()> {
        let InstallSource { url, rev } = source;
        let clone = match packs::clone(self.tree.root(), url) {
            Ok(clone) => clone,
            Err(error) => {
                self.report.left.push(error.message);
                return Ok(());
            }
        };

        // Skills may have been installed at different times, and an item has only one commit.
        let mut by_commit: BTreeMap<String, Vec<RelPath>> = BTreeMap::new();
        for skill in skills {
            if let Some(UpstreamSkill { commit, folder }) = self.take_over(skill, source, &clone) {
                by_commit.entry(commit).or_default().push(folder);
            }
        }
        for (commit, skills) in by_commit {
            let place = OriginPlace::Repository(url.clone());
            let item = SkillsItem { place, rev: rev.clone(), skills };
            let folder =
                clone.files_of(&commit).map_err(|error| packs::cannot_fetch(url, &error))?;
            self.list.add(&item, &SkillFiles { folder, commit: Some(commit) })?;
        }
        Ok(())
    }

    /// Marks the skill's copies for removal, and says what to pin in their place. `None` if the
    /// skill cannot be pinned, or is pinned already.
    fn take_over(
        &mut self,
        skill: InstalledSkill,
        source: &InstallSource,
        clone: &ScratchClone,
    ) -> Option<UpstreamSkill> {
        let copies = self.finder.copies_of(&skill.name);
        let upstream = match find_upstream(&skill, &source.rev, clone, &copies, self.tree) {
            Ok(upstream) => upstream,
            Err(error) => {
                self.report.left.push(format!("{}: {}", skill.name, error.message));
                return None;
            }
        };
        if self.is_listed(&source.url, &upstream.folder) {
            return None;
        }
        self.copies.extend(copies);
        self.report.lock_files.insert(skill.lock_file);
        self.report.skills.push(skill.name);
        Some(upstream)
    }

    fn is_listed(&self, url: &str, folder: &RelPath) -> bool {
        let mut packs = self.list.listed_skills().filter_map(|listed| listed.item.git_pack());
        packs.any(|pack| pack.git == url && pack.skills.contains(folder))
    }

    fn finish(mut self) -> Result<PinnedSkills, Diagnostics> {
        if !self.report.skills.is_empty() {
            self.list.try_build(&self.copies)?;
            self.report.backups = remove_copies(&self.copies, self.tree)?;
            self.list.save()?;
        }
        Ok(self.report)
    }
}

/// Searches back from the locked commit, or else from `rev`, for the skill as it is installed.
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
        None => find_by_name(skill, &upstream)?,
    };

    // A link only repeats another copy.
    for copy in copies.iter().filter(|copy| !tree.on_disk(copy).is_symlink()) {
        let files = files_in(copy, tree)?;
        let inside: Vec<_> =
            files.iter().filter_map(|file| RelPath::new(file.after(copy)?)).collect();
        let found =
            clone.commit_with(&commit, &folder, &tree.on_disk(copy), &inside).map_err(failed)?;
        commit = found.ok_or_else(|| may_be_edited(copy, &skill.url))?;
    }
    if copies.is_empty() && !upstream.exists(&folder) {
        return Err(rules::MISSING_FILE.says(format!("{} no longer has {folder}", skill.url)));
    }
    Ok(UpstreamSkill { commit, folder })
}

/// The skill's folder in its repository, for a lock file that does not record it.
fn find_by_name(skill: &InstalledSkill, upstream: &Tree) -> Result<RelPath> {
    let collection =
        SkillCollection::find(upstream, &RelPath::default(), repository_name(&skill.url));
    match collection.choose(std::slice::from_ref(&skill.name))?.skills.pop() {
        Some(chosen) => Ok(chosen.folder),
        None => Err(rules::MISSING_FILE.says("kfc cannot read it")),
    }
}

fn may_be_edited(copy: &RelPath, url: &str) -> Diagnostic {
    rules::PACK_LOCK.says(format!("{copy} matches no commit of {url}, so it may have been edited"))
}
