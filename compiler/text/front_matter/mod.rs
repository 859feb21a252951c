//! Front matter as the ecosystem writes it, which is often not quite YAML.

use std::ops::Range;

use super::yaml::{self, Node, Pair, Spanned, Value};
use super::{Text, lines};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};

/// Keys whose value is a sentence, in which `#`, `:` and `[` are just characters.
const PROSE: [&str; 4] = ["description", "when_to_use", "argument-hint", "title"];
/// Keys that kfc reads, in the spelling that it looks for.
const KNOWN: [&str; 11] = [
    "kf",
    "name",
    "description",
    "paths",
    "globs",
    "applyTo",
    "alwaysApply",
    "tools",
    "disallowedTools",
    "hooks",
    "model",
];

/// A Markdown file, taken apart.
#[allow(dead_code)]
pub struct KeysAndBody {
    /// The front matter. It is always a map, and an empty one if the file has none.
    pub keys: Node,
    pub body: Text,
}

#[allow(dead_code)]
pub fn parse(file: &Text, diagnostics: &mut Diagnostics) -> KeysAndBody {
    let (keys, body) = split(file, diagnostics);
    KeysAndBody { keys, body }
}

/// Splits a file into its front matter, as a map, and its body.
pub fn split(file: &Text, diagnostics: &mut Diagnostics) -> (Node, Text) {
    let start = file.span(0..0);
    let Some(fence) = diagnostics.ok_or_report(find_fence(file)).flatten() else {
        return (Node::new(Value::Map(Vec::new()), &start), file.clone().trimmed());
    };
    // A licence comment above the fence would hide the keys from every client, so it moves below.
    let mut body = file.slice(0..fence.outer.start).trimmed();
    body.push_paragraph(&file.slice(fence.outer.end..file.len()).trimmed());
    let mut pairs = read(&file.slice(fence.inner), diagnostics);
    for (key, _) in &mut pairs {
        if let Some(known) = KNOWN.iter().find(|known| known.eq_ignore_ascii_case(key)) {
            key.value = (*known).into();
        }
    }
    for (index, (key, _)) in pairs.iter().enumerate() {
        if let Some((first, _)) = pairs[..index].iter().find(|(earlier, _)| earlier == key) {
            let error = rules::SYNTAX.says(format!("`{key}` is given twice")).at(&key.span);
            diagnostics
                .push(error.also(&first.span, "first given here").hint("keep one of the two"));
        }
    }
    (Node::new(Value::Map(pairs), &start), body)
}

pub struct Fence {
    /// With the two `---` lines.
    pub outer: Range<usize>,
    pub inner: Range<usize>,
}

pub fn find_fence(file: &Text) -> Result<Option<Fence>> {
    let content = file.as_str();
    let mut rest = content.trim_start();
    while let Some((_, after)) =
        rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->"))
    {
        rest = after.trim_start();
    }
    let start = content.len() - rest.len();
    let is_fence = |line: &str| line.trim_end() == "---";
    let mut lines = lines(rest).map(|(offset, line)| (start + offset, line));
    let Some((_, opener)) = lines.next().filter(|(_, line)| is_fence(line)) else {
        return Ok(None);
    };

    // A document may also open with a horizontal rule.
    let first = lines
        .clone()
        .find(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let has_keys =
        first.is_some_and(|(_, line)| key_of(line.trim_start()).is_some() || line.starts_with('{'));
    if !has_keys && !first.is_some_and(|(_, line)| is_fence(line)) {
        return Ok(None);
    }
    match lines.find(|(_, line)| is_fence(line) || line.trim_end() == "...") {
        Some((end, closer)) => {
            Ok(Some(Fence { outer: start..end + closer.len(), inner: start + opener.len()..end }))
        }
        None => Err(rules::SYNTAX
            .says("this front matter is never closed")
            .at(&file.span(start..start + 3))
            .hint("end it with a line that holds only `---`")),
    }
}

/// One top-level key and the lines below it.
struct Entry<'a> {
    key: &'a str,
    range: Range<usize>,
    /// All that follows the colon.
    written: &'a str,
}

impl Entry<'_> {
    /// YAML takes `name:value` for one word.
    fn is_spaced(&self) -> bool {
        self.written.starts_with(char::is_whitespace)
    }

    /// In valid YAML an unindented line is another key, even one such as `Last updated`.
    fn end_at_next_key(&mut self) {
        let is_key = |line: &str| !line.starts_with(|c: char| c.is_whitespace() || c == '#');
        if let Some((end, _)) = lines(self.written).skip(1).find(|(_, line)| is_key(line)) {
            self.range.end -= self.written.len() - end;
            self.written = &self.written[..end];
        }
    }
}

