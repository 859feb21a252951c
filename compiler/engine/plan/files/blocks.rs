//! Keeps the blocks that other tools mark in kfc's files, such as `<!-- BEGIN:x -->`, in place.

use similar::{DiffOp, DiffTag, TextDiff};

use crate::text::marked;

/// A file on the disk, split into kfc's text and other tools' blocks.
pub struct SplitFile {
    /// The file without the other tools' blocks.
    pub own: String,
    foreign: Vec<ForeignBlock>,
}

struct ForeignBlock {
    /// How many of kfc's own lines come before it.
    lines_before: usize,
    /// With the empty lines that came with it.
    text: String,
}

/// Which empty lines beside a block are taken as part of it. A tool adds some along with its
/// block, and afterwards nothing shows which.
#[derive(Clone, Copy)]
pub enum Margin {
    /// All above it, or all below it if it opens the file.
    Before,
    OneBefore,
    After,
    None,
}

impl SplitFile {
    /// Tries each margin, and returns the first split whose own part `is_known`.
    pub fn find(found: &str, wanted: &str, is_known: &dyn Fn(&str) -> bool) -> Option<Self> {
        [Margin::Before, Margin::OneBefore, Margin::After, Margin::None]
            .into_iter()
            .filter_map(|margin| Self::split(found, wanted, margin))
            .find(|split| is_known(&split.own))
    }

    /// `None` if there is no other tool's block. A block that `wanted` has too is kfc's.
    pub fn split(found: &str, wanted: &str, margin: Margin) -> Option<Self> {
        let own_names: Vec<_> =
            marked::blocks(wanted).into_iter().map(|block| block.name).collect();
        let mut own = String::new();
        let mut foreign = Vec::new();
        let mut done = 0;
        for block in marked::blocks(found) {
            if block.name == marked::OWN || own_names.contains(&block.name) {
                continue;
            }
            let before = &found[done..block.outer.start];
            let after = &found[block.outer.end..];
            let mut empty_above = lengths_while_empty(before.split_inclusive('\n').rev());
            let empty_below = lengths_while_empty(after.split_inclusive('\n'));
            let opens_the_file = own.is_empty() && before.trim().is_empty();

            let mut range = block.outer;
            match margin {
                Margin::Before if !opens_the_file => range.start -= empty_above.sum::<usize>(),
                Margin::OneBefore => range.start -= empty_above.next().unwrap_or(0),
                Margin::Before | Margin::After => range.end += empty_below.sum::<usize>(),
                Margin::None => {}
            }
            own += &found[done..range.start];
            done = range.end;
            let text = found[range].to_owned();
            foreign.push(ForeignBlock { lines_before: own.lines().count(), text });
        }
        if foreign.is_empty() {
            return None;
        }
        own += &found[done..];
        Some(Self { own, foreign })
    }

    /// `wanted`, with each block below the line that it stood below. One at the end stays there.
    pub fn around(&self, wanted: &str) -> String {
        let diff = TextDiff::from_lines(self.own.as_str(), wanted);
        let old_count = self.own.lines().count();
        let mut lines = wanted.split_inclusive('\n');
        let mut lines_written = 0;
        let mut text = String::new();
        for block in &self.foreign {
            let position = if block.lines_before == old_count {
                usize::MAX
            } else {
                position_after(diff.ops(), block.lines_before)
            };
            for line in lines.by_ref().take(position.saturating_sub(lines_written)) {
                push_lines(&mut text, line);
                lines_written += 1;
            }
            push_lines(&mut text, &block.text);
        }
        for line in lines {
            push_lines(&mut text, line);
        }
        text
    }
}

/// The lengths in bytes of the empty lines with which `lines` starts.
fn lengths_while_empty<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = usize> {
    lines.take_while(|line| line.trim().is_empty()).map(str::len)
}

/// Maps the gap after `old_position` lines of the old text to the new text. If the line above the
/// gap has changed, the gap goes below all that replaced it.
fn position_after(diff: &[DiffOp], old_position: usize) -> usize {
    let Some(line_above) = old_position.checked_sub(1) else { return 0 };
    let mut hunks = diff.iter().map(DiffOp::as_tag_tuple);
    match hunks.find(|(_, old, _)| old.contains(&line_above)) {
        Some((DiffTag::Equal, old, new)) => new.start + old_position - old.start,
        Some((_, _, new)) => new.end,
        None => 0,
    }
}

/// Appends on a new line, since the last line of a file may have had no line break.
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
        let split = SplitFile::find(found, new, &|own| own == old)?;
        assert_eq!(split.around(old), found);
        Some(split.around(new))
    }

    #[test]
    fn a_block_keeps_its_place_while_the_text_around_it_changes() {
        let old = "One.\n\nTwo.\n";
        let new = "Zero.\n\nOne.\n\n2.\n\nThree.\n";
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
