//! Reports the text that a client gets twice, where `select` could not prevent it.

use super::stage::{FolderOutput, Lint, LintCheck};
use crate::diagnostic::{Diagnostics, Level, Rule, Span};
use crate::files::RelPath;
use crate::passes::select::Placement;
use crate::source::binding::ExtraRead;
use crate::source::module::Role;
use crate::source::target_id::TargetId;

pub static LINT: Lint = Lint {
    rules: &[&RULE],
    checks: &[
        LintCheck::Folder(check_ordinary_modules),
        LintCheck::Folder(check_native_instructions),
        LintCheck::Folder(check_includes),
    ],
};

pub static RULE: Rule = Rule {
    name: "loaded-twice",
    level: Level::Warn,
    summary: "One client gets the same text from two files",
    explanation: "Repeated text uses up context in every request. Some clients also read the \
        files that are meant for other clients, and kfc normally writes one file for both. It \
        cannot when the two targets have different models: leave the module out of one target \
        with `kf: {targets: [...]}`, or give one target an `output` of its own. Text is also \
        repeated when one always-on module includes another: give the included one \
        `kf: {kind: partial}`.",
};

/// Reports one module for each target, since the cause is the same for all.
fn check_ordinary_modules(folder: &FolderOutput<'_>, diagnostics: &mut Diagnostics) {
    for (id, target) in TargetId::enumerate(folder.targets) {
        let reads = target.binding.reads.iter().filter(|read| can_repeat(read, id, folder));
        let foreign_paths: Vec<&RelPath> = reads.map(|read| &read.path).collect();
        if foreign_paths.is_empty() {
            continue;
        }
        let is_loaded = |placement: &&Placement| {
            let pattern = placement.path_pattern(folder.targets);
            placement.readers.contains(id)
                || pattern.is_some_and(|pattern| foreign_paths.contains(&pattern))
        };

        // Native modules need no check, since they are shared only where that repeats nothing.
        let by_module = folder.placements.all.chunk_by(|a, b| a.module == b.module);
        let mut repeated = by_module
            .filter(|placements| folder.candidates[placements[0].module].native().is_none())
            .filter_map(|placements| {
                let mut loaded = placements.iter().filter(is_loaded);
                Some((loaded.next()?, loaded.next()?))
            });
        let Some((first, second)) = repeated.next() else { continue };

        let what = match repeated.count() {
            0 => "this module".into(),
            more => format!("this module, like {more} more,"),
        };
        let warning = RULE
            .says(format!(
                "{} gets {what} twice: from {} and from {}",
                target.binding.title, first.path, second.path
            ))
            .at(&folder.candidates[first.module].header.span)
            .hint("give one of the targets an `output` of its own");
        diagnostics.push(warning.for_target(&target.name));
    }
}

/// Whether a target that reads this path of another client can get text twice by it.
fn can_repeat(read: &ExtraRead, id: TargetId, folder: &FolderOutput<'_>) -> bool {
    if read.unless.is_some() {
        return false;
    }
    if !read.once {
        return true;
    }
    // The client takes one of two skills of one name, and one of two files that are equal.
    read.role != Some(Role::Skill) && !is_kept_equal(&read.path, id, folder)
}

/// Whether the instructions at `path` are compiled as one with the target's own.
fn is_kept_equal(path: &RelPath, id: TargetId, folder: &FolderOutput<'_>) -> bool {
    let Some(file) = folder.placements.instructions.root_file_for(id) else { return false };
    file.readers.ids().any(|reader| folder.targets[reader].binding.instructions() == Some(path))
}

/// Instructions that one client can get only through a file which another also loads.
fn check_native_instructions(folder: &FolderOutput<'_>, diagnostics: &mut Diagnostics) {
    for file in &folder.placements.instructions.files {
        let Some(base) = file.base else { continue };
        let base = folder.candidates[base].path();
        let repeat = file.copies.iter().find(|path| *path != base).unwrap_or(&file.path);
        for target in file.repeats_for.ids().map(|id| folder.targets[id]) {
            let message = format!(
                "{} already has text from {base}, and gets it again from {repeat}, which another \
                 client needs",
                target.binding.title
            );
            let hint = format!(
                "have that client read {base}, by its own settings, or accept this with \
                 `lints: {{loaded-twice: note}}`"
            );
            let warning = RULE.says(message).at(&Span::whole(base)).hint(hint);
            diagnostics.push(warning.for_target(&target.name));
        }
    }
}

/// A file that is included is still a module of its own, unless it says that it is a partial.
fn check_includes(folder: &FolderOutput<'_>, diagnostics: &mut Diagnostics) {
    let Some(instructions) = &folder.instructions else { return };
    for file in instructions.included {
        // A source that only has a line in an index is not repeated.
        let is_its_text = |placement: &Placement| {
            placement.is_combined && folder.candidates[placement.module].path() == file
        };
        if instructions.sources.contains(file) && folder.placements.all.iter().any(is_its_text) {
            let path = instructions.path;
            let warning = RULE
                .says(format!("{file} is in {path} twice: by itself, and where it is included"));
            diagnostics
                .push(warning.at(&Span::new(file, 0..0)).hint("give it `kf: {kind: partial}`"));
        }
    }
}
