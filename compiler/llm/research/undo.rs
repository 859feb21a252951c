//! Writes several files in such a way that the writes can be taken back together.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::atomic::{self, FileMode};
use crate::files::{Digest, RelPath, local};
use crate::workflow::workspace::Workspace;

const FILE: &str = "research-undo-1.json";

/// The new text of each file.
pub type FileTexts = BTreeMap<RelPath, String>;

/// What is needed to put each file back. It is on disk while they change, in case kfc is killed.
#[derive(Default, Serialize, Deserialize)]
pub struct UndoLog(BTreeMap<RelPath, UndoEntry>);

/// It is stored as a list of its two fields, in this order, which the derived reader accepts.
#[derive(Deserialize)]
struct UndoEntry {
    /// `None` if the file is new.
    original: Option<Vec<u8>>,
    written: Digest,
}

impl Serialize for UndoEntry {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.original, &self.written).serialize(serializer)
    }
}

impl UndoLog {
    /// Takes back the writes of a run that was killed, if there was one.
    pub fn recover(workspace: &Workspace) -> Result<()> {
        // Usually there is no log. One is written atomically, so a kill cannot leave half of it.
        let bytes = fs::read(log_path(workspace)?).unwrap_or_default();
        let log: Self = serde_json::from_slice(&bytes).unwrap_or_default();
        log.restore(workspace)
    }

    /// Logs the files, and only then writes them.
    pub fn write(&mut self, workspace: &Workspace, texts: &FileTexts) -> Result<()> {
        for (path, text) in texts {
            let original = fs::read(path.under(workspace.root())).ok();
            self.0.insert(path.clone(), UndoEntry { original, written: Digest::of(text) });
        }
        let json = serde_json::json!(self).to_string();
        atomic::write(&log_path(workspace)?, json.as_bytes(), FileMode::Private)
            .map_err(|error| Diagnostic::io("write", FILE, error))?;

        for (path, text) in texts {
            workspace.write(path, text)?;
        }
        Ok(())
    }

    /// Lets what has been written stand.
    pub fn commit(&mut self, workspace: &Workspace) -> Result<()> {
        self.0.clear();
        fs::remove_file(log_path(workspace)?).map_err(|error| Diagnostic::io("remove", FILE, error))
    }

    /// Puts the files back, and removes the log.
    pub fn restore(self, workspace: &Workspace) -> Result<()> {
        for (path, entry) in &self.0 {
            entry.restore(workspace, path)?;
        }
        // There may be no log. One that stays is harmless, since no file now matches it.
        fs::remove_file(log_path(workspace)?).ok();
        Ok(())
    }
}

impl UndoEntry {
    /// A file that does not hold what kfc wrote was never reached, or has been edited since.
    fn restore(&self, workspace: &Workspace, path: &RelPath) -> Result<()> {
        if !workspace.read(path).is_ok_and(|now| Digest::of(now.as_str()) == self.written) {
            return Ok(());
        }
        let file =
            workspace.tree.writable(path).map_err(|error| Diagnostic::unreadable(path, error))?;
        let restored = match &self.original {
            Some(bytes) => atomic::write(&file, bytes, FileMode::Kept),
            None => fs::remove_file(&file),
        };
        restored.map_err(|error| Diagnostic::io("restore", path, error))
    }
}

fn log_path(workspace: &Workspace) -> Result<PathBuf> {
    local::file(workspace.root(), FILE).map_err(|error| Diagnostic::io("use", FILE, error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_stored_as_a_list() {
        let digest = Digest::of("new");
        let stored = serde_json::json!({"a.md": [[111], digest], "b.md": [null, digest]});
        let log: UndoLog = serde_json::from_str(&stored.to_string()).unwrap();
        assert_eq!(log.0[&RelPath::fixed("a.md")].original.as_deref(), Some(&b"o"[..]));
        assert_eq!(serde_json::json!(log), stored);
    }
}
