//! Writes YAML in the one form that every client reads: a line to a scalar, quoted if in doubt.

use super::{Node, Pair, Value, as_bool};
use crate::text::Text;

/// The keys between `---` fences, or nothing if there are none.
///
/// The values of `bare_keys` are written without quotes, for a client that does not parse YAML.
pub fn front_matter(keys: &[Pair], bare_keys: &[String]) -> Text {
    let Some((first, _)) = keys.first() else { return Text::default() };
    let mut text = Text::derived("---\n", &first.span);
    for pair @ (key, node) in keys {
        match node.text() {
            Some(value) if bare_keys.contains(key) && can_go_bare(value) => {
                text.push(&Text::derived(format!("{key}: {value}\n"), &key.span));
            }
            _ => write_map(&mut text, std::slice::from_ref(pair), "", ""),
        }
    }
    text.push_glue("---\n");
    text
}

/// Whether `value`, without quotes, would end neither its line nor the front matter.
fn can_go_bare(value: &str) -> bool {
    !value.contains(is_unprintable) && !value.contains("---")
}

/// A whole file that holds these keys.
pub fn document(keys: &[Pair]) -> Text {
    let mut text = Text::default();
    write_map(&mut text, keys, "", "");
    text
}

/// The first line starts with `first_indent`, which may hold the dash of a list's item.
fn write_map(text: &mut Text, pairs: &[Pair], first_indent: &str, indent: &str) {
    for (index, (key, node)) in pairs.iter().enumerate() {
        let line_indent = if index == 0 { first_indent } else { indent };
        let label = format!("{line_indent}{}:", scalar(key));
        match inline(node) {
            Some(value) => text.push(&Text::derived(format!("{label} {value}\n"), &key.span)),
            None => {
                text.push(&Text::derived(format!("{label}\n"), &key.span));
                let deeper = format!("{indent}  ");
                write_nested(text, node, &deeper, &deeper);
            }
        }
    }
}

fn write_list(text: &mut Text, items: &[Node], first_indent: &str, indent: &str) {
    for (index, item) in items.iter().enumerate() {
        let line_indent = if index == 0 { first_indent } else { indent };
        let dash = format!("{line_indent}- ");
        match inline(item) {
            Some(value) => text.push(&Text::derived(format!("{dash}{value}\n"), &item.span)),
            None => write_nested(text, item, &dash, &format!("{indent}  ")),
        }
    }
}

fn write_nested(text: &mut Text, node: &Node, first_indent: &str, indent: &str) {
    match &node.value {
        Value::List(items) => write_list(text, items, first_indent, indent),
        _ => write_map(text, node.pairs(), first_indent, indent),
    }
}

/// The value, if it fits on the line of its key or its dash.
fn inline(node: &Node) -> Option<String> {
    match &node.value {
        Value::Null => Some("null".into()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Number(digits) => Some(digits.clone()),
        Value::String(text) => Some(scalar(text)),
        Value::List(items) if items.is_empty() => Some("[]".into()),
        Value::Map(pairs) if pairs.is_empty() => Some("{}".into()),
        Value::List(_) | Value::Map(_) => None,
    }
}

/// `text` as a YAML string, in quotes unless every parser would read it the same without.
pub fn scalar(text: &str) -> String {
    if is_plain(text) { text.into() } else { quoted(text) }
}

/// `text` in double quotes, on one line.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            // Claude Code ends the front matter at `---` even inside quotes.
            '-' if quoted.ends_with("--") => quoted.push_str("\\u002d"),
            _ if is_unprintable(c) => quoted.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

fn is_plain(text: &str) -> bool {
    const SYNTAX: [&str; 3] = [": ", " #", "---"];
    (text.starts_with(char::is_alphabetic) || is_hidden_file_name(text))
        && !text.ends_with(|c: char| c == ':' || c.is_whitespace())
        && !SYNTAX.iter().any(|syntax| text.contains(syntax))
        && !text.contains(is_unprintable)
        && !is_keyword(text)
}

/// Such as `.env`, but not `.inf` or `.nan`, which are numbers to YAML.
fn is_hidden_file_name(text: &str) -> bool {
    let Some(name) = text.strip_prefix('.') else { return false };
    name.starts_with(char::is_alphabetic) && !matches!(name.to_lowercase().as_str(), "inf" | "nan")
}

/// Whether a YAML 1.1 parser could take `text` for a boolean or for null.
fn is_keyword(text: &str) -> bool {
    as_bool(text).is_some() || ["null", "y", "n"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether `c` must be escaped, because YAML forbids it or may take it for a line break.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::diagnostic::Span;
    use crate::files::RelPath;
    use crate::text::yaml::parse;

    #[test]
    fn any_text_reads_back_as_it_was() {
        let pieces = [
            "a", " ", ": ", ":", " #", "-", "---", "\"", "'", "\\", "\n", "\t", "\r", "no", "1",
            "é", "\u{85}", "\u{2028}", "*", "[", "{", "null",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2_000 {
            let text: String =
                (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let value =
                json!({"a": text, "b": [text, {text.clone(): [[text, 1], []]}], "c": {"d": true}});
            let written = document(Node::from_json(value.clone(), &Span::default()).pairs());
            assert!(!written.as_str().contains("---"), "{text:?}");
            let read = parse(&Text::of_file(&RelPath::fixed("a"), written.as_str().into()));
            assert_eq!(read.map(|node| node.to_json()), Ok(value), "{text:?}");
        }
    }
}
