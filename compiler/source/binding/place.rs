//! The places from which a client loads modules.

use std::collections::BTreeMap;

use super::client::ExtraRead;
use super::output::{NAME_PLACEHOLDERS, Output, OutputFormat};
use crate::files::RelPath;
use crate::source::kind::{Kind, Role};

/// The roles that a client can load by itself. Several may share a path, and then the first of them
/// says what the client takes a file there for.
const LOADED_ROLES: [Role; 8] = [
    Role::Instructions,
    Role::Skill,
    Role::Agent,
    Role::Command,
    Role::AlwaysRule,
    Role::PathRule,
    Role::ModelRule,
    Role::ManualRule,
];

/// A path pattern from which a client loads modules, such as `.claude/skills/{slug}/SKILL.md`.
#[derive(Clone)]
pub struct Place {
    pub pattern: RelPath,
    pub kind: Kind,
    pub format: OutputFormat,
    /// The place is this client's, and not another's that it also reads.
    pub is_own: bool,
    /// The client loads only one of two identical instruction files, or of two modules with the
    /// same name.
    pub once: bool,
    /// The client skips this place if that file exists.
    pub unless: Option<RelPath>,
    /// `None` if the pattern is a single file.
    name: Option<NamePattern>,
}

/// A pattern, split at the placeholder for a module's name.
#[derive(Clone)]
struct NamePattern {
    before: String,
    after: String,
    allows_folders: bool,
}

impl Place {
    /// The places that a client loads by itself: its binding's `outputs`, and then its `reads`.
    pub(super) fn all_of(outputs: &BTreeMap<Role, Output>, reads: &[ExtraRead]) -> Vec<Self> {
        let mut places: Vec<Self> = Vec::new();
        for role in LOADED_ROLES {
            // An output has an index exactly because the client does not load it.
            if let Some(output) = outputs.get(&role)
                && let Some(path) = &output.path
                && output.index.is_none()
                && output.omit.is_none()
                && places.iter().all(|place| place.pattern != path.value)
            {
                places.push(Self { format: output.format, ..Self::new(path, role.kind()) });
            }
        }
        for read in reads {
            let Some(role) = read.role else { continue };
            places.push(Self {
                is_own: read.own,
                once: read.once,
                unless: read.unless.clone(),
                ..Self::new(&read.path, role.kind())
            });
        }
        places
    }

    fn new(pattern: &RelPath, kind: Kind) -> Self {
        Self {
            pattern: pattern.clone(),
            kind,
            format: OutputFormat::Markdown,
            is_own: true,
            once: false,
            unless: None,
            name: NamePattern::find(pattern.as_str()),
        }
    }

    pub fn is_one_file(&self) -> bool {
        self.name.is_none()
    }

    /// The folder that holds its modules, or else the one file.
    pub fn root(&self) -> RelPath {
        match &self.name {
            Some(name) => RelPath::default().child(&name.before).parent(),
            None => self.pattern.clone(),
        }
    }

    /// Whether the client also looks for this file in subfolders, as it does for instructions with
    /// a plain name such as AGENTS.md.
    pub fn nests(&self) -> bool {
        let name = self.pattern.as_str();
        self.kind == Kind::Instructions && !name.contains('/') && !name.starts_with('.')
    }

    /// The name of the module at `path`, if the client loads that from this place.
    pub fn name_at<'p>(&self, path: &'p RelPath) -> Option<&'p str> {
        match &self.name {
            Some(name) => name.capture(path.as_str()),
            None => self.scope_at(path).map(|_| "instructions"),
        }
    }

    /// The folder to which the instructions at `path` apply, if the client loads them from here.
    pub fn scope_at(&self, path: &RelPath) -> Option<RelPath> {
        if *path == self.pattern {
            return Some(RelPath::default());
        }
        if !self.nests() || path.name() != self.pattern.as_str() {
            return None;
        }
        // A file such as `.gemini/GEMINI.md` is about the client, and not about that folder.
        let folder = path.parent();
        let is_client_folder = folder.as_str().starts_with('.') && folder.parent().is_root();
        if is_client_folder { None } else { Some(folder) }
    }
}

impl NamePattern {
    fn find(pattern: &str) -> Option<Self> {
        NAME_PLACEHOLDERS.into_iter().find_map(|placeholder| {
            let (before, after) = pattern.split_once(placeholder)?;
            let allows_folders = placeholder == "{name}";
            Some(Self { before: before.into(), after: after.into(), allows_folders })
        })
    }

    /// The part of `path` that stands where the placeholder does.
    fn capture<'p>(&self, path: &'p str) -> Option<&'p str> {
        let name = path.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        let is_valid = !name.is_empty() && (self.allows_folders || !name.contains('/'));
        is_valid.then_some(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_placeholder_name_matches_across_folders() {
        let path = RelPath::fixed("commands/git/sync.md");
        let by_name = Place::new(&RelPath::fixed("commands/{name}.md"), Kind::Command);
        let by_slug = Place::new(&RelPath::fixed("commands/{slug}.md"), Kind::Command);
        assert_eq!(by_name.name_at(&path), Some("git/sync"));
        assert_eq!(by_slug.name_at(&path), None);
    }

    #[test]
    fn nested_instructions_apply_to_their_folder_unless_it_is_a_clients() {
        let place = Place::new(&RelPath::fixed("AGENTS.md"), Kind::Instructions);
        assert_eq!(place.scope_at(&RelPath::fixed("web/AGENTS.md")), Some(RelPath::fixed("web")));
        assert_eq!(place.scope_at(&RelPath::fixed(".acme/AGENTS.md")), None);
    }
}
