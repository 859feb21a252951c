//! Reads from other installers' lock files where each installed skill came from.

use std::collections::BTreeSet;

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
    /// The name of its folder in the project.
    pub name: String,
    pub url: String,
    /// The branch or tag that was asked for.
    pub rev: Option<String>,
    pub commit: Option<String>,
    /// Its folder in its repository.
    pub folder: Option<RelPath>,
    pub lock_file: &'static str,
}

/// Skills from a local folder are left out. A lock file that is missing or broken lists nothing;
/// [`broken_locks`] names the broken ones.
pub fn installed_skills(tree: &Tree) -> Vec<InstalledSkill> {
    let mut skills = from_skills_lock(tree);
    skills.extend(from_rulesync_lock(tree));
    skills.extend(from_apm_lock(tree));
    skills
}

/// The lock files that are there, but do not parse.
pub fn broken_locks(tree: &Tree) -> Vec<&'static str> {
    let mut locks = vec![SKILLS_LOCK, RULESYNC_LOCK, APM_LOCK];
    locks.retain(|name| tree.exists(&RelPath::fixed(name)) && read_lock(tree, name).is_none());
    locks
}

/// `None` if the file is missing or does not parse.
fn read_lock(tree: &Tree, name: &'static str) -> Option<Json> {
    let path = RelPath::fixed(name);
    if name != APM_LOCK {
        return read_json(tree, &path).ok();
    }
    let text = Text::read_plain(tree, &path).ok()?;
    Some(yaml::parse(&text).ok()?.to_json())
}

fn from_skills_lock(tree: &Tree) -> Vec<InstalledSkill> {
    let Some(lock) = read_lock(tree, SKILLS_LOCK) else { return Vec::new() };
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
    let Some(lock) = read_lock(tree, RULESYNC_LOCK) else { return Vec::new() };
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
    let Some(lock) = read_lock(tree, APM_LOCK) else { return Vec::new() };
    let mut skills = Vec::new();
    for entry in lock["dependencies"].as_array().into_iter().flatten() {
        let Some(url) = apm_url(entry) else { continue };
        let Some(commit) = text(&entry["resolved_commit"]) else { continue };
        skills.extend(apm_skill_names(entry).into_iter().map(|name| InstalledSkill {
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

/// `repo_url` is a whole URL, or `OWNER/REPO` on the entry's `host`.
fn apm_url(entry: &Json) -> Option<String> {
    let repository = entry["repo_url"].as_str()?;
    if repository.contains(':') {
        return url_of(repository);
    }
    let host = entry["host"].as_str().unwrap_or("github.com");
    url_of(&format!("https://{host}/{repository}"))
}

/// apm lists only the files that it wrote, such as `.agents/skills/NAME/SKILL.md`.
fn apm_skill_names(entry: &Json) -> BTreeSet<&str> {
    let files = entry["deployed_files"].as_array().into_iter().flatten();
    let names = files.filter_map(|file| {
        let (_, inside) = file.as_str()?.split_once("skills/")?;
        inside.split('/').next()
    });
    names.collect()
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
