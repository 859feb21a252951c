//! Reads the keys of front matter as their author meant them, where YAML would not.
//!
//! Clients forgive a good deal, so files that work there have mistakes of two kinds:
//!
//! - YAML rejects the value, as with `description: Use when: releasing` or `globs: *.ts`.
//! - YAML accepts the value and loses part of it, as with `description: Fix issue #12 first`.

use super::entry::{KNOWN_KEYS, OWN_KEY, RawEntry, entries, key_of};
use super::list::{split_list, unquote};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::text::yaml::{self, Node, Pair, Spanned, Value};
use crate::text::{Text, lines};

/// Reads the text between the fences.
pub(super) fn read_keys(block: &Text, diagnostics: &mut Diagnostics) -> Vec<Pair> {
    let mut entries = entries(block.as_str());
    let is_well_spaced = entries.iter().all(RawEntry::has_space_after_colon);

    let mut pairs = match yaml::parse(block) {
        Ok(Node { value: Value::Map(pairs), .. }) if is_well_spaced => {
            for entry in &mut entries {
                entry.end_at_unindented_line();
            }
            pairs
        }
        // The block is empty, or holds only comments.
        Ok(Node { value: Value::Null, .. }) => Vec::new(),
        // With no entries there is nothing to repair, and a repair must not get around a limit.
        Err(error) if entries.is_empty() || error.rule == rules::LIMIT.name => {
            diagnostics.push(error);
            Vec::new()
        }
        _ => read_one_by_one(&entries, block, diagnostics),
    };

    diagnostics.extend(entries.iter().filter_map(|entry| swallowed_key(entry, block)));
    reread_misread_values(&mut pairs, &entries, block);
    pairs
}

/// Reads each entry as a document of its own, so that a mistake in one does not spoil the others.
fn read_one_by_one(
    entries: &[RawEntry<'_>],
    block: &Text,
    diagnostics: &mut Diagnostics,
) -> Vec<Pair> {
    entries.iter().filter_map(|entry| diagnostics.ok_or_report(read_entry(entry, block))).collect()
}

fn read_entry(entry: &RawEntry<'_>, block: &Text) -> Result<Pair> {
    if !entry.has_space_after_colon() && !entry.is_own() {
        return Ok(as_text(entry, block));
    }
    match yaml::parse(&block.slice(entry.range.clone())) {
        Ok(Node { value: Value::Map(mut pairs), .. }) if pairs.len() == 1 => Ok(pairs.remove(0)),
        // YAML took a wrapped line of the value for a second key, or saw no key at all.
        Ok(_) => Ok(as_text(entry, block)),
        Err(error) => guess_rejected_value(entry, block).ok_or(error),
    }
}

/// Reads an entry that YAML rejects as text, or as a list of texts. `None` if that is not safe.
fn guess_rejected_value(entry: &RawEntry<'_>, block: &Text) -> Option<Pair> {
    if entry.is_own() {
        return None;
    }
    let (key, text) = as_text(entry, block);
    if entry.is_prose() {
        return Some((key, text));
    }

    let (first_line, below) = entry.value.split_once('\n').unwrap_or((entry.value, ""));
    let items = if first_line.trim().is_empty() {
        // Anything else below a key is nested keys, which may be a guard such as a hook.
        dash_items(below)?
    } else if let Some(items) = text.text().and_then(bracket_items) {
        items
    } else {
        return Some((key, text));
    };
    Some((key, Node::strings(items.into_iter().map(unquote), &text.span)))
}

/// The items, if each line that is not blank or a comment is `- item`.
fn dash_items(lines: &str) -> Option<Vec<&str>> {
    lines
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.strip_prefix("- ").map(str::trim))
        .collect()
}

/// The items, if the text is `[one, two]`.
fn bracket_items(text: &str) -> Option<Vec<&str>> {
    Some(split_list(text.strip_prefix('[')?.strip_suffix(']')?))
}

/// Reports a known key that is indented by mistake, and so has become part of the sentence above.
///
/// It is not repaired, since it may really be a line of that sentence. But it may also be `tools`,
/// and then an agent would silently lose its restriction.
fn swallowed_key(entry: &RawEntry<'_>, block: &Text) -> Option<Diagnostic> {
    if !entry.is_prose() || entry.is_quoted_or_block() {
        return None;
    }
    for (offset, line) in lines(entry.value).skip(1) {
        if let Some(key) = key_of(line.trim_start())
            && KNOWN_KEYS.contains(&key)
        {
            let start = entry.value_start() + offset;
            let error = rules::SYNTAX
                .says(format!(
                    "`{key}` is indented, so it would be read as part of `{}`",
                    entry.key
                ))
                .at(&block.span(start..start + 1))
                .hint("remove the spaces before it, or quote the text that it belongs to");
            return Some(error);
        }
    }
    None
}

/// Replaces each value that YAML read without complaint, but not as it was meant.
fn reread_misread_values(pairs: &mut [Pair], entries: &[RawEntry<'_>], block: &Text) {
    for entry in entries {
        let is_misread =
            if entry.is_prose() { has_yaml_syntax(entry) } else { has_false_comment(entry) };
        if is_misread && let Some(pair) = pairs.iter_mut().find(|(key, _)| key.value == entry.key) {
            *pair = as_text(entry, block);
        }
    }
}

/// Whether YAML would see a list, a map, a tag, an anchor or a comment in an unquoted sentence.
fn has_yaml_syntax(entry: &RawEntry<'_>) -> bool {
    if entry.is_quoted_or_block() {
        return false;
    }
    let sentence = entry.value.trim();
    sentence.starts_with(['[', '{', '!', '&', '#'])
        || sentence.contains(" #")
        || sentence.contains(": ")
}

/// Whether YAML would drop part of a plain, one-line value as a comment.
///
/// `#12` and `#ff0000` are meant as values. A real comment has a space: `# like this`.
fn has_false_comment(entry: &RawEntry<'_>) -> bool {
    let first_line = entry.value.lines().next().unwrap_or_default();
    let is_plain = !first_line.trim_start().starts_with(['"', '\'', '[', '{', '|', '>']);
    let is_one_line = !entry.value.trim().contains('\n');
    if !is_plain || !is_one_line || entry.key == OWN_KEY {
        return false;
    }
    first_line.split_once(" #").is_some_and(|(_, after)| after.starts_with(char::is_alphanumeric))
}

/// Takes an entry's value literally, as one line of text.
fn as_text(entry: &RawEntry<'_>, block: &Text) -> Pair {
    let key_span = block.span(entry.range.start..entry.range.start + entry.key.len());
    let start = entry.range.end - entry.value.trim_start().len();
    let value_span = block.span(start..start + entry.value.trim().len());

    let text = joined_lines(entry);
    (Spanned::new(entry.key.into(), &key_span), Node::string(unquote(&text), &value_span))
}

/// The lines of a value joined by spaces, without comments or the mark of a block scalar.
fn joined_lines(entry: &RawEntry<'_>) -> String {
    let mut kept = Vec::new();
    for (index, mut line) in entry.value.lines().enumerate() {
        let is_block_mark = index == 0 && matches!(line.trim(), ">" | ">-" | "|" | "|-");
        let is_comment = index > 0 && line.starts_with('#');
        if is_block_mark || is_comment {
            continue;
        }
        // In a sentence, even `C # and F` has no comment.
        if !entry.is_prose()
            && let Some((before_comment, _)) = line.split_once(" # ")
        {
            line = before_comment;
        }
        if !line.trim().is_empty() {
            kept.push(line.trim());
        }
    }
    kept.join(" ")
}
