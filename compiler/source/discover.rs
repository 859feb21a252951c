//! Sorts the files under `modules/` into modules, skills' files and files to ship.

use foldhash::{HashMap, HashSet};

use crate::diagnostic::{Diagnostics, Span, rules};
use crate::files::{Entry, RelPath, Tree};
use crate::source::kind::Kind;
use crate::source::pack;

pub const MODULES: &str = "modules";
/// One person's modules.
pub const LOCAL: &str = "local";
pub const WIKI: &str = "wiki";
pub const VALIDATION: &str = "validation";

/// An index into the project's packs.
pub type PackId = usize;

#[derive(Debug, Default)]
pub struct Inventory {
    pub modules: Vec<ModuleFile>,
    pub shipped: Vec<Shipped>,
}

#[derive(Debug)]
pub struct ModuleFile {
    pub entry: Entry,
    pub pack: Option<PackId>,
    /// The folder that it was found under: `modules/`, or its pack's.
    pub base: RelPath,
    /// The kind that its place implies.
    pub implied: Option<Kind>,
    /// The name that its place implies.
    pub name: String,
    /// For a skill, the other files in its folder.
    pub files: Vec<Entry>,
    pub in_place: Option<SourceInPlace>,
}

/// How a module under `sources` was found.
#[derive(Debug)]
pub struct SourceInPlace {
    /// The path at which its client finds it, which may be a link to it.
    pub seen_at: RelPath,
    /// Its position in `sources`.
    pub rank: usize,
}

/// A file under `files/`.
#[derive(Debug)]
pub struct Shipped {
    pub entry: Entry,
    pub pack: Option<PackId>,
    pub lands: RelPath,
}

impl Inventory {
    /// Adds the files found under `base`, but for those of packs within it.
    pub fn add(
        &mut self,
        base: &RelPath,
        pack: Option<PackId>,
        entries: Vec<Entry>,
        diagnostics: &mut Diagnostics,
    ) {
        let folders = Folders::of(base, &entries);
        let mut skill_files: HashMap<RelPath, Vec<Entry>> = HashMap::default();
        let first = self.modules.len();
        for entry in entries {
            if is_skill(&entry.path) && entry.path.parent() == *base {
                let error = rules::INVALID_VALUE
                    .says(format!("{} has no folder of its own", entry.path))
                    .at(&Span::whole(&entry.path));
                diagnostics.push(
                    error.hint(format!("move it, with the skill's other files, into {base}/NAME/")),
                );
            }
            match folders.classify(&entry.path) {
                Class::Module(implied, name) => {
                    self.modules.push(ModuleFile {
                        entry,
                        pack,
                        base: base.clone(),
                        implied,
                        name,
                        files: Vec::new(),
                        in_place: None,
                    });
                }
                Class::SkillFile(skill) => skill_files.entry(skill).or_default().push(entry),
                Class::Shipped(lands) => self.shipped.push(Shipped { entry, pack, lands }),
                Class::Settings => {
                    let warning = rules::STRAY_SETTINGS
                        .says(format!("{} is not a module, and is not built", entry.path));
                    diagnostics.push(
                        warning
                            .at(&Span::whole(&entry.path))
                            .hint("move its content under `hooks` or `mcp` in kf.yaml"),
                    );
                }
                Class::Other => {}
            }
        }
        if !skill_files.is_empty() {
            for skill in
                self.modules[first..].iter_mut().filter(|module| is_skill(&module.entry.path))
            {
                skill.files = skill_files.remove(&skill.entry.path.parent()).unwrap_or_default();
            }
        }
    }

    /// What git ignores in a skill that it tracks, such as `.env` or `node_modules/`, is no part of it.
    pub fn leave_out_ignored(&mut self, tree: &Tree) {
        for skill in self.modules.iter_mut().filter(|module| !module.files.is_empty()) {
            if !tree.is_mounted(&skill.entry.path) && !tree.ignored.file(&skill.entry.path) {
                skill.files.retain(|entry| !tree.ignored.file(&entry.path));
            }
        }
    }

    pub fn add_wiki(&mut self, base: &RelPath, entries: Vec<Entry>) {
        for entry in entries {
            let inside = entry.path.after(base).unwrap_or_default();
            let is_check = inside.split('/').next() == Some(VALIDATION);
            if is_module(&entry.path)
                && !is_check
                && !inside.split('/').any(|part| part.starts_with('.'))
            {
                let name = without_extension(inside).into();
                self.modules.push(ModuleFile {
                    entry,
                    pack: None,
                    base: base.clone(),
                    implied: Some(Kind::Wiki),
                    name,
                    files: Vec::new(),
                    in_place: None,
                });
            }
        }
    }
}

