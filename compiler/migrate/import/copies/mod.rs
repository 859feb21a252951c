//! Makes modules of the clients' own files. Each remembers where it came from, and goes back there.

use std::collections::BTreeMap;

use foldhash::HashSet;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::kf_key::{add_kf_options, has_kf_key};
use super::survey::ClientSurvey;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::engine::{Margin, Marked};
use crate::files::{File, Fingerprint, RelPath};
use crate::source::discover::{ModuleFile, is_notice};
use crate::source::module::{Kind, may_hold_directives};
use crate::source::native::{Installed, Spot};
use crate::text::front_matter;
use crate::text::limits::FILE_BYTES;
use crate::text::yaml::quoted;
use crate::text::{Text, slug};

/// One module, and the equal files that it stands for.
pub struct ModuleCopy {
    pub kind: Kind,
    /// Where it goes, from `modules/`.
    pub path: RelPath,
    pub homes: Vec<RelPath>,
    /// Without other tools' blocks.
    text: Vec<u8>,
    /// A skill's other files, from its folder.
    files: BTreeMap<String, File>,
    /// The copies of one name have one number, and the first of them is the one to share.
    pub rivals: usize,
    pub has_blocks: bool,
    /// Why it is not copied after all.
    pub stays: Option<String>,
}

/// Copies of one thing that differ.
#[derive(Serialize)]
pub struct Drift {
    pub copies: Vec<RelPath>,
    /// From the first to the second.
    pub diff: String,
}

/// In the order of `survey.modules`, with equal ones merged.
pub fn copies(survey: &ClientSurvey<'_>, installed: &Installed) -> (Vec<ModuleCopy>, Vec<Drift>) {
    let read: Vec<_> =
        survey.modules.par_iter().map(|module| read(survey, module, installed)).collect();
    let mut by_name: IndexMap<_, Vec<(ModuleCopy, Option<Spot>)>> = IndexMap::new();
    for (copy, spot) in read {
        let name = spot.as_ref().map(|spot| (spot.scope.clone(), slug(&spot.name)));
        let rivals = by_name.entry((copy.kind, name)).or_default();
        // A rule's keys mean different things to different clients, even in the same words.
        let is_equal = |(other, _): &&mut (ModuleCopy, _)| {
            let are_copied = other.stays.is_none() && copy.stays.is_none();
            are_copied
                && copy.kind != Kind::Rule
                && other.text == copy.text
                && other.files == copy.files
        };
        match rivals.iter_mut().find(is_equal) {
            Some((equal, _)) => equal.homes.extend(copy.homes),
            None => rivals.push((copy, spot)),
        }
    }
    let (mut copies, mut drifts, mut taken) = (Vec::new(), Vec::new(), HashSet::default());
    for (number, rivals) in by_name.into_values().enumerate() {
        drifts.extend(drift(&rivals));
        for (index, (mut copy, spot)) in rivals.into_iter().enumerate() {
            copy.rivals = number;
            if let Some(spot) = spot {
                copy.path = free_path(&spot, &copy.homes[0], index > 0, &mut taken);
            }
            copies.push(copy);
        }
    }
    (copies, drifts)
}

fn read(
    survey: &ClientSurvey<'_>,
    module: &ModuleFile,
    installed: &Installed,
) -> (ModuleCopy, Option<Spot>) {
    let home = &module.entry.path;
    let spot = survey.clients.spot(home).filter(|spot| Some(spot.place.kind) == module.implied);
    let mut copy = ModuleCopy {
        kind: module.implied.unwrap_or(Kind::Instructions),
        path: RelPath::default(),
        homes: vec![home.clone()],
        text: Vec::new(),
        files: BTreeMap::new(),
        rivals: 0,
        has_blocks: false,
        stays: None,
    };
    let fault = copy.fill(survey, module).err();
    let links = &survey.in_place.links;
    let mut own_files = module.files.iter().map(|entry| &entry.path);
    let is_linked_into = |name: &RelPath| copy.kind == Kind::Skill && links.contains(name);
    copy.stays = match (&spot, installed.lock_for(home)) {
        (None, _) => Some("links lead to it from the clients' own places".into()),
        (_, Some(lock)) => Some(format!("{lock} lists it, so it is that installer's")),
        (Some(spot), _) if !spot.is_markdown() => Some("it is not Markdown".into()),
        _ if own_files.any(|path| links.resolve(path).as_ref() != Some(path))
            || links.names(home).iter().any(is_linked_into) =>
        {
            Some("single files of it are linked".into())
        }
        _ => fault,
    };
    (copy, spot)
}

impl ModuleCopy {
    /// Fails with the reason why it cannot be copied.
    fn fill(&mut self, survey: &ClientSurvey<'_>, module: &ModuleFile) -> Result<(), String> {
        let read = |entry| {
            let bytes = survey.tree.read(entry, FILE_BYTES);
            bytes.map_err(|error| Diagnostic::unreadable(&entry.path, error).message)
        };
        self.text = read(&module.entry)?;
        for entry in &module.files {
            let name = entry.path.after(&module.entry.path.parent()).unwrap_or_default();
            let executable = entry.stamp.is_some_and(|stamp| stamp.executable);
            self.files.insert(name.into(), File { bytes: read(entry)?, executable });
        }
        let Ok(text) = str::from_utf8(&self.text) else {
            return Err("it is not UTF-8, and was read as Windows-1252 or UTF-16".into());
        };
        if let Some(marked) = Marked::split(text, "", Margin::Before) {
            if marked.own.trim().is_empty() {
                return Err("all of it is another tool's block".into());
            }
            (self.text, self.has_blocks) = (marked.own.into(), true);
        }
        Ok(())
    }

