//! Raises versions and adds to changelogs, changing no other byte of a file.

use super::patch::{TextPatch, applied};
use crate::diagnostic::{Diagnostics, Result, Span, rules};
use crate::files::RelPath;
use crate::text::yaml::{self, Node, Pair, Value};
use crate::text::{Text, front_matter};

/// The version of a module that states none.
const FIRST_VERSION: &str = "1.0.0";

#[derive(Clone, Copy)]
pub enum ModuleChange {
    /// The module keeps the version that it starts with.
    Created,
    Edited,
}

/// kf.yaml or pack.yaml with its `version` raised. `None` if it has none that is made of numbers.
pub fn bump_manifest(text: &Text) -> Option<String> {
    let file = yaml::parse(text).ok()?;
    let version = file.get("version")?;
    let patch = replace_scalar(text.as_str(), version, &next_minor(version.text()?)?)?;
    applied(text.as_str(), vec![patch])
}

/// A module with its version raised, and `summary` at the top of its changelog.
pub fn bump_module(
    path: &RelPath,
    text: &str,
    change: ModuleChange,
    summary: &str,
) -> Result<String> {
    try_bump_module(path, text, change, summary).ok_or_else(|| {
        rules::INVALID_PROPOSAL
            .says(format!("cannot update the version and changelog of {path}"))
            .at(&Span::whole(path))
            .hint(
                "its front matter must be valid; `kf.version`, if present, must look like 1.2.0, \
                 and `kf.changelog` must be a list",
            )
    })
}

fn try_bump_module(
    path: &RelPath,
    text: &str,
    change: ModuleChange,
    summary: &str,
) -> Option<String> {
    let keys = valid_front_matter(path, text)?;
    let old = stated_version(&keys).unwrap_or(FIRST_VERSION);
    let version = match change {
        ModuleChange::Created => old.into(),
        ModuleChange::Edited => next_minor(old)?,
    };
    let bumped = applied(text, module_patches(text, &keys, &version, summary)?)?;

    // The YAML was patched as text, so it is read again to be sure of what it now says.
    let is_sound = stated_version(&valid_front_matter(path, &bumped)?) == Some(&version);
    is_sound.then_some(bumped)
}

fn valid_front_matter(path: &RelPath, text: &str) -> Option<Node> {
    let mut diagnostics = Diagnostics::default();
    let keys = front_matter::parse(&Text::of_file(path, text.into()), &mut diagnostics).keys;
    if diagnostics.has_errors() { None } else { Some(keys) }
}

fn stated_version(keys: &Node) -> Option<&str> {
    keys.get("kf")?.get("version")?.text()
}

fn module_patches(text: &str, keys: &Node, version: &str, summary: &str) -> Option<Vec<TextPatch>> {
    let Some(kf) = find_pair(keys, "kf") else {
        return Some(vec![add_kf_key(text, keys, version, summary)]);
    };
    let (_, options) = kf;
    let version_patch = match options.get("version") {
        Some(old) => replace_scalar(text, old, version)?,
        None => prepend_item(text, kf, &format!("version: {version}"))?,
    };
    Some(vec![version_patch, add_to_changelog(text, kf, version, summary)?])
}

/// Adds `kf` at the end of the front matter, or adds front matter if there is none.
fn add_kf_key(text: &str, keys: &Node, version: &str, summary: &str) -> TextPatch {
    let entry = changelog_entry(version, summary);
    let block = format!("kf:\n  version: {version}\n  changelog:\n    - {entry}\n");
    match closing_fence(text, keys) {
        Some(at) => TextPatch::insert(at, block),
        None => TextPatch::insert(0, format!("---\n{block}---\n")),
    }
}

/// The offset of the `---` that ends the front matter.
fn closing_fence(text: &str, keys: &Node) -> Option<usize> {
    let first_key = keys.pairs().first().and_then(|(key, _)| key.span.range.as_ref());
    let inside = match first_key {
        Some(range) => range.start,
        None if text.starts_with("---\n") => "---".len(),
        None => return None,
    };
    Some(inside + text[inside..].find("\n---")? + 1)
}

