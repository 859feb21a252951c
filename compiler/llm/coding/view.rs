//! What a worker is shown of the workspace.

use std::collections::BTreeSet;

use crate::diagnostic::{Result, rules};
use crate::files::RelPath;
use crate::llm::step::tagged;
use crate::workflow::workspace::Workspace;

const MOST_LISTED: usize = 300;
const MOST_SHOWN_BYTES: usize = 400 << 10;

pub struct View<'w> {
    workspace: &'w Workspace,
    /// Hidden and ignored files hold keys, and are sent only if the user names them.
    open: Vec<RelPath>,
    shown: BTreeSet<RelPath>,
}

impl<'w> View<'w> {
    pub fn of(workspace: &'w Workspace) -> Self {
        let mut open = workspace.files(&RelPath::default());
        open.retain(|file| file.parts().all(|part| !part.starts_with('.')));
        Self { workspace, open, shown: BTreeSet::new() }
    }

    /// The task, the names of the files, and the text of those that the task is about.
    pub fn briefing(&mut self, description: &str, chosen: &[RelPath]) -> Result<String> {
        let words: BTreeSet<_> = description
            .split(|c: char| c.is_whitespace() || "`'\"(),;:".contains(c))
            .map(|word| word.trim_end_matches(['.', '?', '!']))
            .collect();
        let named = self
            .open
            .iter()
            .filter(|file| file.as_str().contains(['.', '/']) && words.contains(file.as_str()));
        let contents = self.show(&named.chain(chosen).cloned().collect::<Vec<_>>())?;
        let listing: Vec<_> = self.open.iter().take(MOST_LISTED).map(RelPath::as_str).collect();
        Ok(format!("{description}\n\n{}{contents}", tagged("files", &listing.join("\n"))))
    }

    /// The text of those that it has not seen, since it must not replace a file blindly.
    pub fn catch_up(&mut self, files: &[RelPath]) -> Result<Option<String>> {
        if let Some(closed) =
            files.iter().find(|file| !self.shown.contains(file) && !self.open.contains(file))
        {
            let error = rules::UNUSABLE_REPLY
                .says(format!("the model would replace {closed}, which it has not seen"));
            return Err(error.hint(format!("if it may see that file, add `--file {closed}`")));
        }
        Ok(Some(self.show(files)?).filter(|text| !text.is_empty()))
    }

    fn show(&mut self, files: &[RelPath]) -> Result<String> {
        let mut text = String::new();
        for file in files.iter().filter(|file| self.shown.insert((*file).clone())) {
            text +=
                &format!("\n\n{file}:\n{}", tagged("content", self.workspace.read(file)?.as_str()));
        }
        if text.len() > MOST_SHOWN_BYTES {
            return Err(rules::LIMIT
                .says(format!("the task's files come to more than {} KiB", MOST_SHOWN_BYTES >> 10))
                .hint("name fewer files, or split the task"));
        }
        Ok(text)
    }
}
