//! From a research document, through a proposal that a person reviews, to every target.

mod analyze;
mod apply;
mod checks;
mod edits;
mod patch;
mod proposal;
mod undo;
mod version;

use std::path::Path;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::RelPath;
use crate::text::Text;
use crate::workflow::workspace::Workspace;
pub use analyze::{analyze, from_file};
pub use apply::apply;
pub use checks::for_edits;
pub use proposal::{FOLDER as PROPOSALS, Proposed};

const INBOX: &str = "inbox";
const LARGEST_DOCUMENT: usize = 300 << 10;

pub struct ResearchDocument {
    /// As a proposal cites it.
    pub name: RelPath,
    pub text: String,
}

impl ResearchDocument {
    /// The one that is named, from `dir` or from the inbox; else those in the inbox that have no proposal.
    pub fn find(project: &Path, dir: &Path, named: Option<&Path>) -> Result<Vec<Self>> {
        let workspace = Workspace::around(project)?;
        let Some(named) = named else {
            let waiting = workspace
                .tree
                .walk(&RelPath::fixed(INBOX))
                .into_iter()
                .flatten()
                .map(|entry| entry.path);
            let proposed = proposal::documents(&workspace.tree);
            let is_new = |path: &RelPath| {
                ["md", "txt"].iter().any(|kind| path.has_extension(kind))
                    && !proposed.iter().any(|document| document == path.as_str())
            };
            let documents = waiting
                .filter(is_new)
                .map(|path| Self::read(project, &path.under(project)))
                .collect::<Result<Vec<_>>>()?;
            let none = || {
                rules::USAGE
                    .says(format!("there is no new document in {INBOX}/"))
                    .hint("put a .md or .txt file there, or name one")
            };
            return if documents.is_empty() { Err(none()) } else { Ok(documents) };
        };
        let file = [dir.join(named), project.join(INBOX).join(named)]
            .iter()
            .find_map(|path| dunce::canonicalize(path).ok().filter(|path| path.is_file()));
        let file = file.ok_or_else(|| {
            rules::USAGE
                .says(format!("there is no document {}", named.display()))
                .hint(format!("give its path, or its name in {INBOX}/"))
        })?;
        Ok(vec![Self::read(project, &file)?])
    }

    fn read(project: &Path, file: &Path) -> Result<Self> {
        let name = RelPath::below(project, file).unwrap_or_else(|| {
            RelPath::default().child(&file.file_name().unwrap_or_default().to_string_lossy())
        });
        // UTF-16 takes twice the bytes.
        let bytes = file.metadata().and_then(|found| {
            if found.len() > 2 * LARGEST_DOCUMENT as u64 {
                Ok(None)
            } else {
                std::fs::read(file).map(Some)
            }
        });
        let text = bytes
            .map_err(|error| Diagnostic::io("read", &name, error))?
            .map(|bytes| Text::decode(&name, bytes, &mut Diagnostics::default()))
            .transpose()?;
        let text = text.filter(|text| text.len() <= LARGEST_DOCUMENT);
        let text = text.ok_or_else(|| {
            rules::LIMIT
                .says(format!("{name} is larger than {} KiB", LARGEST_DOCUMENT >> 10))
                .hint("split it into parts")
        })?;
        Ok(Self { name, text: text.as_str().into() })
    }
}
