//! Finds the files in all the places where a client looks.

use crate::diagnostic::Span;
use crate::files::{RelPath, Tree};
use crate::source::binding::Binding;
use crate::source::globs::FileGlobs;
use crate::source::module::Role;
use crate::source::native::named_instructions;
use crate::source::target::Target;
use crate::text::yaml::Spanned;

/// A path at which a client looks, and how it treats what is there.
pub struct ClientPath {
    pub path: RelPath,
    pub role: Role,
    pub repeats: Repeats,
}

/// What a client does with instructions that equal earlier ones, or a second skill of one name.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    Loaded,
    Skipped,
}

/// Finds the files of one name in the subfolders of a tree.
pub type NestedSearch<'a> = dyn Fn(&Tree, &str) -> Vec<RelPath> + Sync + 'a;

/// A file may come more than once, and its first role is the one that counts.
pub fn files_to_load(tree: &Tree, target: &Target, nested: &NestedSearch<'_>) -> Vec<ClientPath> {
    let binding = &target.binding;
    let mut files = Vec::new();
    for ClientPath { path, role, repeats } in patterns(tree, binding) {
        let Some(pattern) = target.in_own_terms(&path) else { continue };
        let paths = matching_placeholder(tree, &pattern);
        files.extend(paths.into_iter().map(|path| ClientPath { path, role, repeats }));
    }

    let repeats = Repeats::Loaded;
    // The client's settings may name further instructions.
    for glob in named_instructions(tree, binding) {
        for path in matching_glob(tree, &glob) {
            files.push(ClientPath { path, role: Role::Instructions, repeats });
        }
    }
    // A subfolder's instructions are loaded only for work in it, so they count as documents.
    if binding.is_in_project()
        && let Some(instructions) = binding.instructions()
    {
        for path in nested(tree, instructions.name()) {
            files.push(ClientPath { path, role: Role::Doc, repeats });
        }
    }
    files
}

/// The binding's outputs and the other places that its client reads. They may hold placeholders.
fn patterns(tree: &Tree, binding: &Binding) -> Vec<ClientPath> {
    let mut patterns = Vec::new();
    for (&role, output) in &binding.outputs {
        if let Some(path) = &output.path {
            patterns.push(ClientPath { path: path.value.clone(), role, repeats: Repeats::Loaded });
        }
    }

    // Any of its own instruction files keeps a client from falling back on another's.
    let has_own_instructions = binding.reads.iter().any(|read| {
        read.role == Some(Role::Instructions) && read.unless.is_none() && tree.exists(&read.path)
    });
    for read in &binding.reads {
        let Some(role) = read.role else { continue };
        let is_passed_over = |preferred| has_own_instructions || tree.exists(preferred);
        if read.unless.as_ref().is_some_and(is_passed_over) {
            continue;
        }
        let repeats = if read.once { Repeats::Skipped } else { Repeats::Loaded };
        patterns.push(ClientPath { path: read.path.clone(), role, repeats });
    }

    // Several roles may share a folder, as when agents are written as skills. The client knows only
    // the basic role, so that comes first.
    patterns.sort_by_key(|it| !matches!(it.role, Role::Instructions | Role::Skill | Role::Command));
    patterns
}

/// The files that a path such as `.claude/rules/{name}.md` stands for.
fn matching_placeholder(tree: &Tree, pattern: &RelPath) -> Vec<RelPath> {
    let Some((prefix, rest)) = pattern.as_str().split_once('{') else {
        return vec![pattern.clone()];
    };
    let Some((_, suffix)) = rest.split_once('}') else { return vec![pattern.clone()] };
    let may_span_folders = pattern.as_str().contains("{name}");
    let is_match = |path: &RelPath| {
        let name = path.as_str().strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
        name.is_some_and(|name| may_span_folders || !name.contains('/'))
    };
    files_under(tree, &RelPath::default().child(folder_of(prefix))).filter(is_match).collect()
}

/// The files that a path or a glob in a client's settings stands for. A bad one stands for none.
fn matching_glob(tree: &Tree, glob: &str) -> Vec<RelPath> {
    let Some(wildcard) = glob.find(['*', '?', '[', '{']) else {
        return Vec::from_iter(RelPath::new(glob));
    };
    let folder = RelPath::new(folder_of(&glob[..wildcard]));
    let globs = FileGlobs::new(&[Spanned::new(glob.into(), &Span::default())]);
    let (Some(folder), Ok(globs)) = (folder, globs) else { return Vec::new() };
    files_under(tree, &folder).filter(|path| globs.names(path)).collect()
}

/// The whole folders in the start of a path.
fn folder_of(prefix: &str) -> &str {
    prefix.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// What kfc cannot read is not counted.
fn files_under(tree: &Tree, folder: &RelPath) -> impl Iterator<Item = RelPath> {
    tree.walk(folder).into_iter().flatten().map(|entry| entry.path)
}
