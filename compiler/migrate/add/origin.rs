//! Reads the SOURCE of `kfc add`.

use std::path::Path;

use crate::diagnostic::{Result, rules};
use crate::files::RelPath;

const GITHUB: &str = "https://github.com/";

#[derive(Debug, PartialEq, Eq)]
pub struct SkillOrigin {
    pub place: OriginPlace,
    pub rev: Option<String>,
    /// Only skills at or under this are meant.
    pub within: RelPath,
}

/// A URL or a path, as it is to be written in kf.yaml.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OriginPlace {
    Repository(String),
    /// A folder that is not a repository, and so cannot be pinned.
    Folder(String),
}

impl SkillOrigin {
    /// A relative path starts from `here`. A folder that exists wins over `OWNER/REPO`.
    pub fn parse(typed: &str, here: &Path, project: &Path) -> Result<Self> {
        if let Ok(folder) = dunce::canonicalize(here.join(typed)) {
            let path = path_from(project, &folder);
            // A bare repository has no `.git`, and has `HEAD` at its top.
            let is_repository = folder.join(".git").exists() || folder.join("HEAD").is_file();
            let place = if is_repository {
                OriginPlace::Repository(path)
            } else {
                OriginPlace::Folder(path)
            };
            return Ok(Self { place, rev: None, within: RelPath::default() });
        }
        Self::remote(typed).ok_or_else(|| {
            rules::USAGE
                .says(format!("`{typed}` is neither a folder nor a repository's address"))
                .hint("write `OWNER/REPO`, a git URL, or the path of a folder")
        })
    }

    /// Takes `OWNER/REPO[/FOLDER][#REV]`, the address of a page on GitHub, or any git URL.
    pub fn remote(typed: &str) -> Option<Self> {
        let (address, mut rev) = match typed.split_once('#') {
            Some((address, rev)) => (address, Some(rev.to_owned())),
            None => (typed, None),
        };
        let short = address.trim_start_matches(GITHUB).trim_start_matches("github.com/");
        // Any other URL is passed to git as it is.
        if short.contains(':') {
            let place = OriginPlace::Repository(address.into());
            return Some(Self { place, rev, within: RelPath::default() });
        }

        let parts: Vec<_> = short.trim_end_matches('/').split('/').collect();
        let [owner, repository, ref rest @ ..] = parts[..] else { return None };
        // `../gone` and `/gone` are folders that do not exist.
        if !owner.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return None;
        }
        let folders = match rest {
            ["tree" | "blob", branch, folders @ ..] => {
                rev = Some((*branch).into());
                folders
            }
            folders => folders,
        };
        let within = RelPath::new(folders.join("/").trim_end_matches("SKILL.md"))?;
        let url = format!("{GITHUB}{owner}/{}", repository.trim_end_matches(".git"));
        Some(Self { place: OriginPlace::Repository(url), rev, within })
    }
}

impl OriginPlace {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Repository(address) | Self::Folder(address) => address,
        }
    }
}

/// The path is relative, so that kf.yaml works for everyone who has the same layout of folders.
fn path_from(project: &Path, folder: &Path) -> String {
    for (steps, shared) in project.ancestors().enumerate() {
        if let Some(rest) = RelPath::below(shared, folder) {
            let start = if steps == 0 { "./".into() } else { "../".repeat(steps) };
            return format!("{start}{}", rest.as_str());
        }
    }
    folder.display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_name_a_folder_on_github_means_the_same() {
        let expected = Some(SkillOrigin {
            place: OriginPlace::Repository("https://github.com/acme/kit".into()),
            rev: Some("v1".into()),
            within: RelPath::fixed("skills/pdf"),
        });
        for typed in [
            "acme/kit/skills/pdf#v1",
            "github.com/acme/kit.git/skills/pdf/#v1",
            "https://github.com/acme/kit/tree/v1/skills/pdf",
            "https://github.com/acme/kit/blob/v1/skills/pdf/SKILL.md",
        ] {
            assert_eq!(SkillOrigin::remote(typed), expected, "{typed}");
        }
        assert_eq!(SkillOrigin::remote("../gone"), None);
    }
}
