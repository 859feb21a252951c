//! Holds a build to the checks under `wiki/validation/`, which name text that must or must not be.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Diagnostics, listed, rules};
use crate::engine::Compilation;
use crate::files::RelPath;
use crate::source::project::Project;
use crate::source::validation::Validation;
use crate::text::yaml::Spanned;
use crate::text::{Text, squeezed};

/// Whether a check wants a text to be there.
#[derive(Clone, Copy)]
enum TextDemand {
    Must,
    MustNot,
}

pub fn validate(
    project: &Project,
    compilations: &[Compilation<'_>],
    check: &Validation,
) -> Vec<Diagnostic> {
    let texts = texts_to_check(project, compilations, check);
    let failure = |phrase, demand| failure(phrase, demand, &texts, &check.source);
    let missing = check.must.iter().filter_map(|phrase| failure(phrase, TextDemand::Must));
    let present = check.must_not.iter().filter_map(|phrase| failure(phrase, TextDemand::MustNot));
    missing.chain(present).collect()
}

/// For each target being built, by name, the text of all the files that `source` has a part in.
/// White space is squeezed, so that a change of line breaks makes no difference.
pub fn emitted_from<'s>(
    project: &'s Project,
    compilations: &[Compilation<'s>],
    source: &RelPath,
) -> BTreeMap<&'s str, String> {
    let built = project.targets.iter().filter(|target| target.wanted);
    let mut emitted: BTreeMap<_, _> = built.map(|it| (it.name.as_str(), String::new())).collect();
    for compilation in compilations {
        for artifact in &compilation.artifacts {
            if !artifact.sources.contains(source) && !artifact.record.included.contains(source) {
                continue;
            }
            // This fails only if a source has changed during the run. Its text then counts as gone.
            let bytes = compilation.bytes(artifact).unwrap_or_default();
            let text = squeezed(&String::from_utf8_lossy(&bytes));
            for target in compilation.layout.members(artifact.targets) {
                if let Some(all) = emitted.get_mut(target.name.as_str()) {
                    all.push_str(&text);
                    all.push('\n');
                }
            }
        }
    }
    emitted
}

/// The output of the targets that the check names, or the source itself if it names none. Each
/// text is under the name by which a failure refers to it.
fn texts_to_check<'a>(
    project: &'a Project,
    compilations: &[Compilation<'a>],
    check: &'a Validation,
) -> BTreeMap<&'a str, String> {
    let source = &check.source;
    if check.targets.is_empty() {
        // A source that is gone or unreadable holds nothing, so each `must` of the check fails.
        let text = Text::read(&project.tree, source, &mut Diagnostics::default());
        return BTreeMap::from([(source.as_str(), squeezed(text.unwrap_or_default().as_str()))]);
    }
    let mut emitted = emitted_from(project, compilations, source);
    emitted.retain(|target, _| check.targets.iter().any(|named| named == target));
    emitted
}

fn failure(
    phrase: &Spanned<String>,
    demand: TextDemand,
    texts: &BTreeMap<&str, String>,
    source: &RelPath,
) -> Option<Diagnostic> {
    let wanted = squeezed(phrase);
    let (should_contain, problem) = match demand {
        TextDemand::Must => (true, "missing from"),
        TextDemand::MustNot => (false, "back in"),
    };
    let failing = texts.iter().filter(|(_, text)| text.contains(&wanted) != should_contain);
    let names: Vec<_> = failing.map(|(name, _)| name).collect();
    if names.is_empty() {
        return None;
    }
    let error = rules::FAILED_CHECK.says(format!("this text is {problem} {}", listed(&names)));
    let hint = format!("correct {source}, or delete this check if the change was intended");
    Some(error.at(&phrase.span).hint(hint))
}
