//! Reads and writes an item of `packs` in kf.yaml that lists skills.

use serde_json::{Value as Json, json};

use super::origin::OriginPlace;
use crate::files::RelPath;
use crate::packs::GitPack;

/// An item of `packs` that lists skills.
#[derive(Clone)]
pub struct SkillsItem {
    pub place: OriginPlace,
    pub rev: String,
    pub skills: Vec<RelPath>,
}

impl SkillsItem {
    pub fn read(item: &Json) -> Option<Self> {
        let place = match (item["git"].as_str(), item["path"].as_str()) {
            (Some(url), None) => OriginPlace::Repository(url.into()),
            (None, Some(path)) => OriginPlace::Folder(path.into()),
            _ => return None,
        };
        let rev = item["rev"].as_str().map_or_else(|| item["rev"].to_string(), Into::into);
        let listed = item["skills"]
            .as_array()
            .map_or(std::slice::from_ref(item.get("skills")?), Vec::as_slice);
        let skills = listed.iter().filter_map(|path| RelPath::new(path.as_str()?)).collect();
        Some(Self { place, rev, skills })
    }

    pub fn git_pack(&self) -> Option<GitPack> {
        let OriginPlace::Repository(url) = &self.place else { return None };
        Some(GitPack { git: url.clone(), rev: self.rev.clone(), skills: self.skills.clone() })
    }

    pub fn to_json(&self) -> Json {
        let skills: Vec<_> = self.skills.iter().map(RelPath::to_string).collect();
        match &self.place {
            OriginPlace::Repository(url) => json!({"git": url, "rev": self.rev, "skills": skills}),
            OriginPlace::Folder(path) => json!({"path": path, "skills": skills}),
        }
    }
}
