//! Finds and reads the documents that are to be analysed.

use std::fs;
use std::path::Path;

use super::proposal::cited_documents;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::{RelPath, Tree};
use crate::text::Text;
use crate::workflow::workspace::Workspace;

const INBOX: &str = "inbox";
const LARGEST_DOCUMENT: usize = 300 << 10;

pub struct ResearchDocument {
    /// As a proposal cites it: its path in the project, or else its file name.
    pub name: RelPath,
    pub text: String,
}

impl ResearchDocument {
    /// The one that is `named`, from `dir` or from the inbox. Without a name, each one in the inbox
    /// that has no proposal.
    pub fn find_all(root: &Path, dir: &Path, named: Option<&Path>) -> Result<Vec<Self>> {
        let workspace = Workspace::around(root)?;
        match named {
            Some(named) => Ok(vec![Self::find_named(root, dir, named)?]),
            None => Self::new_in_inbox(root, &workspace.tree),
        }
    }

    /// As [`Self::find_all`], for changes that were drafted from a single document.
    pub fn find_one(root: &Path, dir: &Path, named: Option<&Path>) -> Result<Self> {
        match <[Self; 1]>::try_from(Self::find_all(root, dir, named)?) {
            Ok([document]) => Ok(document),
            Err(_) => Err(rules::USAGE
                .says("several documents are waiting")
                .hint("name the one that these changes are from")),
        }
    }

    fn find_named(root: &Path, dir: &Path, named: &Path) -> Result<Self> {
        for path in [dir.join(named), root.join(INBOX).join(named)] {
            if let Ok(file) = dunce::canonicalize(path)
                && file.is_file()
            {
                return Self::read(root, &file);
            }
        }
        Err(rules::USAGE
            .says(format!("there is no document {}", named.display()))
            .hint(format!("give its path, or its name in {INBOX}/")))
    }

    fn new_in_inbox(root: &Path, tree: &Tree) -> Result<Vec<Self>> {
        let cited = cited_documents(tree);
        let mut documents = Vec::new();
        // What the walk refuses, such as a link out of the project, is read only if it is named.
        for entry in tree.walk(&RelPath::fixed(INBOX)).into_iter().flatten() {
            let is_text = entry.path.has_extension("md") || entry.path.has_extension("txt");
            if is_text && !cited.contains(entry.path.as_str()) {
                documents.push(Self::read(root, &entry.path.under(root))?);
            }
        }
        if documents.is_empty() {
            return Err(rules::USAGE
                .says(format!("there is no new document in {INBOX}/"))
                .hint("put a .md or .txt file there, or name one"));
        }
        Ok(documents)
    }

    fn read(root: &Path, file: &Path) -> Result<Self> {
        let name = RelPath::below(root, file).unwrap_or_else(|| {
            RelPath::default().child(&file.file_name().unwrap_or_default().to_string_lossy())
        });
        let unreadable = |error| Diagnostic::io("read", &name, error);

        // The limit is on the decoded text, and UTF-16 takes twice the bytes.
        if file.metadata().map_err(unreadable)?.len() > 2 * LARGEST_DOCUMENT as u64 {
            return Err(too_large(&name));
        }
        let bytes = fs::read(file).map_err(unreadable)?;
        // It is no source of the project's, so a warning about its encoding would be noise.
        let text = Text::decode(&name, bytes, &mut Diagnostics::default())?;
        if text.len() > LARGEST_DOCUMENT {
            return Err(too_large(&name));
        }
        Ok(Self { name, text: text.as_str().into() })
    }
}

fn too_large(name: &RelPath) -> Diagnostic {
    rules::LIMIT
        .says(format!("{name} is larger than {} KiB", LARGEST_DOCUMENT >> 10))
        .hint("split it into parts")
}
