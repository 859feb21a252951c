//! Checks the changes that a model, or the user's own agent, has drafted.

use schemars::JsonSchema;
use serde::Deserialize;

use super::document::ResearchDocument;
use super::patch;
use super::proposal::{CheckedChange, Priority};
use super::sources::{may_change, read_source};
use crate::files::{Digest, RelPath};
use crate::source::project::Project;
use crate::text::squeezed;

/// In bytes. A shorter quotation would be found in almost any document.
const SHORTEST_PASSAGE: usize = 12;

// The doc comments on these two types are sent to the model, in the schema.
#[derive(Deserialize, JsonSchema)]
pub struct ChangeDrafts {
    changes: Vec<ChangeDraft>,
}

/// A change as its author gives it.
#[derive(Deserialize, JsonSchema)]
struct ChangeDraft {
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

#[derive(Default)]
pub struct CheckedDrafts {
    pub sound: Vec<CheckedChange>,
    /// What is wrong with each of the others, in words for their author.
    pub faults: Vec<String>,
}

impl ChangeDrafts {
    pub fn check(&self, project: &Project, document: &ResearchDocument) -> CheckedDrafts {
        let mut checked = CheckedDrafts::default();
        for draft in &self.changes {
            match draft.check(project, document) {
                Ok(change) => checked.sound.push(change),
                Err(why) => {
                    checked.faults.push(format!("the change {:?} {why}", squeezed(&draft.summary)));
                }
            }
        }
        checked
    }
}

impl ChangeDraft {
    /// The error completes a sentence that starts with "the change".
    fn check(
        &self,
        project: &Project,
        document: &ResearchDocument,
    ) -> Result<CheckedChange, String> {
        let file = self.checked_file(project)?;
        let passage = squeezed(&self.passage);
        if passage.len() < SHORTEST_PASSAGE || !squeezed(&document.text).contains(&passage) {
            return Err(
                "has no `passage` that is a sentence or so of the document, word for word".into()
            );
        }

        let old = read_source(project, &file).map_err(|error| error.message)?;
        let old = old.as_str();
        let new = self.applied_to(&file, old)?;
        if squeezed(&new) == squeezed(old) || new.contains(['\r', '\0']) {
            return Err("changes nothing, or is not text".into());
        }
        Ok(CheckedChange {
            priority: self.priority,
            summary: squeezed(&self.summary),
            base: Digest::of(old),
            passage,
            diff: patch::diff(&file, old, &new),
            file,
        })
    }

    fn checked_file(&self, project: &Project) -> Result<RelPath, String> {
        match RelPath::new(self.file.trim()) {
            Some(file) if may_change(project, &file) => Ok(file),
            _ => Err(format!(
                "is to {:?}, which is not one of the project's own modules, wiki entries or \
                 profiles; those are under `{}/`, and a built-in module must be overridden first",
                self.file, project.config.root
            )),
        }
    }

    fn applied_to(&self, file: &RelPath, old: &str) -> Result<String, String> {
        let find = self.find.replace("\r\n", "\n");
        let replace = self.replace.replace("\r\n", "\n");
        let mut new = if find.is_empty() {
            let separator = if old.is_empty() { "" } else { "\n" };
            format!("{old}{separator}{}", replace.trim_start_matches('\n'))
        } else {
            let count = old.matches(&find).count();
            if count != 1 {
                return Err(format!(
                    "has a `find` that occurs {count} times in {file}, and must occur once"
                ));
            }
            old.replacen(&find, &replace, 1)
        };
        if !new.ends_with('\n') {
            new.push('\n');
        }
        Ok(new)
    }
}