/// A changelog may be a list, a map by version, or one string, which becomes a list.
fn add_to_changelog(text: &str, kf: &Pair, version: &str, summary: &str) -> Option<TextPatch> {
    let entry = changelog_entry(version, summary);
    let (_, options) = kf;
    let Some(changelog) = find_pair(options, "changelog") else {
        return prepend_item(text, kf, &format!("changelog: [{entry}]"));
    };
    let (_, entries) = changelog;
    match entries.value {
        Value::List(_) => prepend_item(text, changelog, &entry),
        Value::Map(_) => {
            prepend_item(text, changelog, &format!("{}: {}", quoted(version), quoted(summary)))
        }
        _ => Some(TextPatch {
            range: entries.span.range.clone()?,
            new: format!("[{entry}, {}]", quoted(entries.text()?)),
        }),
    }
}

fn changelog_entry(version: &str, summary: &str) -> String {
    quoted(&format!("{version}: {summary}"))
}

/// A JSON string is valid YAML, in both block and flow style.
fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string()
}

fn find_pair<'n>(map: &'n Node, key: &str) -> Option<&'n Pair> {
    map.pairs().iter().find(|(name, _)| name.value == key)
}

/// Keeps whatever quotes the scalar has.
fn replace_scalar(text: &str, scalar: &Node, new: &str) -> Option<TextPatch> {
    TextPatch::replace_next(text, scalar.span.start(), scalar.text()?, new.into())
}

/// Makes `item` the first in a key's list or map, in the style that it is written in.
fn prepend_item(text: &str, (key, value): &Pair, item: &str) -> Option<TextPatch> {
    let after_colon = key.span.start() + text.get(key.span.start()..)?.find(':')? + 1;
    let written_value = text[after_colon..].trim_start();
    if written_value.starts_with(['[', '{']) {
        let after_bracket = text.len() - written_value.len() + 1;
        return Some(TextPatch::insert(after_bracket, format!("{item}, ")));
    }

    let next_line = after_colon + text[after_colon..].find('\n')? + 1;
    let first_item = text[next_line..]
        .lines()
        .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))?;
    let indent = &first_item[..first_item.len() - first_item.trim_start().len()];
    let line = match value.value {
        // There is no item to line up with.
        Value::Null => format!("  {item}\n"),
        Value::List(_) => format!("{indent}- {item}\n"),
        _ => format!("{indent}{item}\n"),
    };
    Some(TextPatch::insert(next_line, line))
}

/// The next minor version, in as many parts: `v1.2.3-rc` gives `v1.3.0`, and `7` gives `8`.
fn next_minor(version: &str) -> Option<String> {
    let unprefixed = version.trim_start_matches('v');
    let prefix = &version[..version.len() - unprefixed.len()];
    let numbers = unprefixed.split(['-', '+']).next()?;
    let mut parts: Vec<u64> =
        numbers.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;

    let minor = if parts.len() > 1 { 1 } else { 0 };
    parts[minor] = parts[minor].checked_add(1)?;
    parts[minor + 1..].fill(0);
    let parts: Vec<_> = parts.iter().map(u64::to_string).collect();
    Some(format!("{prefix}{}", parts.join(".")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bumped(text: &str) -> Result<String> {
        bump_module(&RelPath::fixed("m.md"), text, ModuleChange::Edited, "a: b")
    }

    #[test]
    fn each_style_of_front_matter_keeps_its_style() {
        let cases = [
            (
                "Text.\n",
                "---\nkf:\n  version: 1.1.0\n  changelog:\n    - \"1.1.0: a: b\"\n---\nText.\n",
            ),
            (
                "---\nname: x\n---\n",
                "---\nname: x\nkf:\n  version: 1.1.0\n  changelog:\n    - \"1.1.0: a: b\"\n---\n",
            ),
            (
                "---\nkf: {id: A}\n---\n",
                "---\nkf: {version: 1.1.0, changelog: [\"1.1.0: a: b\"], id: A}\n---\n",
            ),
            (
                "---\nkf: {version: '7.9', changelog: old}\n---\n",
                "---\nkf: {version: '7.10', changelog: [\"7.10: a: b\", \"old\"]}\n---\n",
            ),
            (
                "---\nkf:\n    version: v2.0.3 # é\n    changelog:\n    - old\n---\n",
                "---\nkf:\n    version: v2.1.0 # é\n    changelog:\n    \
                 - \"v2.1.0: a: b\"\n    - old\n---\n",
            ),
            (
                "---\nkf:\n  changelog:\n    '1': old\n---\n",
                "---\nkf:\n  version: 1.1.0\n  changelog:\n    \"1.1.0\": \"a: b\"\n    \
                 '1': old\n---\n",
            ),
        ];
        for (before, after) in cases {
            assert_eq!(bumped(before).unwrap(), after);
        }
        assert!(bumped("---\nkf: {version: next}\n---\n").is_err());
    }
}
