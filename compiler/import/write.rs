//! Writes what was harvested into the current project, and hands it the originals.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::merge::{Drift, merge};
use super::{File, Found, Harvest, Left};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::emit::yaml;
use crate::engine::manifest::{FileRecord, Manifest};
use crate::engine::{back_up, claim, lock_project};
use crate::files::atomic::{self, Mode};
use crate::files::encoding::encode_like;
use crate::files::{Fingerprint, RelPath, Tree};
use crate::source::config::{self, Config};
use crate::source::discover::{MODULES, is_notice};
use crate::source::module::{GLOB_KEYS, Kind, slug};
use crate::source::project::Project;
use crate::source::settings::Keys;
use crate::source::starter;
use crate::source::text::Text;
use crate::source::yaml::{Node, parse};

#[derive(Serialize)]
pub struct Imported {
    pub modules: usize,
    pub targets: Vec<String>,
    pub written: Vec<RelPath>,
    /// The originals that the next build may replace or remove.
    pub owned: Vec<RelPath>,
    pub drift: Vec<Drift>,
    pub not_carried: Vec<Left>,
}

/// `here` is in the project to import into, or is the folder in which to start one.
pub fn import(source: &Path, here: &Path, dry_run: bool) -> Result<Imported, Diagnostics> {
    let mut harvest = Harvest::of(source)?;
    if harvest.modules.is_empty() && harvest.config.is_empty() {
        let error =
            rules::MISSING_FILE.says(format!("there is nothing to import in {}", source.display()));
        let hint = match harvest.left.first() {
            Some(Left { path, reason }) => format!("{path}: {reason}"),
            None => "name the folder that holds CLAUDE.md, AGENTS.md, .claude/, .cursor/, a plugin or the like".into(),
        };
        return Err(error.hint(hint).into());
    }
    let dir = Project::find(here).unwrap_or_else(|_| here.to_owned());
    let tree = Tree::new(&dir).map_err(|error| Diagnostic::io("open", dir.display(), error))?;
    let existing = existing_config(&tree)?;
    let root = existing
        .as_ref()
        .map_or_else(|| starter::free_root(&dir), |config| config.root.value.clone());
    harvest.targets.extend(harvest.targets.is_empty().then_some(starter::DEFAULT_TARGET));
    let found_targets: Vec<&'static str> = harvest.targets.iter().copied().collect();
    let targets: Vec<String> = match &existing {
        Some(config) => config.targets.keys().map(|name| name.value.clone()).collect(),
        None => found_targets.iter().map(|&name| name.into()).collect(),
    };

    for missing in
        found_targets.iter().filter(|found| targets.iter().all(|target| target != *found))
    {
        if harvest.originals.iter().any(|(.., tool)| tool == missing) {
            let reason = format!(
                "`targets` lacks {missing}, so its files stay yours; once you add it, `kfc build --force` replaces them"
            );
            harvest.leave(&RelPath::fixed(config::FILE), reason);
        }
    }

    let (modules, drift) = merge(std::mem::take(&mut harvest.modules), &found_targets);
    let mut files: BTreeMap<RelPath, File> = std::mem::take(&mut harvest.files)
        .into_iter()
        .map(|(path, file)| (root.join(&path), file))
        .collect();
    let has_guards = harvest.config.contains_key("hooks")
        || harvest.config.contains_key("permissions")
        || modules.iter().any(|found| {
            found
                .parts()
                .0
                .keys()
                .any(|key| key.to_lowercase().ends_with("tools") || key == "hooks")
        });
    let count = modules.len();
    files.extend(modules.into_iter().flat_map(|found| module_files(found, &root.child(MODULES))));
    if files.is_empty() && !tree.exists(&root) {
        // Only settings were found. The folder of sources must still exist, in a clone too.
        let empty = File { bytes: Vec::new(), executable: false };
        files.insert(root.child(MODULES).child(".gitkeep"), empty);
    }
    files.retain(|path, file| fs::read(path.under(&dir)).ok().as_ref() != Some(&file.bytes));
    let in_the_way = files.keys().filter(|path| tree.exists(path)).map(|path| {
        rules::NOT_OWNED
            .says(format!("{path} exists, and differs from what would be imported"))
            .at(&Span::whole(path))
            .hint("move it aside, and import again")
    });
    let errors: Diagnostics = in_the_way.collect();
    if errors.has_errors() {
        return Err(errors);
    }
    let text = config_text(&mut harvest, &tree, &root, &targets, has_guards && targets.len() > 1)?;
    let config = RelPath::fixed(config::FILE);
    files.extend(text.map(|text| {
        let bytes = encode_like(&fs::read(config.under(&dir)).unwrap_or_default(), &text);
        (config, File { bytes, executable: false })
    }));

    let claimed = if harvest.tree.root() == tree.root() {
        originals(&harvest, &targets)
    } else {
        Manifest::default()
    };
    let owned: Vec<RelPath> = claimed.files.iter().map(|record| record.path.clone()).collect();
    if !dry_run {
        let _lock = lock_project(tree.root())?;
        for (path, file) in &files {
            let on_disk =
                tree.writable(path).map_err(|error| Diagnostic::unreadable(path, error))?;
            let mode = match file.executable {
                _ if on_disk.exists() => Mode::Kept,
                true => Mode::Executable,
                false => Mode::Plain,
            };
            atomic::write(&on_disk, &file.bytes, mode)
                .map_err(|error| Diagnostic::io("write", path, error))?;
        }
        back_up(tree.root(), &owned)?;
        claim(tree.root(), claimed)?;
    }
    Ok(Imported {
        modules: count,
        targets,
        written: files.into_keys().collect(),
        owned,
        drift,
        not_carried: harvest.left,
    })
}

