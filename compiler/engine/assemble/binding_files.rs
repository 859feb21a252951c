//! The files that each binding always ships, and those that kfc's own hooks need.

use minijinja::Value;
use minijinja::value::Serde;

use super::artifact::{Artifact, add_or_merge};
use super::runtime::{self, RuntimeFile};
use crate::diagnostic::{Diagnostics, Result};
use crate::emit::settings::KfcSearch;
use crate::engine::graph::layout::FolderLayout;
use crate::engine::graph::variables;
use crate::files::RelPath;
use crate::passes::select::TargetSet;
use crate::source::binding::Binding;
use crate::source::target::Target;
use crate::source::target_id::TargetId;
use crate::text::jinja::Template;
use crate::text::yaml::Spanned;
use crate::text::{Step, Text};

pub fn add<'s>(
    layout: &FolderLayout<'s>,
    artifacts: &mut Vec<Artifact<'s>>,
    diagnostics: &mut Diagnostics,
) {
    for (id, target) in TargetId::enumerate(&layout.targets) {
        let binding = &target.binding;
        let mut add_file = |path: RelPath, text: Text, sources: Vec<RelPath>| {
            let file = Artifact::of_text(path, text, TargetSet::only(id), &binding.span);
            add_or_merge(artifacts, Artifact { sources, ..file });
        };
        let runtime_table = match &binding.runtime {
            Some(table) if layout.features(id).any() => Some(table),
            _ => None,
        };

        let for_hooks = runtime_table.into_iter().flat_map(|table| &table.files);
        for (path, template) in binding.files.iter().chain(for_hooks) {
            match render(template, layout, target, diagnostics) {
                Ok(text) => add_file(path.clone(), text, vec![template.span.file.clone()]),
                Err(error) => diagnostics.push(error),
            }
        }

        if let Some(table) = runtime_table {
            let runtime = runtime::build(layout, id, diagnostics);
            let sources = runtime.sources.clone();
            for RuntimeFile { path, text } in runtime.into_files(&table.index, &binding.span) {
                add_file(path, text, sources.clone());
            }
        }
    }
}

/// `template` names a file beside the binding.
fn render(
    template: &Spanned<RelPath>,
    layout: &FolderLayout<'_>,
    target: &Target,
    diagnostics: &mut Diagnostics,
) -> Result<Text> {
    let project = layout.context.project;
    let built_in = |name| variables::value(name, &project.config, target, &[]);
    // A plugin's manifest describes one pack, so with none or several it has nothing to go by.
    let plugin = match target.packs[..] {
        [only] => Value::from(Serde(&project.packs[only].plugin)),
        _ => Value::UNDEFINED,
    };
    let values = Value::from_pairs([
        ("project", built_in("project").unwrap_or(Value::UNDEFINED)),
        ("target", built_in("target").unwrap_or(Value::UNDEFINED)),
        ("path_prefix", target.binding.path_prefix.as_str().into()),
        ("plugin", plugin),
        ("kfc_folders", KfcSearch::new(&target.binding, &layout.subfolder()).folders.into()),
    ]);
    let source = Binding::companion(&project.tree, template, diagnostics)?;
    Template::lenient(&source)?.render(
        &values,
        None,
        &Step::of_binding("lower", "binding template"),
    )
}
