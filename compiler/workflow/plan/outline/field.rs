//! `key: value`, in whatever case, emphasis and layout.

use super::inline::{ids, is_nothing, plain};
use super::{OutlineLine, OutlineSection, command};
use crate::diagnostic::{Result, rules};
use crate::text::yaml::Spanned;

/// All that a section says under one key.
pub struct OutlineField<'a> {
    /// The last line that has the key.
    pub line: &'a OutlineLine,
    /// What follows each colon, and the lines below that belong to it.
    pub values: Vec<OutlineLine>,
}

impl OutlineSection {
    pub fn keys(&self) -> impl Iterator<Item = (String, &OutlineLine)> {
        self.lines.iter().filter_map(|line| Some((plain(line.pair()?.0), line)))
    }

    pub fn field(&self, names: &[&str]) -> Option<OutlineField<'_>> {
        let (mut field, mut rest) = (None::<OutlineField<'_>>, &self.lines[..]);
        while let [line, below @ ..] = rest {
            rest = below;
            let Some((_, value)) =
                line.pair().filter(|(key, _)| names.iter().any(|name| plain(name) == plain(key)))
            else {
                continue;
            };
            let gap = below.iter().take_while(|next| next.text.is_empty()).count();
            let (own, after) = below[gap..].split_at(
                below[gap..]
                    .iter()
                    .take_while(|next| line.is_continued_by(next, !value.is_empty()))
                    .count(),
            );
            let values = [line.part(value)]
                .into_iter()
                .chain(own.iter().cloned())
                .filter(|value| !value.text.is_empty());
            let earlier = field.map(|field| field.values).unwrap_or_default();
            (field, rest) = (
                Some(OutlineField { line, values: earlier.into_iter().chain(values).collect() }),
                after,
            );
        }
        field
    }
}

impl OutlineLine {
    pub(super) fn pair(&self) -> Option<(&str, &str)> {
        let opened = &self.text[..self.text.len() - self.text.trim_start_matches(['*', '_']).len()];
        let in_bold = || {
            self.text.strip_prefix("**")?.split_once("** ").filter(|(key, _)| !key.contains(':'))
        };
        let (key, value) =
            in_bold().or_else(|| self.text.split_once(':')).filter(|_| !self.is_code)?;
        // The emphasis may close on either side of the colon.
        let value =
            if key.ends_with(opened) { value } else { value.strip_prefix(opened).unwrap_or(value) };
        let name = key.trim_matches(['*', '_', '`', ' ']);
        let is_name = (1..=24).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphabetic() || " _-".contains(c));
        // `npm run test:unit` is a command, while `tier:junior` is a field.
        let is_apart = value.is_empty()
            || value.starts_with([' ', '\t'])
            || !name.contains(' ')
            || in_bold().is_some();
        (is_name && is_apart).then(|| (name, value.trim()))
    }

    fn is_continued_by(&self, next: &Self, has_value: bool) -> bool {
        let is_nested = next.is_item && (next.indent > self.indent || !self.is_item);
        match (has_value, next.pair()) {
            _ if next.is_code => !has_value,
            _ if next.text.is_empty() || next.text.starts_with("---") => false,
            (true, Some(_)) => next.indent > self.indent,
            (true, None) | (false, Some(_)) => is_nested,
            (false, None) => true,
        }
    }
}

impl OutlineField<'_> {
    /// Where its last line ends.
    pub fn end(&self) -> usize {
        self.values.last().map_or(0, |last| last.range.end).max(self.line.range.end)
    }

    /// Whether its lines in `file` hold nothing else, neither another field nor a comment.
    pub fn stands_alone(&self, file: &str) -> bool {
        let below = self.values.iter().filter(|value| value.range != self.line.range);
        let own: String =
            [self.line].into_iter().chain(below).map(|line| plain(&line.text)).collect();
        plain(&file[self.line.range.start..self.end()]) == own
    }

    /// Those in a remark in brackets are not among them.
    pub fn ids(&self) -> Vec<Spanned<String>> {
        let outside = |value: &OutlineLine| {
            value
                .text
                .split('(')
                .enumerate()
                .map(|(index, part)| {
                    if index == 0 {
                        part
                    } else {
                        part.split_once(')').map_or("", |(_, after)| after)
                    }
                })
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.values
            .iter()
            .flat_map(|value| {
                ids(&outside(value)).map(|id| Spanned::new(id, &value.span)).collect::<Vec<_>>()
            })
            .collect()
    }

    /// Each code span outside a remark; or else each line. A code block is one command.
    pub fn commands(&self) -> Result<Vec<String>> {
        let mut commands = Vec::new();
        for lines in self.values.chunk_by(|one, next| one.is_code && next.is_code) {
            let OutlineLine { text, is_code, span, .. } = &lines[0];
            let labelled = lines[0]
                .pair()
                .map(|(_, value)| value)
                .filter(|value| value.starts_with('`'))
                .unwrap_or(text);
            let unclear = |why: &str| {
                rules::INVALID_VALUE.says("it is not clear what to run here").at(span).hint(why)
            };
            if *is_code {
                commands.push(
                    command::chained(lines)
                        .ok_or_else(|| unclear("put it in a script, and name that"))?,
                );
            } else if labelled.starts_with('`') {
                commands.extend(command::listed(labelled).ok_or_else(|| {
                    unclear("list the commands with commas, and put remarks in brackets")
                })?);
            } else {
                commands.push(text.trim_start_matches("$ ").into());
            }
        }
        commands.retain(|command| !is_nothing(command));
        Ok(commands)
    }

    /// Its first value, without emphasis or a remark.
    pub fn word(&self) -> Option<Spanned<&str>> {
        let value = self.values.first()?;
        let word = value
            .text
            .split(" (")
            .next()?
            .split(" #")
            .next()?
            .trim_matches(['*', '`', '"', '\'', '“', '”', '.', ' ']);
        (!word.is_empty()).then(|| Spanned::new(word, &value.span))
    }
}
