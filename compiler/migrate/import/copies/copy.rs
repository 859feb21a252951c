//! One of a client's files, on its way to becoming a module.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::engine::{Margin, SplitFile};
use crate::files::{DraftFile, Fingerprint, Links, RelPath, Tree, TreeEntry};
use crate::migrate::import::kf_key::{add_kf_options, has_kf_key};
use crate::migrate::import::read::read_file;
use crate::migrate::import::survey::ClientSurvey;
use crate::source::discover::ModuleFile;
use crate::source::module::{Kind, may_hold_directives};
use crate::source::native::{Installed, Spot};
use crate::text::yaml::quoted;
use crate::text::{Text, front_matter};

/// One module, and the equal files that it stands for.
pub struct ModuleCopy {
    pub kind: Kind,
    /// Where it goes, from `modules/`.
    pub path: RelPath,
    /// The originals. There is at least one.
    pub homes: Vec<RelPath>,
    /// Where the first original is among its client's places. `None` if only links lead to it.
    pub spot: Option<Spot>,
    /// Without other tools' marked blocks.
    text: Vec<u8>,
    /// A skill's other files, by their paths from its folder.
    skill_files: BTreeMap<String, DraftFile>,
    pub has_foreign_blocks: bool,
    /// Why it is not copied after all, and stays a source in place.
    pub reason_to_stay: Option<String>,
}

/// Where a copy ranks among the versions of its module.
#[derive(Clone, Copy, PartialEq)]
pub enum Precedence {
    Usual,
    /// The first version stays a source in place, and must still be the one that is shared.
    AfterSource,
}

impl ModuleCopy {
    pub fn read(survey: &ClientSurvey<'_>, module: &ModuleFile, installed: &Installed) -> Self {
        let home = &module.entry.path;
        let mut copy = Self {
            kind: module.implied.unwrap_or(Kind::Instructions),
            path: RelPath::default(),
            homes: vec![home.clone()],
            spot: survey.clients.spot(home).filter(|spot| Some(spot.place.kind) == module.implied),
            text: Vec::new(),
            skill_files: BTreeMap::new(),
            has_foreign_blocks: false,
            reason_to_stay: None,
        };
        // The text of one that stays is needed too, to report drift.
        let fault = copy.read_contents(survey.tree, module).err();
        copy.reason_to_stay = copy.obstacle(module, &survey.in_place.links, installed).or(fault);
        copy
    }

    /// Fails with the reason why the contents cannot be copied.
    fn read_contents(&mut self, tree: &Tree, module: &ModuleFile) -> Result<(), String> {
        let read = |entry: &TreeEntry| {
            read_file(tree, entry)
                .map_err(|error| Diagnostic::unreadable(&entry.path, error).message)
        };
        self.text = read(&module.entry)?.bytes;
        let folder = module.entry.path.parent();
        for entry in &module.files {
            let name = entry.path.after(&folder).unwrap_or_default();
            self.skill_files.insert(name.into(), read(entry)?);
        }

        let Ok(text) = str::from_utf8(&self.text) else {
            return Err("it is not UTF-8, and was read as Windows-1252 or UTF-16".into());
        };
        if let Some(marked) = SplitFile::split(text, "", Margin::Before) {
            if marked.own.trim().is_empty() {
                return Err("it holds nothing but another tool's marked block".into());
            }
            self.text = marked.own.into();
            self.has_foreign_blocks = true;
        }
        Ok(())
    }

