//! Reads the form of a final answer: its labels, its length, and whether it asks or promises.

/// A question with fewer words, such as "Anything else?", is only a way to sign off.
const SHORTEST_QUESTION: usize = 4;
/// In words. More than this before a colon is a sentence, and not a label.
const LONGEST_LABEL: usize = 5;
/// A label that is followed by one of these counts as empty.
const PLACEHOLDERS: [&str; 3] = ["", "tbd", "todo"];
const ENGLISH_WORDS: [&str; 14] = [
    "if", "be", "the", "and", "is", "it", "of", "you", "your", "that", "with", "are", "for", "this",
];
// These phrases are spelt as `plain` leaves them, so "I'll" is `i ll`.
const PROMISES: [&str; 5] = ["i ll", "i will", "i m going to", "next i", "let me"];
const OBSTACLES: [&str; 7] =
    ["can t", "cannot", "couldn t", "could not", "didn t find", "unable", "blocked"];

pub struct FinalAnswer {
    /// The lines that are not blank, trimmed.
    lines: Vec<AnswerLine>,
    /// The whole answer, as [`plain`] leaves it.
    words: String,
}

struct AnswerLine {
    text: String,
    /// The plain words before a colon, in a table's first cell, or of a heading.
    label: Option<String>,
    /// The plain words after the label, or all of them if there is none.
    rest: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LabelUse {
    /// No line has the label.
    Unused,
    /// A line has the label, but nothing follows it.
    Empty,
    Filled,
}

impl FinalAnswer {
    pub fn new(text: &str) -> Self {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        Self { lines: lines.map(AnswerLine::new).collect(), words: plain(text) }
    }

    /// A match must start a word but need not end one: `risk` is in `risks`, and not in `brisk`.
    pub fn has(&self, phrase: &str) -> bool {
        let phrase = plain(phrase);
        let starts_word =
            |start: usize| !self.words[..start].ends_with(|c: char| c.is_ascii_alphanumeric());
        self.words.match_indices(&phrase).any(|(start, _)| starts_word(start))
    }

    /// In scripts that put no spaces between words, two characters count as a word.
    pub fn word_count(&self) -> usize {
        let unspaced = self.words.chars().filter(|c| is_of_unspaced_script(*c)).count();
        self.words.split_whitespace().count() + unspaced / 2
    }

    /// Only the first line whose label starts with `label` is looked at.
    pub fn label_use(&self, label: &str) -> LabelUse {
        let label = plain(label);
        let Some(position) = self.lines.iter().position(|line| line.has_label(&label)) else {
            return LabelUse::Unused;
        };
        let line = &self.lines[position];
        let next = self.lines.get(position + 1);
        if line.has_text() || next.is_some_and(|next| line.is_continued_by(next)) {
            LabelUse::Filled
        } else {
            LabelUse::Empty
        }
    }

    /// Whether it ends by asking something, perhaps with a list of choices after it.
    pub fn is_question(&self) -> bool {
        let mut from_end = self.lines.iter().rev();
        let last = from_end.find(|line| line.asks() || !line.is_list_item());
        last.is_some_and(AnswerLine::asks) && self.word_count() >= SHORTEST_QUESTION
    }

    /// Whether it is a single line that ends by announcing work which is still to be done.
    pub fn is_promise(&self) -> bool {
        let [line] = self.lines.as_slice() else { return false };
        let last_sentence = match line.text.rsplit_once(". ") {
            Some((_, last)) => plain(last),
            None => plain(&line.text),
        };
        let announces_work = PROMISES.iter().any(|start| last_sentence.starts_with(start));
        let signs_off = last_sentence.starts_with("let me know");
        announces_work && !signs_off && !self.reports_obstacle()
    }

    /// Whether it is a line or two with code or a number in it, as suits a small task.
    pub fn is_short_and_concrete(&self) -> bool {
        let is_concrete =
            |line: &AnswerLine| line.text.contains(|c: char| c == '`' || c.is_ascii_digit());
        self.lines.len() <= 2 && self.lines.iter().any(is_concrete)
    }

    pub fn reports_obstacle(&self) -> bool {
        OBSTACLES.iter().any(|phrase| self.has(phrase))
    }