fn read(block: &Text, diagnostics: &mut Diagnostics) -> Vec<Pair> {
    let mut entries = entries(block.as_str());
    let mut pairs = match yaml::parse(block) {
        Ok(Node { value: Value::Map(pairs), .. }) if entries.iter().all(Entry::is_spaced) => {
            entries.iter_mut().for_each(Entry::end_at_next_key);
            pairs
        }
        Ok(Node { value: Value::Null, .. }) => Vec::new(),
        Err(error) if entries.is_empty() || error.rule == rules::LIMIT.name => {
            diagnostics.push(error);
            Vec::new()
        }
        _ => entries
            .iter()
            .filter_map(|entry| diagnostics.ok_or_report(read_alone(entry, block)))
            .collect(),
    };
    diagnostics.extend(entries.iter().filter_map(|entry| swallowed_key(entry, block)));
    for entry in entries.iter().filter(|entry| is_misread(entry)) {
        if let Some(pair) = pairs.iter_mut().find(|(key, _)| key.value == entry.key) {
            *pair = as_text(entry, block);
        }
    }
    pairs
}

fn entries(block: &str) -> Vec<Entry<'_>> {
    let starts: Vec<_> =
        lines(block).filter_map(|(start, line)| Some((start, key_of(line)?))).collect();
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([block.len()]);
    let entry = |(&(start, key), end): (&(usize, _), usize)| {
        let written = block[start..end].split_once(':').map_or("", |(_, written)| written);
        Entry { key, range: start..end, written }
    };
    starts.iter().zip(ends).map(entry).collect()
}

fn key_of(line: &str) -> Option<&str> {
    let (key, after) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = key.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
        && key.chars().all(|c| c.is_alphanumeric() || "_-.$".contains(c));
    let is_known = || KNOWN.iter().any(|known| known.eq_ignore_ascii_case(key));
    (is_word && (after.is_empty() || after.starts_with(char::is_whitespace) || is_known()))
        .then_some(key)
}

/// Reads one entry of a block that does not parse as a whole.
fn read_alone(entry: &Entry<'_>, block: &Text) -> Result<Pair> {
    if !entry.is_spaced() && !entry.key.eq_ignore_ascii_case("kf") {
        return Ok(as_text(entry, block));
    }
    let error = match yaml::parse(&block.slice(entry.range.clone())) {
        Ok(Node { value: Value::Map(mut pairs), .. }) if pairs.len() == 1 => {
            return Ok(pairs.remove(0));
        }
        Ok(_) => return Ok(as_text(entry, block)),
        Err(error) => error,
    };
    let (first, below) = entry.written.split_once('\n').unwrap_or((entry.written, ""));
    let below: Vec<&str> = below
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    let (key, text) = as_text(entry, block);
    let list = |items: Vec<&str>| {
        Ok((key.clone(), Node::strings(items.into_iter().map(unquote), &text.span)))
    };
    let flow = text.text().and_then(|text| text.strip_prefix('[')?.strip_suffix(']'));
    match first.trim() {
        _ if entry.key.eq_ignore_ascii_case("kf") => Err(error),
        _ if is_prose(entry.key) => Ok((key, text)),
        "" if below.iter().all(|line| line.starts_with("- ")) => {
            list(below.iter().map(|line| line[2..].trim()).collect())
        }
        // Nested keys cannot be guessed at, and may be a guard such as a hook.
        "" => Err(error),
        _ => match flow {
            Some(items) => list(split_list(items)),
            None => Ok((key, text)),
        },
    }
}

/// A key that is indented by mistake would become part of the sentence above it.
fn swallowed_key(entry: &Entry<'_>, block: &Text) -> Option<Diagnostic> {
    let is_plain_prose =
        is_prose(entry.key) && !entry.written.trim_start().starts_with(['|', '>', '"', '\'']);
    let mut below = lines(entry.written).skip(1).filter(|_| is_plain_prose);
    let (offset, key) = below.find_map(|(offset, line)| {
        Some((offset, key_of(line.trim_start()).filter(|key| KNOWN.contains(key))?))
    })?;
    let start = entry.range.end - entry.written.len() + offset;
    let error = rules::SYNTAX
        .says(format!("`{key}` is indented, so it would be read as part of `{}`", entry.key));
    Some(
        error
            .at(&block.span(start..start + 1))
            .hint("remove the spaces before it, or quote the text that it belongs to"),
    )
}

fn is_prose(key: &str) -> bool {
    PROSE.iter().any(|prose| prose.eq_ignore_ascii_case(key))
}

