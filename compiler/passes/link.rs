//! `link`: points `[[M12]]` and relative links at where their targets land.

use std::ops::Range;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{Landing, PassContext};
use crate::diagnostic::{Result, Span, rules};
use crate::files::RelPath;
use crate::text::Text;
use crate::text::markdown::{self, Destination, Reference};

/// `is_literal` text has no references, though its links must still lead where they did.
pub fn run(text: Text, is_literal: bool, unit: &mut PassContext<'_>) -> Text {
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    let landed = unit.output_base.join(unit.path).parent();
    let is_unmoved = unit.home.is_some_and(|home| home.parent() == landed);
    for link in markdown::destinations(text.as_str()) {
        let span = text.span(link.range.clone());
        if !(is_unmoved && span.file == *unit.source) {
            let rebased = rebase(&link, &span, unit);
            edits.extend(
                unit.diagnostics.ok_or_report(rebased).flatten().map(|url| (link.range, url)),
            );
        }
    }
    if let Some(home) = unit.home.filter(|_| !is_unmoved) {
        for path in markdown::imports(text.as_str()) {
            let moved = rebase_import(&text.as_str()[path.clone()], home, &landed, unit);
            edits.extend(moved.map(|moved| (path, moved)));
        }
    }
    if !is_literal {
        for found in markdown::references(text.as_str()) {
            let link = spell_out(&found, &text.span(found.range.clone()), unit);
            edits.extend(
                unit.diagnostics.ok_or_report(link).flatten().map(|link| (found.range, link)),
            );
        }
    }
    text.edited(edits, "link")
}

/// The new path after an `@`, if it needs one. A word that names no file is only a word.
fn rebase_import(
    written: &str,
    home: &RelPath,
    landed: &RelPath,
    unit: &PassContext<'_>,
) -> Option<String> {
    let meant = home.parent().resolve(written).filter(|path| path.name().contains('.'))?;
    let place = unit.world.locate(&meant)?;
    (landed.resolve(written).as_ref() != Some(&place)).then(|| place.seen_from(landed))
}

/// The module that `name` refers to; an error if there is none.
pub fn reference(name: &str, span: &Span, unit: &PassContext<'_>) -> Result<Landing> {
    unit.world.module(name).ok_or_else(|| {
        let error =
            rules::DEAD_REFERENCE.says(format!("no module has the id or name `{name}`")).at(span);
        error.hint("`kfc list` shows the ids; a pack's modules count only if `packs` names it")
    })
}

/// A path, made fit to stand between a link's parentheses.
pub fn encode(path: &str) -> String {
    const UNFIT: &AsciiSet =
        &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'%').add(b'#').add(b'?');
    let encode = |c: char| {
        if c.is_ascii() {
            utf8_percent_encode(c.encode_utf8(&mut [0; 4]), UNFIT).to_string()
        } else {
            c.into()
        }
    };
    path.chars().map(encode).collect()
}

fn spell_out(found: &Reference<'_>, span: &Span, unit: &PassContext<'_>) -> Result<Option<String>> {
    let looks_like_id =
        found.name.strip_prefix('M').is_some_and(|digits| digits.parse::<u32>().is_ok());
    let landing = match reference(found.name, span, unit) {
        Ok(landing) => landing,
        Err(error) if looks_like_id => return Err(error),
        // Other people's notes are full of `[[such]]` links, and must build unchanged.
        Err(_) => return Ok(None),
    };
    let label = found.label.unwrap_or(&landing.title);
    Ok(Some(match landing.path.filter(|path| path != unit.path) {
        Some(path) => format!(
            "[{}]({})",
            label.replace('[', "\\[").replace(']', "\\]"),
            encode(&path.seen_from(&unit.path.parent()))
        ),
        None => label.into(),
    }))
}

/// The new destination, if the link needs one.
fn rebase(link: &Destination, span: &Span, unit: &PassContext<'_>) -> Result<Option<String>> {
    let (path, suffix) = link.url.split_at(link.url.find(['#', '?']).unwrap_or(link.url.len()));
    if !is_relative(path) {
        return Ok(None);
    }
    let path = percent_decode_str(path).decode_utf8_lossy();
    let landed = unit.output_base.join(unit.path).parent();
    let as_it_stands = landed.resolve(&path);
    let written_in = unit.home.filter(|_| span.file == *unit.source).unwrap_or(&span.file);
    let meant = written_in.parent().resolve(&path);
    let locate = |path: Option<&RelPath>| unit.world.locate(path?);
    // A file that was moved among the sources still has links made for where it was: the place
    // where it lands, or else the project's folder.
    let as_before = || {
        let is_skill = unit.source.name().eq_ignore_ascii_case("SKILL.md");
        let unmoved =
            locate(as_it_stands.as_ref()).filter(|found| Some(found) == as_it_stands.as_ref());
        unmoved.or_else(|| locate(RelPath::new(&path).filter(|_| !is_skill).as_ref()))
    };
    // A client's own file was never moved, so a link that does not work from its home is dead.
    match locate(meant.as_ref()).or_else(|| unit.home.is_none().then(as_before)?) {
        Some(place) if Some(&place) == as_it_stands.as_ref() => Ok(None),
        Some(place) => {
            let slash = if path.ends_with('/') { "/" } else { "" };
            Ok(Some(format!(
                "{}{slash}{}",
                encode(&place.seen_from(&landed)),
                suffix.replace(' ', "%20")
            )))
        }
        None => {
            let message = meant.map_or(format!("`{path}` leads out of the project"), |meant| {
                format!("there is no {meant} to link to")
            });
            Err(rules::DEAD_LINK
                .says(message)
                .because(span.file.as_str())
                .at(span)
                .hint("correct the path, which starts from this file's folder"))
        }
    }
}

/// Not a URL, an absolute path, or something that a client or template fills in.
fn is_relative(path: &str) -> bool {
    let has_scheme = path.split('/').next().is_some_and(|first| first.contains(':'));
    !path.is_empty() && !has_scheme && !path.starts_with(['/', '~']) && !path.contains(['$', '{'])
}
