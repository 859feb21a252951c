//! Sorts the files under `modules/` into modules, skills' files and files to ship unchanged.

use foldhash::{HashMap, HashSet};

use super::kind::Kind;
use super::pack::{self, PackId};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::{RelPath, Tree, TreeEntry};

pub const MODULES: &str = "modules";
/// The folder of one person's modules, which are not committed.
pub const LOCAL: &str = "local";
pub const SKILL_FILE: &str = "SKILL.md";
pub const WIKI: &str = "wiki";
/// The folder in the wiki that holds checks, and not entries.
pub const VALIDATION: &str = "validation";

/// The source files of a project, found by their paths alone. None has been read yet.
#[derive(Default)]
pub struct Inventory {
    pub modules: Vec<ModuleFile>,
    pub shipped: Vec<Shipped>,
}

/// A module's file, with what its location says about it.
pub struct ModuleFile {
    pub entry: TreeEntry,
    pub pack: Option<PackId>,
    /// The folder that it was found under, such as `modules/` or its pack's.
    pub base: RelPath,
    /// The kind that its location implies.
    pub implied: Option<Kind>,
    /// The name that its location implies.
    pub name: String,
    /// For a skill, the other files in its folder.
    pub files: Vec<TreeEntry>,
    /// Present if it is listed under `sources` in kf.yaml.
    pub in_place: Option<SourceInPlace>,
    /// It is someone else's skill, and so may not steer the build.
    pub is_third_party: bool,
    /// It is in the personal layer, and so may reach no file that the team shares.
    pub is_personal: bool,
}

/// How a module under `sources` was found.
pub struct SourceInPlace {
    /// The path at which its client finds it, which may be a link to it.
    pub seen_at: RelPath,
    /// The position, in `sources`, of the item that led to it.
    pub rank: usize,
}

/// A file under `files/`, which is copied to the output unchanged.
pub struct Shipped {
    pub entry: TreeEntry,
    pub pack: Option<PackId>,
    /// Its path in the output folder.
    pub lands: RelPath,
}

impl ModuleFile {
    /// A module of the project's own, with no other files.
    pub fn new(entry: TreeEntry, base: &RelPath, implied: Option<Kind>, name: String) -> Self {
        let base = base.clone();
        Self {
            entry,
            pack: None,
            base,
            implied,
            name,
            files: Vec::new(),
            in_place: None,
            is_third_party: false,
            is_personal: false,
        }
    }
}

impl Inventory {
    /// Adds the files found under `base`, except those of the packs within it.
    pub fn add(
        &mut self,
        base: &RelPath,
        pack: Option<PackId>,
        entries: Vec<TreeEntry>,
        diagnostics: &mut Diagnostics,
    ) {
        let classifier = FileClassifier::new(base, &entries);
        let first_new = self.modules.len();
        let mut skill_files: HashMap<RelPath, Vec<TreeEntry>> = HashMap::default();
        for entry in entries {
            if is_skill(&entry.path) && entry.path.parent() == *base {
                diagnostics.push(skill_without_folder(&entry.path, base));
            }
            match classifier.classify(&entry.path) {
                FileClass::Module { kind, name } => {
                    let name = name.to_owned();
                    let module = ModuleFile::new(entry, base, kind, name);
                    self.modules.push(ModuleFile { pack, ..module });
                }
                FileClass::SkillFile { folder } => {
                    skill_files.entry(folder).or_default().push(entry);
                }
                FileClass::Shipped { lands } => self.shipped.push(Shipped { entry, pack, lands }),
                FileClass::Settings => diagnostics.push(stray_settings(&entry.path)),
                FileClass::Ignored => {}
            }
        }

        if skill_files.is_empty() {
            return;
        }
        for module in &mut self.modules[first_new..] {
            if is_skill(&module.entry.path)
                && let Some(files) = skill_files.remove(&module.entry.path.parent())
            {
                module.files = files;
            }
        }
    }

    /// All of `entries` belong to the skill in `folder`, even another skill or a pack.yaml.
    pub fn add_third_party_skill(
        &mut self,
        folder: &RelPath,
        pack: PackId,
        mut entries: Vec<TreeEntry>,
    ) {
        // Locating the pack has reported a skill that lacks its file.
        let Some(position) = entries.iter().position(|it| it.path == folder.child(SKILL_FILE))
        else {
            return;
        };
        let name = folder.name().trim_start_matches('@').into();
        let module =
            ModuleFile::new(entries.remove(position), &folder.parent(), Some(Kind::Skill), name);
        self.modules.push(ModuleFile {
            pack: Some(pack),
            files: entries,
            is_third_party: true,
            ..module
        });
    }