    /// One common English word may also be a word of another language, so two are required.
    pub fn is_english(&self) -> bool {
        let has_word = |wanted: &str| self.words.split(' ').any(|word| word == wanted);
        ENGLISH_WORDS.iter().filter(|word| has_word(word)).count() >= 2
    }
}

impl AnswerLine {
    fn new(text: &str) -> Self {
        let (label, rest) = match text.trim_start_matches('|').split_once([':', '：', '|']) {
            Some((before, after)) if before.split_whitespace().count() <= LONGEST_LABEL => {
                (Some(before), after)
            }
            _ if text.starts_with('#') => (Some(text), ""),
            _ => (None, text),
        };
        Self { text: text.into(), label: label.map(plain), rest: plain(rest) }
    }

    fn has_label(&self, start: &str) -> bool {
        self.label.as_ref().is_some_and(|label| label.starts_with(start))
    }

    /// Whether `next`, the line below, supplies what this line's label announces.
    fn is_continued_by(&self, next: &Self) -> bool {
        if next.is_heading() {
            return self.is_heading() && next.heading_level() > self.heading_level();
        }
        // The next line counts even if it has a label of its own, as "F1: a leak" does.
        self.rest.is_empty() && next.has_text()
    }

    fn has_text(&self) -> bool {
        !PLACEHOLDERS.contains(&self.rest.as_str())
    }

    fn is_heading(&self) -> bool {
        self.text.starts_with('#')
    }

    fn heading_level(&self) -> usize {
        self.text.chars().take_while(|c| *c == '#').count()
    }

    /// Whether a sentence on the line ends in a question mark. The marks in code, as in
    /// `ok ? a : b`, `a ?? b` and `a?.b`, do not count.
    fn asks(&self) -> bool {
        let without_closers = self.text.trim_end_matches(['*', '_', ')', '"', '`']);
        let ends_sentence = |(at, _): (usize, &str)| !self.text[..at].ends_with([' ', '?']);
        without_closers.ends_with(['?', '？']) || self.text.match_indices("? ").any(ends_sentence)
    }

    /// Whether it starts with a bullet, or with a label such as `1.` or `a)`.
    fn is_list_item(&self) -> bool {
        let has_bullet = self.text.starts_with(['-', '•']) || self.text.starts_with("* ");
        let is_numbered = matches!(self.text.chars().nth(1), Some('.' | ')'));
        has_bullet || is_numbered
    }
}

fn is_of_unspaced_script(c: char) -> bool {
    let is_thai_or_lao = matches!(c, '\u{0e00}'..='\u{0eff}');
    let is_kana_or_han = matches!(c, '\u{3040}'..='\u{9fff}');
    is_thai_or_lao || is_kana_or_han
}

/// The words in lower case, with one space between each two and no punctuation. So `Out-of-scope`
/// and `**out of scope**` become the same phrase.
pub fn plain(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_question_at_the_end_makes_an_answer_a_question() {
        let is_question = |text| FinalAnswer::new(text).is_question();
        assert!(is_question("Done.\n\n**Shall I go on?**"));
        assert!(is_question("Which format?\n\n1. YAML\n2. TOML"));
        for other in ["Why did it fail?\n\nThe port was taken.", "Anything else?", "x = ok ? a : b"]
        {
            assert!(!is_question(other), "{other}");
        }
    }

    #[test]
    fn a_label_is_empty_before_a_placeholder_or_a_heading_of_its_own_level() {
        for text in ["Findings: TBD\nMore.", "## Findings\n## Risks\nNone.", "Findings:"] {
            assert!(FinalAnswer::new(text).label_use("findings") == LabelUse::Empty, "{text}");
        }
    }

    #[test]
    fn a_promise_is_one_line_that_ends_by_announcing_work() {
        let is_promise = |text| FinalAnswer::new(text).is_promise();
        assert!(is_promise("Good idea. I'll look at the logs."));
        assert!(!is_promise("Done. Let me know if it helps."));
        assert!(!is_promise("I can't read the logs. I'll wait for access."));
    }

    #[test]
    fn a_label_is_filled_by_a_list_or_a_subheading_below_it() {
        for text in ["Findings:\n- F1: a leak", "## Findings\n### A leak\nIn main."] {
            assert!(FinalAnswer::new(text).label_use("findings") == LabelUse::Filled, "{text}");
        }
    }
}
