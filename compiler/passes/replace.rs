//! `replace`: makes the replacements that a binding lists.

use std::ops::Range;

use indexmap::IndexMap;

use crate::text::{Splice, Text};

/// Makes all the replacements at once, so that `$0` can become `$1` while `$1` becomes `$2`.
/// `{folder}` in a replacement stands for `folder`.
pub fn run(text: Text, replacements: &IndexMap<String, String>, folder: &str) -> Text {
    let splices = splices(text.as_str(), replacements, folder);
    text.spliced(splices, "replace")
}

pub fn splices(
    content: &str,
    replacements: &IndexMap<String, String>,
    folder: &str,
) -> Vec<Splice> {
    let mut splices = Vec::new();
    for (from, to) in replacements.iter().filter(|(from, _)| !from.is_empty()) {
        for (start, _) in content.match_indices(from.as_str()) {
            let range = start..start + from.len();
            if is_whole_placeholder(content, &range) {
                splices.push(Splice::new(range, to.replace("{folder}", folder)));
            }
        }
    }
    splices
}

/// `$1` is not the start of `$10` or of `$1.50`, and `\$1` is not a placeholder.
fn is_whole_placeholder(content: &str, range: &Range<usize>) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_escaped = content[..range.start].ends_with('\\');
    let number_goes_on = content[..range.end].ends_with(is_digit)
        && content[range.end..].trim_start_matches('.').starts_with(is_digit);
    !is_escaped && !number_goes_on
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::RelPath;

    fn renumbered(source: &str) -> String {
        let replacements = IndexMap::from([("$0".into(), "$1".into()), ("$1".into(), "$2".into())]);
        let text = Text::of_file(&RelPath::fixed("a.md"), source.to_owned());
        run(text, &replacements, "").as_str().to_owned()
    }

    #[test]
    fn a_replacement_is_not_replaced_again() {
        assert_eq!(renumbered("Move $0 to $1."), "Move $1 to $2.");
    }

    #[test]
    fn prices_and_escapes_are_left_alone() {
        assert_eq!(renumbered(r"$10, $1.50 and \$1"), r"$10, $1.50 and \$1");
    }
}
