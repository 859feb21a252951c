//! What kfc has to say about its input: a named rule, a place, a message and a remedy.

mod locate;
pub mod rules;
mod suggest;

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::files::{FileError, RelPath, Unreadable};
pub use locate::{Location, Locator};
pub use suggest::{listed, nearest, suggest};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A kind of fault. Its name is stable: people put it in `lints` and pass it to `kfc explain`.
#[derive(Serialize)]
pub struct Rule {
    pub name: &'static str,
    pub level: Level,
    pub summary: &'static str,
    /// Markdown: why it matters, and what to do.
    pub explanation: &'static str,
}

impl Rule {
    pub fn says(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            rule: Cow::Borrowed(self.name),
            level: self.level,
            message: message.into(),
            span: None,
            related: Vec::new(),
            hint: None,
            target: None,
            cause: None,
            is_private: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Allow,
    /// Worth knowing, and needs no action. It never fails `--strict`.
    Note,
    Warn,
    /// An error, until `lints` says otherwise.
    Deny,
    /// An error that `lints` cannot lift.
    Error,
}

impl Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// A file, or bytes of its decoded text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: RelPath,
    pub range: Option<Range<usize>>,
}

impl Span {
    pub fn new(file: &RelPath, range: Range<usize>) -> Self {
        Self { file: file.clone(), range: Some(range) }
    }

    pub fn whole(file: &RelPath) -> Self {
        Self { file: file.clone(), range: None }
    }

    pub fn start(&self) -> usize {
        self.range.as_ref().map_or(0, |range| range.start)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    pub rule: Cow<'static, str>,
    pub level: Level,
    pub message: String,
    pub span: Option<Span>,
    /// Other places that take part, each with a label.
    pub related: Vec<(Span, String)>,
    pub hint: Option<String>,
    /// The target whose `lints` decide the level, if it concerns only one.
    pub target: Option<String>,
    /// What it has in common with others that are worded differently. They are printed as one.
    pub cause: Option<Box<str>>,
    /// The text at the span must not be printed, since logs are often public.
    pub is_private: bool,
}

impl From<Unreadable> for Diagnostic {
    fn from(Unreadable { path, error }: Unreadable) -> Self {
        Self::unreadable(&path, error)
    }
}

impl From<(RelPath, FileError)> for Diagnostic {
    fn from((path, error): (RelPath, FileError)) -> Self {
        Self::unreadable(&path, error)
    }
}

/// Another place that takes part in a fault.
#[allow(dead_code)]
pub struct RelatedSpan<'a> {
    pub span: &'a Span,
    pub label: &'a str,
}

impl Diagnostic {
    #[allow(dead_code)]
    pub fn related(&self) -> impl Iterator<Item = RelatedSpan<'_>> {
        self.related.iter().map(|(span, label)| RelatedSpan { span, label })
    }

    pub fn at(self, span: &Span) -> Self {
        Self { span: Some(span.clone()), ..self }
    }

    pub fn at_some(self, span: Option<&Span>) -> Self {
        Self { span: span.cloned(), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn also(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.related.push((span.clone(), label.into()));
        self
    }

    pub fn for_target(self, target: &str) -> Self {
        Self { target: Some(target.to_owned()), ..self }
    }

    pub fn because(self, cause: impl Into<Box<str>>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    /// For a file that kfc was about to change.
    pub fn not_unicode(path: &RelPath) -> Self {
        let message = format!("{path} is not UTF-8, so kfc could not write it back as it is");
        rules::ENCODING.says(message).at(&Span::whole(path)).hint("save the file as UTF-8")
    }

    pub fn into_note(self) -> Self {
        Self { level: Level::Note, ..self }
    }

    /// What people and other programs are told of its level.
    pub fn severity(&self) -> Severity {
        match self.level {
            Level::Allow | Level::Note => Severity::Note,
            Level::Warn => Severity::Warning,
            Level::Deny | Level::Error => Severity::Error,
        }
    }

    pub fn is_error(&self) -> bool {
        self.level >= Level::Deny
    }

    /// The system refused to `verb` a file.
    pub fn io(verb: &str, path: impl Display, error: impl Display) -> Self {
        rules::IO
            .says(format!("cannot {verb} {path}: {error}"))
            .hint("check its permissions and the free space, then run kfc again")
    }

    /// Something was stored by a later release.
    pub fn newer_format(what: impl Display, found: impl Display, known: impl Display) -> Self {
        rules::VERSION
            .says(format!("{what} has format {found}, and this kfc reads up to {known}"))
            .hint("install a newer kfc")
    }

    pub fn unreadable(path: &RelPath, error: FileError) -> Self {
        let diagnostic = match error {
            FileError::Missing => rules::MISSING_FILE
                .says(format!("{path} does not exist"))
                .hint("create it, or remove what points to it"),
            FileError::Outside => rules::UNSAFE_PATH
                .says(format!("{path} leads out of the project"))
                .hint("copy the file into the project, or name its folder under `packs`"),
            FileError::Loop => rules::UNSAFE_PATH
                .says(format!("{path} is a link to a folder that holds it"))
                .hint("remove the link"),
            FileError::BadName => rules::UNSAFE_PATH
                .says(format!("the name of {path} is not valid on every system"))
                .hint("rename it in UTF-8, without a backslash, a colon or a line break"),
            FileError::TooLarge(limit) => rules::LIMIT
                .says(format!("{path} is larger than {} MiB", limit >> 20))
                .hint("split it, or move it out of the sources"),
            FileError::Io(error) => Self::io("read", path, error),
        };
        diagnostic.at(&Span::whole(path))
    }
}

/// On one line, for a reader that is not at a terminal.
impl Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.span
            .iter()
            .filter(|span| !span.file.is_root())
            .try_for_each(|span| write!(f, "{}: ", span.file))?;
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

/// Collects diagnostics, so that one run can report every fault.
#[derive(Debug, Default)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// Keeps the error, if that is what `result` is, and lets the caller go on without a value.
    pub fn ok_or_report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// The errors, if there are any. This is for commands in which warnings would bury the answer.
    pub fn or_errors(self) -> Result<(), Self> {
        let errors: Self = self.into_iter().filter(Diagnostic::is_error).collect();
        if errors.0.is_empty() { Ok(()) } else { Err(errors) }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter()
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.0
    }
}

impl Display for Diagnostics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.0.extend(diagnostics);
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self(diagnostics.into_iter().collect())
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
