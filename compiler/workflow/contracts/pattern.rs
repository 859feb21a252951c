//! JavaScript regex literals, as contracts write them.

use std::ops::Range;

use crate::diagnostic::{Result, rules};
use crate::text::yaml::Spanned;

/// For one search, which takes a step or two for each byte of a file even when nothing is wrong.
const MOST_BACKTRACKING: usize = 20_000_000;
const MOST_MATCHES: usize = 1_000;

pub struct Pattern {
    pub written: Spanned<String>,
    engine: Engine,
}

enum Engine {
    Linear(regex::Regex),
    /// For look-around and back-references.
    Backtracking(fancy_regex::Regex),
}

/// Where a match is, and then each of its groups.
type Groups = Vec<Option<Range<usize>>>;

impl Pattern {
    /// Text that is not a literal is taken as the inside of one.
    pub fn new(written: &Spanned<String>) -> Result<Self> {
        let (source, flags) = literal(written).unwrap_or((written.trim(), ""));
        let modes: String = "ims"
            .chars()
            .filter(|flag| flags.contains(*flag))
            .map(|flag| format!("(?{flag})"))
            .collect();
        let spelt =
            |is_linear| format!("{modes}{}", translate(source, flags.contains('u'), is_linear));
        let backtracking = |_| {
            fancy_regex::RegexBuilder::new(&spelt(false))
                .backtrack_limit(MOST_BACKTRACKING)
                .build()
                .map(Engine::Backtracking)
        };
        let engine = regex::Regex::new(&spelt(true)).map(Engine::Linear).or_else(backtracking).map_err(|error| {
            let error = rules::INVALID_VALUE.says(format!("this is not a regex: {error}")).at(&written.span);
            error.hint("write a JavaScript literal such as /eval\\s*\\(/i, in single quotes if it holds `: ` or ` #`")
        })?;
        Ok(Self { written: written.clone(), engine })
    }

    /// A literal as a regex, and anything else as the very text.
    pub fn literal_or_text(written: &Spanned<String>) -> Result<Self> {
        let escaped = || Spanned::new(format!("/{}/", regex::escape(written)), &written.span);
        Self::new(&if literal(written).is_some() { written.clone() } else { escaped() })
    }

    pub fn matches(&self, text: &str) -> Result<Vec<Range<usize>>> {
        Ok(self.groups(text)?.into_iter().filter_map(|groups| groups.into_iter().next()?).collect())
    }

    /// As in JavaScript, `$1` stands for a group if there is one, `$&` for the match, and `$$` for `$`.
    pub fn replace(&self, text: &str, with: &str) -> Option<String> {
        let (mut replaced, mut done) = (String::new(), 0);
        for groups in self.groups(text).ok()? {
            let (whole, mut rest) = (groups.first()?.clone()?, with);
            replaced += &text[done..whole.start];
            while let Some((before, after)) = rest.split_once('$') {
                let group = |number: u8| {
                    Some(&text[groups.get(usize::from(number))?.clone().unwrap_or_default()])
                };
                let meant = match after.bytes().next() {
                    Some(b'$') => Some("$"),
                    Some(b'&') => group(0),
                    Some(digit @ b'1'..=b'9') => group(digit - b'0'),
                    _ => None,
                };
                replaced.extend([before, meant.unwrap_or("$")]);
                rest = &after[usize::from(meant.is_some())..];
            }
            replaced += rest;
            done = whole.end;
        }
        Some(replaced + &text[done..])
    }

    fn groups(&self, text: &str) -> Result<Vec<Groups>> {
        match &self.engine {
            Engine::Linear(regex) => Ok(regex
                .captures_iter(text)
                .take(MOST_MATCHES)
                .map(|found| found.iter().map(|group| Some(group?.range())).collect())
                .collect()),
            Engine::Backtracking(regex) => {
                let found = regex.captures_iter(text).take(MOST_MATCHES).map(|found| {
                    Some(found.ok()?.iter().map(|group| Some(group?.range())).collect())
                });
                found.collect::<Option<_>>().ok_or_else(|| {
                    let error = rules::LIMIT
                        .says("this pattern backtracks too much to be checked")
                        .at(&self.written.span);
                    error.hint("avoid a repetition inside a repetition, or do without look-around")
                })
            }
        }
    }
}