enum Class {
    Module(Option<Kind>, String),
    /// With the skill's folder.
    SkillFile(RelPath),
    Shipped(RelPath),
    Settings,
    Other,
}

/// The folders that change what the files in them are, each relative to `base`.
struct Folders {
    base: RelPath,
    skills: HashSet<String>,
    packs: HashSet<String>,
    plugins: HashSet<String>,
}

impl Folders {
    fn of(base: &RelPath, entries: &[Entry]) -> Self {
        let holding = |test: &dyn Fn(&RelPath) -> bool| -> HashSet<String> {
            let inside = entries
                .iter()
                .filter(|entry| test(&entry.path))
                .filter_map(|entry| entry.path.after(base));
            inside.filter_map(|path| Some(path.rsplit_once('/')?.0.to_owned())).collect()
        };
        let manifests = holding(&|path| path.name() == "plugin.json");
        let plugins = manifests
            .iter()
            .filter_map(|folder| folder.strip_suffix("/.claude-plugin"))
            .map(Into::into)
            .collect();
        Self {
            base: base.clone(),
            skills: holding(&is_skill),
            packs: holding(&|path| path.name() == pack::FILE),
            plugins,
        }
    }

    fn classify(&self, path: &RelPath) -> Class {
        let inside = path.after(&self.base).unwrap_or_default();
        let mut implied = None;
        let mut skill = None;
        // From the outermost folder in, so that `commands/docs/x.md` is a command.
        for (end, _) in inside.match_indices('/') {
            let (folder, below) = (&inside[..end], &inside[end + 1..]);
            let name = folder.rsplit('/').next().unwrap_or(folder);
            if self.skills.contains(folder) {
                skill = Some(folder);
            } else if skill.is_some() {
                continue;
            } else if self.packs.contains(folder) || name.starts_with('.') {
                return Class::Other;
            } else if self.plugins.contains(folder) {
                implied = None;
            } else if implied.is_none() && name == "files" {
                return Class::Shipped(RelPath::default().child(below));
            } else if implied.is_none() {
                implied = Kind::of_folder(name).map(|kind| (kind, below));
            }
        }
        match (skill, implied) {
            _ if is_skill(path) => {
                Class::Module(Some(Kind::Skill), path.parts().nth_back(1).unwrap_or(MODULES).into())
            }
            (Some(folder), _) => Class::SkillFile(self.base.child(folder)),
            _ if path.name() == ".mcp.json" || inside.ends_with("hooks/hooks.json") => {
                Class::Settings
            }
            // People do write a `/readme` command, and a `license` agent.
            (None, Some((kind @ (Kind::Command | Kind::Agent | Kind::Rule), below)))
                if is_markdown(path) && !path.name().contains(char::is_uppercase) =>
            {
                Class::Module(Some(kind), without_extension(below).into())
            }
            _ if !is_module(path) => Class::Other,
            (None, Some((kind, below))) => {
                Class::Module(Some(kind), without_extension(below).into())
            }
            (None, None) => Class::Module(None, without_extension(path.name()).into()),
        }
    }
}

fn is_skill(path: &RelPath) -> bool {
    path.name().eq_ignore_ascii_case("SKILL.md")
}

pub fn is_module(path: &RelPath) -> bool {
    is_markdown(path) && !is_notice(path.name())
}

fn is_markdown(path: &RelPath) -> bool {
    (path.has_extension("md") || path.has_extension("mdc")) && !path.name().starts_with('.')
}

pub fn is_notice(name: &str) -> bool {
    let first = name.split('.').next().unwrap_or_default();
    ["README", "LICENSE", "LICENCE", "COPYING", "CHANGELOG"].iter().any(|notice| {
        first.eq_ignore_ascii_case(notice)
            || first.strip_prefix(notice).is_some_and(|rest| rest.starts_with(['-', '_']))
    })
}

/// Copilot's `.instructions.md`, `.prompt.md` and `.agent.md` each count as one extension.
pub fn without_extension(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    [".instructions", ".prompt", ".agent"]
        .iter()
        .find_map(|second| stem.strip_suffix(second))
        .unwrap_or(stem)
}

impl ModuleFile {
    pub(super) fn in_place(
        entry: Entry,
        implied: Option<Kind>,
        name: String,
        seen_at: &RelPath,
        rank: usize,
    ) -> Self {
        Self {
            entry,
            pack: None,
            base: RelPath::default(),
            implied,
            name,
            files: Vec::new(),
            in_place: Some(SourceInPlace { seen_at: seen_at.clone(), rank }),
        }
    }
}
