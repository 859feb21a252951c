//! Reads from other installers' lock files where each installed skill came from.

use serde_json::Value as Json;

use super::origin::{OriginPlace, SkillOrigin};
use crate::files::{RelPath, Tree};
use crate::source::discover::SKILL_FILE;
use crate::source::native::read_json;
use crate::text::{Text, yaml};

const SKILLS_LOCK: &str = "skills-lock.json";
const RULESYNC_LOCK: &str = "rulesync.lock";
const APM_LOCK: &str = "apm.lock.yaml";

pub struct InstalledSkill {
    /// That of its folder in the project.
    pub name: String,
    pub url: String,
    /// The branch or tag that was asked for.
    pub rev: Option<String>,
    pub commit: Option<String>,
    /// Its folder in its repository.
    pub folder: Option<RelPath>,
    pub lock_file: &'static str,
}

/// A lock file that is missing or broken lists nothing. Skills from a local folder are left out.
pub fn installed_skills(tree: &Tree) -> Vec<InstalledSkill> {
    let mut skills = from_skills_lock(tree);
    skills.extend(from_rulesync_lock(tree));
    skills.extend(from_apm_lock(tree));
    skills
}

/// The lock files that are there, but do not parse.
pub fn broken_locks(tree: &Tree) -> Vec<&'static str> {
    let parses = |name: &'static str| match name {
        APM_LOCK => read_yaml(tree, name).is_some(),
        _ => read_json(tree, &RelPath::fixed(name)).is_ok(),
    };
    let mut locks = vec![SKILLS_LOCK, RULESYNC_LOCK, APM_LOCK];
    locks.retain(|name| tree.exists(&RelPath::fixed(name)) && !parses(name));
    locks
}

fn read_yaml(tree: &Tree, name: &'static str) -> Option<Json> {
    let text = Text::read_plain(tree, &RelPath::fixed(name)).ok()?;
    Some(yaml::parse(&text).ok()?.to_json())
}

fn from_skills_lock(tree: &Tree) -> Vec<InstalledSkill> {
    let lock = read_json(tree, &RelPath::fixed(SKILLS_LOCK)).unwrap_or_default();
    let skill = |(name, entry): (&String, &Json)| {
        if entry["sourceType"] == "local" {
            return None;
        }
        let path = entry["skillPath"].as_str().and_then(RelPath::new);
        Some(InstalledSkill {
            name: name.clone(),
            url: url_of(entry["sourceUrl"].as_str().or(entry["source"].as_str())?)?,
            rev: text(&entry["ref"]),
            commit: None,
            folder: path.map(|path| if path.name() == SKILL_FILE { path.parent() } else { path }),
            lock_file: SKILLS_LOCK,
        })
    };
    lock["skills"].as_object().into_iter().flatten().filter_map(skill).collect()
}

fn from_rulesync_lock(tree: &Tree) -> Vec<InstalledSkill> {
    let lock = read_json(tree, &RelPath::fixed(RULESYNC_LOCK)).unwrap_or_default();
    let mut skills = Vec::new();
    for (source, entry) in lock["sources"].as_object().into_iter().flatten() {
        // The short form is `OWNER/REPO@REV:FOLDER`.
        let is_url = source.contains("://") || source.starts_with("git@");
        let address =
            if is_url { source } else { source.split(['@', ':']).next().unwrap_or(source) };
        let Some(url) = url_of(address) else { continue };
        for name in entry["skills"].as_object().into_iter().flat_map(|skills| skills.keys()) {
            skills.push(InstalledSkill {
                name: name.clone(),
                url: url.clone(),
                rev: text(&entry["requestedRef"]),
                commit: text(&entry["resolvedRef"]),
                folder: None,
                lock_file: RULESYNC_LOCK,
            });
        }
    }
    skills
}

fn from_apm_lock(tree: &Tree) -> Vec<InstalledSkill> {
    let lock = read_yaml(tree, APM_LOCK).unwrap_or_default();
    let mut skills = Vec::new();
    for entry in lock["dependencies"].as_array().into_iter().flatten() {
        let (Some(repository), Some(commit)) =
            (entry["repo_url"].as_str(), text(&entry["resolved_commit"]))
        else {
            continue;
        };
        let host = entry["host"].as_str().unwrap_or("github.com");
        let address = if repository.contains(':') {
            repository.into()
        } else {
            format!("https://{host}/{repository}")
        };
        let Some(url) = url_of(&address) else { continue };

        let files =
            entry["deployed_files"].as_array().into_iter().flatten().filter_map(Json::as_str);
        let mut names: Vec<_> =
            files.filter_map(|path| path.split_once("skills/")?.1.split('/').next()).collect();
        names.sort_unstable();
        names.dedup();
        skills.extend(names.into_iter().map(|name| InstalledSkill {
            name: name.into(),
            url: url.clone(),
            rev: text(&entry["resolved_ref"]),
            commit: Some(commit.clone()),
            folder: None,
            lock_file: APM_LOCK,
        }));
    }
    skills
}

fn url_of(address: &str) -> Option<String> {
    match SkillOrigin::remote(address)?.place {
        OriginPlace::Repository(url) => Some(url),
        OriginPlace::Folder(_) => None,
    }
}

fn text(value: &Json) -> Option<String> {
    value.as_str().map(Into::into)
}
