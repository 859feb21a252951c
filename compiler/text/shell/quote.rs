//! Quotes words and variables for a POSIX shell.

use foldhash::HashSet;

use super::syntax;

/// `word` as it is if the shell would take it so, and otherwise in single quotes.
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
    let Some(tree) = syntax::parse(line) else { return line.into() };

    let mut already_quoted = HashSet::default();
    let mut result = String::new();
    let mut copied = 0;
    for node in syntax::nodes(&tree) {
        match node.kind() {
            "string" | "heredoc_body" | "expansion" if node.named_child_count() > 0 => {
                already_quoted.extend(node.named_children(&mut node.walk()).map(|it| it.id()));
            }
            _ => {}
        }
        let is_expansion = matches!(node.kind(), "simple_expansion" | "expansion");
        let variable = node.named_child(0).map(|name| syntax::text(name, line));
        if is_expansion
            && variable.is_some_and(|variable| names.contains(&variable))
            && !already_quoted.contains(&node.id())
            && let Some(before) = line.get(copied..node.start_byte())
        {
            result += &format!("{before}\"{}\"", syntax::text(node, line));
            copied = node.end_byte();
        }
    }
    result + line.get(copied..).unwrap_or_default()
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
