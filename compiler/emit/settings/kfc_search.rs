//! Where a hook looks for kfc when the `PATH` has none: where npm and pip put a project's programs.

use crate::files::RelPath;
use crate::process::LOCAL_PROGRAM_FOLDERS;
use crate::source::binding::Binding;
use crate::text::shell::ShellLines;

pub struct KfcSearch {
    /// The folders to add to the `PATH`, relative to the project's folder.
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

    /// Puts the search in front of `lines`, which run kfc. The search itself starts no process.
    pub fn before(&self, lines: ShellLines) -> ShellLines {
        if self.folders.is_empty() {
            return lines;
        }
        // The folders stay relative, since the colon in `C:/project` would split the `PATH`.
        let posix = format!(
            "command -v kfc >/dev/null || {{ cd \"${{CLAUDE_PROJECT_DIR:-.}}\" && \
             PATH=\"$PATH:{}\"; }}; {}",
            self.folders.join(":"),
            lines.posix
        );
        // On Windows, a virtual environment has `Scripts` in place of `bin`.
        let folders = self.folders.iter().map(String::as_str);
        let for_windows: Vec<_> = folders.filter(|folder| !folder.ends_with("/bin")).collect();
        let powershell = format!(
            "$env:PATH += ':{}'.Replace(':', [IO.Path]::PathSeparator); {}",
            for_windows.join(":"),
            lines.powershell
        );
        ShellLines::new(posix, powershell)
    }
}
