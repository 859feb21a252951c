//! The reasons to refuse a new entry: it is incomplete, unsettled, a repeat, or has a bad value.

use super::contents::Wiki;
use super::entry::{FINGERPRINT, parse_date, related_entries};
use crate::diagnostic::{Diagnostic, rules, suggest};
use crate::source::taxonomy::Taxonomy;
use crate::source::wiki::Filing;
use crate::text::markdown::{CodeRanges, anchor, headings};
use crate::text::slug;
use crate::text::yaml::Node;

/// Values of `status` that mean that the work is still going on.
const OPEN_STATUSES: [&str; 5] = ["draft", "intermediate", "open", "wip", "non-terminal"];
const UNFINISHED_MARKERS: [&str; 3] = ["TODO", "TBD", "FIXME"];

pub fn check(wiki: &Wiki<'_>, keys: &Node, filing: &Filing, body: &str) -> Vec<Diagnostic> {
    let mut refusals = missing_parts(wiki.taxonomy(), keys, filing, body);
    refusals.extend(unknown_relations(wiki, keys));
    refusals.extend(unsettled(keys, body));
    refusals.extend(repeat(wiki, keys));
    refusals.extend(bad_values(keys));
    refusals
}

fn missing_parts(taxonomy: &Taxonomy, keys: &Node, filing: &Filing, body: &str) -> Vec<Diagnostic> {
    let mut refusals = Vec::new();

    // The file is named after the title, so one of punctuation alone will not do.
    let title = keys.get("title").and_then(Node::text);
    if title.is_none_or(|title| slug(title).is_empty()) {
        refusals.push(lacks("title").hint("give a `title`, or open the text with a `# heading`"));
    }

    if filing.domain.is_none() {
        let domains = suggest("", taxonomy.domains.keys());
        refusals.push(lacks("domain").hint(format!("give a `domain`; {domains}")));
    }

    let known_domain = filing.domain.as_ref().and_then(|name| taxonomy.domains.get(name));
    if let Some(domain) = known_domain
        && filing.topic.is_none()
    {
        let topics = suggest("", &domain.topics);
        refusals.push(lacks("topic").hint(format!("give a `topic`; {topics}")));
    }

    if body.lines().all(|line| line.trim().is_empty() || line.starts_with('#')) {
        refusals.push(lacks("text").hint("write the finding in its `body`"));
    }
    refusals
}

fn lacks(part: &str) -> Diagnostic {
    rules::WIKI_REFUSED.says(format!("the entry has no {part}"))
}

fn unknown_relations(wiki: &Wiki<'_>, keys: &Node) -> Vec<Diagnostic> {
    let mut refusals = Vec::new();
    for name in related_entries(keys) {
        if !wiki.entries.iter().any(|entry| entry.is_called(&name)) {
            let known = wiki.entries.iter().map(|entry| &entry.module.header.name);
            let message = format!("there is no entry `{name}` to be related to");
            refusals.push(rules::WIKI_REFUSED.says(message).hint(suggest(&name, known)));
        }
    }
    refusals
}

/// The wiki takes only *terminal* findings: those that no further work is expected to change.
fn unsettled(keys: &Node, body: &str) -> Option<Diagnostic> {
    let reason = why_unsettled(keys, body)?;
    let refusal = rules::WIKI_REFUSED.says(format!("the finding is not terminal: {reason}"));
    Some(refusal.hint("finish the work, or file only the part that is settled"))
}

fn why_unsettled(keys: &Node, body: &str) -> Option<String> {
    let value_of = |key| keys.get(key).and_then(Node::text).map(str::to_lowercase);

    if let Some(state) = value_of("state")
        && state != "terminal"
    {
        return Some(format!("its state is `{state}`"));
    }
    if let Some(status) = value_of("status")
        && (OPEN_STATUSES.contains(&status.as_str()) || status.contains("progress"))
    {
        return Some(format!("its state is `{status}`"));
    }
    if value_of("terminal").as_deref() == Some("false") {
        return Some("it says so".into());
    }
    if has_open_questions(keys, body) {
        return Some("it has open questions".into());
    }
    unfinished_marker(body).map(|marker| format!("it has a {marker}"))
}

fn has_open_questions(keys: &Node, body: &str) -> bool {
    headings(body).iter().any(|heading| anchor(&heading.title).starts_with("open-question"))
        || keys.get("open_questions").is_some_and(|questions| !questions.items().is_empty())
}

/// A marker counts only as a whole word, and not in code, where it is merely quoted.
fn unfinished_marker(body: &str) -> Option<&'static str> {
    let code = CodeRanges::of(body);
    for marker in UNFINISHED_MARKERS {
        for (start, _) in body.match_indices(marker) {
            let is_whole_word = !body[..start].ends_with(char::is_alphanumeric)
                && !body[start + marker.len()..].starts_with(char::is_alphanumeric);
            if is_whole_word && !code.holds(start) {
                return Some(marker);
            }
        }
    }
    None
}

fn repeat(wiki: &Wiki<'_>, keys: &Node) -> Option<Diagnostic> {
    let fingerprint = keys.get(FINGERPRINT)?.text()?;
    let earlier = wiki.entries.iter().find(|entry| entry.key(FINGERPRINT) == Some(fingerprint))?;
    let refusal =
        rules::WIKI_REFUSED.says(format!("{} already has this {FINGERPRINT}", earlier.path));
    Some(refusal.hint("update that entry, or name this finding's source more exactly"))
}

/// An optional key of the front matter, and the values that it may have.
struct CheckedKey {
    name: &'static str,
    expected: &'static str,
    is_valid: fn(&str) -> bool,
}

const CHECKED_KEYS: [CheckedKey; 4] = [
    CheckedKey {
        name: "grounding_score",
        expected: "a number from 0 to 1",
        is_valid: |text| text.parse().is_ok_and(|score: f64| (0.0..=1.0).contains(&score)),
    },
    CheckedKey {
        name: "importance",
        expected: "a whole number from 1 to 5",
        is_valid: |text| text.parse().is_ok_and(|rank: u8| (1..=5).contains(&rank)),
    },
    CheckedKey {
        name: "staleness_risk",
        expected: "low, medium or high",
        is_valid: |text| matches!(text, "low" | "medium" | "high"),
    },
    CheckedKey {
        name: "created",
        expected: "a date such as 2026-01-31",
        is_valid: |text| parse_date(text).is_some(),
    },
];

fn bad_values(keys: &Node) -> Vec<Diagnostic> {
    let mut refusals = Vec::new();
    for CheckedKey { name, expected, is_valid } in CHECKED_KEYS {
        if let Some(value) = keys.get(name)
            && !value.text().is_some_and(is_valid)
        {
            let refusal = rules::WIKI_REFUSED.says(format!("`{name}` is not {expected}"));
            refusals.push(refusal.hint("correct it, or leave it out"));
        }
    }
    refusals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_counts_only_as_a_word_of_the_prose() {
        assert_eq!(unfinished_marker("The cause is TBD."), Some("TBD"));
        assert_eq!(unfinished_marker("Search for `TODO`, as in MASTODON."), None);
    }
}
