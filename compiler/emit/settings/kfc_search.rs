//! Where a hook looks for kfc when the `PATH` has none: where npm and pip put a project's programs.

use crate::files::RelPath;
use crate::process::LOCAL_PROGRAM_FOLDERS;
use crate::source::binding::Binding;
use crate::text::shell::ShellLines;

/// The folders to add to the `PATH`, from the project's folder.
pub struct KfcSearch {
    pub folders: Vec<String>,
}

impl KfcSearch {
    /// `subfolder` is the project's folder, from the top of its repository.
    pub fn new(binding: &Binding, subfolder: &RelPath) -> Self {
        // A plugin's hooks, and those in the home folder, also run in strangers' repositories.
        if !binding.is_in_project() {
            return Self { folders: Vec::new() };
        }
        let mut folders = Vec::from(LOCAL_PROGRAM_FOLDERS.map(String::from));
        // A workspace of several packages keeps their programs at its top.
        if !subfolder.is_root() {
            let top = "../".repeat(subfolder.parts().count());
            folders.extend(LOCAL_PROGRAM_FOLDERS.map(|folder| format!("{top}{folder}")));
        }
        Self { folders }
    }

    /// `lines`, which run kfc, with the search in front of them. It starts no process.
    pub fn before(&self, lines: ShellLines) -> ShellLines {
        if self.folders.is_empty() {
            return lines;
        }
        // The folders stay relative, since a drive's colon would split a whole path in two.
        let posix = format!(
            "command -v kfc >/dev/null || {{ cd \"${{CLAUDE_PROJECT_DIR:-.}}\" && \
             PATH=\"$PATH:{}\"; }}; {}",
            self.folders.join(":"),
            lines.posix
        );
        let for_windows = self.folders.iter().filter(|folder| !folder.ends_with("/bin"));
        let powershell = format!(
            "$env:PATH += ':{}'.Replace(':', [IO.Path]::PathSeparator); {}",
            Vec::from_iter(for_windows.map(String::as_str)).join(":"),
            lines.powershell
        );
        ShellLines::new(posix, powershell)
    }
}
