use crate::diagnostic::{Diagnostic, Level, Rule, Span};
use crate::files::RelPath;
use crate::source::binding::Limits;
use crate::source::target::Target;
use crate::text::yaml::Pair;

pub static RULE: Rule = Rule {
    name: "client-limit",
    level: Level::Warn,
    summary: "A name, description or file is longer than the client accepts",
    explanation: "Clients cut or skip what is too long, mostly without a word: a skill's name past 64 \
        characters or its description past 1,024, a Windsurf or Antigravity rule past 12,000, and \
        Codex's AGENTS.md files past 32 KiB together. Each binding states its client's limits. \
        Shorten the text, or move part of it into a skill or a document that loads on demand.",
};

pub fn check_keys<'a>(
    keys: &'a [Pair],
    target: &'a Target,
    limits: Limits,
) -> impl Iterator<Item = Diagnostic> + 'a {
    [("name", limits.name), ("description", limits.description)].into_iter().filter_map(
        move |(key, limit)| {
            let (_, node) = keys.iter().find(|(name, _)| name.value == key)?;
            exceeds(
                &format!("this {key}"),
                node.text()?.chars().count(),
                "characters",
                limit?,
                target,
                &node.span,
            )
        },
    )
}

pub fn check_characters(
    path: &RelPath,
    text: &str,
    target: &Target,
    limits: Limits,
    span: &Span,
) -> Option<Diagnostic> {
    let limit = limits.characters?;
    exceeds(path.as_str(), text.chars().count(), "characters", limit, target, span)
}

/// `above` is the size of the files of its name in the folders above it.
pub fn check_total_bytes(
    path: &RelPath,
    size: usize,
    above: usize,
    target: &Target,
    limits: Limits,
    span: &Span,
) -> Option<Diagnostic> {
    let limit = limits.total_bytes.filter(|&limit| above <= limit)?;
    let what = if above == 0 { path.to_string() } else { format!("{path}, with those above it,") };
    exceeds(&what, size + above, "bytes", limit, target, span)
}

pub fn check_count(files: impl FnOnce() -> usize, target: &Target) -> Option<Diagnostic> {
    let limit = target.binding.max_files?;
    exceeds(
        "the output",
        files(),
        "files",
        limit,
        target,
        target.span.as_ref().unwrap_or(&target.binding.span),
    )
}

fn exceeds(
    what: &str,
    size: usize,
    unit: &str,
    limit: usize,
    target: &Target,
    span: &Span,
) -> Option<Diagnostic> {
    (size > limit).then(|| {
        let message = format!(
            "{what} has {size} {unit}, and {} may cut or drop it past {limit}",
            target.binding.title
        );
        RULE.says(message)
            .at(span)
            .hint(format!("shorten it by {} {unit}", size - limit))
            .for_target(&target.name)
    })
}