/// Whether YAML reads the entry without complaint, but not as it was meant.
fn is_misread(entry: &Entry<'_>) -> bool {
    let first = entry.written.lines().next().unwrap_or_default();
    if is_prose(entry.key) {
        let written = entry.written.trim();
        let is_quoted_or_block = written.starts_with(['"', '\'', '|', '>']);
        let is_plain = !written.starts_with(['[', '{', '!', '&', '#'])
            && !written.contains(" #")
            && !written.contains(": ");
        return !is_quoted_or_block && !is_plain;
    }
    // `#12` and `#ff0000` are values; `# like this` is a comment.
    let comment = first.split_once(" #").map(|(_, comment)| comment);
    let is_plain = !first.trim_start().starts_with(['"', '\'', '[', '{', '|', '>']);
    let is_one_line = !entry.written.trim().contains('\n');
    is_plain
        && is_one_line
        && entry.key != "kf"
        && comment.is_some_and(|comment| comment.starts_with(char::is_alphanumeric))
}

fn as_text(entry: &Entry<'_>, block: &Text) -> Pair {
    let mut lines = entry.written.lines();
    let first = lines.next().filter(|line| !matches!(line.trim(), ">" | ">-" | "|" | "|-"));
    let lines = first.into_iter().chain(lines.filter(|line| !line.starts_with('#')));
    let lines = lines.map(|line| {
        if is_prose(entry.key) { line } else { line.split(" # ").next().unwrap_or(line) }
    });
    let text = lines.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    let start = entry.range.end - entry.written.trim_start().len();
    let key = block.span(entry.range.start..entry.range.start + entry.key.len());
    let value = block.span(start..start + entry.written.trim().len());
    (Spanned::new(entry.key.into(), &key), Node::string(unquote(&text), &value))
}

fn unquote(text: &str) -> &str {
    let inside = |quote| {
        text.strip_prefix(quote)?
            .strip_suffix(quote)
            .filter(|inside: &&str| !inside.contains(quote))
    };
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

/// Splits at the commas that are outside braces, brackets and parentheses.
pub fn split_list(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_separator = |c| {
        match c {
            '{' | '(' | '[' => depth += 1,
            '}' | ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        matches!(c, ',' | '\n') && depth == 0
    };
    text.split(is_separator)
        .map(|item| unquote(item.trim()))
        .filter(|item| !item.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::files::RelPath;

    fn keys(front: &str) -> serde_json::Value {
        let mut diagnostics = Diagnostics::default();
        let file = Text::of_file(&RelPath::fixed("m.md"), format!("---\n{front}\n---\nBody\n"));
        let (node, body) = split(&file, &mut diagnostics);
        assert_eq!((body.as_str(), diagnostics.into_vec()), ("Body\n", vec![]), "{front}");
        node.to_json()
    }

    #[test]
    fn a_description_is_read_whole() {
        for text in [
            "Use when: releasing",
            "Fix issue #12 first",
            "C # and F",
            "[WIP] tidy",
            "[draft]",
            "\"a\" or \"b\"",
            "*Bold* start",
            "@team owns it",
            "!important",
            "a --- b",
            "`code` first",
            "#1 tool",
        ] {
            assert_eq!(
                keys(&format!("description: {text}\nx: 1")),
                json!({"description": text, "x": 1})
            );
        }
    }

    #[test]
    fn a_wrapped_description_is_joined() {
        for front in [
            "description: one: two\n  three",
            "description:\n  one: two\n  three",
            "description: one: two\nthree",
            "Description:one: two three",
        ] {
            assert_eq!(keys(front), json!({"description": "one: two three"}), "{front}");
        }
    }

    #[test]
    fn bare_globs_are_read() {
        assert_eq!(keys("globs: *.ts # why"), json!({"globs": "*.ts"}));
        assert_eq!(keys("globs: **/*.ts"), json!({"globs": "**/*.ts"}));
        assert_eq!(keys("globs: [**/*.{a,b}, \"c\"]"), json!({"globs": ["**/*.{a,b}", "c"]}));
        assert_eq!(keys("globs:\n  - **/*.ts\n  - 'b'"), json!({"globs": ["**/*.ts", "b"]}));
    }

    #[test]
    fn comments_and_values_are_told_apart() {
        let expected = json!({"color": "#ff0000", "model": "opus", "on": "no"});
        assert_eq!(keys("# note\ncolor: #ff0000\nmodel: opus # cheap\non: no"), expected);
    }

    #[test]
    fn a_horizontal_rule_is_not_front_matter() {
        let text = "---\n\nSome text.\n\n---\nMore.\n";
        let (_, body) = split(
            &Text::of_file(&RelPath::fixed("m.md"), text.into()),
            &mut Diagnostics::default(),
        );
        assert_eq!(body.as_str(), text);
    }
}
