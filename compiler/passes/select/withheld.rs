//! The notes on what a client is not given.

use super::{ModuleId, Selected};
use crate::diagnostic::{Diagnostic, Span, rules};
use crate::files::RelPath;
use crate::source::target_id::TargetId;

pub enum Reason<'a> {
    /// Another file is where it would go.
    Taken(&'a RelPath),
    /// It could arrive only through this file, which is a source.
    Closed(&'a RelPath),
    /// This target would also load it from that path, and has it or one of its name already.
    Twice(TargetId, &'a RelPath),
    /// Its own reason.
    Stays(&'a str),
}

pub fn note(
    selected: Selected<'_>,
    module: ModuleId,
    target: TargetId,
    reason: Reason<'_>,
) -> Diagnostic {
    let targets = selected.reach.targets;
    let file = &selected.candidates[module].file.entry.path;
    let (why, cause, hint) = match reason {
        Reason::Taken(path) => (format!("something else is at {path}"), "taken".into(), None),
        Reason::Closed(path) => (
            format!("it could arrive only through {path}, which kfc does not change unasked"),
            format!("closed {path}"),
            Some(format!(
                "to let kfc add to it, put the lines `<!-- BEGIN:kfc -->` and `<!-- END:kfc -->` in {path}"
            )),
        ),
        Reason::Twice(other, path) => {
            let other = &targets[other].binding.title;
            let why =
                format!("{other} would load it from {path}, and has that text or name already");
            (why, format!("twice {other}"), None)
        }
        Reason::Stays(why) => (why.into(), why.into(), None),
    };
    let target = targets[target];
    let note =
        rules::NOT_SHARED.says(format!("{} is not given {file}: {why}", target.binding.title));
    Diagnostic { hint, ..note.at(&Span::whole(file)).because(cause).for_target(&target.name) }
}

/// `rivals` have one name, and are in order of precedence.
pub fn drift(selected: Selected<'_>, rivals: &[ModuleId]) -> Option<Diagnostic> {
    let module = |id: &ModuleId| selected.candidates[*id];
    let digest = |id: &ModuleId| module(id).native().map(|native| native.digest);
    let first = rivals.first()?;
    let other = rivals.iter().find(|other| digest(other) != digest(first))?;
    let (first, other) = (&module(first).file.entry.path, &module(other).file.entry.path);
    let note = rules::NOT_SHARED.says(format!(
        "{first} and {other} differ, so each stays with its own client; one that has neither gets the first"
    ));
    Some(note.at(&Span::whole(other)).because("drift"))
}
