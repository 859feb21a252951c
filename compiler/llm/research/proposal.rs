//! A proposal: `proposals/NAME.yaml`. It is the same whether a model or the user's own agent drafted it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ResearchDocument, patch};
use crate::diagnostic::{Diagnostics, Result};
use crate::files::{Digest, RelPath, Tree};
use crate::source::discover::WIKI;
use crate::source::project::Project;
use crate::source::{profile, validation};
use crate::text::yaml::{self, FORMAT, Spanned};
use crate::text::yaml::{is_unprintable, scalar};
use crate::text::{Text, slug, squeezed};
use crate::workflow::workspace::Workspace;

pub const FOLDER: &str = "proposals";
const SHORTEST_PASSAGE: usize = 12;

#[derive(Deserialize)]
pub struct Proposal {
    pub document: String,
    pub changes: Vec<Change>,
}

#[derive(Deserialize)]
pub struct Change {
    pub id: Spanned<String>,
    pub approved: Spanned<bool>,
    /// The day on which it was.
    pub applied: Option<String>,
    #[serde(rename = "priority")]
    _priority: Option<Priority>,
    pub summary: String,
    pub file: Spanned<RelPath>,
    /// The hash of the file's text when the change was proposed.
    pub base: Spanned<Digest>,
    pub passage: String,
    pub diff: Spanned<String>,
}

/// A change as its author gives it.
#[derive(Deserialize, JsonSchema)]
pub struct Draft {
    priority: Priority,
    /// One line, which becomes the changelog's entry.
    summary: String,
    file: String,
    /// The words of the document that support it, quoted exactly.
    passage: String,
    /// Text that occurs once in the file. Empty to add to its end, or to create it.
    #[serde(default)]
    find: String,
    /// What takes its place.
    replace: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Priority {
    T1,
    T2,
    T3,
}

/// A draft that has been found sound.
#[derive(Clone, Serialize)]
pub struct Sound {
    pub priority: Priority,
    pub summary: String,
    pub file: RelPath,
    base: Digest,
    passage: String,
    diff: String,
}

#[derive(Serialize)]
pub struct Proposed {
    pub path: RelPath,
    pub changes: Vec<Sound>,
    /// Why each of the drafts that are not in it was left out.
    pub dropped: Vec<String>,
}

/// Modules, wiki entries and profiles. Nothing that a client would run as a program.
pub fn may_change(project: &Project, file: &RelPath) -> bool {
    let is_in = |folder: &str| file.is_within(&project.config.root.child(folder));
    let is_in_pack = project.packs.iter().any(|pack| file.is_within(&pack.folder));
    let is_prose = file.has_extension("md") || file.has_extension("mdc");
    let is_source = (is_prose
        && (file.is_within(&project.modules_folder()) || is_in(WIKI) || is_in_pack))
        || (file.has_extension("yaml") && is_in(profile::FOLDER));
    let is_plain = file
        .parts()
        .all(|part| !part.starts_with('.') && part != "files" && !part.contains(char::is_control));
    is_source
        && is_plain
        && !project.tree.is_mounted(file)
        && !file.is_within(&validation::folder(project))
}

pub fn text_of(project: &Project, file: &RelPath) -> Result<Text> {
    if project.tree.exists(file) {
        Text::read(&project.tree, file, &mut Diagnostics::default())
    } else {
        Ok(Text::of_file(file, String::new()))
    }
}

impl Draft {
    /// The error is in words for the author.
    pub fn check(&self, project: &Project, document: &ResearchDocument) -> Result<Sound, String> {
        let fault = |why: &str| format!("the change {:?} {why}", squeezed(&self.summary));
        let file = RelPath::new(self.file.trim()).filter(|file| may_change(project, file));
        let file = file.ok_or_else(|| fault(&format!("is to {:?}, which is not one of the project's own modules, wiki entries or profiles; those are under `{}/`, and a built-in module must be overridden first", self.file, project.config.root)))?;
        let passage = squeezed(&self.passage);
        if passage.len() < SHORTEST_PASSAGE || !squeezed(&document.text).contains(&passage) {
            return Err(fault(
                "has no `passage` that is a sentence or so of the document, word for word",
            ));
        }
        let old = text_of(project, &file).map_err(|error| fault(&error.message))?;
        let (old, find, replace) =
            (old.as_str(), self.find.replace("\r\n", "\n"), self.replace.replace("\r\n", "\n"));
        let mut new = match old.matches(&find).count() {
            _ if find.is_empty() => {
                [old, if old.is_empty() { "" } else { "\n" }, replace.trim_start_matches('\n')]
                    .concat()
            }
            1 => old.replacen(&find, &replace, 1),
            count => {
                return Err(fault(&format!(
                    "has a `find` that occurs {count} times in {file}, and must occur once"
                )));
            }
        };
        new.extend((!new.ends_with('\n')).then_some('\n'));
        if squeezed(&new) == squeezed(old) || new.contains(['\r', '\0']) {
            return Err(fault("changes nothing, or is not text"));
        }
        Ok(Sound {
            priority: self.priority,
            summary: squeezed(&self.summary),
            base: Digest::of(old),
            passage,
            diff: patch::diff(&file, old, &new),
            file,
        })
    }
}

impl Proposed {
    /// An earlier proposal is never replaced, since it may hold a review.
    pub fn write(
        project: &Project,
        document: &ResearchDocument,
        mut changes: Vec<Sound>,
        dropped: Vec<String>,
    ) -> Result<Self> {
        changes.sort_by_key(|change| change.priority);
        let mut text = format!(
            "# Set `approved: true` on each change that you want, and run `kfc research apply`. You may edit a diff.\nformat: {FORMAT}\ndocument: {}\nchanges:{}\n",
            scalar(document.name.as_str()),
            if changes.is_empty() { " []" } else { "" }
        );
        for (number, Sound { priority, summary, file, base, passage, diff }) in (1..).zip(&changes)
        {
            let [summary, file, passage] = [summary, file.as_str(), passage].map(scalar);
            text += &format!(
                "\n  - id: C{number}\n    approved: false\n    priority: {priority:?}\n    summary: {summary}\n    passage: {passage}\n"
            );
            text += &format!("    file: {file}\n    base: \"{base}\"\n    diff: {}", block(diff));
        }
        let workspace = Workspace::around(project.tree.root())?;
        let _lock = workspace.lock()?;
        let path = (1..)
            .map(|number| path_for(&document.name, number))
            .find(|path| !workspace.tree.exists(path))
            .unwrap_or_default();
        workspace.write(&path, &text)?;
        Ok(Self { path, changes, dropped })
    }
}

pub fn path_for(document: &RelPath, number: usize) -> RelPath {
    let name =
        Some(slug(document.stem())).filter(|name| !name.is_empty()).unwrap_or("document".into());
    RelPath::fixed(FOLDER).child(&if number == 1 {
        format!("{name}.yaml")
    } else {
        format!("{name}-{number}.yaml")
    })
}

/// A literal block, unless the text holds a character that a reviewer would not see in one.
fn block(text: &str) -> String {
    if text.contains(|c| !matches!(c, '\n' | '\t') && is_unprintable(c)) {
        return scalar(text) + "\n";
    }
    text.lines().fold("|\n".into(), |block, line| block + "      " + line + "\n")
}

/// The documents that have a proposal.
pub fn documents(tree: &Tree) -> Vec<String> {
    let ignored = &mut Diagnostics::default();
    let files = yaml::files_in(tree, &RelPath::fixed(FOLDER), ignored);
    let document = |path| Some(yaml::read(tree, path, ignored)?.get("document")?.text()?.into());
    files.iter().filter_map(document).collect()
}