    pub fn add_wiki(&mut self, base: &RelPath, entries: Vec<TreeEntry>) {
        for entry in entries {
            let inside = entry.path.after(base).unwrap_or_default();
            let is_check = inside.split('/').next() == Some(VALIDATION);
            let is_hidden = inside.split('/').any(|part| part.starts_with('.'));
            if is_module(&entry.path) && !is_check && !is_hidden {
                let name = without_extension(inside).into();
                self.modules.push(ModuleFile::new(entry, base, Some(Kind::Wiki), name));
            }
        }
    }

    /// Drops the files that git ignores in a tracked skill, such as `.env` or `node_modules/`.
    pub fn leave_out_ignored(&mut self, tree: &Tree) {
        for skill in self.modules.iter_mut().filter(|module| !module.files.is_empty()) {
            let path = &skill.entry.path;
            if !tree.is_mounted(path) && !tree.ignored.file(path) {
                skill.files.retain(|entry| !tree.ignored.file(&entry.path));
            }
        }
    }
}

fn skill_without_folder(path: &RelPath, base: &RelPath) -> Diagnostic {
    rules::INVALID_VALUE
        .says(format!("{path} has no folder of its own"))
        .at(&Span::whole(path))
        .hint(format!("move it, with the skill's other files, into {base}/NAME/"))
}

fn stray_settings(path: &RelPath) -> Diagnostic {
    rules::STRAY_SETTINGS
        .says(format!("{path} is not a module, and is not built"))
        .at(&Span::whole(path))
        .hint("move its content under `hooks` or `mcp` in kf.yaml")
}

#[derive(Debug, PartialEq)]
enum FileClass<'p> {
    Module {
        kind: Option<Kind>,
        name: &'p str,
    },
    /// It belongs to the skill in `folder`.
    SkillFile {
        folder: RelPath,
    },
    Shipped {
        lands: RelPath,
    },
    /// A client's settings file, which has no effect here.
    Settings,
    Ignored,
}

/// A folder such as `commands/`, which gives the modules in it their kind.
struct KindFolder<'p> {
    kind: Kind,
    /// The path from that folder to the file.
    below: &'p str,
}

/// Knows the folders that change what the files in them are. Each is relative to `base`.
struct FileClassifier<'b> {
    base: &'b RelPath,
    skills: HashSet<String>,
    packs: HashSet<String>,
    plugins: HashSet<String>,
}

impl<'b> FileClassifier<'b> {
    fn new(base: &'b RelPath, entries: &[TreeEntry]) -> Self {
        let mut classifier = Self::empty(base);
        for entry in entries {
            classifier.learn_from(&entry.path);
        }
        classifier
    }

    fn empty(base: &'b RelPath) -> Self {
        let none = HashSet::default;
        Self { base, skills: none(), packs: none(), plugins: none() }
    }

    /// Records the folder of `path`, if that file marks it as a skill, a pack or a plugin.
    fn learn_from(&mut self, path: &RelPath) {
        let inside = path.after(self.base);
        let Some((folder, name)) = inside.and_then(|inside| inside.rsplit_once('/')) else {
            return;
        };
        if is_skill(path) {
            self.skills.insert(folder.into());
        } else if name == pack::FILE {
            self.packs.insert(folder.into());
        } else if name == "plugin.json"
            && let Some(plugin) = folder.strip_suffix("/.claude-plugin")
        {
            self.plugins.insert(plugin.into());
        }
    }

