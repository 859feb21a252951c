//! The files that another installer has put among a client's, and will write again.

use serde_json::Value as Json;

use super::read_json;
use crate::diagnostic::Diagnostics;
use crate::files::{RelPath, Tree};
use crate::text::{Text, toml, yaml};

#[derive(Default)]
pub struct Installed {
    /// The names of skills' folders, each with the lock file that lists it.
    skills: Vec<(String, &'static str)>,
    paths: Vec<(RelPath, &'static str)>,
}

impl Installed {
    /// A lock file that does not parse lists nothing.
    pub fn in_project(tree: &Tree) -> Self {
        let text = |name| Text::read(tree, &RelPath::fixed(name), &mut Diagnostics::default()).ok();
        let json = |name| read_json(tree, &RelPath::fixed(name)).unwrap_or_default();
        let mut installed = Self::default();
        for name in ["skills-lock.json", "boost.json"] {
            installed.add_skills(&json(name)["skills"], name);
        }
        for source in values(&json("rulesync.lock")["sources"]) {
            installed.add_skills(&source["skills"], "rulesync.lock");
        }
        if let Some(lock) = text("agents.lock").and_then(|text| toml::parse(text.as_str()).ok()) {
            let mut skills = toml::to_json(lock.as_item())["skills"].take();
            // A source that starts with `path:` is the repository's own.
            if let Some(skills) = skills.as_object_mut() {
                skills.retain(|_, skill| {
                    !skill["source"].as_str().is_some_and(|source| source.starts_with("path:"))
                });
            }
            installed.add_skills(&skills, "agents.lock");
        }
        if let Some(lock) = text("apm.lock.yaml").and_then(|text| yaml::parse(&text).ok()) {
            let lock = lock.to_json();
            let lists =
                values(&lock["dependencies"]).map(|dependency| &dependency["deployed_files"]);
            let paths = lists.chain([&lock["local_deployed_files"]]).flat_map(values);
            let paths = paths.filter_map(|path| RelPath::new(path.as_str()?));
            installed.paths.extend(paths.map(|path| (path, "apm.lock.yaml")));
        }
        installed
    }

    /// The lock file that lists the module at `path`, if one does.
    pub fn lock_for(&self, path: &RelPath) -> Option<&'static str> {
        let folder = path.parent();
        let skill =
            self.skills.iter().find(|(name, _)| path.name() == "SKILL.md" && folder.name() == name);
        let file = || self.paths.iter().find(|(listed, _)| path.is_within(listed));
        skill.map(|(_, lock)| *lock).or_else(|| file().map(|(_, lock)| *lock))
    }

    /// `skills` is a list of names, or a map from them.
    fn add_skills(&mut self, skills: &Json, lock: &'static str) {
        let keys =
            skills.as_object().into_iter().flat_map(|skills| skills.keys().map(String::as_str));
        let names = keys.chain(skills.as_array().into_iter().flatten().filter_map(Json::as_str));
        self.skills.extend(names.map(|name| (name.to_owned(), lock)));
    }
}

fn values(json: &Json) -> impl Iterator<Item = &Json> {
    let of_map = json.as_object().into_iter().flat_map(|map| map.values());
    json.as_array().into_iter().flatten().chain(of_map)
}
