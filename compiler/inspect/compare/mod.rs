//! Compares what the sources compile to with another commit's, or with a folder kept by hand.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::Serialize;

use super::diff::{FileDiff, between, of_plans};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::{Access, Action, Folder, Session, SettingsText, manifest};
use crate::files::{Fingerprint, RelPath, Tree};
use crate::process::git;
use crate::source::config;
use crate::source::target::Request;
use crate::text::limits::FILE_BYTES;
use crate::text::markdown::headings;

/// One emitted file. A settings file holds only kfc's entries.
#[derive(Default)]
struct Emitted {
    bytes: Vec<u8>,
    sources: Vec<RelPath>,
    targets: Vec<String>,
    is_settings: bool,
}

#[derive(Serialize)]
pub struct Compared {
    /// Its `sources` are those that changed.
    #[serde(flatten)]
    pub file: FileDiff,
    /// This and the next are known only where the sources were compiled for the comparison.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// It holds hooks, permissions or servers.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_settings: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<Section>,
}

#[derive(Serialize)]
pub struct Section {
    pub heading: String,
    pub state: Presence,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Presence {
    OnlyInVariant,
    OnlyInSources,
    Differs,
}

impl std::fmt::Display for Presence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::OnlyInVariant => "only in the variant",
            Self::OnlyInSources => "only in the sources",
            Self::Differs => "differs",
        })
    }
}

/// By the path that `name` gives each file.
fn emitted(
    session: &Session,
    name: impl Fn(&Folder, &RelPath) -> String,
) -> Result<BTreeMap<String, Emitted>, Diagnostics> {
    let build = session.compile();
    build.diagnostics().or_errors()?;
    let mut files = BTreeMap::new();
    for compilation in &build.compilations {
        let site = &compilation.site;
        let wanted = site.matching(|target| target.wanted);
        for artifact in
            compilation.artifacts.iter().filter(|artifact| !(artifact.targets & wanted).is_empty())
        {
            let is_settings = site
                .targets
                .iter()
                .any(|target| target.binding.settings_files().any(|file| *file == artifact.path));
            let file = Emitted {
                bytes: compilation.bytes(artifact)?.into(),
                sources: artifact.all_sources(),
                targets: site.names(artifact.targets),
                is_settings,
            };
            files.insert(name(&site.folder, &artifact.path), file);
        }
        for (path, SettingsText { text, targets }) in compilation.settings_alone(wanted) {
            let sources = compilation
                .entries
                .iter()
                .filter(|wanted| wanted.entry.file == path)
                .map(|wanted| wanted.entry.span.file.clone());
            let sources = sources.collect::<BTreeSet<_>>().into_iter().collect();
            files.insert(
                name(&site.folder, &path),
                Emitted {
                    bytes: text.into(),
                    sources,
                    targets: site.names(targets),
                    is_settings: true,
                },
            );
        }
    }
    Ok(files)
}

fn differences(
    old: &BTreeMap<String, Emitted>,
    new: &BTreeMap<String, Emitted>,
    has_changed: impl Fn(&RelPath) -> bool,
) -> Vec<Compared> {
    let nothing = Emitted::default();
    let compare = |path: &String| {
        let (before, after) = (old.get(path), new.get(path));
        let action = if before.is_none() {
            Action::Create
        } else if after.is_none() {
            Action::Remove
        } else {
            Action::Update
        };
        let (before, after) = (before.unwrap_or(&nothing), after.unwrap_or(&nothing));
        if action == Action::Update
            && Fingerprint::of(&before.bytes).portable == Fingerprint::of(&after.bytes).portable
        {
            return None;
        }
        let sources: BTreeSet<_> = before
            .sources
            .iter()
            .chain(&after.sources)
            .filter(|source| has_changed(source))
            .cloned()
            .collect();
        let file = FileDiff {
            sources: sources.into_iter().collect(),
            ..between(path.clone(), action, &before.bytes, &after.bytes)
        };
        let known = if action == Action::Remove { before } else { after };
        Some(Compared {
            file,
            targets: known.targets.clone(),
            is_settings: known.is_settings,
            sections: Vec::new(),
        })
    };
    old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(compare).collect()
}

/// With the output on disk, or the golden output. Also gives what would stop a build.
pub fn with_output(
    session: &Session,
    golden: bool,
) -> Result<(Vec<Compared>, Diagnostics), Diagnostics> {
    let build = session.compile();
    let (plans, diagnostics) = build.plan();
    diagnostics.or_errors()?;
    let plain =
        |file| Compared { file, targets: Vec::new(), is_settings: false, sections: Vec::new() };
    let obstacles = plans.iter().filter(|_| !golden).flat_map(|plan| plan.obstacles.clone());
    Ok((of_plans(&build, &plans, !golden)?.into_iter().map(plain).collect(), obstacles.collect()))
}

/// Both sides are compiled, so no output has to be committed.
pub fn with_commit(
    session: &Session,
    request: &Request,
    revision: &str,
) -> Result<Vec<Compared>, Diagnostics> {
    let (tree, config) = (&session.project.tree, RelPath::fixed(config::FILE));
    let new = emitted(session, |folder, path| folder.show(path))?;
    // With the same kf.yaml, the commit's sources are where today's are, and little else matters.
    let inputs: Option<Vec<_>> =
        session.inputs().iter().map(|input| RelPath::below(tree.root(), input)).collect();
    let has_same_config =
        git::show(tree.root(), revision, &config).ok() == std::fs::read(tree.on_disk(&config)).ok();
    if let Some(inputs) = inputs.filter(|_| has_same_config) {
        let inputs: BTreeSet<_> = inputs.into_iter().collect();
        let matters = |path: &RelPath| {
            let is_clients = path.as_str().starts_with('.')
                || path.parent().is_root()
                || path.has_extension("md");
            is_clients
                || inputs.contains(path)
                || path.ancestors().any(|folder| inputs.contains(&folder))
        };
        // A module there may have included a file that none does today, and then all are needed.
        if let Ok(compared) = with_export(session, request, revision, &new, Some(&matters)) {
            return Ok(compared);
        }
    }
    with_export(session, request, revision, &new, None)
}

