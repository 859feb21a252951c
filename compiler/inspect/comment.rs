//! Differences as Markdown: a pull request's comment, or the audit of a variant.
//!
//! Whatever comes from a source stands in a code span or a fence that it cannot close.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::compare::Compared;
use crate::engine::Action;

/// GitHub takes 65,536 characters, and a workflow may add a line of its own.
const LONGEST_COMMENT: usize = 60_000;
const LONGEST_DIFF: usize = 6_000;
const MOST_NAMES: usize = 8;

pub fn review(files: &[Compared]) -> String {
    if files.is_empty() {
        return "## kfc\n\nWhat the agents get does not change.\n".into();
    }
    let mut totals: BTreeMap<&str, (usize, i64)> = BTreeMap::new();
    for (target, file) in
        files.iter().flat_map(|file| file.targets.iter().map(move |target| (target, &file.file)))
    {
        let total = totals.entry(target).or_default();
        *total = (total.0 + 1, total.1 + file.tokens.map_or(0, |tokens| tokens.change()));
    }
    let mut text = String::from("## kfc\n");
    if !totals.is_empty() {
        text += "\n| Target | Files changed | Tokens (estimated) |\n|---|--:|--:|\n";
        text.extend(totals.iter().map(|(target, (files, tokens))| {
            format!("| {} | {files} | {tokens:+} |\n", code(target).replace('|', "\\|"))
        }));
    }
    // By cause, settings first; then by the lines that change, so that a change on many targets shows once.
    let mut causes: BTreeMap<(bool, String), IndexMap<String, Vec<&Compared>>> = BTreeMap::new();
    for file in files {
        let cause = match (file.is_settings, &file.file.sources[..]) {
            (true, _) => "Hooks, permissions and MCP servers".into(),
            (false, []) => "kf.yaml, a profile or a binding".into(),
            (false, sources) => names(sources.iter().map(|source| source.as_str())),
        };
        let changed =
            file.file.diff.lines().skip(2).filter(|line| line.starts_with(['+', '-'])).collect();
        causes
            .entry((!file.is_settings, cause))
            .or_default()
            .entry(changed)
            .or_default()
            .push(file);
    }
    let mut left_out = 0;
    for ((_, cause), changes) in causes {
        let mut heading = format!("\n### {cause}\n");
        for same in changes.values() {
            let block = format!(
                "{heading}\n{}\n\n{}",
                names(same.iter().map(|file| file.file.path.as_str())),
                fenced(&same[0].file.diff)
            );
            if text.len() + block.len() > LONGEST_COMMENT {
                left_out += same.len();
            } else {
                text += &block;
                heading.clear();
            }
        }
    }
    if left_out > 0 {
        text += &format!(
            "\nChanges to {left_out} more files do not fit here. `kfc diff --base` shows them all.\n"
        );
    }
    text
}

pub fn audit(files: &[Compared]) -> String {
    let mut text = format!(
        "# Drift audit\n\nFiles that differ between the variant and what the sources compile to: {}.\n",
        files.len()
    );
    for Compared { file, sections, .. } in files {
        let state = match file.action {
            Action::Create => "Only the sources have this file.",
            Action::Remove => "Only the variant has this file. Import it if it is worth keeping.",
            Action::Update => {
                "Lines marked `-` are the variant's, and those marked `+` the sources'."
            }
        };
        text += &format!("\n## {}\n\n{state}\n", code(&file.path));
        if !file.sources.is_empty() {
            text +=
                &format!("\nFrom {}.\n", names(file.sources.iter().map(|source| source.as_str())));
        }
        if file.action == Action::Update {
            let rows: String = sections
                .iter()
                .map(|section| format!("- {}: {}\n", code(&section.heading), section.state))
                .collect();
            text += &format!("\n{rows}\n{}", fenced(&file.diff));
        }
    }
    text
}

fn names<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names
        .len()
        .checked_sub(MOST_NAMES)
        .filter(|&more| more > 0)
        .map(|more| format!("and {more} more"));
    names.take(MOST_NAMES).map(code).chain(more).collect::<Vec<_>>().join(", ")
}

fn longer_run_than_in(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

fn code(text: &str) -> String {
    let (ticks, pad) = (longer_run_than_in(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace(char::is_control, " "))
}

/// Without the two lines that name the files.
fn fenced(diff: &str) -> String {
    let hunks = diff.find("\n@@").map_or(diff, |start| &diff[start + 1..]).replace('\r', "");
    let shown = hunks[..hunks.floor_char_boundary(LONGEST_DIFF)].trim_end();
    let (fence, cut) =
        (longer_run_than_in(shown, 3), if hunks.len() > LONGEST_DIFF { "\n... (cut)" } else { "" });
    format!("{fence}diff\n{shown}{cut}\n{fence}\n")
}
