//! Blocks that other tools have marked in one of kfc's files. They are no edit, and they stay.

use similar::{DiffTag, TextDiff};

use crate::text::marked;

/// A file on the disk, taken apart.
pub struct Marked {
    /// The file without the other tools' blocks.
    pub own: String,
    /// Each block with the empty lines that came with it, and the number of own lines before it.
    foreign: Vec<(usize, String)>,
}

/// A tool adds empty lines along with its block, and which ones cannot be seen afterwards.
#[derive(Clone, Copy)]
pub enum Margin {
    Before,
    OneBefore,
    After,
    None,
}

impl Marked {
    /// The reading of `found` whose own part `is_known`. Blocks that `wanted` has too are kfc's.
    pub fn find(found: &str, wanted: &str, is_known: impl Fn(&str) -> bool) -> Option<Self> {
        let margins = [Margin::Before, Margin::OneBefore, Margin::After, Margin::None];
        let mut readings =
            margins.into_iter().filter_map(|margin| Self::split(found, wanted, margin));
        readings.find(|marked| is_known(&marked.own))
    }

    /// `None` if there is no other tool's block.
    pub fn split(found: &str, wanted: &str, margin: Margin) -> Option<Self> {
        let kfcs: Vec<_> = marked::blocks(wanted).into_iter().map(|block| block.name).collect();
        let is_foreign =
            |block: &marked::Block| block.name != marked::OWN && !kfcs.contains(&block.name);
        let (mut own, mut foreign, mut done) = (String::new(), Vec::new(), 0);
        for block in marked::blocks(found).into_iter().filter(is_foreign) {
            let (before, after) = (&found[done..block.outer.start], &found[block.outer.end..]);
            let blank_before =
                || before.split_inclusive('\n').rev().take_while(|line| line.trim().is_empty());
            let blank_after =
                || after.split_inclusive('\n').take_while(|line| line.trim().is_empty());
            let is_first = own.is_empty() && before.trim().is_empty();
            let (above, below) = match margin {
                Margin::Before if !is_first => (blank_before().map(str::len).sum(), 0),
                Margin::OneBefore => (blank_before().take(1).map(str::len).sum(), 0),
                Margin::Before | Margin::After => (0, blank_after().map(str::len).sum()),
                Margin::None => (0, 0),
            };
            own += &before[..before.len() - above];
            done = block.outer.end + below;
            foreign.push((own.lines().count(), found[block.outer.start - above..done].to_owned()));
        }
        own += &found[done..];
        (!foreign.is_empty()).then_some(Self { own, foreign })
    }

    /// `wanted`, with each block beside the lines that it stood beside. One at the end stays there.
    pub fn around(&self, wanted: &str) -> String {
        let diff = TextDiff::from_lines(self.own.as_str(), wanted);
        let (old_count, new_count) = (self.own.lines().count(), wanted.lines().count());
        let moved = |line: usize| {
            let mut changes = diff.ops().iter().map(|change| change.as_tag_tuple());
            match changes.find(|(_, old, _)| line > 0 && old.contains(&(line - 1))) {
                _ if line == old_count => new_count,
                Some((DiffTag::Equal, old, new)) => new.start + line - old.start,
                Some((_, _, new)) => new.end,
                None => 0,
            }
        };
        let mut blocks = self.foreign.iter().map(|(line, block)| (moved(*line), block)).peekable();
        let mut text = String::new();
        for (index, line) in wanted.split_inclusive('\n').chain([""]).enumerate() {
            while let Some((_, block)) =
                blocks.next_if(|(before, _)| *before <= index || line.is_empty())
            {
                push_lines(&mut text, block);
            }
            push_lines(&mut text, line);
        }
        text
    }
}

/// The last line of a file may have had no line break.
fn push_lines(text: &mut String, lines: &str) {
    if !lines.is_empty() && !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(lines);
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK: &str = "<!-- BEGIN:x -->\nTheirs.\n<!-- END:x -->\n";

    fn rebuilt(found: &str, old: &str, new: &str) -> Option<String> {
        let marked = Marked::find(found, new, |own| own == old)?;
        assert_eq!(marked.around(old), found);
        Some(marked.around(new))
    }

    #[test]
    fn a_block_keeps_its_place_while_the_text_around_it_changes() {
        let (old, new) = ("One.\n\nTwo.\n", "Zero.\n\nOne.\n\n2.\n\nThree.\n");
        for (found, expected) in [
            (format!("{old}\n{BLOCK}"), format!("{new}\n{BLOCK}")),
            (format!("{BLOCK}\n{old}"), format!("{BLOCK}\n{new}")),
            (
                format!("One.\n\n{BLOCK}\nTwo.\n"),
                format!("Zero.\n\nOne.\n\n{BLOCK}\n2.\n\nThree.\n"),
            ),
        ] {
            assert_eq!(rebuilt(&found, old, new), Some(expected));
        }
    }

    #[test]
    fn an_edit_beside_a_block_is_still_an_edit() {
        assert_eq!(rebuilt(&format!("One. Mine.\n\n{BLOCK}"), "One.\n", "Two.\n"), None);
    }
}
