//! Raises versions and adds to changelogs, changing no other byte of a file.

use super::patch::{Edit, applied};
use crate::diagnostic::{Diagnostics, Result, Span, rules};
use crate::files::RelPath;
use crate::text::yaml::{self, Node, Pair, Value};
use crate::text::{Text, front_matter};

const FIRST: &str = "1.0.0";

/// kf.yaml or pack.yaml with its `version` raised, if it has one.
pub fn of_project(text: &Text) -> Option<String> {
    let file = yaml::parse(text).ok()?;
    let version = file.get("version")?;
    applied(text.as_str(), vec![replacing(text.as_str(), version, &raised(version.text()?)?)?])
}

/// A module with its version raised, and an entry in its changelog.
pub fn of_module(path: &RelPath, text: &str, is_new: bool, summary: &str) -> Result<String> {
    let keys = |text: &str| {
        let mut diagnostics = Diagnostics::default();
        let (keys, _) = front_matter::split(&Text::of_file(path, text.into()), &mut diagnostics);
        (!diagnostics.has_errors()).then_some(keys)
    };
    let bumped = keys(text).and_then(|before| {
        let old = before.get("kf").and_then(|own| own.get("version")?.text());
        let version =
            if is_new { old.unwrap_or(FIRST).into() } else { raised(old.unwrap_or(FIRST))? };
        let bumped = applied(text, edits(text, &before, &version, summary)?)?;
        (keys(&bumped)?.get("kf")?.get("version")?.text()? == version).then_some(bumped)
    });
    bumped.ok_or_else(|| {
        let error = rules::INVALID_PROPOSAL.says(format!("the version and changelog of {path} cannot be raised")).at(&Span::whole(path));
        error.hint("it needs valid front matter, in which `kf.version` is like 1.2.0 and `kf.changelog` is a list, if they are there")
    })
}

fn edits(text: &str, keys: &Node, version: &str, summary: &str) -> Option<Vec<Edit>> {
    let quoted = |words: &str| serde_json::json!(words).to_string();
    let entry = quoted(&format!("{version}: {summary}"));
    let Some(own) = pair(keys, "kf") else {
        let block = format!("kf:\n  version: {version}\n  changelog:\n    - {entry}\n");
        let first = keys
            .pairs()
            .first()
            .and_then(|(key, _)| key.span.range.as_ref())
            .map(|range| range.start);
        let fence = first
            .or(text.starts_with("---\n").then_some(3))
            .and_then(|from| Some(from + text[from..].find("\n---")? + 1));
        return Some(vec![
            fence.map_or((0..0, format!("---\n{block}---\n")), |at| (at..at, block)),
        ]);
    };
    let version_edit = match own.1.get("version") {
        Some(old) => replacing(text, old, version)?,
        None => prepending(text, own, &format!("version: {version}"))?,
    };
    let changelog_edit = match pair(&own.1, "changelog") {
        None => prepending(text, own, &format!("changelog: [{entry}]"))?,
        Some(log) if matches!(log.1.value, Value::List(_)) => prepending(text, log, &entry)?,
        Some(log) if matches!(log.1.value, Value::Map(_)) => {
            prepending(text, log, &format!("{}: {}", quoted(version), quoted(summary)))?
        }
        Some((_, old)) => (old.span.range.clone()?, format!("[{entry}, {}]", quoted(old.text()?))),
    };
    Some(vec![version_edit, changelog_edit])
}

fn pair<'n>(map: &'n Node, key: &str) -> Option<&'n Pair> {
    map.pairs().iter().find(|(name, _)| name.value == key)
}

/// Within whatever quotes it has.
fn replacing(text: &str, scalar: &Node, new: &str) -> Option<Edit> {
    let (old, start) = (scalar.text()?, scalar.span.start());
    let at = start + text.get(start..)?.find(old)?;
    Some((at..at + old.len(), new.into()))
}

/// Makes `item` the first in a key's list or map, in the style that it is written in.
fn prepending(text: &str, (key, value): &Pair, item: &str) -> Option<Edit> {
    let colon = key.span.start() + text.get(key.span.start()..)?.find(':')? + 1;
    let rest = text[colon..].trim_start();
    if rest.starts_with(['[', '{']) {
        let at = text.len() - rest.len() + 1;
        return Some((at..at, format!("{item}, ")));
    }
    let at = colon + text[colon..].find('\n')? + 1;
    let first = text[at..]
        .lines()
        .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))?;
    let indent = if matches!(value.value, Value::Null) {
        "  "
    } else {
        &first[..first.len() - first.trim_start().len()]
    };
    Some((
        at..at,
        format!(
            "{indent}{}{item}\n",
            if matches!(value.value, Value::List(_)) { "- " } else { "" }
        ),
    ))
}

/// The next minor version, in as many parts.
fn raised(version: &str) -> Option<String> {
    let digits = version.trim_start_matches('v');
    let mut parts: Vec<u64> = digits
        .split(['-', '+'])
        .next()?
        .split('.')
        .map(|part| part.parse().ok())
        .collect::<Option<_>>()?;
    let minor = parts.len().min(2) - 1;
    parts[minor] = parts[minor].checked_add(1)?;
    parts[minor + 1..].fill(0);
    Some(
        version[..version.len() - digits.len()].to_owned()
            + &parts.iter().map(u64::to_string).collect::<Vec<_>>().join("."),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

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
                "---\nkf:\n    version: v2.1.0 # é\n    changelog:\n    - \"v2.1.0: a: b\"\n    - old\n---\n",
            ),
            (
                "---\nkf:\n  changelog:\n    '1': old\n---\n",
                "---\nkf:\n  version: 1.1.0\n  changelog:\n    \"1.1.0\": \"a: b\"\n    '1': old\n---\n",
            ),
        ];
        for (before, after) in cases {
            assert_eq!(of_module(&RelPath::fixed("m.md"), before, false, "a: b").unwrap(), after);
        }
        assert!(
            of_module(&RelPath::fixed("m.md"), "---\nkf: {version: next}\n---\n", false, "a")
                .is_err()
        );
    }
}
