//! One fault, and the rule that it breaks.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::{Level, Severity, Span};
use crate::files::{FileError, RelPath, Unreadable};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A kind of fault. Its texts are its entry in the manual and in `kfc explain`.
#[derive(Serialize)]
pub struct Rule {
    /// This never changes, since people write it under `lints`.
    pub name: &'static str,
    /// The level that it has unless `lints` gives another.
    pub level: Level,
    /// What is wrong, in one line with no full stop.
    pub summary: &'static str,
    /// Why it matters and what to do, in Markdown.
    pub explanation: &'static str,
}

/// One fault, made as in `rules::SYNTAX.says(message).at(&span).hint(remedy)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The rule's name. It is owned only when the diagnostic comes from the cache.
    pub rule: Cow<'static, str>,
    pub level: Level,
    pub message: String,
    pub span: Option<Span>,
    pub related: Vec<RelatedSpan>,
    /// What to do about it.
    pub hint: Option<String>,
    /// The text that is certain to be right at the span, which `kfc check --fix` puts there.
    pub replacement: Option<Box<str>>,
    /// The target whose `lints` decide the level, if it concerns only one.
    pub target: Option<String>,
    /// Diagnostics with the same cause are printed as one, even if their messages differ.
    pub cause: Option<Box<str>>,
    /// The text at the span must not be printed, since logs are often public.
    pub is_private: bool,
}

/// Another place that takes part in a fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RelatedSpan {
    pub span: Span,
    pub label: String,
}

// Hundreds of places call the generic methods below, so each only converts its arguments and hands
// over to a body that is compiled once.

impl Rule {
    /// Starts a diagnostic of this rule.
    pub fn says(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self, message.into())
    }
}

impl Diagnostic {
    fn new(rule: &Rule, message: String) -> Self {
        Self {
            rule: Cow::Borrowed(rule.name),
            level: rule.level,
            message,
            span: None,
            related: Vec::new(),
            hint: None,
            replacement: None,
            target: None,
            cause: None,
            is_private: false,
        }
    }

    pub fn at(self, span: &Span) -> Self {
        self.at_some(Some(span))
    }

