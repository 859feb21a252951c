use crate::diagnostic::{Diagnostic, Level, Rule};
use crate::text::Text;

pub static RULE: Rule = Rule {
    name: "invisible-unicode",
    level: Level::Warn,
    summary: "A prompt holds characters that a reviewer cannot see",
    explanation: "Zero-width characters, tag characters and bidirectional controls let a text say one \
        thing to the person who reviews it and another to the model. Joiners and selectors are \
        accepted where emoji and scripts need them. Delete the character; to talk about one, write \
        its code point.",
};

/// One diagnostic for each line, and a few at most.
pub fn check(text: &Text) -> Vec<Diagnostic> {
    const MOST: usize = 5;
    let content = text.as_str();
    let mut found = Vec::new();
    let mut from = 0;
    while found.len() < MOST
        && let Some((at, hidden)) = content[from..]
            .char_indices()
            .map(|(at, c)| (from + at, c))
            .find(|&(at, c)| is_hidden(content, at, c))
    {
        let warning = RULE.says(format!(
            "U+{:04X} is invisible, or changes the order in which text is shown",
            u32::from(hidden)
        ));
        found.push(warning.at(&text.span(at..at + hidden.len_utf8())).hint("delete it"));
        from = content[at..].find('\n').map_or(content.len(), |newline| at + newline);
    }
    found
}

fn is_hidden(text: &str, at: usize, c: char) -> bool {
    let before = || text[..at].chars().next_back().unwrap_or(' ');
    match c {
        ' '..='~' | '\n' | '\t' | '\r' | '\u{c}' => false,
        '\u{200c}'..='\u{200f}' | '\u{61c}' => {
            before().is_ascii() || matches!(before(), '\u{200b}'..='\u{200f}')
        }
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => {
            before().is_ascii_alphabetic()
                || matches!(before(), ' ' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
        }
        // A few tags after a black flag spell the flag of a region, such as Scotland.
        '\u{e0000}'..='\u{e007f}' => {
            text[..at].chars().rev().take(7).find(|c| !matches!(c, '\u{e0020}'..='\u{e007e}'))
                != Some('🏴')
        }
        '\u{200b}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{180e}'
        | '\u{3164}'
        | '\u{feff}' => true,
        _ => c.is_control(),
    }
}
