//! Reads and writes an item of `packs` in kf.yaml that lists skills.

use serde_json::{Value as Json, json};

use super::origin::OriginPlace;
use crate::files::RelPath;
use crate::packs::GitPack;

pub struct SkillsItem {
    pub place: OriginPlace,
    /// It means nothing for a folder.
    pub rev: String,
    pub skills: Vec<RelPath>,
}

impl SkillsItem {
    /// `None` for any other sort of item.
    pub fn read(item: &Json) -> Option<Self> {
        let place = match (item["git"].as_str(), item["path"].as_str()) {
            (Some(url), None) => OriginPlace::Repository(url.into()),
            (None, Some(path)) => OriginPlace::Folder(path.into()),
            _ => return None,
        };
        // YAML reads a `rev` such as `2` as a number, and one skill may be given without a list.
        let rev = match &item["rev"] {
            Json::String(rev) => rev.clone(),
            other => other.to_string(),
        };
        let listed = match item.get("skills")? {
            Json::Array(skills) => skills.as_slice(),
            only => std::slice::from_ref(only),
        };
        let skills = listed.iter().filter_map(|path| RelPath::new(path.as_str()?)).collect();
        Some(Self { place, rev, skills })
    }

    /// `None` for a folder that is not a repository.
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
