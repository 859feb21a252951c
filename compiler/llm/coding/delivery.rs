//! Reads the files out of a worker's reply, and refuses the paths that it may not write.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::Result;
use crate::files::{RelPath, real_path};
use crate::llm::job::ModelJob;
use crate::llm::step::StepRequest;
use crate::source::config;
use crate::text::markdown::{self, Fenced};
use crate::workflow::contracts::is_contract;
use crate::workflow::memory::Delegation;
use crate::workflow::workspace::{FOREIGN, Workspace};

const MOST_FILES: usize = 100;

/// A file whose path has been checked.
pub struct DeliveredFile {
    pub path: RelPath,
    pub content: String,
}

// The doc comments on these two types are sent to the model, in the schema.
#[derive(Deserialize, JsonSchema)]
struct DeliveryReply {
    files: Vec<UncheckedFile>,
}

#[derive(Deserialize, JsonSchema)]
struct UncheckedFile {
    /// From the top of the workspace.
    path: String,
    /// The whole file.
    content: String,
}

/// What the system prompt says about the form of the reply.
pub fn instructions(delegation: Delegation) -> &'static str {
    match delegation {
        Delegation::HardPrompt => {
            "For each file, write a line `File: path`, and then its whole content between fences \
             of four backticks."
        }
        // The job adds the schema.
        Delegation::SchemaContract => "",
        Delegation::Artifact => {
            "Reply with one line of JSON for each file, and nothing else: \
             {\"path\": \"src/a.py\", \"content\": \"the whole file\"}"
        }
    }
}

/// If any path is refused, no file of that reply is used.
pub(super) fn ask_for_files(
    job: &mut ModelJob<'_>,
    request: &StepRequest<'_>,
    delegation: Delegation,
    workspace: &Workspace,
) -> Result<Vec<DeliveredFile>> {
    let root = workspace.root();
    match delegation {
        Delegation::HardPrompt => {
            job.ask_and_parse(request, &|reply| check_files(root, from_code_blocks(reply)?))
        }
        Delegation::SchemaContract => {
            job.ask_for_checked_json(request, |reply: DeliveryReply| check_files(root, reply.files))
        }
        Delegation::Artifact => {
            job.ask_and_parse(request, &|reply| check_files(root, from_json_lines(reply)?))
        }
    }
}

/// A block is a file if its opening fence, or the line above it, gives a path.
fn from_code_blocks(reply: &str) -> Result<Vec<UncheckedFile>, String> {
    let blocks = markdown::MarkdownCode::of(reply).fenced;
    let mut files = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let Some(path) = path_of(block, reply) else { continue };
        if may_be_cut_short(reply, block, path, blocks.get(index + 1)) {
            return Err(format!(
                "the end of {path} is unclear; put it between fences that are longer than any \
                 inside it"
            ));
        }
        files.push(UncheckedFile { path: path.into(), content: block.code.clone() });
    }
    Ok(files)
}

/// A fence inside a file closes its block early, and the rest of the file would be lost.
fn may_be_cut_short(reply: &str, block: &Fenced, path: &str, next: Option<&Fenced>) -> bool {
    let written = reply[block.range.clone()].trim();
    let after_fence = written.trim_start_matches(['`', '~']);
    let fence = &written[..written.len() - after_fence.len()];

    let is_unclosed = !after_fence.ends_with(fence);
    let opens_inner_block = block.code.lines().any(|line| line.starts_with(fence));
    // A bare ``` in a Markdown file ends its block, and the rest shows up as a block with no name.
    let spills_over = fence.len() == 3
        && path.ends_with(".md")
        && next.is_some_and(|next| path_of(next, reply).is_none());
    is_unclosed || opens_inner_block || spills_over
}

/// The path from `File: path` above the block, or else from its fence, or else a bare one above.
fn path_of<'r>(block: &'r Fenced, reply: &'r str) -> Option<&'r str> {
    let line_above = reply[..block.range.start].trim_end().lines().next_back().unwrap_or("");
    let line_above = line_above.trim_matches(['#', '*', '`', ':', ' ']);
    if let Some((label, path)) = line_above.split_once(':')
        && matches!(label.to_lowercase().trim_matches('*'), "file" | "path" | "filename")
    {
        return Some(path.trim_matches(['*', '`', ' ']));
    }
    let fence_words = block.info.split([' ', ':', '=']).map(|word| word.trim_matches('"'));
    fence_words.chain([line_above]).find(|text| looks_like_path(text))
}

