//! The places from which a client loads modules.

use std::collections::BTreeMap;

use super::{Format, Output, Read};
use crate::files::RelPath;
use crate::source::kind::{Kind, Role};

/// One of a binding's paths, such as `.claude/skills/{slug}/SKILL.md`.
#[derive(Clone, Debug)]
pub struct Place {
    pub pattern: RelPath,
    pub kind: Kind,
    pub format: Format,
    /// The place is this client's, and not another's that it also reads.
    pub is_own: bool,
    /// The client takes only one of two instruction files that are equal, or of two things of one name.
    pub once: bool,
    /// The client skips it when this file is there.
    pub unless: Option<RelPath>,
    /// What stands around a module's name. A single file has none.
    name: Option<Gap>,
}

#[derive(Clone, Debug)]
struct Gap {
    before: String,
    after: String,
    /// The name may have folders in it.
    is_deep: bool,
}

impl Place {
    /// The places that the client loads by itself, its outputs first.
    pub(super) fn all_of(outputs: &BTreeMap<Role, Output>, reads: &[Read]) -> Vec<Self> {
        // Several roles may share a path, and the first of them says what the client takes it for.
        const ROLES: [Role; 8] = [
            Role::Instructions,
            Role::Skill,
            Role::Agent,
            Role::Command,
            Role::AlwaysRule,
            Role::PathRule,
            Role::ModelRule,
            Role::ManualRule,
        ];
        let mut places: Vec<Self> = Vec::new();
        for role in ROLES {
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
            places.extend(read.role.map(|role| Self {
                is_own: read.own,
                once: read.once,
                unless: read.unless.clone(),
                ..Self::new(&read.path, role.kind())
            }));
        }
        places
    }

    fn new(pattern: &RelPath, kind: Kind) -> Self {
        let gap = |placeholder: &str| {
            let (before, after) = pattern.as_str().split_once(placeholder)?;
            Some(Gap {
                before: before.into(),
                after: after.into(),
                is_deep: placeholder == "{name}",
            })
        };
        Self {
            pattern: pattern.clone(),
            kind,
            format: Format::Markdown,
            is_own: true,
            once: false,
            unless: None,
            name: ["{name}", "{slug}", "{label}"].into_iter().find_map(gap),
        }
    }

    pub fn is_one_file(&self) -> bool {
        self.name.is_none()
    }

    /// The folder that holds its modules, or else the one file.
    pub fn root(&self) -> RelPath {
        match &self.name {
            Some(gap) => RelPath::default().child(&gap.before).parent(),
            None => self.pattern.clone(),
        }
    }

    /// Instructions with a plain name, such as AGENTS.md, are also read in the folders below.
    pub fn nests(&self) -> bool {
        let name = self.pattern.as_str();
        self.kind == Kind::Instructions && !name.contains('/') && !name.starts_with('.')
    }

    /// The name of the module at `path`, if the client loads that from here.
    pub fn name_at<'p>(&self, path: &'p RelPath) -> Option<&'p str> {
        let Some(Gap { before, after, is_deep }) = &self.name else {
            return self.scope_at(path).map(|_| "instructions");
        };
        let name = path.as_str().strip_prefix(before)?.strip_suffix(after)?;
        (!name.is_empty() && (*is_deep || !name.contains('/'))).then_some(name)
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
        let is_clients_folder = folder.as_str().starts_with('.') && folder.parent().is_root();
        (!is_clients_folder).then_some(folder)
    }
}
