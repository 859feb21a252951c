//! `auto_fix`: the edits that need no judgment.

use std::ops::Range;

use super::pattern::Pattern;
use super::rule::{Breach, lines_around};
use crate::diagnostic::{Result, rules};
use crate::source::contract::AutoFix;
use crate::text;
use crate::text::yaml::Spanned;

pub enum Fix {
    Replace {
        find: Box<Pattern>,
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
        let lacks = |key: &str| {
            rules::INVALID_VALUE
                .says(format!("this strategy needs `{key}`"))
                .at(&written.span)
                .hint(format!("add `{key}:` beside `strategy`"))
        };
        let strategy =
            written.strategy.as_deref().map(|name| name.to_lowercase().replace('-', "_"));
        Ok(match (strategy.as_deref(), &written.find, &written.replace) {
            (Some("replace_with") | None, Some(find), Some(with)) => Self::Replace {
                find: Box::new(Pattern::literal_or_text(find)?),
                shown: find.to_string(),
                with: with.clone(),
            },
            (Some("remove_pattern"), ..) => Self::Remove,
            (Some("add_import"), ..) => Self::AddImport(
                written.import_line.as_ref().ok_or_else(|| lacks("import_line"))?.trim_end().into(),
            ),
            (Some("replace_with"), Some(find), None) => {
                Self::Advice(Some(format!("replace `{find}`")))
            }
            (name, ..) => Self::Advice(name.map(|name| {
                [name.replace('_', " ")]
                    .into_iter()
                    .chain(written.wrapper.clone())
                    .collect::<Vec<_>>()
                    .join(" ")
            })),
        })
    }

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
        let mut edits: Vec<(Range<usize>, String)> = match self {
            Self::Replace { find, with, .. } => matches
                .map(|range| lines_around(text, &range))
                .filter_map(|lines| Some((lines.clone(), find.replace(&text[lines], with)?)))
                .collect(),
            Self::Remove => matches.map(|range| (removal(text, range), String::new())).collect(),
            Self::AddImport(line)
                if breaches.iter().any(|breach| breach.range.is_none()) && !text.contains(line) =>
            {
                let at = place_for_import(text);
                vec![(at..at, format!("{line}\n"))]
            }
            Self::AddImport(_) | Self::Advice(_) => return None,
        };
        edits.sort_by_key(|(range, _)| range.start);
        let fixed = text::Text::derived(text, &Default::default()).edited(edits, "fix");
        (fixed.as_str() != text).then(|| fixed.as_str().into())
    }
}

/// A line that held nothing else goes too.
fn removal(text: &str, range: Range<usize>) -> Range<usize> {
    let lines = lines_around(text, &range);
    let rest =
        [&text[lines.start..range.start], &text[range.end.min(lines.end)..lines.end]].concat();
    if rest.trim().trim_end_matches(';').is_empty() { lines } else { range }
}

/// After all that has to come first: a shebang, comments, a docstring, directives and a package.
fn place_for_import(text: &str) -> usize {
    const FIRST: [&str; 9] =
        ["#!", "# ", "//", "'use ", "\"use ", "from __future__", "package ", "<?php", "#\n"];
    const BLOCKS: [(&str, &str); 3] = [("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''")];
    let (mut place, mut closer, mut is_doc) = (0, None, false);
    for (start, line) in text::lines(text) {
        let opened =
            BLOCKS.iter().find_map(|(opener, closer)| Some((line.strip_prefix(opener)?, *closer)));
        match (closer, opened) {
            (Some(end), _) => closer = Some(end).filter(|end| !line.contains(end)),
            (None, Some((rest, end))) => closer = Some(end).filter(|end| !rest.contains(end)),
            (None, None) if line.trim().is_empty() => continue,
            (None, None) if !FIRST.iter().any(|first| line.starts_with(first)) => break,
            (None, None) => {}
        }
        // A documentation comment belongs to the code below it.
        is_doc |= line.starts_with("/**") || line.starts_with("/// ");
        place = if is_doc { place } else { start + line.len() };
    }
    place
}
