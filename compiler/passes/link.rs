//! `link`: points `[[M12]]` and relative links at where their targets land.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{PassContext, ReferencedModule};
use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::files::RelPath;
use crate::source::module::Module;
use crate::text::markdown::{self, Destination, Reference};
use crate::text::{Splice, Text};

pub fn run(text: Text, module: &Module, context: &mut PassContext<'_>) -> Text {
    let content = text.as_str();
    let folder = context.destination_folder();
    let is_beside_home = context.home.is_some_and(|home| home.parent() == folder);
    let mut splices = Vec::new();

    for link in markdown::destinations(content) {
        let span = text.span(link.range.clone());
        // In its own folder, a client's file keeps its links just as they were, dead or not.
        if is_beside_home && span.file == *context.source {
            continue;
        }
        match rebase_link(&link, &span, &folder, context) {
            Ok(Some(url)) => splices.push(Splice::new(link.range, url)),
            Ok(None) => {}
            Err(error) => context.diagnostics.push(error),
        }
    }

    if !is_beside_home && let Some(home) = context.home {
        for range in markdown::imports(content) {
            if let Some(path) = rebase_import(&content[range.clone()], home, &folder, context) {
                splices.push(Splice::new(range, path));
            }
        }
    }

    // Literal text has no references, though its links must still lead where they did.
    if !module.options.literal {
        for found in markdown::references(content) {
            match expand_reference(&found, &text.span(found.range.clone()), context) {
                Ok(Some(link)) => splices.push(Splice::new(found.range, link)),
                Ok(None) => {}
                Err(error) => context.diagnostics.push(error),
            }
        }
    }
    text.spliced(splices, "link")
}

/// The module that `name` refers to; an error if there is none.
pub fn reference(name: &str, span: &Span, context: &PassContext<'_>) -> Result<ReferencedModule> {
    context.world.module(name).ok_or_else(|| {
        rules::DEAD_REFERENCE
            .says(format!("no module has the id or name `{name}`"))
            .at(span)
            .hint("`kfc list` shows the ids; a pack's modules count only if `packs` names it")
    })
}

/// Escapes a path so that it can stand between a link's parentheses.
pub fn encode_link(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'%').add(b'#').add(b'?');
    let mut encoded = String::with_capacity(path.len());
    for c in path.chars() {
        // The encoder would escape all other letters too, which people could then not read.
        if c.is_ascii() {
            encoded.extend(utf8_percent_encode(c.encode_utf8(&mut [0; 4]), ESCAPED));
        } else {
            encoded.push(c);
        }
    }
    encoded
}

/// The link's destination as seen from `folder`, if that is not what it says already.
fn rebase_link(
    link: &Destination,
    span: &Span,
    folder: &RelPath,
    context: &PassContext<'_>,
) -> Result<Option<String>> {
    let (path, suffix) = link.url.split_at(link.url.find(['#', '?']).unwrap_or(link.url.len()));
    if !is_relative(path) {
        return Ok(None);
    }
    let path = percent_decode_str(path).decode_utf8_lossy();
    let written_in = match context.home {
        Some(home) if span.file == *context.source => home,
        _ => &span.file,
    };
    let meant = written_in.parent().resolve(&path);

    let mut destination = meant.as_ref().and_then(|meant| context.world.locate(meant));
    // A client's own file was never moved, so a link that does not work from its home is dead.
    if destination.is_none() && context.home.is_none() {
        destination = locate_from_former_place(&path, folder, context);
    }
    let Some(destination) = destination else { return Err(dead_link(&path, meant, span)) };

    if folder.resolve(&path).as_ref() == Some(&destination) {
        return Ok(None);
    }
    let rebased = encode_link(&destination.seen_from(folder));
    let slash = if path.ends_with('/') { "/" } else { "" };
    Ok(Some(format!("{rebased}{slash}{}", suffix.replace(' ', "%20"))))
}

/// A file that someone moved into `modules/` still has links that were written for where it was.
/// That is most likely the folder in which it lands, or else the project's folder.
fn locate_from_former_place(
    path: &str,
    folder: &RelPath,
    context: &PassContext<'_>,
) -> Option<RelPath> {
    if let Some(unchanged) = folder.resolve(path)
        && context.world.locate(&unchanged).as_ref() == Some(&unchanged)
    {
        return Some(unchanged);
    }
    // A skill always had a folder of its own.
    if context.source.name().eq_ignore_ascii_case("SKILL.md") {
        return None;
    }
    context.world.locate(&RelPath::new(path)?)
}

fn dead_link(written: &str, meant: Option<RelPath>, span: &Span) -> Diagnostic {
    let message = match meant {
        Some(meant) => format!("there is no {meant} to link to"),
        None => format!("`{written}` leads out of the project"),
    };
    rules::DEAD_LINK
        .says(message)
        .because(span.file.as_str())
        .at(span)
        .hint("correct the path, which starts from this file's folder")
}

/// The new path after an `@`, if it needs one. An `@word` that names no file is left alone.
fn rebase_import(
    written: &str,
    home: &RelPath,
    folder: &RelPath,
    context: &PassContext<'_>,
) -> Option<String> {
    let meant = home.parent().resolve(written).filter(|path| path.name().contains('.'))?;
    let destination = context.world.locate(&meant)?;
    if folder.resolve(written).as_ref() == Some(&destination) {
        return None;
    }
    Some(destination.seen_from(folder))
}

/// A Markdown link for `[[name]]`, or only a label if the module has no other file to link to.
fn expand_reference(
    found: &Reference<'_>,
    span: &Span,
    context: &PassContext<'_>,
) -> Result<Option<String>> {
    let module = match reference(found.name, span, context) {
        Ok(module) => module,
        Err(error) if looks_like_id(found.name) => return Err(error),
        // Other people's notes are full of `[[such]]` links, and must build unchanged.
        Err(_) => return Ok(None),
    };
    let label = found.label.unwrap_or(&module.title);
    let Some(path) = module.path.filter(|path| path != context.path) else {
        return Ok(Some(label.into()));
    };
    let label = label.replace('[', "\\[").replace(']', "\\]");
    let url = encode_link(&path.seen_from(&context.path.parent()));
    Ok(Some(format!("[{label}]({url})")))
}

fn looks_like_id(name: &str) -> bool {
    name.strip_prefix('M').is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// Not a URL, an absolute path, or something that a client or template fills in.
fn is_relative(path: &str) -> bool {
    let has_scheme = path.split('/').next().is_some_and(|first| first.contains(':'));
    !path.is_empty() && !has_scheme && !path.starts_with(['/', '~']) && !path.contains(['$', '{'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_break_a_link_is_escaped() {
        assert_eq!(encode_link("docs/café (old) #2.md"), "docs/café%20%28old%29%20%232.md");
    }

    #[test]
    fn only_plain_relative_paths_are_rebased() {
        assert!(is_relative("../docs/a:b.md"));
        for other in ["", "https://example.org", "/etc/hosts", "~/notes", "${ROOT}/a", "{id}.md"] {
            assert!(!is_relative(other), "{other}");
        }
    }
}