fn looks_like_path(text: &str) -> bool {
    text.trim_end_matches('.').contains(['.', '/']) && !text.contains(' ')
}

/// Lines that do not open an object, such as fences and remarks, are skipped.
fn from_json_lines(reply: &str) -> Result<Vec<UncheckedFile>, String> {
    let mut files = Vec::new();
    for (number, line) in (1..).zip(reply.lines()) {
        if line.trim_start().starts_with('{') {
            let file = serde_json::from_str(line)
                .map_err(|error| format!("line {number} is not a file's record: {error}"))?;
            files.push(file);
        }
    }
    Ok(files)
}

fn check_files(root: &Path, files: Vec<UncheckedFile>) -> Result<Vec<DeliveredFile>, String> {
    if files.is_empty() {
        return Err("it holds no file in the form that was asked for".into());
    }
    if files.len() > MOST_FILES {
        return Err(format!("it holds more than {MOST_FILES} files"));
    }
    let mut checked = Vec::new();
    for file in files {
        checked.push(DeliveredFile { path: check_path(root, &file.path)?, content: file.content });
    }
    Ok(checked)
}

/// Where the path leads once links are resolved, if the worker may write a file there.
fn check_path(root: &Path, given: &str) -> Result<RelPath, String> {
    let Some(path) = resolve_inside(root, given) else {
        return Err(format!("{given:?} is outside the workspace"));
    };
    if is_protected(&path) {
        return Err(format!("{given:?} is not yours to write"));
    }
    if !can_be_file(&path.under(root)) {
        return Err(format!("{given:?} cannot be a file"));
    }
    Ok(path)
}

fn resolve_inside(root: &Path, given: &str) -> Option<RelPath> {
    let real = real_path(&RelPath::new(given.trim())?.under(root));
    RelPath::below(root, &real).filter(|path| !path.is_root())
}

/// Hidden files, dependencies, kf.yaml and contracts decide what runs and what passes the checks.
fn is_protected(path: &RelPath) -> bool {
    // Some file systems ignore case.
    let lowercase = RelPath::default().child(&path.as_str().to_lowercase());
    let has_protected_part = lowercase.parts().any(|part| {
        (part.starts_with('.') && part != ".gitignore")
            || FOREIGN.contains(&part)
            || part == config::FILE
            || part.contains(char::is_control)
    });
    has_protected_part || is_contract(&lowercase)
}

/// A link that is left in a resolved path is a dangling one, which might lead anywhere.
fn can_be_file(path: &Path) -> bool {
    let is_blocked_above =
        path.ancestors().skip(1).any(|folder| folder.is_file() || folder.is_symlink());
    !path.is_dir() && !path.is_symlink() && !is_blocked_above
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(reply: &str) -> Result<Vec<String>, String> {
        Ok(from_code_blocks(reply)?.into_iter().map(|file| file.path).collect())
    }

    #[test]
    fn a_block_is_named_above_it_or_in_its_fence() {
        for opening in [
            "File: src/a.py\n```",
            "**Path:** `src/a.py`\n```python",
            "### src/a.py\n```",
            "Here it is.\n```python title=\"src/a.py\"",
        ] {
            assert_eq!(paths(&format!("{opening}\npass\n```")).unwrap(), ["src/a.py"], "{opening}");
        }
        assert!(paths("Run it like this.\n```sh\nls\n```").unwrap().is_empty());
    }

    #[test]
    fn a_file_that_may_have_lost_its_end_is_refused() {
        for reply in [
            "File: a.py\n```\npass\n",
            "File: a.md\n```\n```sh\nls\n```\nMore.\n```",
            "File: a.md\n```\nRun:\n```\nls\n```\nMore.\n```",
        ] {
            assert!(paths(reply).unwrap_err().contains("is unclear"), "{reply}");
        }
        assert_eq!(paths("File: a.md\n````\n```sh\nls\n```\n````").unwrap(), ["a.md"]);
    }
}