    pub fn at_some(self, span: Option<&Span>) -> Self {
        Self { span: span.cloned(), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.with_hint(hint.into())
    }

    fn with_hint(self, hint: String) -> Self {
        Self { hint: Some(hint), ..self }
    }

    /// Points at a second place, such as the first of two definitions.
    pub fn also(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.related.push(RelatedSpan { span: span.clone(), label: label.into() });
        self
    }

    pub fn fixed_by(self, replacement: &str) -> Self {
        Self { replacement: Some(replacement.into()), ..self }
    }

    pub fn for_target(self, target: &str) -> Self {
        Self { target: Some(target.to_owned()), ..self }
    }

    /// Has this printed as one with the others that have the same `cause`.
    pub fn because(self, cause: impl Into<Box<str>>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    pub fn into_note(self) -> Self {
        Self { level: Level::Note, ..self }
    }

    pub fn severity(&self) -> Severity {
        match self.level {
            Level::Allow | Level::Note => Severity::Note,
            Level::Warn => Severity::Warning,
            Level::Deny | Level::Error => Severity::Error,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity() == Severity::Error
    }

    /// The system refused to `verb` a file.
    pub fn io(verb: &str, path: impl Display, error: impl Display) -> Self {
        fn describe(verb: &str, path: &dyn Display, error: &dyn Display) -> Diagnostic {
            IO.says(format!("cannot {verb} {path}: {error}"))
                .hint("check its permissions and the free space, then run kfc again")
        }
        describe(verb, &path, &error)
    }

    /// A later release of kfc stored `what`, in a format that this one cannot read.
    pub fn newer_format(what: impl Display, found: impl Display, known: impl Display) -> Self {
        fn describe(what: &dyn Display, found: &dyn Display, known: &dyn Display) -> Diagnostic {
            VERSION
                .says(format!("{what} has format {found}, and this kfc reads up to {known}"))
                .hint("install a newer kfc")
        }
        describe(&what, &found, &known)
    }

    /// kfc was about to change a file, but could not save it in the encoding that it has.
    pub fn not_unicode(path: &RelPath) -> Self {
        ENCODING
            .says(format!("{path} is not UTF-8, so kfc could not write it back as it is"))
            .at(&Span::whole(path))
            .hint("save the file as UTF-8")
    }

    pub fn unreadable(path: &RelPath, error: FileError) -> Self {
        let diagnostic = match error {
            FileError::Missing => MISSING_FILE
                .says(format!("{path} does not exist"))
                .hint("create it, or remove what points to it"),
            FileError::Outside => UNSAFE_PATH
                .says(format!("{path} leads out of the project"))
                .hint("copy the file into the project, or name its folder under `packs`"),
            FileError::Loop => UNSAFE_PATH
                .says(format!("{path} is a link to a folder that holds it"))
                .hint("remove the link"),
            FileError::BadName => UNSAFE_PATH
                .says(format!("the name of {path} is not valid on every system"))
                .hint("rename it in UTF-8, without a backslash, a colon or a line break"),
            FileError::TooLarge(limit) => LIMIT
                .says(format!("{path} is larger than {} MiB", limit >> 20))
                .hint("split it, or move it out of the sources"),
            FileError::Io(error) => Self::io("read", path, error),
        };
        diagnostic.at(&Span::whole(path))
    }
}

impl From<Unreadable> for Diagnostic {
    fn from(Unreadable { path, error }: Unreadable) -> Self {
        Self::unreadable(&path, error)
    }
}

/// `FILE: MESSAGE; HINT`, on one line, for a reader that is not at a terminal.
impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(span) = &self.span
            && !span.file.is_root()
        {
            write!(f, "{}: ", span.file)?;
        }
        f.write_str(&self.message)?;
        if let Some(hint) = &self.hint {
            write!(f, "; {hint}")?;
        }
        Ok(())
    }
}

// The rules that the constructors above report. `rules.rs` exports them along with all the others.

pub static IO: Rule = Rule {
    name: "io",
    level: Level::Error,
    summary: "A file cannot be read or written",
    explanation: "The system refused a read or a write, and the message gives its reason. No file \
        is left half written, and the next build carries on where this one stopped.",
};

pub static MISSING_FILE: Rule = Rule {
    name: "missing-file",
    level: Level::Error,
    summary: "A path names a file that does not exist",
    explanation: "An include, a template, a pack, a list of examples or a symbolic link points at \
        nothing. Correct the path, or create the file.",
};

pub static ENCODING: Rule = Rule {
    name: "encoding",
    level: Level::Error,
    summary: "A file is not valid text",
    explanation: "Sources may be UTF-8 or UTF-16, with any line ends. This file holds bytes that \
        are neither, so kfc cannot read it, or cannot edit it without damage. Save it as UTF-8.",
};

pub static VERSION: Rule = Rule {
    name: "wrong-version",
    level: Level::Error,
    summary: "The project needs another version of kfc",
    explanation: "A file has a newer `format` than this kfc can read, or this version does not \
        satisfy `requires` in kf.yaml. Install the version that the project asks for.",
};

pub static UNSAFE_PATH: Rule = Rule {
    name: "unsafe-path",
    level: Level::Error,
    summary: "A path or link leads where kfc may not read or write",
    explanation: "kfc reads only inside the project, so that a cloned repository cannot pull in \
        your private files. It writes only inside an output folder, and never into the sources, \
        `.git` or `.kf`. Both checks are made after symbolic links are resolved.",
};

pub static LIMIT: Rule = Rule {
    name: "limit",
    level: Level::Error,
    summary: "An input exceeds one of kfc's limits",
    explanation: "kfc limits file sizes, YAML depth and aliases, nested blocks, includes, and the \
        steps and output of a template. The limits are far above normal use, and make a runaway \
        input fail quickly. The message says which one was exceeded.",
};
