//! Turns an edit into a check: a line that it added must be emitted, and one that it removed must not.

use std::collections::BTreeMap;
use std::path::Path;

use similar::{ChangeTag, TextDiff};

use super::proposal::{may_change, text_of};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span};
use crate::engine::{Access, Build, Session};
use crate::files::{Digest, RelPath, encoding};
use crate::process::git;
use crate::source::project::Project;
use crate::source::target::Request;
use crate::source::validation;
use crate::text::yaml::front_matter;
use crate::text::yaml::{FORMAT, Node};
use crate::text::{slug, squeezed};
use crate::workflow::workspace::Workspace;

pub struct Edited<'a> {
    pub source: &'a RelPath,
    pub old: &'a str,
    pub new: &'a str,
    pub summary: &'a str,
    /// Markdown that says why.
    pub note: String,
}

/// Files a check for each source that differs from `base`, and gives their paths.
pub fn for_edits(root: &Path, base: &str) -> Result<Vec<RelPath>, Diagnostics> {
    let session = Session::open(root, &Request::default(), Access::Read, Default::default())?;
    let (project, build, workspace) =
        (&session.project, session.compile(), Workspace::around(root)?);
    build.diagnostics().or_errors()?;
    let changed = git::changes(root, Some(base), &RelPath::default()).map_err(|error| {
        Diagnostic::io("compare with", base, error).hint("name a commit with `--base`")
    })?;
    let (_lock, mut filed) = (workspace.lock()?, Vec::new());
    for source in changed
        .iter()
        .filter_map(|each| RelPath::new(&each.file))
        .filter(|file| may_change(project, file) && project.tree.exists(file))
    {
        let old = git::show(root, base, &source)
            .ok()
            .and_then(|bytes| encoding::decode_source(bytes).ok())
            .map(|decoded| decoded.text)
            .unwrap_or_default();
        let (new, summary) = (text_of(project, &source)?, format!("An edit of {source}"));
        if let Some((path, text)) = check(
            project,
            &build,
            &Edited {
                source: &source,
                old: &old,
                new: new.as_str(),
                summary: &summary,
                note: String::new(),
            },
        ) {
            workspace.write(&path, &text)?;
            filed.push(path);
        }
    }
    Ok(filed)
}

/// The check's path and text. It holds for `build`; there is none if only white space changed.
pub fn check(project: &Project, build: &Build<'_>, edit: &Edited<'_>) -> Option<(RelPath, String)> {
    let diff = TextDiff::from_lines(edit.old, edit.new);
    let telling = |tag, other: &str| {
        let other = squeezed(other);
        let lines = diff
            .iter_all_changes()
            .filter(|change| change.tag() == tag)
            .map(|change| squeezed(change.value()));
        let mut lines: Vec<_> = lines.filter(|line| !other.contains(line)).collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.len()));
        lines
    };
    let (added, removed) =
        (telling(ChangeTag::Insert, edit.old), telling(ChangeTag::Delete, edit.new));
    let mut places: BTreeMap<_, _> =
        build.emitted_from(edit.source).into_iter().filter(|(_, text)| !text.is_empty()).collect();
    let reach = |line: &String| places.values().filter(|text| text.contains(line)).count();
    let emitted = added.iter().rev().max_by_key(|line| reach(line)).filter(|line| reach(line) > 0);
    // What no target emits, such as a profile's line, is looked for in the source.
    places.retain(|_, text| added.is_empty() || emitted.is_some_and(|line| text.contains(line)));
    let (must, must_not) = (
        emitted.or(added.first()),
        removed.iter().find(|line| places.values().all(|text| !text.contains(*line))),
    );
    must.or(must_not)?;

    let mut keys = serde_json::json!({ "format": FORMAT, "source": edit.source, "targets": Vec::from_iter(places.keys()), "must": must, "must_not": must_not });
    keys.as_object_mut()?.retain(|_, value| !value.is_null() && *value != serde_json::json!([]));
    let module =
        if edit.source.stem() == "SKILL" { edit.source.parent() } else { edit.source.clone() };
    let name = format!(
        "{}_{:.8}.md",
        slug(module.stem()),
        Digest::of_value(&(edit.source, must, must_not)).to_string()
    );
    let front = front_matter(Node::from_json(keys, &Span::default()).pairs(), &[]);
    Some((
        validation::folder(project).child(&name),
        format!("{}\n# {}\n{}", front.as_str(), squeezed(edit.summary), edit.note),
    ))
}
