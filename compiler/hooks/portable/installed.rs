//! Finds the file that a build wrote for a client's portable hooks.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::files::{encoding, home, real_path};
use crate::source::portable::{FORMAT, PortableFile};

pub struct InstalledFile {
    pub file: PortableFile,
    /// The folder from which the paths of emitted files start.
    pub output_root: PathBuf,
    /// The folder that `$CLAUDE_PROJECT_DIR` names, and from which rules' paths start.
    pub project: PathBuf,
}

impl InstalledFile {
    /// Looks for `from` in `dir` and above it. Projects may nest, so it prefers the file that was
    /// built for the project in `subfolder`, and only otherwise takes the nearest.
    pub fn find(from: &str, subfolder: &str, dir: &Path) -> io::Result<Self> {
        let path = with_home_expanded(from);
        let dir = real_path(dir);
        let mut nearest = None;
        for folder in dir.ancestors() {
            let found = folder.join(&path);
            if !found.is_file() {
                continue;
            }
            let file = read(&found)?;
            // The search may pass through the home folder, whose file is not a project's.
            if file.is_for_user && path.is_relative() {
                continue;
            }
            let output_root = found.ancestors().nth(file.depth).unwrap_or(&dir).to_owned();
            let project = if file.is_for_user { dir.clone() } else { output_root.clone() };
            let installed = Self { file, output_root, project };
            if installed.file.project.as_str() == subfolder {
                return Ok(installed);
            }
            nearest.get_or_insert(installed);
        }
        nearest.ok_or_else(|| io::Error::other(format!("{from} is missing; run `kfc build`")))
    }
}

fn with_home_expanded(path: &str) -> PathBuf {
    if let Some(below_home) = path.strip_prefix("~/")
        && let Some(home) = home()
    {
        return home.join(below_home);
    }
    path.into()
}

fn read(path: &Path) -> io::Result<PortableFile> {
    let unusable = |reason: &str| io::Error::other(format!("{} {reason}", path.display()));
    let file: PortableFile = serde_json::from_str(&encoding::decode(&fs::read(path)?).text)
        .map_err(|error| unusable(&format!("is damaged ({error}); run `kfc build`")))?;
    match file.format {
        // The key is missing.
        0 => Err(unusable("is damaged; run `kfc build`")),
        1..=FORMAT => Ok(file),
        _ => Err(unusable("was written by a newer kfc; upgrade this one")),
    }
}
