//! A use of a tool, as Claude Code would report it to a hook.

use std::path::{Path, PathBuf};

use super::patch::FileChange;
use crate::files::normalise;
use crate::source::settings::Keys;

/// A use of a tool, in Claude Code's terms.
pub struct ToolCall {
    pub name: String,
    /// Claude Code's arguments, and where possible the client's own beside them.
    pub input: Keys,
    /// Where its relative paths start.
    pub cwd: PathBuf,
}

/// Claude Code's arguments for a tool. The first is its *subject*: what the tool acts on.
pub fn argument_names(tool: &str) -> &'static [&'static str] {
    match tool {
        "Bash" => &["command"],
        "Read" => &["file_path"],
        "Write" => &["file_path", "content"],
        "Edit" => &["file_path", "old_string", "new_string", "replace_all"],
        "Grep" | "Glob" => &["path", "pattern", "glob"],
        "WebFetch" => &["url"],
        "WebSearch" => &["query"],
        "Agent" => &["subagent_type", "prompt"],
        "Skill" => &["skill"],
        _ => &[],
    }
}

impl ToolCall {
    /// The call that would make one of a patch's changes.
    pub fn of_change(change: FileChange, cwd: &Path) -> Self {
        let mut input = Keys::new();
        input.insert("file_path".into(), change.path.into());
        let name = match change.old {
            Some(old) => {
                input.insert("old_string".into(), old.into());
                input.insert("new_string".into(), change.new.into());
                "Edit"
            }
            None => {
                input.insert("content".into(), change.new.into());
                "Write"
            }
        };
        Self { name: name.into(), input, cwd: cwd.into() }
    }

    pub fn text(&self, argument: &str) -> Option<&str> {
        self.input.get(argument)?.as_str()
    }

    /// Claude Code's `file_path` is always absolute, and scripts rely on that.
    pub fn make_path_absolute(&mut self) {
        if !argument_names(&self.name).contains(&"file_path") {
            return;
        }
        if let Some(path) = self.text("file_path") {
            let absolute = normalise(&self.cwd.join(path));
            self.input.insert("file_path".into(), absolute.to_string_lossy().into());
        }
    }
}
