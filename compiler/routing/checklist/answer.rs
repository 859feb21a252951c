//! What can be told of a final answer from its words alone.

/// A question with fewer words, such as "Anything else?", is only a way to sign off.
const SHORTEST_QUESTION: usize = 4;
const LONGEST_LABEL: usize = 5;
const PLACEHOLDERS: [&str; 3] = ["", "tbd", "todo"];
const ENGLISH_WORDS: [&str; 14] = [
    "if", "be", "the", "and", "is", "it", "of", "you", "your", "that", "with", "are", "for", "this",
];
const PROMISES: [&str; 5] = ["i ll", "i will", "i m going to", "next i", "let me"];
const OBSTACLES: [&str; 7] =
    ["can t", "cannot", "couldn t", "could not", "didn t find", "unable", "blocked"];

pub struct FinalAnswer {
    /// Without the empty ones.
    lines: Vec<AnswerLine>,
    /// See [`plain`].
    words: String,
}

struct AnswerLine {
    text: String,
    /// The words of a heading, or the few before a colon or in a table's first cell.
    label: Option<String>,
    /// The words after the label.
    rest: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LabelUse {
    Unused,
    Empty,
    Filled,
}

impl FinalAnswer {
    pub fn new(text: &str) -> Self {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        Self { lines: lines.map(AnswerLine::new).collect(), words: plain(text) }
    }

    /// Whether the phrase is there, from the start of a word. `risk` is found in `risks`.
    pub fn has(&self, phrase: &str) -> bool {
        let phrase = plain(phrase);
        let starts_word =
            |start: usize| !self.words[..start].ends_with(|c: char| c.is_ascii_alphanumeric());
        self.words.match_indices(&phrase).any(|(start, _)| starts_word(start))
    }

    /// In words. Scripts without spaces are counted at two characters to a word.
    pub fn length(&self) -> usize {
        let is_unspaced = |c: &char| matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{9fff}');
        self.words.split_whitespace().count() + self.words.chars().filter(is_unspaced).count() / 2
    }

    pub fn label_use(&self, label: &str) -> LabelUse {
        let label = plain(label);
        let is_it =
            |line: &AnswerLine| line.label.as_ref().is_some_and(|it| it.starts_with(&label));
        let Some(position) = self.lines.iter().position(is_it) else { return LabelUse::Unused };
        // What follows on the next line may have a label of its own, as "F1: ..." has.
        let line = &self.lines[position];
        let below = self
            .lines
            .get(position + 1)
            .filter(|next| line.rest.is_empty() && !next.text.starts_with('#') && next.has_text());
        let is_under_heading =
            |next: &AnswerLine| line.text.starts_with('#') && next.depth() > line.depth();
        let has_subheading = self.lines.get(position + 1).is_some_and(is_under_heading);
        if line.has_text() || below.is_some() || has_subheading {
            LabelUse::Filled
        } else {
            LabelUse::Empty
        }
    }

    /// Whether it ends by asking something, perhaps with a list of choices after it.
    pub fn is_question(&self) -> bool {
        let mut from_end = self.lines.iter().rev();
        let last = from_end.find(|line| line.asks() || !line.is_list_item());
        last.is_some_and(AnswerLine::asks) && self.length() >= SHORTEST_QUESTION
    }

    /// Whether its last sentence announces work that is still to be done.
    pub fn is_promise(&self) -> bool {
        let last_line = self.lines.last().map_or("", |line| &line.text);
        let sentence = plain(last_line.rsplit(". ").next().unwrap_or_default());
        !sentence.starts_with("let me know")
            && PROMISES.iter().any(|start| sentence.starts_with(start))
            && !self.reports_obstacle()
            && self.lines.len() == 1
    }

    /// Whether it is a sentence or two with a name or a figure in them, as on a small task.
    pub fn is_short_and_concrete(&self) -> bool {
        let is_concrete =
            |line: &AnswerLine| line.text.contains(|c: char| c == '`' || c.is_ascii_digit());
        self.lines.len() <= 2 && self.lines.iter().any(is_concrete)
    }

    pub fn reports_obstacle(&self) -> bool {
        OBSTACLES.iter().any(|phrase| self.has(phrase))
    }

    /// Each of these words is also one in some other language, so it takes two.
    pub fn is_english(&self) -> bool {
        let has = |word: &&&str| self.words.split(' ').any(|own| own == **word);
        ENGLISH_WORDS.iter().filter(has).count() >= 2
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

    fn has_text(&self) -> bool {
        !PLACEHOLDERS.contains(&self.rest.as_str())
    }

    /// The level of a heading, or zero.
    fn depth(&self) -> usize {
        self.text.chars().take_while(|c| *c == '#').count()
    }

    /// In code, as in `ok ? a : b` and `a?.b`, the mark does not end a word.
    fn asks(&self) -> bool {
        let without_closers = self.text.trim_end_matches(['*', '_', ')', '"', '`']);
        let ends_sentence = |(at, _): (usize, &str)| !self.text[..at].ends_with([' ', '?']);
        without_closers.ends_with(['?', '？']) || self.text.match_indices("? ").any(ends_sentence)
    }

    /// Whether it starts with a bullet, or with a label such as `1.` or `a)`.
    fn is_list_item(&self) -> bool {
        self.text.starts_with(['-', '•'])
            || self.text.starts_with("* ")
            || matches!(self.text.chars().nth(1), Some('.' | ')'))
    }
}

/// Lower-case words alone, so that `Out-of-scope` and `**out of scope**` are one phrase.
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
    fn a_label_is_filled_by_a_list_or_a_subheading_below_it() {
        for text in ["Findings:\n- F1: a leak", "## Findings\n### A leak\nIn main."] {
            assert!(FinalAnswer::new(text).label_use("findings") == LabelUse::Filled, "{text}");
        }
    }
}
