//! Holds a build to the checks under `wiki/validation/`.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Diagnostics, listed, rules};
use crate::engine::Compilation;
use crate::files::RelPath;
use crate::source::project::Project;
use crate::source::validation::Validation;
use crate::text::{Text, squeezed};

/// For each target being built, the files that `source` has a part in, as one squeezed text.
pub fn emitted_from<'s>(
    project: &'s Project,
    compilations: &[Compilation<'s>],
    source: &RelPath,
) -> BTreeMap<&'s str, String> {
    let mut emitted: BTreeMap<&str, String> = project
        .targets
        .iter()
        .filter(|target| target.wanted)
        .map(|target| (target.name.as_str(), String::new()))
        .collect();
    for compilation in compilations {
        for artifact in compilation.artifacts.iter().filter(|artifact| {
            artifact.sources.contains(source) || artifact.record.included.contains(source)
        }) {
            let text = compilation
                .bytes(artifact)
                .map(|bytes| squeezed(&String::from_utf8_lossy(&bytes)))
                .unwrap_or_default();
            for target in compilation.site.members(artifact.targets) {
                emitted.entry(&target.name).and_modify(|all| all.extend([&text, "\n"]));
            }
        }
    }
    emitted
}

pub fn validate(
    project: &Project,
    compilations: &[Compilation<'_>],
    check: &Validation,
) -> Vec<Diagnostic> {
    let (source, mut places) = (&check.source, emitted_from(project, compilations, &check.source));
    places.retain(|target, _| check.targets.iter().any(|wanted| wanted == target));
    if check.targets.is_empty() {
        let text =
            Text::read(&project.tree, source, &mut Diagnostics::default()).unwrap_or_default();
        places.insert(source.as_str(), squeezed(text.as_str()));
    }
    let demands = check
        .must
        .iter()
        .map(|text| (text, true))
        .chain(check.must_not.iter().map(|text| (text, false)));
    let failure = |(text, is_wanted): (&crate::text::yaml::Spanned<String>, bool)| {
        let failing: Vec<_> = places
            .iter()
            .filter(|(_, all)| all.contains(&squeezed(text)) != is_wanted)
            .map(|(place, _)| place)
            .collect();
        let error = rules::FAILED_CHECK.says(format!(
            "this text is {} {}",
            if is_wanted { "missing from" } else { "back in" },
            listed(&failing)
        ));
        (!failing.is_empty()).then(|| {
            error
                .at(&text.span)
                .hint(format!("mend {source}, or delete this check if the change was meant"))
        })
    };
    demands.filter_map(failure).collect()
}
