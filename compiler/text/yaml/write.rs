//! YAML in the one form that every client reads: a line for each scalar, quoted when in doubt.

use std::fmt::Write;

use crate::text::Text;
use crate::text::yaml::{Node, Pair, Value, as_bool};

/// The keys between `---` fences; nothing if there are none. The `bare` ones go without quotes.
pub fn front_matter(keys: &[Pair], bare: &[String]) -> Text {
    let Some((first, _)) = keys.first() else { return Text::default() };
    let mut text = Text::derived("---\n", &first.span);
    for pair @ (key, node) in keys {
        match node.text().filter(|value| {
            bare.contains(key) && !value.contains(is_unprintable) && !value.contains("---")
        }) {
            Some(value) => text.push(&Text::derived(format!("{key}: {value}\n"), &key.span)),
            None => pairs(&mut text, std::slice::from_ref(pair), "", ""),
        }
    }
    text.push_glue("---\n");
    text
}

pub fn document(keys: &[Pair]) -> Text {
    let mut text = Text::default();
    pairs(&mut text, keys, "", "");
    text
}

/// The first line starts with `lead`, and the others with `indent`.
fn pairs(text: &mut Text, pairs: &[Pair], lead: &str, indent: &str) {
    for (index, (key, node)) in pairs.iter().enumerate() {
        let key_text = format!("{}{}:", if index == 0 { lead } else { indent }, scalar(key));
        match inline(node) {
            Some(value) => text.push(&Text::derived(format!("{key_text} {value}\n"), &key.span)),
            None => {
                text.push(&Text::derived(format!("{key_text}\n"), &key.span));
                let deeper = format!("{indent}  ");
                block(text, node, &deeper, &deeper);
            }
        }
    }
}

fn block(text: &mut Text, node: &Node, lead: &str, indent: &str) {
    let Value::List(items) = &node.value else { return pairs(text, node.pairs(), lead, indent) };
    for (index, item) in items.iter().enumerate() {
        let dash = format!("{}- ", if index == 0 { lead } else { indent });
        match inline(item) {
            Some(value) => text.push(&Text::derived(format!("{dash}{value}\n"), &item.span)),
            None => block(text, item, &dash, &format!("{indent}  ")),
        }
    }
}

fn inline(node: &Node) -> Option<String> {
    match &node.value {
        Value::Null => Some("null".into()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Number(digits) => Some(digits.clone()),
        Value::String(text) => Some(scalar(text)),
        Value::List(items) => items.is_empty().then(|| "[]".into()),
        Value::Map(pairs) => pairs.is_empty().then(|| "{}".into()),
    }
}

/// A string that stays one string, whatever it holds.
pub fn scalar(text: &str) -> String {
    if is_plain(text) { text.into() } else { quoted(text) }
}

pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            // Claude Code ends the front matter at `---` even inside quotes.
            '-' if quoted.ends_with("--") => quoted.push_str("\\u002d"),
            _ if is_unprintable(c) => drop(write!(quoted, "\\u{:04x}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

fn is_plain(text: &str) -> bool {
    let is_keyword = as_bool(text).is_some()
        || ["null", "y", "n"].iter().any(|word| word.eq_ignore_ascii_case(text));
    // A hidden file's name is plain, unless it is one of YAML's numbers, such as `.inf`.
    let is_hidden_name = text.strip_prefix('.').is_some_and(|name| {
        name.starts_with(char::is_alphabetic) && !["inf", "nan"].contains(&&*name.to_lowercase())
    });
    (text.starts_with(char::is_alphabetic) || is_hidden_name)
        && !text.ends_with(|c: char| c == ':' || c.is_whitespace())
        && ![": ", " #", "---"].iter().any(|trap| text.contains(trap))
        && !text.contains(is_unprintable)
        && !is_keyword
}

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
