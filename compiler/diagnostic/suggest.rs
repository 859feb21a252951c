//! Words the hint for a name that kfc does not know, and lists of names.

use std::fmt::Display;

// Each public function is instantiated for many iterators, so it only gathers its items.

/// A hint that offers the known name nearest to `typed`, or else lists them all.
pub fn suggest<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> String {
    let mut names = Vec::new();
    for name in known {
        names.push(name.as_ref().to_owned());
    }
    suggest_among(typed, names)
}

fn suggest_among(typed: &str, mut known: Vec<String>) -> String {
    const MAX_LISTED: usize = 24;
    known.sort();
    known.dedup();

    // A known name with something added, such as `codex-cli`. The longest sorts last.
    let prefix = || known.iter().rfind(|name| name.len() > 2 && typed.starts_with(*name));
    if let Some(name) = nearest(typed, &known).or_else(prefix) {
        return format!("did you mean `{name}`?");
    }
    if known.is_empty() {
        return "none is defined".into();
    }

    let more = if known.len() > MAX_LISTED { ", ..." } else { "" };
    known.truncate(MAX_LISTED);
    format!("use one of: {}{more}", known.join(", "))
}

/// The known name that `typed` is most likely a typo for. The first wins a tie.
pub fn nearest<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let typed = comparable(typed);
    let mut nearest = None;
    let mut fewest_edits = usize::MAX;
    for name in known {
        if let Some(edits) = typo_distance(&typed, name.as_ref())
            && edits < fewest_edits
        {
            nearest = Some(name);
            fewest_edits = edits;
        }
    }
    nearest
}

/// In lower case, and cut short, since the time of a comparison grows with its length.
fn comparable(typed: &str) -> String {
    const MAX_CHARS: usize = 100;
    typed.to_lowercase().chars().take(MAX_CHARS).collect()
}

/// The number of edits from `typed` to `name`, if it could be a typo or an abbreviation of it.
fn typo_distance(typed: &str, name: &str) -> Option<usize> {
    let name = name.to_lowercase();
    let edits = strsim::damerau_levenshtein(typed, &name);
    let allowed_edits = (name.len().max(typed.len()) / 3).max(1);
    let is_abbreviation = typed.len() > 2 && name.starts_with(typed);
    (edits <= allowed_edits || is_abbreviation).then_some(edits)
}

/// `a`, `a and b`, or `a, b and c`.
pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut words = Vec::new();
    for item in items {
        words.push(item.to_string());
    }
    join_words(&words)
}

fn join_words(words: &[String]) -> String {
    match words {
        [] => String::new(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_name_is_offered_and_otherwise_all_are() {
        let known = ["gemini", "codex", "claude-code"];
        assert_eq!(suggest("Codx", known), "did you mean `codex`?");
        assert_eq!(suggest("claude", known), "did you mean `claude-code`?");
        assert_eq!(suggest("gemini-command-line", known), "did you mean `gemini`?");
        assert_eq!(suggest("vim", known), "use one of: claude-code, codex, gemini");
        assert_eq!(suggest("vim", [""; 0]), "none is defined");
    }
}
