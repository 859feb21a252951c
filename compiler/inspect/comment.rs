//! Writes differences as Markdown: a pull request's comment, or the audit of a variant.
//!
//! Whatever comes from a source stands in a code span or a fence that it cannot close.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::compare::ComparedFile;
use super::diff::FileDiff;
use crate::engine::Action;
use crate::files::RelPath;

/// GitHub takes 65,536 characters, and a workflow may add a line of its own.
const LONGEST_COMMENT: usize = 60_000;
const LONGEST_DIFF: usize = 6_000;
const MOST_NAMES: usize = 8;

/// A heading of the comment. Settings sort first, since they decide what an agent may do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ReviewHeading {
    Settings,
    /// The sources whose changes caused those below it.
    Cause(String),
}

/// Files by their added and removed lines, so that one change to many targets is shown once.
type FilesByChange<'a> = IndexMap<String, Vec<&'a FileDiff>>;

#[derive(Default)]
struct TargetTotal {
    files: usize,
    tokens: i64,
}

/// The comment for a pull request.
pub fn review(files: &[ComparedFile]) -> String {
    if files.is_empty() {
        return "## kfc\n\nWhat the agents get does not change.\n".into();
    }
    let mut text = format!("## kfc\n{}", table_of_totals(files));
    let mut left_out = 0;
    for (heading, changes) in group_by_heading(files) {
        // The heading is written with the first of its changes that fits.
        let mut pending_heading = format!("\n### {}\n", heading.text());
        for same in changes.values() {
            let paths: Vec<_> = same.iter().map(|file| file.path.as_str()).collect();
            let block =
                format!("{pending_heading}\n{}\n\n{}", code_list(&paths), fenced(&same[0].diff));
            if text.len() + block.len() > LONGEST_COMMENT {
                left_out += same.len();
            } else {
                text += &block;
                pending_heading.clear();
            }
        }
    }
    if left_out > 0 {
        text += &format!(
            "\nChanges to {left_out} more files do not fit here. \
             `kfc diff --base` shows them all.\n"
        );
    }
    text
}

/// Empty if the files' targets are not known.
fn table_of_totals(files: &[ComparedFile]) -> String {
    let mut totals: BTreeMap<&str, TargetTotal> = BTreeMap::new();
    for compared in files {
        for target in &compared.targets {
            let total = totals.entry(target).or_default();
            total.files += 1;
            total.tokens += compared.file.token_change();
        }
    }
    if totals.is_empty() {
        return String::new();
    }
    let mut table =
        String::from("\n| Target | Files changed | Tokens (estimated) |\n|---|--:|--:|\n");
    for (target, TargetTotal { files, tokens }) in totals {
        table += &format!("| {} | {files} | {tokens:+} |\n", code(target).replace('|', "\\|"));
    }
    table
}

fn group_by_heading(files: &[ComparedFile]) -> BTreeMap<ReviewHeading, FilesByChange<'_>> {
    let mut groups: BTreeMap<_, FilesByChange<'_>> = BTreeMap::new();
    for compared in files {
        let lines = compared.file.diff.lines().skip(2);
        let changed_lines = lines.filter(|line| line.starts_with(['+', '-'])).collect();
        let changes = groups.entry(ReviewHeading::of(compared)).or_default();
        changes.entry(changed_lines).or_default().push(&compared.file);
    }
    groups
}

impl ReviewHeading {
    fn of(compared: &ComparedFile) -> Self {
        if compared.is_settings {
            Self::Settings
        } else if compared.file.sources.is_empty() {
            Self::Cause("kf.yaml, a profile or a binding".into())
        } else {
            Self::Cause(source_list(&compared.file))
        }
    }

    fn text(&self) -> &str {
        match self {
            Self::Settings => "Hooks, permissions and MCP servers",
            Self::Cause(sources) => sources,
        }
    }
}

/// The report on how a variant that is kept by hand has drifted from the sources.
pub fn audit(files: &[ComparedFile]) -> String {
    let mut text = format!(
        "# Drift audit\n\n\
         Files that differ between the variant and what the sources compile to: {}.\n",
        files.len()
    );
    for ComparedFile { file, sections, .. } in files {
        let state = match file.action {
            Action::Create => "Only the sources have this file.",
            Action::Remove => "Only the variant has this file. Import it if it is worth keeping.",
            Action::Update => {
                "Lines marked `-` are the variant's, and those marked `+` the sources'."
            }
        };
        text += &format!("\n## {}\n\n{state}\n", code(&file.path));
        if !file.sources.is_empty() {
            text += &format!("\nFrom {}.\n", source_list(file));
        }
        if file.action == Action::Update {
            text += "\n";
            for section in sections {
                text += &format!("- {}: {}\n", code(&section.heading), section.state);
            }
            text += &format!("\n{}", fenced(&file.diff));
        }
    }
    text
}

fn source_list(file: &FileDiff) -> String {
    code_list(&file.sources.iter().map(RelPath::as_str).collect::<Vec<_>>())
}

fn code_list(names: &[&str]) -> String {
    let mut shown: Vec<_> = names.iter().take(MOST_NAMES).map(|name| code(name)).collect();
    if names.len() > MOST_NAMES {
        shown.push(format!("and {} more", names.len() - MOST_NAMES));
    }
    shown.join(", ")
}

/// A code span on one line.
fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace(char::is_control, " "))
}

/// A diff in a code fence, without the two lines that name the files.
fn fenced(diff: &str) -> String {
    let hunks = diff.find("\n@@").map_or(diff, |start| &diff[start + 1..]).replace('\r', "");
    let shown = hunks[..hunks.floor_char_boundary(LONGEST_DIFF)].trim_end();
    let cut = if hunks.len() > LONGEST_DIFF { "\n... (cut)" } else { "" };
    let fence = "`".repeat((longest_backtick_run(shown) + 1).max(3));
    format!("{fence}diff\n{shown}{cut}\n{fence}\n")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_the_span_or_the_fence_that_holds_it() {
        assert_eq!(code("a`b\nc"), "`` a`b c ``");
        assert_eq!(fenced("--- a\n+++ b\n@@\n+```\n"), "````diff\n@@\n+```\n````\n");
    }
}
