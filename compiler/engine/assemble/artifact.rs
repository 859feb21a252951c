//! One generated file: where it goes, what is in it, and what it was made from.

use crate::diagnostic::Span;
use crate::engine::plan::{Shape, WantedFile};
use crate::files::encoding::SavedStyle;
use crate::files::{Fingerprint, RelPath, TreeEntry};
use crate::passes::TextProvenance;
use crate::passes::select::TargetSet;
use crate::source::module::Kind;
use crate::text::Text;

/// A file that kfc owns whole.
pub struct Artifact<'s> {
    /// From the output folder.
    pub path: RelPath,
    pub content: Content<'s>,
    pub fingerprint: Fingerprint,
    pub size: usize,
    /// How its text becomes bytes.
    pub saved: SavedStyle,
    /// It is made from a client's own file.
    pub is_native: bool,
    /// The targets that read it.
    pub targets: TargetSet,
    /// The kind of the modules in it. `None` for any other file, such as a copy or an index.
    pub kind: Option<Kind>,
    /// The modules or the file that it is made from, in order.
    pub sources: Vec<RelPath>,
    pub record: TextProvenance,
    /// Its largest source, where diagnostics about the file point.
    pub span: Span,
}

pub enum Content<'s> {
    /// The text of the unit at this position among the placements.
    Unit(usize),
    Text(Text),
    Bytes(Vec<u8>),
    /// A symbolic link, with its destination as it is written.
    Link(String),
    Copy {
        from: &'s TreeEntry,
        executable: bool,
    },
}

impl Artifact<'_> {
    pub(super) fn of_text(path: RelPath, text: Text, targets: TargetSet, span: &Span) -> Self {
        Self {
            path,
            fingerprint: Fingerprint::of(text.as_str().as_bytes()),
            size: text.len(),
            content: Content::Text(text),
            saved: SavedStyle::default(),
            is_native: false,
            targets,
            kind: None,
            sources: Vec::new(),
            record: TextProvenance::default(),
            span: span.clone(),
        }
    }

    pub fn is_instructions(&self) -> bool {
        self.kind == Some(Kind::Instructions)
    }

    /// Whether it holds the text of modules and stays kfc's, which a scaffold does not.
    pub fn is_from_modules(&self) -> bool {
        self.kind.is_some_and(|kind| kind != Kind::Scaffold)
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.content, Content::Copy { .. })
    }

    /// The file in the planner's terms.
    pub(in crate::engine) fn wanted(&self) -> WantedFile<'_> {
        WantedFile {
            path: &self.path,
            fingerprint: self.fingerprint,
            shape: self.shape(),
            yields: self.is_native,
            targets: self.targets,
            sources: &self.sources,
            record: &self.record,
        }
    }

    /// Its sources, and then the files that they include.
    pub fn all_sources(&self) -> Vec<RelPath> {
        self.record.after_sources(&self.sources)
    }

    fn shape(&self) -> Shape<'_> {
        if self.kind == Some(Kind::Scaffold) {
            return Shape::Scaffold;
        }
        match self.content {
            Content::Link(ref destination) => Shape::Link(destination),
            Content::Copy { from, executable } if from.stamp.is_some() => {
                Shape::Copy { executable }
            }
            // A built-in file has no original on the disk whose bytes and mode it must match.
            Content::Copy { executable, .. } => Shape::Text { executable },
            // A binding's template may write a hook that the client runs as a program.
            Content::Text(ref text) if self.kind.is_none() && text.as_str().starts_with("#!") => {
                Shape::Text { executable: true }
            }
            Content::Unit(_) | Content::Text(_) | Content::Bytes(_) => {
                Shape::Text { executable: false }
            }
        }
    }
}

/// Adds a file, unless another target already wants the very same one.
pub fn add_or_merge<'s>(artifacts: &mut Vec<Artifact<'s>>, new: Artifact<'s>) {
    let is_same = |old: &Artifact<'_>| old.fingerprint == new.fingerprint && old.path == new.path;
    match artifacts.iter_mut().rfind(|old| is_same(old)) {
        Some(same) => same.targets |= new.targets,
        None => artifacts.push(new),
    }
}
