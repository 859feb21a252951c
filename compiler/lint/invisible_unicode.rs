//! Finds characters that a model reads and a reviewer does not see.

use super::stage::{Lint, LintCheck};
use crate::diagnostic::{Diagnostics, Level, Rule};
use crate::text::Text;

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::Text(check)] };

pub static RULE: Rule = Rule {
    name: "invisible-unicode",
    level: Level::Warn,
    summary: "A prompt holds characters that a reviewer cannot see",
    explanation: "Zero-width characters, tag characters and bidirectional controls can make a \
        text say one thing to the person who reviews it and another to the model. Delete the \
        character; if the text is about that character, write its code point instead. Joiners \
        and variation selectors are accepted where emoji or a writing system need them.",
};

const MOST_FINDINGS: usize = 5;

/// Reports the first such character of a line, and only for the first few lines that have one.
fn check(text: &Text, diagnostics: &mut Diagnostics) {
    let content = text.as_str();
    let mut from = 0;
    for _ in 0..MOST_FINDINGS {
        // Most text is plain ASCII, which is much quicker to skip as bytes than as characters.
        let is_plain = |byte: &&u8| matches!(byte, b' '..=b'~' | b'\n');
        from += content.as_bytes()[from..].iter().take_while(is_plain).count();
        let mut characters = content[from..].char_indices().map(|(at, c)| (from + at, c));
        let Some((at, hidden)) = characters.find(|&(at, c)| is_hidden(content, at, c)) else {
            return;
        };
        let warning = RULE.says(format!(
            "U+{:04X} is invisible, or changes the order in which text is shown",
            u32::from(hidden)
        ));
        diagnostics.push(warning.at(&text.span(at..at + hidden.len_utf8())).hint("delete it"));
        from = content[at..].find('\n').map_or(content.len(), |newline| at + newline);
    }
}

fn is_hidden(text: &str, at: usize, c: char) -> bool {
    let before = || text[..at].chars().next_back().unwrap_or(' ');
    match c {
        ' '..='~' | '\n' | '\t' | '\r' | '\u{c}' => false,
        // One joiner or direction mark has a use after an emoji or a non-Latin letter.
        '\u{200c}'..='\u{200f}' | '\u{61c}' => {
            before().is_ascii() || matches!(before(), '\u{200b}'..='\u{200f}')
        }
        // So has one variation selector, which also follows the digit of a keycap emoji.
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => {
            before().is_ascii_alphabetic()
                || matches!(before(), ' ' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
        }
        // A few tags after a black flag spell the flag of a region, such as Scotland.
        '\u{e0000}'..='\u{e007f}' => {
            let mut earlier = text[..at].chars().rev().take(7);
            earlier.find(|c| !matches!(c, '\u{e0020}'..='\u{e007e}')) != Some('🏴')
        }
        // Zero-width spaces, fillers and bidirectional overrides.
        '\u{200b}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{180e}'
        | '\u{3164}'
        | '\u{feff}' => true,
        _ => c.is_control(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_hidden(text: &str) -> bool {
        text.char_indices().any(|(at, c)| is_hidden(text, at, c))
    }

    #[test]
    fn a_joiner_is_accepted_in_an_emoji_but_not_in_an_english_word() {
        assert!(!has_hidden("👩\u{200d}💻"));
        assert!(has_hidden("ig\u{200d}nore"));
    }

    #[test]
    fn tags_are_accepted_only_in_a_flag() {
        assert!(!has_hidden("🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}"));
        assert!(has_hidden("Hello\u{e0067}\u{e0062}"));
    }
}
