//! Recognises a prompt that says what form the answer is to have.

use super::answer::plain;

/// Phrases that ask for a form or a length, spelt as [`plain`] leaves them.
const FORMAT_PHRASES: &[&str] = &[
    "one line",
    "one liner",
    "one word",
    "one sentence",
    "two sentences",
    "one paragraph",
    "single line",
    "single word",
    "single sentence",
    "bullet",
    "tweet",
    "headline",
    "yes or no",
    "tl dr",
    "tldr",
    "briefly",
    "be brief",
    "keep it short",
    "short answer",
    "words or less",
    "words or fewer",
    "no explanation",
    "no summary",
    "no report",
    "nothing else",
    "reply with",
    "reply in",
    "respond with",
    "respond in",
    "answer with",
    "answer in",
    "output only",
    "in this format",
    "following format",
    "una línea",
    "una linea",
    "una frase",
    "uma linha",
    "uma frase",
    "une ligne",
    "une phrase",
    "einer zeile",
    "einem satz",
    "одной строкой",
    "кратко",
    "一句话",
    "一行",
    "一言",
];
const LIMITING_OPENINGS: [&str; 5] =
    ["just the ", "only the ", "just give ", "just show ", "just tell "];

pub fn asks_for_format(prompt: &str) -> bool {
    let words = plain(prompt);
    if FORMAT_PHRASES.iter().any(|phrase| words.contains(phrase)) {
        return true;
    }
    let mut clauses = prompt.split(['.', '\n', ',', '?', '!']);
    clauses.any(|clause| limits_answer(&plain(clause)))
}

/// "Only" and "just" limit the answer at either end of a clause, as in "JSON only" and "just the
/// diff". In the middle, as in "it fails only in CI", they are about something else.
fn limits_answer(clause: &str) -> bool {
    clause.ends_with(" only") || LIMITING_OPENINGS.iter().any(|start| clause.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_on_the_answer_is_told_from_one_on_the_fault() {
        assert!(asks_for_format("Why does it fail? Reply in one line."));
        assert!(asks_for_format("Fix it. Just the diff."));
        assert!(asks_for_format("A schema, JSON only"));
        assert!(!asks_for_format("It fails only in CI, and I just pushed."));
    }
}
