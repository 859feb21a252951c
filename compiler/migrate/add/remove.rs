//! `kfc remove`: takes a skill, or a whole pack, out of kf.yaml and kf.lock.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::collection::OfferedSkill;
use super::pack_list::{ListedSkills, PackList, SkillFiles};
use super::skills_item::SkillsItem;
use crate::diagnostic::{Diagnostic, Result, rules, suggest};
use crate::files::Tree;
use crate::packs::{self, repository_name};

/// `name` is tried as a skill first, and then as a pack. The next build removes the output.
pub fn remove(here: &Path, name: &str) -> Result<()> {
    let mut list = PackList::open(here)?;
    let mut skill_names = Vec::new();
    for listed in list.listed_skills().collect::<Vec<_>>() {
        let skills = read_skills(&listed.item, &folder_of(&listed.item, &list));
        if let Some(index) = skills.iter().position(|skill| skill.is_called(name)) {
            remove_skill(&mut list, listed, index)?;
            return list.save();
        }
        skill_names.extend(skills.into_iter().map(|skill| skill.name));
    }

    if !list.items.iter().any(|item| is_pack_called(item, name)) {
        let error = rules::USAGE.says(format!("`packs` in kf.yaml has no skill or pack `{name}`"));
        return Err(error.hint(suggest(name, skill_names)));
    }
    // One repository may be listed several times, each at another revision.
    while let Some(position) = list.items.iter().position(|item| is_pack_called(item, name)) {
        list.remove(position);
    }
    list.save()
}

/// Removes the item's skill at `index`. The others stay at the commit that is pinned.
fn remove_skill(list: &mut PackList, listed: ListedSkills, index: usize) -> Result<()> {
    let ListedSkills { position, mut item } = listed;
    if item.skills.len() == 1 {
        list.remove(position);
        return Ok(());
    }

    let mut files = SkillFiles { folder: folder_of(&item, list), commit: None };
    if item.git_pack().is_some() {
        // The new pin is made from the old one's copy, so that has to be intact.
        let pin = list.pin_of(&item).ok_or_else(|| not_pinned(&item))?;
        packs::restore(list.tree.root(), pin)?;
        files.commit = Some(pin.commit.clone());
    }
    item.skills.remove(index);
    list.replace(position, &item, &files)
}

/// A pack answers to its name, its URL or its path, and to their last parts, such as `OWNER/REPO`.
fn is_pack_called(item: &Json, name: &str) -> bool {
    let spellings = [item, &item["git"], &item["path"], &item["name"]];
    spellings.into_iter().filter_map(Json::as_str).any(|address| {
        let address = address.trim_end_matches('/').trim_end_matches(".git");
        address == name || address.ends_with(&format!("/{name}"))
    })
}

fn folder_of(item: &SkillsItem, list: &PackList) -> PathBuf {
    let root = list.tree.root();
    list.pin_of(item).map_or_else(|| root.join(item.place.as_str()), |pin| pin.folder(root))
}

/// Skills that have not been fetched are known by their folders alone.
fn read_skills(item: &SkillsItem, folder: &Path) -> Vec<OfferedSkill> {
    let fallback = repository_name(item.place.as_str());
    let read = |skill| match Tree::new(folder) {
        Ok(tree) => OfferedSkill::read(&tree, skill, fallback),
        Err(_) => OfferedSkill::unread(skill, fallback),
    };
    item.skills.iter().map(read).collect()
}

fn not_pinned(item: &SkillsItem) -> Diagnostic {
    rules::PACK_LOCK
        .says(format!("kf.lock does not pin {}", item.place.as_str()))
        .hint("run `kfc fetch`")
}
