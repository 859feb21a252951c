//! Reads and writes `proposals/NAME.yaml`, the file in which a person approves changes.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostics, Result, rules};
use crate::files::{Digest, RelPath, Tree, real_path};
use crate::text::slug;
use crate::text::yaml::{self, FORMAT, Spanned, is_unprintable, scalar};
use crate::workflow::workspace::Workspace;

pub const FOLDER: &str = "proposals";

/// A proposal as it is read back, with the reviewer's edits.
#[derive(Deserialize)]
pub struct ReviewedProposal {
    pub document: String,
    pub changes: Vec<ReviewedChange>,
}

#[derive(Deserialize)]
pub struct ReviewedChange {
    pub id: Spanned<String>,
    pub approved: Spanned<bool>,
    /// The day on which it was applied, if it has been.
    pub applied: Option<String>,
    /// Only for the reviewer. It is declared so that it is not an unknown key.
    #[serde(rename = "priority")]
    _priority: Option<Priority>,
    pub summary: String,
    pub file: Spanned<RelPath>,
    /// The hash of the file's text when the change was proposed.
    pub base: Spanned<Digest>,
    pub passage: String,
    pub diff: Spanned<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Priority {
    T1,
    T2,
    T3,
}

/// A drafted change that has passed its checks.
#[derive(Serialize)]
pub struct CheckedChange {
    pub priority: Priority,
    pub summary: String,
    pub file: RelPath,
    pub base: Digest,
    pub passage: String,
    pub diff: String,
}

/// A proposal that has just been written.
#[derive(Serialize)]
pub struct NewProposal {
    pub path: RelPath,
    pub changes: Vec<CheckedChange>,
    /// For each draft that was left out, the reason.
    pub dropped: Vec<String>,
}

impl Display for Priority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl NewProposal {
    pub(super) fn write(
        root: &Path,
        document: &RelPath,
        mut changes: Vec<CheckedChange>,
        dropped: Vec<String>,
    ) -> Result<Self> {
        changes.sort_by_key(|change| change.priority);
        let workspace = Workspace::around(root)?;
        let _lock = workspace.lock()?;
        let path = unused_path(&workspace.tree, document);
        workspace.write(&path, &as_yaml(document, &changes))?;
        Ok(Self { path, changes, dropped })
    }
}

/// The proposal that the user means by `named`: its name in `proposals/`, or its path from `dir`.
pub fn find_proposal(root: &Path, dir: &Path, named: &Path) -> Result<RelPath> {
    let by_name = root.join(FOLDER).join(named).with_added_extension("yaml");
    let file = if by_name.is_file() { by_name } else { dir.join(named) };
    RelPath::below(root, &real_path(&file)).ok_or_else(|| {
        rules::USAGE
            .says(format!("{} is outside the project", named.display()))
            .hint(format!("move it into {FOLDER}/"))
    })
}

/// The documents that already have a proposal.
pub fn cited_documents(tree: &Tree) -> BTreeSet<String> {
    // A broken proposal is reported when it is applied. It must not stop other documents' analysis.
    let ignored = &mut Diagnostics::default();
    let files = yaml::files_in(tree, &RelPath::fixed(FOLDER), ignored);
    files
        .iter()
        .filter_map(|path| Some(yaml::read(tree, path, ignored)?.get("document")?.text()?.into()))
        .collect()
}

/// An earlier proposal is never replaced, since it may hold a review.
fn unused_path(tree: &Tree, document: &RelPath) -> RelPath {
    let mut name = slug(document.stem());
    if name.is_empty() {
        name = "document".into();
    }
    let folder = RelPath::fixed(FOLDER);
    let mut path = folder.child(&format!("{name}.yaml"));
    let mut number = 1;
    while tree.exists(&path) {
        number += 1;
        path = folder.child(&format!("{name}-{number}.yaml"));
    }
    path
}

/// Laid out by hand for the reviewer, with a comment, blank lines, and diffs as literal blocks.
fn as_yaml(document: &RelPath, changes: &[CheckedChange]) -> String {
    let mut text = format!(
        "# Set `approved: true` on each change that you want, and run `kfc research apply`. \
         You may edit a diff.\n\
         format: {FORMAT}\n\
         document: {}\n",
        scalar(document.as_str()),
    );
    text += if changes.is_empty() { "changes: []\n" } else { "changes:\n" };
    for (number, change) in (1..).zip(changes) {
        text += &format!("\n  - id: C{number}\n");
        text += "    approved: false\n";
        text += &format!("    priority: {}\n", change.priority);
        text += &format!("    summary: {}\n", scalar(&change.summary));
        text += &format!("    passage: {}\n", scalar(&change.passage));
        text += &format!("    file: {}\n", scalar(change.file.as_str()));
        text += &format!("    base: \"{}\"\n", change.base);
        text += &format!("    diff: {}", diff_as_yaml(&change.diff));
    }
    text
}

/// A literal block, unless the diff holds a character that a reviewer would not see in one.
fn diff_as_yaml(diff: &str) -> String {
    if diff.contains(|c| !matches!(c, '\n' | '\t') && is_unprintable(c)) {
        return scalar(diff) + "\n";
    }
    let mut block = String::from("|\n");
    for line in diff.lines() {
        block += &format!("      {line}\n");
    }
    block
}