    fn classify<'p>(&self, path: &'p RelPath) -> FileClass<'p> {
        let inside = path.after(self.base).unwrap_or_default();
        let mut kind_folder = None;
        let mut skill = None;
        // The outermost folder with a meaning decides, so `commands/docs/x.md` is a command.
        for (end, _) in inside.match_indices('/') {
            let folder = &inside[..end];
            let below = &inside[end + 1..];
            let name = folder.rsplit('/').next().unwrap_or(folder);
            if self.skills.contains(folder) {
                skill = Some(folder);
            } else if skill.is_some() {
                // Within a skill, only another skill has a meaning.
            } else if self.packs.contains(folder) || name.starts_with('.') {
                return FileClass::Ignored;
            } else if self.plugins.contains(folder) {
                // A plugin has its own `commands/` and `agents/`, wherever it stands.
                kind_folder = None;
            } else if kind_folder.is_none() && name == "files" {
                return FileClass::Shipped { lands: RelPath::default().child(below) };
            } else if kind_folder.is_none() {
                kind_folder = Kind::of_folder(name).map(|kind| KindFolder { kind, below });
            }
        }

        if is_skill(path) {
            let name = path.parts().nth_back(1).unwrap_or(MODULES);
            return FileClass::Module { kind: Some(Kind::Skill), name };
        }
        if let Some(folder) = skill {
            return FileClass::SkillFile { folder: self.base.child(folder) };
        }
        if path.name() == ".mcp.json" || inside.ends_with("hooks/hooks.json") {
            return FileClass::Settings;
        }
        match kind_folder {
            Some(KindFolder { kind, below }) if is_module_of_kind(path, kind) => {
                FileClass::Module { kind: Some(kind), name: without_extension(below) }
            }
            None if is_module(path) => {
                FileClass::Module { kind: None, name: without_extension(path.name()) }
            }
            _ => FileClass::Ignored,
        }
    }
}

fn is_skill(path: &RelPath) -> bool {
    path.name().eq_ignore_ascii_case(SKILL_FILE)
}

/// Whether a file is Markdown, and not a notice such as a README.
pub fn is_module(path: &RelPath) -> bool {
    is_markdown(path) && !is_notice(path.name())
}

/// People do write a `/readme` command and a `license` agent. In lower case, those are modules.
fn is_module_of_kind(path: &RelPath, kind: Kind) -> bool {
    let may_be_named_like_notice = matches!(kind, Kind::Command | Kind::Agent | Kind::Rule)
        && !path.name().contains(char::is_uppercase);
    if may_be_named_like_notice { is_markdown(path) } else { is_module(path) }
}

fn is_markdown(path: &RelPath) -> bool {
    (path.has_extension("md") || path.has_extension("mdc")) && !path.name().starts_with('.')
}

/// Whether a file with this name is about its folder, as `README.md` and `LICENSE-MIT` are.
pub fn is_notice(name: &str) -> bool {
    const NOTICES: [&str; 5] = ["README", "LICENSE", "LICENCE", "COPYING", "CHANGELOG"];
    let stem = name.split_once('.').map_or(name, |(stem, _)| stem);
    NOTICES.iter().any(|notice| {
        stem.eq_ignore_ascii_case(notice)
            || stem.strip_prefix(notice).is_some_and(|rest| rest.starts_with(['-', '_']))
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Classifies `path` in a `modules/` that also has a skill and a pack in it.
    #[track_caller]
    fn check(path: &str, expected: FileClass<'_>) {
        let base = RelPath::fixed(MODULES);
        let mut classifier = FileClassifier::empty(&base);
        classifier.learn_from(&base.child("deploy/SKILL.md"));
        classifier.learn_from(&base.child("team/pack.yaml"));
        assert_eq!(classifier.classify(&base.child(path)), expected);
    }

    #[test]
    fn the_outermost_folder_with_a_meaning_gives_the_kind() {
        check("notes/style.md", FileClass::Module { kind: None, name: "style" });
        check(
            "commands/docs/x.md",
            FileClass::Module { kind: Some(Kind::Command), name: "docs/x" },
        );
        check("files/rules/x.md", FileClass::Shipped { lands: RelPath::fixed("rules/x.md") });
    }

    #[test]
    fn everything_in_a_skills_folder_belongs_to_the_skill() {
        check("deploy/SKILL.md", FileClass::Module { kind: Some(Kind::Skill), name: "deploy" });
        let folder = RelPath::fixed("modules/deploy");
        check("deploy/agents/x.md", FileClass::SkillFile { folder });
    }

    #[test]
    fn packs_hidden_folders_and_notices_are_passed_over() {
        check("team/style.md", FileClass::Ignored);
        check(".drafts/style.md", FileClass::Ignored);
        check("commands/README.md", FileClass::Ignored);
        check(
            "commands/readme.md",
            FileClass::Module { kind: Some(Kind::Command), name: "readme" },
        );
    }
}
