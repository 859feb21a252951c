//! Writes to several files that can be taken back together.

use std::collections::BTreeMap;
use std::fs;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::atomic::{self, Mode};
use crate::files::{Digest, RelPath, local};
use crate::workflow::workspace::Workspace;

const FILE: &str = "research-undo-1.json";

pub type Texts = BTreeMap<RelPath, String>;

/// What is needed to put each file back. It is on disk while they change, in case kfc is killed.
#[derive(Default, Serialize, Deserialize)]
pub struct Undo(BTreeMap<RelPath, (Option<Vec<u8>>, Digest)>);

impl Undo {
    fn file(workspace: &Workspace) -> Result<std::path::PathBuf> {
        local::file(workspace.root(), FILE).map_err(|error| Diagnostic::io("use", FILE, error))
    }

    pub fn left_in(workspace: &Workspace) -> Result<Self> {
        Ok(fs::read(Self::file(workspace)?)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default())
    }

    pub fn write(&mut self, workspace: &Workspace, texts: &Texts) -> Result<()> {
        self.0.extend(texts.iter().map(|(path, text)| {
            (path.clone(), (fs::read(path.under(workspace.root())).ok(), Digest::of(text)))
        }));
        atomic::write(
            &Self::file(workspace)?,
            serde_json::json!(self).to_string().as_bytes(),
            Mode::Private,
        )
        .map_err(|error| Diagnostic::io("write", FILE, error))?;
        texts.iter().try_for_each(|(path, text)| workspace.write(path, text))
    }

    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.0.keys()
    }

    /// Lets what has been written stand.
    pub fn commit(&mut self, workspace: &Workspace) -> Result<()> {
        self.0.clear();
        fs::remove_file(Self::file(workspace)?)
            .map_err(|error| Diagnostic::io("remove", FILE, error))
    }

    /// Puts back each file that still holds what was written to it, and removes the record.
    pub fn restore(self, workspace: &Workspace) -> Result<()> {
        for (path, (original, _)) in self.0.iter().filter(|(path, (_, written))| {
            workspace.read(path).is_ok_and(|now| Digest::of(now.as_str()) == *written)
        }) {
            let file = workspace
                .tree
                .writable(path)
                .map_err(|error| Diagnostic::unreadable(path, error))?;
            original
                .as_ref()
                .map_or_else(
                    || fs::remove_file(&file),
                    |bytes| atomic::write(&file, bytes, Mode::Kept),
                )
                .map_err(|error| Diagnostic::io("restore", path, error))?;
        }
        fs::remove_file(Self::file(workspace)?).ok();
        Ok(())
    }
}