fn existing_config(tree: &Tree) -> Result<Option<Config>, Diagnostics> {
    if !tree.exists(&RelPath::fixed(config::FILE)) {
        return Ok(None);
    }
    let mut diagnostics = Diagnostics::default();
    let config = Config::load(tree, None, &mut diagnostics).filter(|_| !diagnostics.has_errors());
    config.map(Some).ok_or_else(|| {
        let error = rules::NOT_OWNED.says(
            "the kf.yaml here is not one that kfc can read, and an import changes no original",
        );
        error
            .hint("run `kfc import PATH` from an empty folder, or mend what `kfc check` reports")
            .into()
    })
}

fn module_files(mut found: Found, modules: &RelPath) -> Vec<(RelPath, File)> {
    let (keys, mut options) = (found.parts().0, std::mem::take(&mut found.options));
    let own_name = found.name.rsplit('/').next().unwrap_or_default().to_owned();
    let is_called_by_name = matches!(found.kind, Kind::Skill | Kind::Agent);
    if is_called_by_name
        && slug(keys.get("name").and_then(Json::as_str).unwrap_or(&own_name)) != own_name
    {
        options.insert("file".into(), json!(own_name));
    }
    let is_implied = !GLOB_KEYS.iter().chain(&["alwaysApply"]).any(|key| keys.contains_key(*key));
    if found.kind == Kind::Reference || (found.kind == Kind::Instructions && !is_implied) {
        options.insert("kind".into(), json!(found.kind));
    }
    if !options.is_empty() {
        found.edit(|keys, _| {
            let mut own = keys.get("kf").and_then(Json::as_object).cloned().unwrap_or_default();
            own.extend(options);
            keys.insert("kf".into(), own.into());
        });
    }
    // Under its own name it would be taken for a notice about the modules, and not for one.
    match found.kind {
        _ if !is_notice(&own_name) => {}
        Kind::Skill => {}
        Kind::Rule | Kind::Agent | Kind::Command => found.name = found.name.to_lowercase(),
        _ => found.name = found.name.to_lowercase() + "-notes",
    }
    let (name, group) = (&found.name, modules.child(&found.group));
    let extension = if found.origin.has_extension("mdc") { "mdc" } else { "md" };
    let path = group.child(&match found.kind {
        Kind::Skill => format!("skills/{name}/SKILL.md"),
        Kind::Rule | Kind::Agent | Kind::Command | Kind::Doc => {
            format!("{}s/{name}.{extension}", found.kind)
        }
        _ => format!("{name}.md"),
    });
    let others = found.files.into_iter().map(|(name, file)| (path.parent().child(&name), file));
    others.chain([(path.clone(), File { bytes: found.text.into(), executable: false })]).collect()
}

/// A new kf.yaml, or the old one with the keys that it lacks added below. `None` if there is no change.
fn config_text(
    harvest: &mut Harvest,
    tree: &Tree,
    root: &RelPath,
    targets: &[String],
    relaxes_guards: bool,
) -> Result<Option<String>> {
    let file = RelPath::fixed(config::FILE);
    let old = Text::read(tree, &file, &mut Diagnostics::default())
        .ok()
        .map(|text| text.as_str().to_owned());
    let name = harvest.config.get("name").and_then(Json::as_str).map(String::from);
    let mut text = old.clone().unwrap_or_else(|| {
        starter::config(
            &name.unwrap_or_else(|| {
                tree.root().file_name().unwrap_or_default().to_string_lossy().into()
            }),
            root,
            &[],
            targets,
        )
    });
    let has = |text: &str, key: &str| {
        text.lines().any(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
    };
    if relaxes_guards && !has(&text, "lints") {
        text += "# Not every client can enforce every restriction, nor could it before. Each build says which.\nlints: {lost-guard: warn}\n";
    }
    let (new, taken): (Keys, Keys) =
        harvest.config.clone().into_iter().partition(|(key, _)| !has(&text, key));
    for key in taken.keys().filter(|key| ["mcp", "hooks", "permissions"].contains(&key.as_str())) {
        harvest.leave(
            &file,
            format!("it has `{key}` already, so those that were found stay yours where they are"),
        );
        harvest.original_entries.retain(|record| !record.slot.at[0].starts_with(key.as_str()));
    }
    text += yaml::document(Node::from_json(new.into(), &Span::default()).pairs()).as_str();
    if parse(&Text::of_file(&file, text.clone())).is_err() {
        let error =
            rules::NOT_OWNED.says("kfc cannot add keys to this kf.yaml").at(&Span::whole(&file));
        return Err(
            error.hint("start each of its top-level keys on a line of its own, without braces")
        );
    }
    Ok((Some(&text) != old.as_ref()).then_some(text))
}

/// Only a configured target's files are taken over, or the next build would remove the rest.
fn originals(harvest: &Harvest, targets: &[String]) -> Manifest {
    let files =
        harvest.originals.iter().filter(|(.., tool)| targets.iter().any(|target| target == tool));
    let record = |(path, fingerprint, tool): &(RelPath, Fingerprint, &str)| {
        FileRecord::of(path, fingerprint.portable, tool)
    };
    let entries =
        harvest.original_entries.iter().filter(|record| targets.contains(&record.targets[0]));
    Manifest {
        files: files.map(record).collect(),
        entries: entries.cloned().collect(),
        ..Manifest::default()
    }
}
