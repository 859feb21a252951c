//! Decides which of the workspace's files a worker is shown, and remembers which it has seen.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Result, rules};
use crate::files::{RelPath, real_path};
use crate::llm::step::tagged;
use crate::workflow::workspace::Workspace;

const MOST_LISTED: usize = 300;
const MOST_SHOWN_BYTES: usize = 400 << 10;

pub struct WorkerView<'w> {
    workspace: &'w Workspace,
    /// The files that may be sent unasked. Hidden and ignored ones are not, since they hold keys.
    visible: Vec<RelPath>,
    shown: BTreeSet<RelPath>,
}

/// Finds the files that the user has named, from `dir`, in the workspace.
pub fn files_to_show(workspace: &Workspace, dir: &Path, named: &[PathBuf]) -> Result<Vec<RelPath>> {
    let mut files = Vec::new();
    for file in named {
        match RelPath::below(workspace.root(), &real_path(&dir.join(file))) {
            Some(path) if workspace.tree.find(&path).is_ok() => files.push(path),
            _ => {
                return Err(rules::USAGE
                    .says(format!("{} is not a file in the workspace", file.display()))
                    .hint("check the path"));
            }
        }
    }
    Ok(files)
}

impl<'w> WorkerView<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        let mut visible = workspace.files(&RelPath::default());
        visible.retain(|file| file.parts().all(|part| !part.starts_with('.')));
        Self { workspace, visible, shown: BTreeSet::new() }
    }

    /// The task, a list of files, and the text of those that it mentions or that are `chosen`.
    pub fn first_prompt(&mut self, description: &str, chosen: &[RelPath]) -> Result<String> {
        let mut files = self.mentioned_in(description);
        files.extend_from_slice(chosen);
        let contents = self.show(&files)?;
        let listing: Vec<_> = self.visible.iter().take(MOST_LISTED).map(RelPath::as_str).collect();
        Ok(format!("{description}\n\n{}{contents}", tagged("files", &listing.join("\n"))))
    }

    /// The text of those `files` that the worker has not seen, which is empty if it has seen all.
    pub fn show_unseen(&mut self, files: &[RelPath]) -> Result<String> {
        let is_withheld =
            |file: &&RelPath| !self.shown.contains(file) && !self.visible.contains(file);
        if let Some(withheld) = files.iter().find(is_withheld) {
            return Err(rules::UNUSABLE_REPLY
                .says(format!("the model would replace {withheld}, which it has not seen"))
                .hint(format!("if it may see that file, add `--file {withheld}`")));
        }
        self.show(files)
    }

    fn mentioned_in(&self, description: &str) -> Vec<RelPath> {
        let words: BTreeSet<_> = description
            .split(|c: char| c.is_whitespace() || "`'\"(),;:".contains(c))
            .map(|word| word.trim_end_matches(['.', '?', '!']))
            .collect();
        // A name with no dot or slash, such as `build`, is more likely an ordinary word.
        let is_mentioned = |name: &str| name.contains(['.', '/']) && words.contains(name);
        self.visible.iter().filter(|file| is_mentioned(file.as_str())).cloned().collect()
    }

    fn show(&mut self, files: &[RelPath]) -> Result<String> {
        let mut text = String::new();
        for file in files {
            let is_new = self.shown.insert(file.clone());
            if is_new {
                let content = tagged("content", self.workspace.read(file)?.as_str());
                text += &format!("\n\n{file}:\n{content}");
            }
        }
        if text.len() > MOST_SHOWN_BYTES {
            return Err(rules::LIMIT
                .says(format!("the task's files come to more than {} KiB", MOST_SHOWN_BYTES >> 10))
                .hint("name fewer files, or split the task"));
        }
        Ok(text)
    }
}
