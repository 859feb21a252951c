//! The three ways in which a worker delivers files, and where those may go.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::Result;
use crate::files::{RelPath, real_path};
use crate::llm::ModelJob;
use crate::llm::step::StepRequest;
use crate::source::config;
use crate::text::markdown;
use crate::workflow::contracts::is_contract;
use crate::workflow::memory::Delegation;
use crate::workflow::workspace::{FOREIGN, Workspace};

const MOST_FILES: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct Delivery {
    files: Vec<Delivered>,
}

#[derive(Deserialize, JsonSchema)]
struct Delivered {
    /// From the top of the workspace.
    path: String,
    /// The whole file.
    content: String,
}

pub type Files = Vec<(RelPath, String)>;

pub fn instructions(delegation: Delegation) -> &'static str {
    match delegation {
        Delegation::HardPrompt => {
            "For each file, write a line `File: path`, and then its whole content between fences of four backticks."
        }
        Delegation::SchemaContract => "",
        Delegation::Artifact => {
            r#"Reply with one line of JSON for each file, and nothing else: {"path": "src/a.py", "content": "the whole file"}"#
        }
    }
}

/// If any path is refused, no file of that reply is used.
pub(super) fn take_delivery(
    job: &mut ModelJob<'_>,
    brief: &StepRequest<'_>,
    delegation: Delegation,
    workspace: &Workspace,
) -> Result<Files> {
    let admit = |files: Vec<Delivered>| match files.len() {
        0 => Err("it holds no file in the form that was asked for".to_owned()),
        1..=MOST_FILES => files
            .into_iter()
            .map(|file| Ok((place(workspace, &file.path)?, file.content)))
            .collect(),
        _ => Err(format!("it holds more than {MOST_FILES} files")),
    };
    match delegation {
        Delegation::HardPrompt => job.ask_and_parse(brief, &|reply| admit(code_blocks(reply)?)),
        Delegation::SchemaContract => {
            job.ask_for_checked_json(brief, |delivery: Delivery| admit(delivery.files))
        }
        Delegation::Artifact => job.ask_and_parse(brief, &|reply| admit(json_lines(reply)?)),
    }
}

/// A block is a file if its own first line, or the line above it, names one.
fn code_blocks(reply: &str) -> Result<Vec<Delivered>, String> {
    let blocks = markdown::fenced(reply);
    let paths: Vec<_> = blocks.iter().map(|block| path_of(block, reply)).collect();
    let mut files = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let Some(path) = paths[index] else { continue };
        let written = reply[block.range.clone()].trim();
        let fence = &written[..written.len() - written.trim_start_matches(['`', '~']).len()];
        // A fence inside the file has closed the block, and the rest of the file would be lost.
        let was_cut = block.code.lines().any(|line| line.starts_with(fence))
            || (fence.len() == 3 && path.ends_with(".md") && paths.get(index + 1) == Some(&None));
        if was_cut || !written[fence.len()..].ends_with(fence) {
            return Err(format!(
                "the end of {path} is unclear; put it between fences that are longer than any inside it"
            ));
        }
        files.push(Delivered { path: path.into(), content: block.code.clone() });
    }
    Ok(files)
}

fn path_of<'r>(block: &'r markdown::Fenced, reply: &'r str) -> Option<&'r str> {
    let above = reply[..block.range.start]
        .trim_end()
        .lines()
        .next_back()
        .unwrap_or_default()
        .trim_matches(['#', '*', '`', ':', ' ']);
    let labelled = above.split_once(':').filter(|(label, _)| {
        ["file", "path", "filename"].contains(&label.to_lowercase().trim_matches('*'))
    });
    let looks_like_path =
        |word: &&str| word.trim_end_matches('.').contains(['.', '/']) && !word.contains(' ');
    let in_fence = || {
        block.info.split([' ', ':', '=']).map(|word| word.trim_matches('"')).find(looks_like_path)
    };
    labelled
        .map(|(_, path)| path.trim_matches(['*', '`', ' ']))
        .or_else(in_fence)
        .or(Some(above).filter(looks_like_path))
}

fn json_lines(reply: &str) -> Result<Vec<Delivered>, String> {
    let records = (1..).zip(reply.lines()).filter(|(_, line)| line.trim_start().starts_with('{'));
    records
        .map(|(number, line)| {
            serde_json::from_str(line)
                .map_err(|error| format!("line {number} is not a file's record: {error}"))
        })
        .collect()
}

/// Inside the workspace, links resolved. Hidden files, dependencies and contracts are barred too:
/// they decide what runs and what passes.
fn place(workspace: &Workspace, written: &str) -> Result<RelPath, String> {
    let real = RelPath::new(written.trim()).map(|path| real_path(&path.under(workspace.root())));
    let path = real
        .and_then(|real| RelPath::below(workspace.root(), &real))
        .filter(|path| !path.is_root());
    let path = path.ok_or_else(|| format!("{written:?} is outside the workspace"))?;
    let folded = RelPath::default().child(&path.as_str().to_lowercase());
    let is_barred = |part: &str| {
        (part.starts_with('.') && part != ".gitignore")
            || FOREIGN.contains(&part)
            || part == config::FILE
            || part.contains(char::is_control)
    };
    if folded.parts().any(is_barred) || is_contract(&folded) {
        return Err(format!("{written:?} is not yours to write"));
    }
    let on_disk = path.under(workspace.root());
    if on_disk.is_dir()
        || on_disk.is_symlink()
        || on_disk.ancestors().skip(1).any(|folder| folder.is_file() || folder.is_symlink())
    {
        return Err(format!("{written:?} cannot be a file"));
    }
    Ok(path)
}
