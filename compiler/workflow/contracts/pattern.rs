//! A contract's pattern, which matches and replaces as a JavaScript regex does.

use std::ops::Range;

use super::js_regex::{JsRegex, RegexSyntax};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::text::yaml::Spanned;

/// For one search, which takes a step or two for each byte of a file even when nothing is wrong.
const MOST_BACKTRACKING: usize = 20_000_000;
const MOST_MATCHES: usize = 1_000;

pub struct ContractPattern {
    pub written: Spanned<String>,
    engine: RegexEngine,
}

enum RegexEngine {
    Linear(regex::Regex),
    /// For look-around and back-references.
    Backtracking(fancy_regex::Regex),
}

/// Where a match is, and then where each of its groups is.
type MatchGroups = Vec<Option<Range<usize>>>;

impl ContractPattern {
    /// Text that is not between slashes is taken for a regex without flags.
    pub fn new(written: &Spanned<String>) -> Result<Self> {
        let js = JsRegex::literal(written).unwrap_or(JsRegex::without_flags(written.trim()));
        // The linear engine is the faster, but refuses look-around and back-references.
        if let Ok(regex) = regex::Regex::new(&js.translate(RegexSyntax::Linear)) {
            return Ok(Self { written: written.clone(), engine: RegexEngine::Linear(regex) });
        }

        let regex = fancy_regex::RegexBuilder::new(&js.translate(RegexSyntax::Backtracking))
            .backtrack_limit(MOST_BACKTRACKING)
            .build()
            .map_err(|error| {
                let error = rules::INVALID_VALUE.says(format!("this is not a regex: {error}"));
                error.at(&written.span).hint(
                    "write a JavaScript literal such as /eval\\s*\\(/i, \
                     in single quotes if it holds `: ` or ` #`",
                )
            })?;
        Ok(Self { written: written.clone(), engine: RegexEngine::Backtracking(regex) })
    }

    /// Text that is not between slashes matches only itself.
    pub fn literal_or_text(written: &Spanned<String>) -> Result<Self> {
        if JsRegex::literal(written).is_some() {
            return Self::new(written);
        }
        Self::new(&Spanned::new(format!("/{}/", regex::escape(written)), &written.span))
    }

    pub fn matches(&self, text: &str) -> Result<Vec<Range<usize>>> {
        Ok(self.search(text)?.iter().filter_map(whole_match).collect())
    }

    /// Replaces every match. `None` if the pattern backtracks too much on `text`.
    pub fn replace(&self, text: &str, template: &str) -> Option<String> {
        let mut replaced = String::new();
        let mut done = 0;
        for groups in self.search(text).ok()? {
            let whole = whole_match(&groups)?;
            replaced += &text[done..whole.start];
            replaced += &expand(template, text, &groups);
            done = whole.end;
        }
        Some(replaced + &text[done..])
    }

    fn search(&self, text: &str) -> Result<Vec<MatchGroups>> {
        let mut matches = Vec::new();
        match &self.engine {
            RegexEngine::Linear(regex) => {
                for found in regex.captures_iter(text).take(MOST_MATCHES) {
                    matches.push(found.iter().map(|group| Some(group?.range())).collect());
                }
            }
            RegexEngine::Backtracking(regex) => {
                for found in regex.captures_iter(text).take(MOST_MATCHES) {
                    let found = found.map_err(|_| self.backtracks_too_much())?;
                    matches.push(found.iter().map(|group| Some(group?.range())).collect());
                }
            }
        }
        Ok(matches)
    }

    fn backtracks_too_much(&self) -> Diagnostic {
        rules::LIMIT
            .says("this pattern backtracks too much to be checked")
            .at(&self.written.span)
            .hint("avoid a repetition inside a repetition, or do without look-around")
    }
}

fn whole_match(groups: &MatchGroups) -> Option<Range<usize>> {
    groups.first()?.clone()
}

/// As in JavaScript, `$1` stands for a group if there is one, `$&` for the match, and `$$` for `$`.
fn expand(template: &str, text: &str, groups: &MatchGroups) -> String {
    let group = |number: u8| {
        // A group that took no part in the match is empty.
        let range = groups.get(usize::from(number))?.clone().unwrap_or_default();
        Some(&text[range])
    };

    let mut expanded = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('$') {
        expanded += before;
        let value = match after.bytes().next() {
            Some(b'$') => Some("$"),
            Some(b'&') => group(0),
            Some(digit @ b'1'..=b'9') => group(digit - b'0'),
            _ => None,
        };
        if let Some(value) = value {
            expanded += value;
            rest = &after[1..];
        } else {
            expanded += "$";
            rest = after;
        }
    }
    expanded + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each result is what Node.js gives for `literal.exec(text)`.
    #[test]
    fn a_literal_means_what_it_does_in_javascript() {
        let cases = [
            (r"/a\/b/i", "xA/B", Some("A/B")),
            (r"/<img(?![^>]*\balt=)[^>]*>/", "<img alt=''><img s>", Some("<img s>")),
            (r"/(?<!\.)eval\(/", "x.eval( eval(", Some("eval(")),
            (r#"/(['"]).*?\1/"#, r#"a "b'c" d"#, Some(r#""b'c""#)),
            (r"/style={{/", "style={{", Some("style={{")),
            (r"/a{2}b{,3}/", "aab{,3}", Some("aab{,3}")),
            (r"/[\w-.]+@/", "é a-b.c@", Some("a-b.c@")),
            (r"/[[a&&b]+/", "x[&a", Some("[&a")),
            (r"/a[^]b/", "a\nb", Some("a\nb")),
            (r"/a[]/", "a", None),
            (r"/\<h\>\A/", "<h>A", Some("<h>A")),
            (r"/^b$/", "a\nb\nc", None),
            (r"/^b$/m", "a\nb\nc", Some("b")),
            (r"/a.b/", "a\nb", None),
            (r"/a.b/s", "a\nb", Some("a\nb")),
            (r"/\d/", "٣", None),
            (r"/\p{Lu}\u{e9}/u", "aÉé", Some("Éé")),
            (r"/(?<q>x)\k<q>\u00e9\cJ/", "xxé\n", Some("xxé\n")),
        ];
        for (literal, text, expected) in cases {
            let pattern =
                ContractPattern::new(&Spanned::new(literal.into(), &Default::default())).unwrap();
            assert_eq!(
                pattern.matches(text).unwrap().first().map(|range| &text[range.clone()]),
                expected,
                "{literal}"
            );
        }
    }

    #[test]
    fn a_replacement_names_groups_as_it_does_in_javascript() {
        let written = Spanned::new("/(a)(x)?b/".into(), &Default::default());
        let pattern = ContractPattern::new(&written).unwrap();
        let replaced = pattern.replace("-ab-", "$& $1 [$2] $3 $$ $");
        assert_eq!(replaced.unwrap(), "-ab a [] $3 $ $-");
    }
}
