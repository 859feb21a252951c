//! The files that are not a module's own text.

use std::collections::BTreeMap;

use minijinja::Value;
use minijinja::value::Serde;
use rayon::prelude::*;

use super::{Artifact, Compilation, Content};
use crate::diagnostic::{Diagnostics, Result, Span};
use crate::engine::graph::identify::identify;
use crate::engine::graph::layout::FolderLayout;
use crate::engine::graph::variables;
use crate::files::encoding::Saved;
use crate::files::{Entry, RelPath};
use crate::passes::Record;
use crate::passes::select::TargetSet;
use crate::source::binding::Binding;
use crate::source::target_id::TargetId;
use crate::text::jinja::Template;
use crate::text::limits::FILE_BYTES;
use crate::text::{Step, Text};

/// Skills' other files, and those under `files/`.
pub fn copies<'s>(site: &FolderLayout<'s>) -> Vec<Result<Artifact<'s>>> {
    let project = site.session.project;
    let of_skills = site.layout.all.iter().flat_map(|placement| {
        let own = site
            .skill_files(placement)
            .map(|file| (file.source, file.path))
            .filter(|(_, path)| placement.joined_files.as_ref() != Some(path));
        let is_native = site.candidates[placement.module].native().is_some();
        own.map(move |(from, path)| (from, path, placement.readers, is_native))
    });
    let shipped = project
        .inventory
        .shipped
        .iter()
        .map(|file| (&file.entry, file.lands.clone(), site.receivers(file), false));
    let wanted: Vec<_> =
        of_skills.chain(shipped).filter(|(_, _, targets, _)| !targets.is_empty()).collect();
    let copy = |(from, path, targets, is_native): (&'s Entry, RelPath, TargetSet, bool)| {
        let identity =
            identify(&project.tree, &site.session.cache.stamps, from, FILE_BYTES)?.identity;
        Ok(Artifact {
            path,
            content: Content::Copy { from, executable: identity.executable },
            fingerprint: identity.fingerprint,
            size: from.stamp.map_or(0, |stamp| stamp.size as usize),
            saved: Saved::default(),
            is_native,
            targets,
            kind: None,
            sources: vec![from.path.clone()],
            record: Record::default(),
            span: Span::whole(&from.path),
        })
    };
    wanted.into_par_iter().map(copy).collect()
}

/// Skills' other files, on a platform that joins them.
pub fn joined<'s>(site: &FolderLayout<'s>, diagnostics: &mut Diagnostics) -> Vec<Artifact<'s>> {
    let mut files: BTreeMap<RelPath, (Text, TargetSet, Vec<RelPath>)> = BTreeMap::new();
    for placement in site.layout.all.iter().filter(|placement| placement.joined_files.is_some()) {
        let skill = site.candidates[placement.module];
        for (from, path) in site
            .skill_files(placement)
            .map(|file| (file.source, file.path))
            .filter(|(_, path)| placement.joined_files.as_ref() == Some(path))
        {
            let content =
                Text::read(&site.session.project.tree, &from.path, &mut Diagnostics::default());
            let Some(content) = diagnostics.ok_or_report(content) else { continue };
            let (text, targets, sources) = files.entry(path).or_default();
            let name = from.path.seen_from(&skill.file.entry.path.parent());
            text.push_paragraph(&Text::derived(
                format!("===== {name}, of the skill {} =====", skill.header.name),
                &Span::whole(&from.path),
            ));
            text.push_paragraph(&content);
            *targets |= placement.readers;
            sources.push(from.path.clone());
        }
    }
    let artifact = |(path, (text, targets, sources)): (_, (Text, _, _))| {
        let span = text.span(0..0);
        Artifact { sources, ..Artifact::of_text(path, text, targets, &span) }
    };
    files.into_iter().map(artifact).collect()
}

/// A skill that brings a file of the same name keeps its own.
pub fn add_companions<'s>(compilation: &Compilation<'s>, artifacts: &mut Vec<Artifact<'s>>) {
    for (_, placement, unit) in compilation.placed() {
        let header = compilation.site.candidates[placement.module].header;
        let span = &header.span;
        for (position, path, text) in &unit.compiled.companions {
            if compilation
                .site
                .skill_files(placement)
                .map(|file| (file.source, file.path))
                .all(|(_, lands)| lands != *path)
            {
                let owner = placement.owners.ids().skip(*position).take(1).collect();
                add(
                    artifacts,
                    Artifact {
                        sources: vec![span.file.clone()],
                        is_native: header.native.is_some(),
                        ..Artifact::of_text(path.clone(), Text::derived(text, span), owner, span)
                    },
                );
            }
        }
    }
}

/// The files that each binding always ships, and what kfc's own hooks need.
pub fn add_binding_files<'s>(
    site: &FolderLayout<'s>,
    artifacts: &mut Vec<Artifact<'s>>,
    diagnostics: &mut Diagnostics,
) {
    let project = site.session.project;
    for (index, target) in TargetId::enumerate(&site.targets) {
        let binding = &target.binding;
        let table = binding.runtime.as_ref().filter(|_| site.features(index).any());
        let mut add_text = |path: &RelPath, text: Text, sources: &[RelPath]| {
            let artifact =
                Artifact::of_text(path.clone(), text, TargetSet::only(index), &binding.span);
            add(artifacts, Artifact { sources: sources.to_vec(), ..artifact });
        };
        for (path, name) in
            binding.files.iter().chain(table.into_iter().flat_map(|table| &table.files))
        {
            let known = ["project", "target"].map(|name| {
                (name, variables::value(name, &project.config, target, &[]).unwrap_or_default())
            });
            let plugin = match target.packs[..] {
                [only] => Value::from(Serde(&project.packs[only].plugin)),
                _ => Value::default(),
            };
            let more = [("path_prefix", binding.path_prefix.as_str().into()), ("plugin", plugin)];
            let context = Value::from_pairs(known.into_iter().chain(more));
            let text = Binding::companion(&project.tree, name, diagnostics).and_then(|text| {
                Template::lenient(&text)?.render(
                    &context,
                    None,
                    &Step::new("lower", "binding template"),
                )
            });
            diagnostics
                .ok_or_report(text)
                .into_iter()
                .for_each(|text| add_text(path, text, std::slice::from_ref(&name.span.file)));
        }
        if let Some(table) = table {
            let mut runtime = super::runtime::build(site, index, diagnostics);
            let sources = std::mem::take(&mut runtime.sources);
            runtime
                .into_files(&table.index, &binding.span)
                .into_iter()
                .for_each(|file| add_text(&file.path, file.text, &sources));
        }
    }
}

/// Two targets may well want the same file.
pub fn add<'s>(artifacts: &mut Vec<Artifact<'s>>, new: Artifact<'s>) {
    match artifacts
        .iter_mut()
        .rfind(|other| other.fingerprint == new.fingerprint && other.path == new.path)
    {
        Some(same) => same.targets |= new.targets,
        None => artifacts.push(new),
    }
}
