//! Quotes words and variables for a POSIX shell.

use foldhash::HashSet;
use tree_sitter::Node;

use super::syntax;

/// Puts `word` in single quotes, unless the shell would take it literally without them.
pub fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:".contains(c));
    if is_plain && !word.is_empty() {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Puts double quotes around each use of these variables that has none, so that a space in a value
/// does not split a word.
pub fn quote_variables(line: &str, names: &[&str]) -> String {
    if !names.iter().any(|name| line.contains(name)) {
        return line.into();
    }
    // A line that takes too long to parse stays as its author wrote it.
    let Some(tree) = syntax::parse(line) else { return line.into() };

    let mut already_quoted = HashSet::default();
    let mut result = String::new();
    let mut copied = 0;
    for node in syntax::nodes(&tree) {
        // Only direct children count, since quoting starts afresh inside `"$(...)"`.
        if matches!(node.kind(), "string" | "heredoc_body" | "expansion") {
            already_quoted.extend(node.named_children(&mut node.walk()).map(|child| child.id()));
        }
        let needs_quotes =
            expands_one_of(names, node, line) && !already_quoted.contains(&node.id());
        // There is no text before a node that lies within the last one to be quoted.
        if needs_quotes && let Some(before) = line.get(copied..node.start_byte()) {
            result += &format!("{before}\"{}\"", syntax::text(node, line));
            copied = node.end_byte();
        }
    }
    result + line.get(copied..).unwrap_or_default()
}

/// Whether `node` is `$NAME` or `${NAME...}` for one of `names`.
fn expands_one_of(names: &[&str], node: Node<'_>, line: &str) -> bool {
    matches!(node.kind(), "simple_expansion" | "expansion")
        && node.named_child(0).is_some_and(|name| names.contains(&syntax::text(name, line)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_quoted_only_where_it_is_bare() {
        for (line, expected) in [
            ("$DIR/a.sh ${DIR}/b $DIRT", r#""$DIR"/a.sh "${DIR}"/b $DIRT"#),
            ("cd ${DIR:-.} && make", r#"cd "${DIR:-.}" && make"#),
            (r#"echo "$(cat $DIR/a)""#, r#"echo "$(cat "$DIR"/a)""#),
        ] {
            assert_eq!(quote_variables(line, &["DIR"]), expected);
        }
        for line in [r#""$DIR/a" "x ${DIR}""#, "echo '$DIR' \\$DIR", "cat <<E\n$DIR\nE\n"] {
            assert_eq!(quote_variables(line, &["DIR"]), line);
        }
    }
}
