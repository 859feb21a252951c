//! `replace`: respells one client's placeholders, such as `$ARGUMENTS`, for another.

use indexmap::IndexMap;

use crate::text::Text;

/// All at once, so that `$0` can become `$1` while `$1` becomes `$2`.
pub fn run(text: Text, replacements: &IndexMap<String, String>, folder: &str) -> Text {
    let content = text.as_str();
    // `$1` is not the start of `$10` or of `$1.50`, and `\$1` is not a placeholder.
    let stands_alone = |start: usize, end: usize| {
        let goes_on =
            content[end..].trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit())
                && content[..end].ends_with(|c: char| c.is_ascii_digit());
        !goes_on && !content[..start].ends_with('\\')
    };
    let found = replacements.iter().filter(|(from, _)| !from.is_empty()).flat_map(|(from, to)| {
        content.match_indices(from.as_str()).map(move |(start, _)| (start..start + from.len(), to))
    });
    let edits = found
        .filter(|(range, _)| stands_alone(range.start, range.end))
        .map(|(range, to)| (range, to.replace("{folder}", folder)))
        .collect();
    text.edited(edits, "replace")
}
