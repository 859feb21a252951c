//! Finds the runtime index that a build emitted. Hooks read that and no sources, so they work
//! wherever the output has been copied.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::files::{RelPath, home, real_path};
use crate::routing::index::{FORMAT, RuntimeIndex};
use crate::source::hook_client::HookClient;

/// A runtime index, and the folders that it belongs to.
pub struct Installation {
    pub index: RuntimeIndex,
    pub index_path: PathBuf,
    /// The folder that the index's paths are relative to.
    output_root: PathBuf,
    /// The folder whose `.kf/` holds the hooks' state. It differs from `output_root` when the
    /// output is a plugin, or is in the user's home.
    pub project: PathBuf,
}

impl Installation {
    /// Finds the index for a client that is working in one of `folders`, the likeliest first.
    /// Hooks that are installed outside the project give their own index as `stated_index`.
    ///
    /// `None` if there is no index, or if the project's own hooks take the stated one's place.
    pub fn find(
        client: HookClient,
        stated_index: Option<&Path>,
        folders: &[PathBuf],
    ) -> io::Result<Option<Self>> {
        let usual = Path::new(client.index_path());
        let mut ancestors = folders.iter().flat_map(|folder| folder.ancestors());
        let project = ancestors.find(|folder| folder.join(usual).is_file());

        match (stated_index, project) {
            (None, None) => Ok(None),
            (None, Some(project)) => Self::load(project.join(usual), project.into()).map(Some),
            // The client runs the project's hooks as well, and no hook must run twice.
            (Some(stated), Some(project))
                if !is_home(project) && real_path(stated) != real_path(&project.join(usual)) =>
            {
                Ok(None)
            }
            (Some(stated), _) => {
                // The empty path stands for the current folder.
                let project = folders.first().cloned().unwrap_or_default();
                Self::load(stated.into(), project).map(Some)
            }
        }
    }

    fn load(index_path: PathBuf, project: PathBuf) -> io::Result<Self> {
        const BYTE_ORDER_MARK: char = '\u{feff}';

        let text = fs::read_to_string(&index_path)?;
        let index: RuntimeIndex = serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK))?;
        if index.format > FORMAT {
            let message = format!("{} was written by a newer kfc", index_path.display());
            return Err(io::Error::other(message));
        }
        let output_root = index_path.ancestors().nth(index.depth).unwrap_or(&project).to_owned();
        Ok(Self { index, index_path, output_root, project })
    }

    /// A path by which a model that is working in `cwd` can open an emitted file. It is relative
    /// only where that is sure to work.
    pub fn path_for_model(&self, path: &RelPath, cwd: Option<&Path>) -> String {
        let is_at_root = self.output_root == self.project
            && cwd.is_none_or(|cwd| cwd == self.output_root || !cwd.is_dir());
        if is_at_root {
            path.to_string()
        } else {
            path.under(&self.output_root).display().to_string()
        }
    }
}

fn is_home(folder: &Path) -> bool {
    home() == Some(real_path(folder))
}
