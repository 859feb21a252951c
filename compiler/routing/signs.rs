//! Finds the signs by which people report that something is broken.
//!
//! No set of examples can hold every way to say so. All the wordings of a sign therefore become one
//! feature, and what the classifier learns from "is not loading" also applies to "won't save".

/// Words that start with one of these name a failure.
const FAILURES: &[&str] = &[
    "error",
    "erro",
    "fail",
    "crash",
    "broke",
    "traceback",
    "uncaught",
    "unhandled",
    "exception",
    "stuck",
    "diagnos",
    "troubleshoot",
    "falla",
    "falha",
    "roto",
    "traba",
    "erreur",
    "fehler",
    "ungültig",
    "błąd",
    "błęd",
    "chyb",
    "ошибк",
    "почини",
    "перестал",
    "слома",
];
/// The same, in the scripts that have no spaces between words.
const UNSPACED_FAILURES: &[&str] = &[
    "エラー",
    "失敗",
    "バグ",
    "動かな",
    "動きません",
    "されない",
    "できない",
    "てしまう",
    "ちゃう",
    "フリーズ",
    "おかしい",
    "报错",
    "错误",
    "失败",
    "不行",
    "不能",
    "无法",
    "没有反应",
    "崩溃",
    "问题",
    "오류",
    "에러",
    "안돼",
    "안됨",
    "않아",
    "실패",
];
/// How tools start the line that says what went wrong.
const ERROR_LINES: [&str; 5] = ["error:", "error]", "error ts", "exception:", "traceback ("];
/// Words that negate a verb. Any word that ends in `n't` does too.
const NEGATIONS: &[&str] = &[
    "not", "cant", "cannot", "doesnt", "dont", "didnt", "isnt", "arent", "wont", "wasnt", "hasnt",
    "never", "nothing", "no", "não", "nao", "pas", "nicht", "nie", "non", "не",
];
/// The starts of the verbs for what a broken thing fails to do.
const EFFECTS: &[&str] = &[
    "work",
    "see",
    "show",
    "appear",
    "load",
    "open",
    "start",
    "updat",
    "sav",
    "display",
    "render",
    "respond",
    "funcion",
    "aparec",
    "carg",
    "veo",
    "march",
    "funktion",
    "dzia",
    "funzion",
    "работ",
    "появ",
    "открыв",
    "получа",
    "двига",
    "може",
    "отображ",
    "сохран",
];
/// Words which say that a fault has not gone away.
const PERSISTENCE: [&str; 6] = ["still", "again", "anymore", "sigue", "ainda", "nadal"];
/// How many words after a negation its verb may come.
const NEGATION_REACH: usize = 4;
/// How many bytes of a prompt are searched for [`ERROR_LINES`].
const LONGEST_LOG: usize = 64 << 10;

/// A sign's position here is hashed into its feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultSign {
    /// A word such as "error" or "crashed".
    Failure,
    /// As in "is not loading" and "I don't see it".
    NegatedEffect,
    /// Either of those, with a word such as "still" or "why".
    Complaint,
    /// As in `app.js:12`.
    SourcePosition,
    /// As in `TypeError: ...`, even in the middle of a long log.
    ErrorLine,
    /// There is no other sign. As a feature, this can count against a mode.
    Nothing,
}

/// `text` is `prompt` in lower case and without its middle, and `words` are the words of `text`.
pub fn fault_signs(prompt: &str, text: &str, words: &[&str]) -> Vec<FaultSign> {
    let mut signs = Vec::new();
    if words.iter().any(|word| names_failure(word)) || has_unspaced_failure(text) {
        signs.push(FaultSign::Failure);
    }
    if (0..words.len()).any(|position| starts_with_negated_effect(&words[position..])) {
        signs.push(FaultSign::NegatedEffect);
    }
    if !signs.is_empty() && words.iter().any(|word| is_complaint(word)) {
        signs.push(FaultSign::Complaint);
    }
    if text.split_whitespace().any(is_source_position) {
        signs.push(FaultSign::SourcePosition);
    }
    if has_error_line(prompt) {
        signs.push(FaultSign::ErrorLine);
    }
    if signs.is_empty() {
        signs.push(FaultSign::Nothing);
    }
    signs
}

fn names_failure(word: &str) -> bool {
    starts_with_any(word, FAILURES) || word.ends_with("error") || word.ends_with("exception")
}

fn has_unspaced_failure(text: &str) -> bool {
    // Most prompts are ASCII, and are spared the search.
    !text.is_ascii() && UNSPACED_FAILURES.iter().any(|failure| text.contains(failure))
}

fn starts_with_negated_effect(words: &[&str]) -> bool {
    let Some((first, rest)) = words.split_first() else { return false };
    let is_negation = first.ends_with("n't") || NEGATIONS.contains(first);
    if !is_negation {
        return false;
    }
    // Any verb will do in "not syncing". After "no", such a word is a noun, as in "no padding".
    let negates_ing_verb = *first != "no" && rest.first().is_some_and(|next| next.ends_with("ing"));
    negates_ing_verb || rest.iter().take(NEGATION_REACH).any(|word| starts_with_any(word, EFFECTS))
}

fn is_complaint(word: &str) -> bool {
    word == "why" || PERSISTENCE.contains(&word)
}

/// The file's name must end in a letter, which tells `app.js:12` from `127.0.0.1:80`.
fn is_source_position(word: &str) -> bool {
    let last_part = word.rsplit_once('/').map_or(word, |(_, last)| last);
    let Some((file, line)) = last_part.split_once(':') else { return false };
    file.contains('.')
        && file.ends_with(|c: char| c.is_ascii_alphabetic())
        && line.starts_with(|c: char| c.is_ascii_digit())
}

fn has_error_line(prompt: &str) -> bool {
    let log = prompt[..prompt.floor_char_boundary(LONGEST_LOG)].to_ascii_lowercase();
    ERROR_LINES.iter().any(|start| log.contains(start))
}

fn starts_with_any(word: &str, starts: &[&str]) -> bool {
    // Most words differ in their first byte, which is much quicker to compare.
    let first_byte = word.bytes().next();
    starts.iter().any(|start| start.bytes().next() == first_byte && word.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::FaultSign::*;
    use super::*;
    use crate::routing::words::words;

    fn signs(prompt: &str) -> Vec<FaultSign> {
        let text = prompt.to_lowercase();
        fault_signs(prompt, &text, &Vec::from_iter(words(&text)))
    }

    #[test]
    fn a_negation_counts_before_an_effect_or_a_verb_in_ing() {
        assert_eq!(signs("it won't even load"), [NegatedEffect]);
        assert_eq!(signs("it is still not syncing"), [NegatedEffect, Complaint]);
        assert_eq!(signs("why not use no padding"), [Nothing]);
    }

    #[test]
    fn pasted_output_has_signs_of_its_own() {
        assert_eq!(signs("TypeError: x at src/app.js:12"), [Failure, SourcePosition, ErrorLine]);
        assert_eq!(signs("listen on 127.0.0.1:80"), [Nothing]);
    }
}