fn with_export(
    session: &Session,
    request: &Request,
    revision: &str,
    new: &BTreeMap<String, Emitted>,
    wanted: Option<&dyn Fn(&RelPath) -> bool>,
) -> Result<Vec<Compared>, Diagnostics> {
    let tree = &session.project.tree;
    let scratch =
        tempfile::tempdir().map_err(|error| Diagnostic::io("make", "a scratch folder", error))?;
    let git::Export { root, left_out } = git::export(tree.root(), revision, scratch.path(), wanted)
        .map_err(|error| {
            rules::USAGE
                .says(format!("cannot read `{revision}`: {error}"))
                .hint("name a commit that this clone has; a shallow one may need `git fetch`")
        })?;
    if !root.join(config::FILE).exists() {
        return Ok(differences(&BTreeMap::new(), new, |_| true));
    }
    let request = Request {
        fetched_in: Some(tree.root().to_owned()),
        left_out: left_out.into(),
        ..request.clone()
    };
    let broken = |errors: Diagnostics| {
        let first = errors.into_iter().next().map(|error| error.message).unwrap_or_default();
        Diagnostics::from(
            rules::CONFLICT
                .says(format!("`{revision}` does not build: {first}"))
                .hint("compare with a commit that does"),
        )
    };
    let base = Session::open(&root, &request, Access::Trace, Default::default()).map_err(broken)?;
    let old = emitted(&base, |folder, path| folder.show(path)).map_err(broken)?;
    let content = |tree: &Tree, path: &RelPath| {
        tree.find(path)
            .and_then(|entry| tree.read(&entry, FILE_BYTES))
            .ok()
            .map(|bytes| Fingerprint::of(&bytes).portable)
    };
    Ok(differences(&old, new, |source| {
        content(tree, source) != content(&base.project.tree, source)
    }))
}

/// From the folder to what the sources compile to.
pub fn with_folder(session: &Session, folder: &Path) -> Result<Vec<Compared>, Diagnostics> {
    let tree = Tree::new(folder).map_err(|error| {
        rules::USAGE
            .says(format!("cannot open {}: {error}", folder.display()))
            .hint("give `--against` a folder")
    })?;
    let wanted: BTreeSet<_> = session
        .project
        .targets
        .iter()
        .filter(|target| target.wanted)
        .map(|target| &target.output)
        .collect();
    if wanted.len() > 1 {
        return Err(rules::USAGE
            .says("the targets have several output folders, and only one can be compared")
            .hint("choose with `--target`")
            .into());
    }
    let new = emitted(session, |_, path| path.to_string())?;
    // A variant may sit among other things, so only the folders that kfc would write in are looked at.
    let is_in_scope = |path: &RelPath| {
        new.keys().any(|emitted| emitted.split('/').next() == path.parts().next())
            && path.name() != manifest::FILE
    };
    let tops: BTreeSet<_> =
        new.keys().filter_map(|path| RelPath::new(path.split('/').next()?)).collect();
    let entries = tops
        .iter()
        .flat_map(|top| tree.find(top).map_or_else(|_| tree.walk(top), |entry| vec![Ok(entry)]))
        .flatten();
    let read = |path: RelPath| {
        Some((
            path.to_string(),
            Emitted { bytes: fs::read(tree.on_disk(&path)).ok()?, ..Emitted::default() },
        ))
    };
    let old: BTreeMap<_, _> =
        entries.map(|entry| entry.path).filter(is_in_scope).filter_map(read).collect();
    let mut compared = differences(&old, &new, |_| true);
    for found in compared
        .iter_mut()
        .filter(|found| found.file.action == Action::Update && found.file.path.ends_with(".md"))
    {
        found.sections = sections([&old, &new].map(|side| {
            String::from_utf8_lossy(&side[&found.file.path].bytes).replace("\r\n", "\n")
        }));
    }
    Ok(compared)
}

fn sections(texts: [String; 2]) -> Vec<Section> {
    let [kept, compiled] = texts.map(|text| {
        let starts: Vec<_> = [("(the opening)".to_owned(), 0)]
            .into_iter()
            .chain(headings(&text).into_iter().map(|heading| (heading.title, heading.start)))
            .collect();
        let mut parts: indexmap::IndexMap<String, String> = indexmap::IndexMap::new();
        for (index, (title, start)) in starts.iter().enumerate() {
            parts.entry(title.clone()).or_default().push_str(
                text[*start..starts.get(index + 1).map_or(text.len(), |next| next.1)].trim(),
            );
        }
        parts
    });
    let section = |heading: &String| {
        let state = match (kept.get(heading), compiled.get(heading)) {
            (kept, compiled) if kept == compiled => return None,
            (_, None) => Presence::OnlyInVariant,
            (None, _) => Presence::OnlyInSources,
            _ => Presence::Differs,
        };
        Some(Section { heading: heading.clone(), state })
    };
    kept.keys()
        .chain(compiled.keys().filter(|heading| !kept.contains_key(*heading)))
        .filter_map(section)
        .collect()
}
