//! One generated file: where it goes, what is in it, and what it was made from.

use crate::diagnostic::Span;
use crate::engine::plan::{Shape, WantedFile};
use crate::files::encoding::Saved;
use crate::files::{Entry, Fingerprint, RelPath};
use crate::passes::Record;
use crate::passes::select::TargetSet;
use crate::source::module::Kind;
use crate::text::Text;

/// A file that kfc owns whole.
pub struct Artifact<'s> {
    pub path: RelPath,
    pub content: Content<'s>,
    pub fingerprint: Fingerprint,
    pub size: usize,
    /// How its text becomes bytes.
    pub saved: Saved,
    /// It is made from a client's own file.
    pub is_native: bool,
    pub targets: TargetSet,
    /// `None` for a copy, or an index of its own.
    pub kind: Option<Kind>,
    /// The modules or the file that it is made from, in order.
    pub sources: Vec<RelPath>,
    pub record: Record,
    /// Its largest source.
    pub span: Span,
}

pub enum Content<'s> {
    /// The text of this placement.
    Unit(usize),
    Text(Text),
    Bytes(Vec<u8>),
    /// A link, with its target as it is written.
    Link(String),
    Copy {
        from: &'s Entry,
        executable: bool,
    },
}

impl Artifact<'_> {
    pub(super) fn of_text(path: RelPath, text: Text, targets: TargetSet, span: &Span) -> Self {
        let (fingerprint, size) = (Fingerprint::of(text.as_str().as_bytes()), text.len());
        Self {
            path,
            content: Content::Text(text),
            fingerprint,
            size,
            saved: Saved::default(),
            is_native: false,
            targets,
            kind: None,
            sources: Vec::new(),
            record: Record::default(),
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

    pub(in crate::engine) fn wanted(&self) -> WantedFile<'_> {
        let shape = match self.content {
            _ if self.kind == Some(Kind::Scaffold) => Shape::Scaffold,
            Content::Link(ref target) => Shape::Link(target),
            Content::Copy { from, executable } if from.stamp.is_some() => {
                Shape::Copy { executable }
            }
            Content::Copy { executable, .. } => Shape::Text { executable },
            _ => Shape::Text { executable: false },
        };
        WantedFile {
            path: &self.path,
            fingerprint: self.fingerprint,
            shape,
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
}