    /// Why the module cannot be copied, whatever it says.
    fn obstacle(
        &self,
        module: &ModuleFile,
        links: &Links,
        installed: &Installed,
    ) -> Option<String> {
        let home = &module.entry.path;
        let Some(spot) = &self.spot else {
            return Some("the clients reach it only through links".into());
        };
        if let Some(lock) = installed.lock_for(home) {
            return Some(format!("{lock} lists it, so its installer will write it again"));
        }
        if !spot.is_markdown() {
            return Some("it is not Markdown".into());
        }

        // A build can link a skill's whole folder, but not the files in it one by one.
        let is_behind_link =
            |entry: &TreeEntry| links.resolve(&entry.path).as_ref() != Some(&entry.path);
        let is_skill_file_linked =
            self.kind == Kind::Skill && links.names(home).iter().any(|name| links.contains(name));
        if is_skill_file_linked || module.files.iter().any(is_behind_link) {
            return Some("some of its files are linked one by one".into());
        }
        None
    }

    pub fn is_moving(&self) -> bool {
        self.reason_to_stay.is_none()
    }

    /// Takes the copy back. If it stays already, the first reason stands.
    pub fn keep_in_place(&mut self, reason: String) {
        self.reason_to_stay.get_or_insert(reason);
    }

    /// Whether one module can replace the originals of both.
    pub fn can_stand_for(&self, other: &Self) -> bool {
        // A rule's keys mean different things to different clients, even in the same words.
        self.kind != Kind::Rule
            && self.is_moving()
            && other.is_moving()
            && self.text == other.text
            && self.skill_files == other.skill_files
    }

    /// The module's files, by their paths from `modules/`.
    pub fn drafts(&self, precedence: Precedence) -> impl Iterator<Item = (RelPath, DraftFile)> {
        let text = String::from_utf8_lossy(&self.text);
        let homes: Vec<_> = self.homes.iter().map(|home| flow_path(home.as_str())).collect();
        let mut options = match &homes[..] {
            [only] => format!("from: {only}"),
            several => format!("from: [{}]", several.join(", ")),
        };
        if may_hold_directives(&text) {
            options += ", literal: true";
        }
        if precedence == Precedence::AfterSource {
            options += ", order: 1";
        }
        let module = DraftFile::plain(add_kf_options(&text, &options));

        let folder = self.path.parent();
        let others =
            self.skill_files.iter().map(move |(name, file)| (folder.child(name), file.clone()));
        others.chain([(self.path.clone(), module)])
    }

    /// The paths of its files, from `modules/`.
    pub fn draft_paths(&self) -> impl Iterator<Item = RelPath> {
        let others = self.skill_files.keys().map(|name| self.path.parent().child(name));
        others.chain([self.path.clone()])
    }

    /// The files that kfc takes over, each with the hash of the part that the module holds.
    pub fn originals(&self) -> impl Iterator<Item = (RelPath, Fingerprint)> {
        self.homes.iter().flat_map(|home| {
            let others = self
                .skill_files
                .iter()
                .map(|(name, file)| (home.parent().child(name), Fingerprint::of(&file.bytes)));
            others.chain([(home.clone(), Fingerprint::of(&self.text))])
        })
    }

    /// The originals as `sources` would list them: a skill by its folder, the rest by their files.
    pub fn source_paths(&self) -> impl Iterator<Item = RelPath> {
        let is_skill = self.kind == Kind::Skill;
        self.homes.iter().map(move |home| if is_skill { home.parent() } else { home.clone() })
    }

    /// Whether its author wrote it for kfc, with a `kf` key that a build will take out.
    pub fn has_own_kf_key(&self) -> bool {
        has_kf_key(&String::from_utf8_lossy(&self.text))
    }

    /// The text without its front matter.
    pub fn body(&self) -> Text {
        let text = Text::of_file(&self.homes[0], String::from_utf8_lossy(&self.text).into());
        // The trial build reports any fault in the front matter.
        front_matter::parse(&text, &mut Diagnostics::default()).body
    }
}

/// A path as it can stand between braces in front matter. It is quoted unless plainly safe.
fn flow_path(path: &str) -> String {
    let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "./_-".contains(c))
        && path.contains('.')
        && !path.contains("---")
        && !path.starts_with('-');
    if is_plain { path.into() } else { quoted(path) }
}