fn literal(written: &str) -> Option<(&str, &str)> {
    let (source, flags) = written.trim().strip_prefix('/')?.rsplit_once('/')?;
    flags.chars().all(|flag| "dgimsuvy".contains(flag)).then_some((source, flags))
}

/// Respells what JavaScript and Rust read differently.
fn translate(source: &str, is_unicode: bool, is_linear: bool) -> String {
    let (mut out, mut rest, mut in_class) = (String::new(), source, false);
    while let Some(c) = rest.chars().next() {
        let after = &rest[c.len_utf8()..];
        let next = after.chars().next();
        let (text, taken): (String, usize) = match (c, in_class) {
            // YAML has made this of a `\b` in double quotes.
            ('\u{8}', false) => (r"\b".into(), 0),
            ('\\', false) if is_linear && next == Some('b') => (r"(?-u:\b)".into(), 1),
            ('\\', _) => escape(after, in_class, is_unicode),
            ('[', false) if after.starts_with("^]") => (r"[\s\S]".into(), 2),
            ('[', false) if next == Some(']') => (r"[^\s\S]".into(), 1),
            ('[', false) | (']', true) => {
                in_class = !in_class;
                (c.into(), 0)
            }
            // Beside a class such as `\w` a hyphen is itself, and two of them are an operator in Rust.
            ('-', true)
                if out.ends_with([']', '-'])
                    || out.ends_with(r"\s")
                    || [r"\w", r"\d", r"\s"].iter().any(|class| after.starts_with(class)) =>
            {
                (r"\x2D".into(), 0)
            }
            ('[' | '&' | '~', true) => (format!("\\{c}"), 0),
            ('{', false) => match after.split_once('}').filter(|(count, _)| is_count(count)) {
                Some((count, _)) => (format!("{{{count}}}"), count.len() + 1),
                None => (r"\{".into(), 0),
            },
            ('}' | ']', false) => (format!("\\{c}"), 0),
            _ => (c.into(), 0),
        };
        out += &text;
        rest = &after[taken..];
    }
    out
}

/// What a backslash before `after` means, and how many bytes of it that takes.
fn escape(after: &str, in_class: bool, is_unicode: bool) -> (String, usize) {
    let Some(c) = after.chars().next() else { return ("\\".into(), 0) };
    let control = after[c.len_utf8()..].chars().next().filter(char::is_ascii_alphabetic);
    let text = match (c, control) {
        ('d', _) => "[0-9]".into(),
        ('D', _) => "[^0-9]".into(),
        ('w', _) => "[0-9A-Za-z_]".into(),
        ('W', _) => "[^0-9A-Za-z_]".into(),
        ('0', _) => r"\x00".into(),
        ('b', _) if in_class => r"\x08".into(),
        ('c', Some(letter)) => return (format!(r"\x{:02X}", letter as u8 % 32), 2),
        ('p' | 'P' | 'u', _)
            if is_unicode
                && let Some(end) = after.find('}').filter(|_| after[1..].starts_with('{')) =>
        {
            return (format!("\\{}", &after[..=end]), end + 1);
        }
        ('b' | 'B' | 's' | 'S' | 'n' | 'r' | 't' | 'f' | 'v' | 'x' | 'u' | 'k' | '1'..='9', _) => {
            format!("\\{c}")
        }
        // Rust gives a meaning to `\A`, `\z`, `\h` and `\<`, which JavaScript does not.
        _ => regex::escape(c.encode_utf8(&mut [0; 4])),
    };
    (text, c.len_utf8())
}

fn is_count(text: &str) -> bool {
    let (least, most) = text.split_once(',').unwrap_or((text, ""));
    !least.is_empty() && least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit())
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
            let pattern = Pattern::new(&Spanned::new(literal.into(), &Default::default())).unwrap();
            assert_eq!(
                pattern.matches(text).unwrap().first().map(|range| &text[range.clone()]),
                expected,
                "{literal}"
            );
        }
    }
}
