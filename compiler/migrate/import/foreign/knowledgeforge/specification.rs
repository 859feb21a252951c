//! Splits one of the tree's numbered files into modules.
//!
//! Such a file is a full specification, followed by its *cuts*: sections such as `## CC Skill`,
//! each of which is a shorter version for one platform.

use serde_json::{Value as Json, json};

use crate::diagnostic::Diagnostics;
use crate::files::RelPath;
use crate::migrate::import::foreign::module::ForeignModule;
use crate::migrate::import::foreign::setup::{CLAUDE, CLAUDE_PLUGIN, ForeignSetup};
use crate::source::module::Kind;
use crate::source::module::document::{self, BlockCondition, Part};
use crate::text::markdown::headings;
use crate::text::{Text, slug};

/// The targets that get the cuts for Claude Code.
pub const CLAUDE_TARGETS: [&str; 2] = [CLAUDE, CLAUDE_PLUGIN];

/// How the heading of a cut starts, and the kind of module that it becomes.
const CUT_HEADINGS: [(&str, Kind); 5] = [
    ("CC Skill", Kind::Skill),
    ("CC Doc", Kind::Doc),
    ("CC Agent", Kind::Agent),
    ("CC Rules", Kind::Rule),
    ("ChatGPT Instructions", Kind::Instructions),
];

struct PlatformCut<'t> {
    kind: Kind,
    heading: String,
    /// The end of the heading, which tells apart several cuts of one kind.
    qualifier: String,
    body: &'t str,
}

struct SplitSpecification<'t> {
    full_text: &'t str,
    cuts: Vec<PlatformCut<'t>>,
}

/// `outputs` is from the binding for Claude Code: the files to write, by specification number.
pub fn add_specification(setup: &mut ForeignSetup<'_>, path: &RelPath, text: &str, outputs: &Json) {
    let (number, title) = path.stem().split_once('_').unwrap_or((path.stem(), path.stem()));
    let SplitSpecification { full_text, cuts } = split_off_cuts(text);

    let mut reference = ForeignModule::new(path, Kind::Reference, path.stem(), full_text.into());
    reference.options.insert("id".into(), json!(format!("M{number}")));
    if let Some(version) = metadata(text, "version:") {
        reference.options.insert("version".into(), json!(version));
    }
    setup.modules.push(reference);

    // A shorter value, such as `>-`, only opens a block of YAML.
    let purpose = metadata(text, "purpose:").filter(|purpose| purpose.len() > 2);
    for cut in cuts {
        let name = name_in_binding(&cut, &outputs[number]["outputs"])
            .unwrap_or_else(|| slug(&format!("{title} {}", cut.qualifier)));
        let module = ForeignModule::new(path, cut.kind, &name, cut.body.trim_start().into());
        add_cut(setup, module, purpose);
    }
    declare_flags(setup, path, text);
}

fn split_off_cuts(text: &str) -> SplitSpecification<'_> {
    // Going backwards, each cut is all that is left below its heading.
    let mut rest = text;
    let mut cuts = Vec::new();
    for heading in headings(text).into_iter().rev().filter(|heading| heading.level == 2) {
        let known = CUT_HEADINGS.into_iter().find(|(start, _)| heading.title.starts_with(start));
        let Some((start, kind)) = known else { continue };
        let (above, section) = rest.split_at(heading.start);
        cuts.push(PlatformCut {
            kind,
            qualifier: heading.title[start.len()..].into(),
            heading: heading.title,
            body: section.split_once('\n').map_or("", |(_, body)| body),
        });
        rest = above;
    }
    cuts.reverse();
    SplitSpecification { full_text: rest, cuts }
}

/// A value in the metadata at the top. That is often not valid YAML, so it is read by the line.
fn metadata<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    const LINES_TO_SEARCH: usize = 60;
    let value =
        text.lines().take(LINES_TO_SEARCH).find_map(|line| line.trim().strip_prefix(key))?;
    Some(value.trim().trim_matches('"'))
}

/// The name of the file to which the binding writes this cut, if it lists one.
fn name_in_binding(cut: &PlatformCut<'_>, outputs: &Json) -> Option<String> {
    let is_for_cut = |output: &&Json| {
        let section = output["section"].as_str();
        section.is_some_and(|section| section.trim_start_matches(['#', ' ']) == cut.heading)
    };
    let mut outputs = outputs.as_array()?.iter().filter(is_for_cut);
    let file = outputs.find_map(|output| RelPath::new(output["path"].as_str()?))?;

    if file.name() == "SKILL.md" {
        return Some(file.parent().name().into());
    }
    // Other modules name a document by its path, so it keeps its folders.
    match file.as_str().strip_prefix(".claude/docs/") {
        Some(document) => Some(document.trim_end_matches(".md").into()),
        None => Some(file.stem().into()),
    }
}

fn add_cut(setup: &mut ForeignSetup<'_>, mut module: ForeignModule, purpose: Option<&str>) {
    if let Some(purpose) = purpose
        && matches!(module.kind, Kind::Skill | Kind::Doc | Kind::Agent)
    {
        let mut keys = module.keys();
        keys.entry("description").or_insert(json!(purpose));
        module.set_keys(keys);
    }
    if module.kind == Kind::Instructions {
        module.options.insert("targets".into(), json!(["chatgpt"]));
        setup.add_target("chatgpt");
    } else {
        module.options.insert("targets".into(), json!(CLAUDE_TARGETS));
    }
    setup.modules.push(module);
}

/// Declares each flag that a `kf:if` tests. One to which no binding gives a default was off.
fn declare_flags(setup: &mut ForeignSetup<'_>, path: &RelPath, text: &str) {
    // The trial build reports any fault in the directives.
    let parsed = document::parse(&Text::of_file(path, text.into()), &mut Diagnostics::default());
    for part in document::walk(&parsed) {
        if let Part::Block(block) = part
            && let BlockCondition::If(flag) = &block.guard
            && flag.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            let default = &mut setup.config.entry("flags").or_insert(json!({}))[flag];
            if default.is_null() {
                *default = false.into();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_runs_to_the_next_cut_and_not_to_the_next_heading() {
        let split =
            split_off_cuts("# A\n## Use\n## CC Skill\nOne.\n## Steps\n## CC Doc: x\nTwo.\n");
        assert_eq!(split.full_text, "# A\n## Use\n");
        let cuts: Vec<_> = split.cuts.iter().map(|cut| [&cut.qualifier, cut.body]).collect();
        assert_eq!(cuts, [["", "One.\n## Steps\n"], [": x", "Two.\n"]]);
    }
}
