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
    /// Looks for `from` in `dir` and above it. Projects may nest, so the file must also have been
    /// built for the project in `subfolder`.
    pub fn find(from: &str, subfolder: &str, dir: &Path) -> io::Result<Self> {
        let path = match (from.strip_prefix("~/"), home()) {
            (Some(below_home), Some(home)) => home.join(below_home),
            _ => from.into(),
        };
        let dir = real_path(dir);
        let mut nearest = None;
        for found in dir.ancestors().map(|folder| folder.join(&path)).filter(|it| it.is_file()) {
            let file = read(&found)?;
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

fn read(path: &Path) -> io::Result<PortableFile> {
    let unusable = |reason: &str| io::Error::other(format!("{} {reason}", path.display()));
    let file: PortableFile = serde_json::from_str(&encoding::decode(&fs::read(path)?).text)
        .map_err(|error| unusable(&format!("is damaged ({error}); run `kfc build`")))?;
    match file.format {
        0 => Err(unusable("is damaged; run `kfc build`")),
        1..=FORMAT => Ok(file),
        _ => Err(unusable("was written by a newer kfc; upgrade this one")),
    }
}
