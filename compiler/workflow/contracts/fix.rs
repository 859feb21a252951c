//! A rule's `auto_fix`: the edits that need no judgment.

use std::ops::Range;

use super::clause::{Breach, lines_around};
use super::pattern::ContractPattern;
use crate::diagnostic::{Result, Span, rules};
use crate::source::contract::AutoFix;
use crate::text::yaml::Spanned;
use crate::text::{self, Splice, Text};

/// How the lines start that have to stay above an import.
const PREAMBLE_STARTS: [&str; 9] =
    ["#!", "# ", "//", "'use ", "\"use ", "from __future__", "package ", "<?php", "#\n"];
/// What opens a block comment or a docstring, and what closes it.
const COMMENT_DELIMITERS: [(&str, &str); 3] = [("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''")];

pub enum Fix {
    Replace {
        find: Box<ContractPattern>,
        /// `find` as it was written.
        shown: String,
        with: String,
    },
    Remove,
    AddImport(String),
    /// A strategy that only an agent can carry out.
    Advice(Option<String>),
}

impl Fix {
    pub fn compile(written: &Spanned<AutoFix>) -> Result<Self> {
        let strategy =
            written.strategy.as_deref().map(|name| name.to_lowercase().replace('-', "_"));
        Ok(match (strategy.as_deref(), &written.find, &written.replace) {
            (Some("replace_with") | None, Some(find), Some(with)) => Self::Replace {
                find: Box::new(ContractPattern::literal_or_text(find)?),
                shown: find.to_string(),
                with: with.clone(),
            },
            (Some("replace_with"), Some(find), None) => {
                Self::Advice(Some(format!("replace `{find}`")))
            }
            (Some("remove_pattern"), ..) => Self::Remove,
            (Some("add_import"), ..) => Self::AddImport(import_line(written)?),
            (Some(other), ..) => {
                let words = other.replace('_', " ");
                Self::Advice(Some(match &written.wrapper {
                    Some(wrapper) => format!("{words} {wrapper}"),
                    None => words,
                }))
            }
            (None, ..) => Self::Advice(None),
        })
    }

    /// What it does, in words. `None` only for advice that names no strategy.
    pub fn describe(&self) -> Option<String> {
        match self {
            Self::Replace { shown, with, .. } => Some(format!("replace `{shown}` with `{with}`")),
            Self::Remove => Some("remove it".into()),
            Self::AddImport(line) => Some(format!("add `{line}`")),
            Self::Advice(advice) => advice.clone(),
        }
    }

    /// The text with this fix tried on each breach, if that changes anything.
    pub fn apply(&self, text: &str, breaches: &[Breach<'_>]) -> Option<String> {
        let matches = breaches.iter().filter_map(|breach| breach.range.clone());
        let splices = match self {
            Self::Replace { find, with, .. } => matches
                .map(|range| lines_around(text, &range))
                .filter_map(|lines| {
                    Some(Splice::new(lines.clone(), find.replace(&text[lines], with)?))
                })
                .collect(),
            Self::Remove => {
                matches.map(|range| Splice::new(removal(text, range), String::new())).collect()
            }
            Self::AddImport(line) => {
                let lacks_a_pattern = breaches.iter().any(|breach| breach.range.is_none());
                if !lacks_a_pattern || text.contains(line) {
                    return None;
                }
                let at = place_for_import(text);
                vec![Splice::new(at..at, format!("{line}\n"))]
            }
            Self::Advice(_) => return None,
        };

        let fixed = Text::derived(text, &Span::default()).spliced(splices, "fix");
        (fixed.as_str() != text).then(|| fixed.as_str().into())
    }
}

fn import_line(written: &Spanned<AutoFix>) -> Result<String> {
    match &written.import_line {
        Some(line) => Ok(line.trim_end().into()),
        None => Err(rules::INVALID_VALUE
            .says("this strategy needs `import_line`")
            .at(&written.span)
            .hint("add `import_line:` beside `strategy`")),
    }
}

/// What to delete for a match: its whole lines, if they hold nothing else.
fn removal(text: &str, range: Range<usize>) -> Range<usize> {
    let lines = lines_around(text, &range);
    let before = &text[lines.start..range.start];
    let after = &text[range.end.min(lines.end)..lines.end];
    let rest = format!("{before}{after}");
    if rest.trim().trim_end_matches(';').is_empty() { lines } else { range }
}

/// The offset after what must come first: a shebang, comments, a docstring, directives, a package.
fn place_for_import(text: &str) -> usize {
    let mut place = 0;
    let mut awaited_closer = None;
    for (start, line) in text::lines(text) {
        // A documentation comment belongs to the code below it.
        if line.starts_with("/**") || line.starts_with("/// ") {
            break;
        }

        let opened = COMMENT_DELIMITERS.into_iter().find(|(opener, _)| line.starts_with(opener));
        if let Some(closer) = awaited_closer {
            if line.contains(closer) {
                awaited_closer = None;
            }
        } else if let Some((opener, closer)) = opened {
            if !line[opener.len()..].contains(closer) {
                awaited_closer = Some(closer);
            }
        } else if line.trim().is_empty() {
            continue;
        } else if !PREAMBLE_STARTS.iter().any(|preamble| line.starts_with(preamble)) {
            break;
        }
        place = start + line.len();
    }
    place
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_goes_below_the_preamble_and_above_documentation() {
        let cases = [
            ("", "let a;\n"),
            ("#!/usr/bin/env node\n'use strict';\n", "\nlet a;\n"),
            ("\"\"\"A module.\n\nMore.\n\"\"\"\nfrom __future__ import x\n", "a = 1\n"),
            ("/* Licence. */\n", "\n/** Adds. */\nfunction add() {}\n"),
        ];
        for (above, below) in cases {
            assert_eq!(place_for_import(&format!("{above}{below}")), above.len(), "{above}");
        }
    }
}
