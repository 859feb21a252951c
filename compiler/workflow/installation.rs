//! Finds the runtime index. Hooks never read sources, so they work wherever the output is.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

use crate::files::{RelPath, home, real_path};
use crate::routing::index::{FORMAT, Index};

/// A client that runs kfc's hooks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    #[default]
    #[serde(alias = "claude")]
    ClaudeCode,
    Codex,
    Gemini,
    #[serde(alias = "vscode")]
    Copilot,
    /// By way of the plugin that its binding ships, which sends Claude Code's payloads.
    Opencode,
}

impl Client {
    pub const ALL: [Self; 5] =
        [Self::ClaudeCode, Self::Codex, Self::Gemini, Self::Copilot, Self::Opencode];

    /// Where its binding puts the runtime index.
    pub fn index_path(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/kf/index.json",
            Self::Codex => ".codex/kf/index.json",
            Self::Gemini => ".gemini/kf/index.json",
            Self::Copilot => ".github/kf/index.json",
            Self::Opencode => ".opencode/kf/index.json",
        }
    }

    /// Unlike the payload's `cwd`, this does not follow the model's `cd`.
    pub fn project_dir(self) -> Option<PathBuf> {
        let variable = match self {
            Self::ClaudeCode => "CLAUDE_PROJECT_DIR",
            Self::Gemini => "GEMINI_PROJECT_DIR",
            Self::Copilot => "COPILOT_PROJECT_DIR",
            Self::Codex | Self::Opencode => return None,
        };
        std::env::var_os(variable).map(PathBuf::from)
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub struct Installation {
    pub index: Index,
    pub index_path: PathBuf,
    /// The output folder, from which the index's paths start.
    root: PathBuf,
    /// Where state is kept. For a plugin or a user's own set-up, this is not `root`.
    pub project: PathBuf,
}

impl Installation {
    /// `places` are the folders that the session may be in, the most trusted first.
    pub fn find(
        client: Client,
        stated: Option<&Path>,
        places: &[PathBuf],
    ) -> io::Result<Option<Self>> {
        let usual = Path::new(client.index_path());
        let own =
            places.iter().flat_map(|place| place.ancestors()).find(|dir| dir.join(usual).is_file());
        let is_home = |dir: &Path| home() == Some(real_path(dir));
        let (index_path, project) = match (stated, own) {
            // A project that has the hooks too runs them itself, and they must not run twice.
            (Some(stated), Some(own))
                if !is_home(own) && real_path(stated) != real_path(&own.join(usual)) =>
            {
                return Ok(None);
            }
            (Some(stated), _) => (stated.to_owned(), places.first().cloned().unwrap_or_default()),
            (None, Some(own)) => (own.join(usual), own.to_owned()),
            (None, None) => return Ok(None),
        };
        let text = fs::read_to_string(&index_path)?;
        let index: Index = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        if index.format > FORMAT {
            return Err(io::Error::other(format!(
                "{} was written by a newer kfc",
                index_path.display()
            )));
        }
        let root = index_path.ancestors().nth(index.depth).unwrap_or(&project).to_owned();
        Ok(Some(Self { index, index_path, root, project }))
    }

    /// An emitted file's path, as the model should be told it.
    pub fn show(&self, path: &RelPath, cwd: Option<&Path>) -> String {
        let is_at_root =
            self.root == self.project && cwd.is_none_or(|cwd| cwd == self.root || !cwd.is_dir());
        if is_at_root { path.to_string() } else { path.under(&self.root).display().to_string() }
    }
}
