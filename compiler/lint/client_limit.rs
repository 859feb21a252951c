//! Holds names, descriptions and files to the limits that each binding states for its client.

use super::stage::{BuiltTarget, Lint, LintCheck, OutputFile, RenderedForTarget};
use crate::diagnostic::{Diagnostics, Level, Rule, Span};
use crate::source::binding::Limits;
use crate::source::target::Target;

pub static LINT: Lint = Lint {
    rules: &[&RULE],
    checks: &[
        LintCheck::Rendered(check_module),
        LintCheck::Rendered(check_name_characters),
        LintCheck::Rendered(check_device_names),
        LintCheck::File(check_combined_file),
        LintCheck::Target(check_file_count),
    ],
};

pub static RULE: Rule = Rule {
    name: "client-limit",
    level: Level::Warn,
    summary: "A name, description or file is not one that the client accepts",
    explanation: "Clients truncate or skip what is too long, usually without saying so. For \
        example, a skill's name may have 64 characters and its description 1,024, a Windsurf or \
        Antigravity rule may have 12,000, and Codex reads 32 KiB of AGENTS.md files in all. Some \
        clients also refuse a name with letters outside ASCII, and Windows cannot hold a file \
        named `con` or `nul`. Each binding states the limits of its client. Rename the module, \
        shorten the text, or move part of it into a skill or a document that loads on demand.",
};

/// Something that a client puts a limit on.
struct Measurement<'a> {
    what: &'a str,
    size: usize,
    unit: &'static str,
    span: &'a Span,
}

fn check_module(rendered: &RenderedForTarget<'_>, diagnostics: &mut Diagnostics) {
    let RenderedForTarget { module, placement, target, keys, text, .. } = rendered;
    let Limits { name, description, characters, .. } = rendered.output.limits;
    for (key, limit) in [("name", name), ("description", description)] {
        if let Some(limit) = limit
            && let Some((_, node)) = keys.iter().find(|(name, _)| name.value == key)
            && let Some(value) = node.text()
        {
            let what = format!("this {key}");
            Measurement::characters(&what, value, &node.span).check(limit, target, diagnostics);
        }
    }

    // A combined file is measured once it has all its parts.
    if !placement.is_combined
        && let Some(limit) = characters
    {
        Measurement::characters(placement.path.as_str(), text.as_str(), &module.header.span).check(
            limit,
            target,
            diagnostics,
        );
    }
}

fn check_name_characters(rendered: &RenderedForTarget<'_>, diagnostics: &mut Diagnostics) {
    let RenderedForTarget { target, output, keys, .. } = rendered;
    if let Some(allowed) = &output.limits.name_characters
        && let Some((_, node)) = keys.iter().find(|(key, _)| key.value == "name")
        && let Some(name) = node.text()
        && let Some(refused) = output.limits.refused_character(name)
    {
        let client = &target.binding.title;
        let message =
            format!("{client} does not load `{name}`, because of the `{refused}` in its name");
        let hint = format!("give it a `name` made of `{allowed}`");
        diagnostics.push(RULE.says(message).at(&node.span).hint(hint).for_target(&target.name));
    }
}

fn check_device_names(rendered: &RenderedForTarget<'_>, diagnostics: &mut Diagnostics) {
    let path = &rendered.placement.path;
    if let Some(part) = path.parts().find(|part| is_windows_device(part)) {
        let warning =
            RULE.says(format!("Windows cannot hold {path}, since `{part}` names a device"));
        diagnostics.push(warning.at(&rendered.module.header.span).hint("rename the module"));
    }
}

/// An extension makes no difference: `nul.md` is `nul`.
fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    matches!(stem.as_str(), "con" | "prn" | "aux" | "nul")
        || port.is_some_and(|number| matches!(number.as_bytes(), [b'1'..=b'9']))
}

fn check_combined_file(file: &OutputFile<'_>, diagnostics: &mut Diagnostics) {
    let OutputFile { target, path, span, .. } = file;
    let Some(text) = file.combined_text else { return };
    let mut outputs = target.binding.outputs.iter();
    let Some((_, output)) =
        outputs.find(|(role, output)| role.kind() == file.kind && output.is_combined())
    else {
        return;
    };

    if let Some(limit) = output.limits.characters {
        let length = Measurement::characters(path.as_str(), text.as_str(), span);
        length.check(limit, target, diagnostics);
    }
    if let Some(limit) = output.limits.total_bytes {
        check_total_bytes(file, limit, diagnostics);
    }
}

/// The client reads a nested file together with the files of its name in the folders above.
fn check_total_bytes(file: &OutputFile<'_>, limit: usize, diagnostics: &mut Diagnostics) {
    let path = file.path;
    let files_above = path.ancestors().map(|folder| folder.parent().child(path.name()));
    let above: usize = files_above.filter_map(|path| (file.bytes_of)(&path)).sum();
    // Only the file that first passes the limit is reported.
    if above > limit {
        return;
    }
    let what = match above {
        0 => path.to_string(),
        _ => format!("{path}, with those above it,"),
    };
    let total =
        Measurement { what: &what, size: file.bytes + above, unit: "bytes", span: file.span };
    total.check(limit, file.target, diagnostics);
}

fn check_file_count(output: &BuiltTarget<'_>, diagnostics: &mut Diagnostics) {
    let target = output.target;
    let Some(limit) = target.binding.max_files else { return };
    let span = target.span.as_ref().unwrap_or(&target.binding.span);
    let count = Measurement { what: "the output", size: output.file_count, unit: "files", span };
    count.check(limit, target, diagnostics);
}

impl<'a> Measurement<'a> {
    fn characters(what: &'a str, text: &str, span: &'a Span) -> Self {
        Self { what, size: text.chars().count(), unit: "characters", span }
    }

    fn check(self, limit: usize, target: &Target, diagnostics: &mut Diagnostics) {
        let Self { what, size, unit, span } = self;
        if size <= limit {
            return;
        }
        let client = &target.binding.title;
        let warning = RULE
            .says(format!("{what} has {size} {unit}, and {client} may cut or drop it past {limit}"))
            .at(span)
            .hint(format!("shorten it by {} {unit}", size - limit));
        diagnostics.push(warning.for_target(&target.name));
    }
}