    /// The module's files, by their paths from `modules/`. With `is_second`, another of its name comes first.
    pub fn drafts(&self, is_second: bool) -> impl Iterator<Item = (RelPath, File)> {
        let text = String::from_utf8_lossy(&self.text);
        let homes: Vec<_> = self.homes.iter().map(|home| in_flow(home.as_str())).collect();
        let mut options = match &homes[..] {
            [only] => format!("from: {only}"),
            several => format!("from: [{}]", several.join(", ")),
        };
        if may_hold_directives(&text) {
            options += ", literal: true";
        }
        if is_second {
            options += ", order: 1";
        }
        let files =
            self.files.iter().map(|(name, file)| (self.path.parent().child(name), file.clone()));
        files.chain([(self.path.clone(), File::plain(add_kf_options(&text, &options)))])
    }

    /// The paths of its files, from `modules/`.
    pub fn paths(&self) -> impl Iterator<Item = RelPath> {
        self.files.keys().map(|name| self.path.parent().child(name)).chain([self.path.clone()])
    }

    /// The files that kfc takes over, each with the hash of its own part in it.
    pub fn originals(&self) -> impl Iterator<Item = (RelPath, Fingerprint)> {
        self.homes.iter().flat_map(|home| {
            let files = self.files.iter();
            let files =
                files.map(|(name, file)| (home.parent().child(name), Fingerprint::of(&file.bytes)));
            files.chain([(home.clone(), Fingerprint::of(&self.text))])
        })
    }

    /// Whether its author has already written it as a module, whose `kf` key is never emitted.
    pub fn has_options(&self) -> bool {
        has_kf_key(&String::from_utf8_lossy(&self.text))
    }

    /// What `sources` would call it.
    pub fn extents(&self) -> impl Iterator<Item = RelPath> {
        self.homes
            .iter()
            .map(|home| if self.kind == Kind::Skill { home.parent() } else { home.clone() })
    }

    fn body(&self) -> Text {
        let text = Text::of_file(&self.homes[0], String::from_utf8_lossy(&self.text).into());
        front_matter::split(&text, &mut Diagnostics::default()).1
    }
}

/// A path as it can stand between braces.
fn in_flow(path: &str) -> String {
    let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "./_-".contains(c));
    if is_plain && path.contains('.') && !path.contains("---") && !path.starts_with('-') {
        path.into()
    } else {
        quoted(path)
    }
}

/// The first of a name goes at the top, and the others in a folder for their client.
fn free_path(spot: &Spot, home: &RelPath, is_later: bool, taken: &mut HashSet<String>) -> RelPath {
    let client = spot.binding.import.target.as_ref().unwrap_or(&spot.binding.name);
    let folder = RelPath::default().child(if is_later { client } else { "" });
    let mut name = if spot.scope.is_root() { spot.name.clone() } else { slug(spot.scope.as_str()) };
    // Under its own name it would be taken for a notice about the modules, and not for one.
    if is_notice(name.rsplit('/').next().unwrap_or_default()) && spot.place.kind != Kind::Skill {
        name =
            name.to_lowercase() + if spot.place.kind == Kind::Instructions { "-notes" } else { "" };
    }
    let extension = if home.has_extension("mdc") { "mdc" } else { "md" };
    loop {
        let path = folder.child(&match spot.place.kind {
            Kind::Skill => format!("skills/{name}/SKILL.md"),
            Kind::Instructions => format!("{name}.md"),
            kind => format!("{kind}s/{name}.{extension}"),
        });
        if taken.insert(path.as_str().to_lowercase()) {
            return path;
        }
        name += "-2";
    }
}

/// A stub that imports its rival is that text and perhaps more, and has not drifted from it.
fn drift(rivals: &[(ModuleCopy, Option<Spot>)]) -> Option<Drift> {
    let [(first, Some(_)), others @ ..] = rivals else { return None };
    if others.is_empty() {
        return None;
    }
    let body = first.body();
    let imports = |text: &Text, copy: &ModuleCopy| {
        copy.homes.iter().any(|home| {
            ["@", "@./"].iter().any(|sign| text.as_str().contains(&format!("{sign}{home}")))
        })
    };
    let (second, other) =
        others.iter().map(|(copy, _)| (copy, copy.body())).find(|(copy, other)| {
            other.as_str() != body.as_str() && !imports(other, first) && !imports(&body, copy)
        })?;
    let diff = similar::TextDiff::from_lines(body.as_str(), other.as_str());
    Some(Drift {
        copies: rivals.iter().map(|(copy, _)| copy.homes[0].clone()).collect(),
        diff: diff
            .unified_diff()
            .header(first.homes[0].as_str(), second.homes[0].as_str())
            .to_string(),
    })
}
