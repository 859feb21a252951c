//! Recognises the files that another installer manages, from that installer's lock file.

use serde_json::Value as Json;

use super::read_json;
use crate::diagnostic::Diagnostics;
use crate::files::{RelPath, Tree};
use crate::text::{Text, toml, yaml};

/// What other installers have put among the clients' files, and will write again.
#[derive(Default)]
pub struct Installed {
    skills: Vec<LockedSkill>,
    paths: Vec<LockedPath>,
}

struct LockedSkill {
    folder_name: String,
    lock_file: &'static str,
}

struct LockedPath {
    path: RelPath,
    lock_file: &'static str,
}

impl Installed {
    /// Lock files are other tools' business: one that is missing or broken just lists nothing.
    pub fn in_project(tree: &Tree) -> Self {
        let mut installed = Self::default();
        installed.add_skills_lock(tree, "skills-lock.json");
        installed.add_skills_lock(tree, "boost.json");
        installed.add_rulesync_lock(tree, "rulesync.lock");
        installed.add_agents_lock(tree, "agents.lock");
        installed.add_apm_lock(tree, "apm.lock.yaml");
        installed
    }

    /// The lock file that lists the module at `path`, if one does.
    pub fn lock_for(&self, path: &RelPath) -> Option<&'static str> {
        if path.name() == "SKILL.md" {
            let folder = path.parent();
            if let Some(skill) = self.skills.iter().find(|skill| skill.folder_name == folder.name())
            {
                return Some(skill.lock_file);
            }
        }
        let locked = self.paths.iter().find(|locked| path.is_within(&locked.path))?;
        Some(locked.lock_file)
    }

    fn add_skills_lock(&mut self, tree: &Tree, lock_file: &'static str) {
        let Ok(lock) = read_json(tree, &RelPath::fixed(lock_file)) else { return };
        self.add_skills(&lock["skills"], lock_file);
    }

    fn add_rulesync_lock(&mut self, tree: &Tree, lock_file: &'static str) {
        let Ok(lock) = read_json(tree, &RelPath::fixed(lock_file)) else { return };
        for source in values(&lock["sources"]) {
            self.add_skills(&source["skills"], lock_file);
        }
    }

    fn add_agents_lock(&mut self, tree: &Tree, lock_file: &'static str) {
        let Some(text) = read_text(tree, lock_file) else { return };
        let Ok(lock) = toml::parse(text.as_str()) else { return };
        let mut skills = toml::to_json(lock.as_item())["skills"].take();
        // A source that starts with `path:` is the repository's own, and not an installed copy.
        if let Some(skills) = skills.as_object_mut() {
            skills.retain(|_, skill| {
                !skill["source"].as_str().is_some_and(|source| source.starts_with("path:"))
            });
        }
        self.add_skills(&skills, lock_file);
    }

    fn add_apm_lock(&mut self, tree: &Tree, lock_file: &'static str) {
        let Some(text) = read_text(tree, lock_file) else { return };
        let Ok(lock) = yaml::parse(&text) else { return };
        let lock = lock.to_json();
        let lists = values(&lock["dependencies"]).map(|dependency| &dependency["deployed_files"]);
        for listed in lists.chain([&lock["local_deployed_files"]]).flat_map(values) {
            if let Some(path) = listed.as_str().and_then(RelPath::new) {
                self.paths.push(LockedPath { path, lock_file });
            }
        }
    }

    /// `skills` is a list of names, or a map whose keys are the names.
    fn add_skills(&mut self, skills: &Json, lock_file: &'static str) {
        let names: Vec<&str> = match skills {
            Json::Object(skills) => skills.keys().map(String::as_str).collect(),
            Json::Array(names) => names.iter().filter_map(Json::as_str).collect(),
            _ => return,
        };
        for name in names {
            self.skills.push(LockedSkill { folder_name: name.into(), lock_file });
        }
    }
}

/// The file is another tool's, so its faults are not kfc's to report.
fn read_text(tree: &Tree, lock_file: &'static str) -> Option<Text> {
    Text::read(tree, &RelPath::fixed(lock_file), &mut Diagnostics::default()).ok()
}

/// The items of a list, or the values of a map.
fn values(json: &Json) -> impl Iterator<Item = &Json> {
    let of_list = json.as_array().into_iter().flatten();
    let of_map = json.as_object().into_iter().flat_map(|map| map.values());
    of_list.chain(of_map)
}
