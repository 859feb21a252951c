use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, Diagnostics, Level, Rule, Span};
use crate::files::RelPath;
use crate::passes::select::{self, CandidateModule, Placement, Placements};
use crate::source::binding::Read;
use crate::source::module::Role;
use crate::source::target::Target;
use crate::source::target_id::TargetId;

pub static RULE: Rule = Rule {
    name: "loaded-twice",
    level: Level::Warn,
    summary: "One client gets the same text from two files",
    explanation: "Some clients also read the files that are meant for others. kfc plans around \
        that, but cannot when the two have different models, and the text is then paid for twice. Leave the module out of one target with \
        `kf: {targets: [...]}`, or give one target an `output` of its own.",
};

/// Reports one module for each target, since the cause is the same for all.
pub fn check_modules(
    candidates: &[CandidateModule<'_>],
    targets: &[&Target],
    layout: &Placements,
    diagnostics: &mut Diagnostics,
) {
    for (index, target) in TargetId::enumerate(targets) {
        let is_tied = |path: &RelPath| {
            TargetId::enumerate(targets).any(|(other, target)| {
                target.binding.instructions() == Some(path)
                    && layout
                        .instructions
                        .root_file_for(index)
                        .is_some_and(|seat| seat.readers.contains(other))
            })
        };
        let is_unavoidable = |read: &&Read| {
            read.unless.is_none()
                && !(read.once && (read.role == Some(Role::Skill) || is_tied(&read.path)))
        };
        let reads = target.binding.reads.iter().filter(is_unavoidable);
        let reads: Vec<&RelPath> = reads.map(|read| &read.path).collect();
        if reads.is_empty() {
            continue;
        }
        let is_read = |placement: &&Placement| {
            let output = select::output_for(targets[placement.owners.first()], placement.role);
            placement.readers.contains(index)
                || output
                    .and_then(|output| output.path.as_ref())
                    .is_some_and(|path| reads.contains(&&path.value))
        };
        // The clients' own files are shared only where that repeats nothing.
        let modules = layout.all.chunk_by(|a, b| a.module == b.module);
        let mut twice = modules
            .filter(|placements| candidates[placements[0].module].native().is_none())
            .filter_map(|placements| {
                let mut read = placements.iter().filter(is_read);
                Some((read.next()?, read.next()?))
            });
        if let Some((first, second)) = twice.next() {
            let what = match twice.count() {
                0 => "this module".into(),
                more => format!("this module, like {more} more,"),
            };
            diagnostics.push(report(
                target,
                &what,
                &first.path,
                &second.path,
                &candidates[first.module].header.span,
            ));
        }
    }
}

/// Instructions that one client can get only through a file which another also loads.
pub fn check_instructions(
    candidates: &[CandidateModule<'_>],
    targets: &[&Target],
    layout: &Placements,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for file in &layout.instructions.files {
        let Some(base) = file.base.map(|base| &candidates[base].file.entry.path) else { continue };
        for target in file.repeats_for.ids().map(|index| targets[index]) {
            let mut made = file.copies.iter().chain([&file.path]);
            let again = made.find(|path| *path != base).unwrap_or(&file.path);
            let warning = RULE.says(format!(
                "{} has text of {base} already, and gets it again from {again}, which another client needs",
                target.binding.title
            ));
            found.push(warning.at(&Span::whole(base)).for_target(&target.name).hint(format!(
                "have that client read {base}, by its own settings, or accept this with `lints: {{loaded-twice: note}}`"
            )));
        }
    }
    found
}

/// A file that is included is a module too, unless it says that it is a partial.
pub fn check_includes<'a>(
    path: &RelPath,
    parts: &[RelPath],
    included: &'a BTreeSet<RelPath>,
    is_whole_part: impl Fn(&RelPath) -> bool,
) -> Vec<Diagnostic> {
    let twice = included.iter().filter(|file| parts.contains(file) && is_whole_part(file));
    let report = |file: &'a RelPath| {
        let warning =
            RULE.says(format!("{file} is in {path} twice: by itself, and where it is included"));
        warning.at(&Span::new(file, 0..0)).hint("give it `kf: {kind: partial}`")
    };
    twice.map(report).collect()
}

fn report(
    target: &Target,
    what: &str,
    first: &RelPath,
    second: &RelPath,
    span: &Span,
) -> Diagnostic {
    let message =
        format!("{} gets {what} twice: from {first} and from {second}", target.binding.title);
    RULE.says(message)
        .at(span)
        .hint("give one of the targets an `output` of its own")
        .for_target(&target.name)
}
