//! `kfc remove`: takes a skill, or a whole pack, out of kf.yaml and kf.lock.

use std::path::{Path, PathBuf};

use super::collection::OfferedSkill;
use super::pack_list::{ListedSkills, PackList, SkillFiles};
use super::skills_item::SkillsItem;
use crate::diagnostic::{Diagnostic, Result, rules, suggest};
use crate::files::Tree;
use crate::packs::{self, repository_name};

/// The next build removes the output.
pub fn remove(here: &Path, name: &str) -> Result<()> {
    let mut list = PackList::open(here)?;
    let mut known = Vec::new();
    for ListedSkills { position, mut item } in list.listed_skills().collect::<Vec<_>>() {
        let folder = folder_of(&item, &list);
        let skills = read_skills(&item, &folder);
        let Some(skill) = skills.iter().position(|skill| skill.is_called(name)) else {
            known.extend(skills.into_iter().map(|skill| skill.name));
            continue;
        };
        if item.skills.len() == 1 {
            list.remove(position);
            return list.save();
        }

        let mut commit = None;
        if item.git_pack().is_some() {
            let pin = list.pin_of(&item).ok_or_else(|| not_pinned(&item))?;
            packs::restore(list.tree.root(), pin)?;
            commit = Some(pin.commit.clone());
        }
        item.skills.remove(skill);
        list.replace(position, &item, &SkillFiles { folder, commit })?;
        return list.save();
    }

    let is_meant = |address: &str| {
        let address = address.trim_end_matches('/').trim_end_matches(".git");
        address == name || address.ends_with(&format!("/{name}"))
    };
    let before = list.items.len();
    while let Some(position) = list.items.iter().position(|item| {
        [item, &item["git"], &item["path"], &item["name"]]
            .iter()
            .filter_map(|it| it.as_str())
            .any(is_meant)
    }) {
        list.remove(position);
    }
    if list.items.len() == before {
        let error = rules::USAGE.says(format!("`packs` in kf.yaml has no skill or pack `{name}`"));
        return Err(error.hint(suggest(name, known)));
    }
    list.save()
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
