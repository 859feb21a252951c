//! Finds the signs by which people report that something is broken.
//!
//! No set of examples has every error's name or every verb that can be denied. Each sign stands for
//! all its wordings, so that the classifier learns from one what it should make of the others.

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
const DENIALS: &[&str] = &[
    "not", "cant", "cannot", "doesnt", "dont", "didnt", "isnt", "arent", "wont", "wasnt", "hasnt",
    "never", "nothing", "no", "não", "nao", "pas", "nicht", "nie", "non", "не",
];
/// What a thing that is broken does not do.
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
const PERSISTENCE: [&str; 6] = ["still", "again", "anymore", "sigue", "ainda", "nadal"];
/// How many words after a denial its verb may come.
const DENIAL_REACH: usize = 4;
const LONGEST_LOG: usize = 64 << 10;

#[derive(Clone, Copy)]
pub enum FaultSign {
    Failure,
    /// As in "is not loading" and "I don't see it".
    DeniedEffect,
    /// Either of those, with a word such as "still" or "why".
    Complaint,
    /// As in `app.js:12`.
    SourcePosition,
    /// As in `TypeError: ...`, even in the middle of a long log.
    ErrorLine,
    Nothing,
}

/// `text` is the part of `prompt` that is routed by, in lower case, and `words` are its words.
pub fn fault_signs(prompt: &str, text: &str, words: &[&str]) -> Vec<FaultSign> {
    let mut signs = Vec::new();
    let is_unspaced = || !text.is_ascii() && UNSPACED_FAILURES.iter().any(|it| text.contains(it));
    if words.iter().any(|word| names_failure(word)) || is_unspaced() {
        signs.push(FaultSign::Failure);
    }
    if (0..words.len()).any(|position| denies_effect(&words[position..])) {
        signs.push(FaultSign::DeniedEffect);
    }
    if !signs.is_empty() && words.iter().any(|word| *word == "why" || PERSISTENCE.contains(word)) {
        signs.push(FaultSign::Complaint);
    }
    if text.split_whitespace().any(is_source_position) {
        signs.push(FaultSign::SourcePosition);
    }
    let log = prompt[..prompt.floor_char_boundary(LONGEST_LOG)].to_ascii_lowercase();
    if ERROR_LINES.iter().any(|start| log.contains(start)) {
        signs.push(FaultSign::ErrorLine);
    }
    if signs.is_empty() {
        signs.push(FaultSign::Nothing);
    }
    signs
}

fn starts_with_any(word: &str, starts: &[&str]) -> bool {
    // Most words differ in their first byte, which is much quicker to compare.
    starts
        .iter()
        .any(|start| start.bytes().next() == word.bytes().next() && word.starts_with(start))
}

fn names_failure(word: &str) -> bool {
    starts_with_any(word, FAILURES) || word.ends_with("error") || word.ends_with("exception")
}

fn denies_effect(words: &[&str]) -> bool {
    let Some((first, rest)) = words.split_first() else { return false };
    let is_denial = first.ends_with("n't") || DENIALS.contains(first);
    // In English, "no" denies a noun or answers a question, and "not" comes right before `-ing`.
    let is_ongoing = *first != "no" && rest.first().is_some_and(|next| next.ends_with("ing"));
    is_denial
        && (is_ongoing || rest.iter().take(DENIAL_REACH).any(|it| starts_with_any(it, EFFECTS)))
}

fn is_source_position(word: &str) -> bool {
    let Some((file, line)) = word.rsplit('/').next().and_then(|it| it.split_once(':')) else {
        return false;
    };
    file.contains('.')
        && file.ends_with(|c: char| c.is_ascii_alphabetic())
        && line.starts_with(|c: char| c.is_ascii_digit())
}
