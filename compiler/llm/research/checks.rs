//! Turns an edit into a check that a line it added is still emitted, and one it removed is not.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::sources::{may_change, read_source};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span};
use crate::engine::{Access, Build, Session};
use crate::files::{Digest, RelPath, encoding};
use crate::process::git;
use crate::source::project::Project;
use crate::source::target::LoadRequest;
use crate::source::validation;
use crate::text::yaml::{FORMAT, Node, front_matter};
use crate::text::{slug, squeezed};
use crate::workflow::workspace::Workspace;

pub struct EditToCheck<'a> {
    pub source: &'a RelPath,
    pub old: &'a str,
    pub new: &'a str,
    pub summary: &'a str,
    /// Markdown that says why the edit was made.
    pub note: &'a str,
}

pub struct CheckFile {
    pub path: RelPath,
    pub text: String,
}

/// The front matter of a check, which `source::validation` reads.
#[derive(Serialize)]
struct CheckKeys<'a> {
    format: u32,
    source: &'a RelPath,
    /// With none, the lines are looked for in the source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    must: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    must_not: Option<&'a str>,
}

/// What each target is given of one source, by the target's name.
type TextByTarget<'a> = BTreeMap<&'a str, String>;

/// Writes a check for each source that differs from the commit `base`, and gives their paths.
pub fn write_checks_since(root: &Path, base: &str) -> Result<Vec<RelPath>, Diagnostics> {
    let session = Session::open(root, &LoadRequest::default(), Access::Read, Default::default())?;
    let project = &session.project;
    let build = session.compile();
    let workspace = Workspace::around(root)?;
    build.diagnostics().or_errors()?;
    let changes = git::changes(root, Some(base), &RelPath::default()).map_err(|error| {
        Diagnostic::io("compare with", base, error).hint("name a commit with `--base`")
    })?;

    let _lock = workspace.lock()?;
    let mut written = Vec::new();
    for source in changes.iter().filter_map(|change| RelPath::new(&change.file)) {
        if !may_change(project, &source) || !project.tree.exists(&source) {
            continue;
        }
        let new = read_source(project, &source)?;
        let edit = EditToCheck {
            source: &source,
            old: &text_at(root, base, &source),
            new: new.as_str(),
            summary: &format!("An edit of {source}"),
            note: "",
        };
        if let Some(check) = check_for(project, &build, &edit) {
            workspace.write(&check.path, &check.text)?;
            written.push(check.path);
        }
    }
    Ok(written)
}

/// Empty if the commit does not have the file as text, so that every line counts as added.
fn text_at(root: &Path, commit: &str, file: &RelPath) -> String {
    let Ok(bytes) = git::show(root, commit, file) else { return String::new() };
    encoding::decode_source(bytes).map(|decoded| decoded.text).unwrap_or_default()
}

/// A check that `build` passes. `None` if no line can tell the new text from the old.
pub fn check_for(
    project: &Project,
    build: &Build<'_>,
    edit: &EditToCheck<'_>,
) -> Option<CheckFile> {
    let added = distinctive_lines(edit, ChangeTag::Insert, edit.old);
    let removed = distinctive_lines(edit, ChangeTag::Delete, edit.new);
    let mut emitted = build.emitted_from(edit.source);
    emitted.retain(|_, text| !text.is_empty());

    // The check covers only the targets that are given its line. A line that none is given, such as
    // a profile's, leaves no target.
    let must = most_widely_emitted(&added, &emitted);
    if let Some(line) = must {
        emitted.retain(|_, text| text.contains(line));
    }
    let must_not = removed.iter().map(String::as_str).find(|line| reach(line, &emitted) == 0);
    if must.is_none() && must_not.is_none() {
        return None;
    }

    let targets = emitted.into_keys().collect();
    let keys = CheckKeys { format: FORMAT, source: edit.source, targets, must, must_not };
    let yaml = Node::from_json(serde_json::json!(keys), &Span::default());
    let head = front_matter(yaml.pairs(), &[]);
    Some(CheckFile {
        path: validation::folder(project).child(&file_name(&keys)),
        text: format!("{}\n# {}\n{}", head.as_str(), squeezed(edit.summary), edit.note),
    })
}

/// The lines that the edit inserts, or deletes, and that occur nowhere in the `other` text. The
/// longest is first, as the least likely to match by chance.
fn distinctive_lines(edit: &EditToCheck<'_>, tag: ChangeTag, other: &str) -> Vec<String> {
    let other = squeezed(other);
    let mut lines: Vec<_> = TextDiff::from_lines(edit.old, edit.new)
        .iter_all_changes()
        .filter(|change| change.tag() == tag)
        .map(|change| squeezed(change.value()))
        .filter(|line| !other.contains(line))
        .collect();
    lines.sort_by_key(|line| Reverse(line.len()));
    lines
}

/// The first of the lines that the most targets are given.
fn most_widely_emitted<'l>(lines: &'l [String], emitted: &TextByTarget<'_>) -> Option<&'l str> {
    lines.iter().map(String::as_str).min_by_key(|line| Reverse(reach(line, emitted)))
}

/// How many targets are given the line.
fn reach(line: &str, emitted: &TextByTarget<'_>) -> usize {
    emitted.values().filter(|text| text.contains(line)).count()
}

/// Named for its module and its content, so that the same check is never filed twice.
fn file_name(keys: &CheckKeys<'_>) -> String {
    let source = keys.source;
    let module = if source.stem() == "SKILL" { source.parent() } else { source.clone() };
    let digest = Digest::of_value(&(source, keys.must, keys.must_not)).to_string();
    format!("{}_{digest:.8}.md", slug(module.stem()))
}
