//! The notes that say why a client is not given a module.

use super::ModuleId;
use super::chosen::ChosenModules;
use crate::diagnostic::{Diagnostic, Span, rules};
use crate::files::RelPath;
use crate::source::target_id::TargetId;

pub enum WithheldBecause<'a> {
    /// Another file is where it would go.
    PathTaken(RelPath),
    /// It would have to be added to this file, which kfc may not change.
    ReadOnlyFile(RelPath),
    /// This other target would load it from `path` too, and already has its text or its name.
    WouldRepeat { target: TargetId, path: RelPath },
    /// A reason in words.
    Other(&'a str),
}

pub fn note(
    chosen: ChosenModules<'_>,
    module: ModuleId,
    target: TargetId,
    reason: WithheldBecause<'_>,
) -> Diagnostic {
    let file = chosen.candidates[module].path();
    let target = chosen.target(target);
    let saying = |why: &str| {
        rules::NOT_SHARED
            .says(format!("{} is not given {file}: {why}", target.binding.title))
            .at(&Span::whole(file))
            .for_target(&target.name)
    };
    match reason {
        WithheldBecause::PathTaken(path) => {
            saying(&format!("something else is at {path}")).because("taken")
        }
        // A block would not help, since the team shares that too.
        WithheldBecause::ReadOnlyFile(path) if chosen.candidates[module].file.is_personal => {
            saying(&format!("it would have to go in {path}, which the team shares"))
                .because(format!("shared {path}"))
        }
        WithheldBecause::ReadOnlyFile(path) => {
            saying(&format!("it would have to go in {path}, which kfc may not change"))
                .because(format!("closed {path}"))
                .hint(format!(
                    "to let kfc add to it, put the lines `<!-- BEGIN:kfc -->` and \
                     `<!-- END:kfc -->` in {path}"
                ))
        }
        WithheldBecause::WouldRepeat { target: other, path } => {
            let other = &chosen.target(other).binding.title;
            saying(&format!("{other} would load it from {path}, and has that text or name already"))
                .because(format!("twice {other}"))
        }
        WithheldBecause::Other(why) => saying(why).because(why),
    }
}

/// A note if native modules of one name, given in order of precedence, have different texts.
pub fn note_on_differing(chosen: ChosenModules<'_>, namesakes: &[ModuleId]) -> Option<Diagnostic> {
    let mut modules = namesakes.iter().map(|&id| chosen.candidates[id]);
    let first = modules.next()?;
    let other = modules.find(|other| other.native_digest() != first.native_digest())?;
    let note = rules::NOT_SHARED.says(format!(
        "{} and {} differ, so each stays with its own client; one that has neither gets the first",
        first.path(),
        other.path()
    ));
    Some(note.at(&Span::whole(other.path())).because("drift"))
}
