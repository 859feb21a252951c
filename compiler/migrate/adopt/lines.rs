//! Maps a changed run of lines in the output to lines of the sources, and applies the result.

use std::collections::BTreeMap;
use std::ops::Range;

use super::refusal::{cannot_adopt, edited_twice};
use crate::diagnostic::Result;
use crate::files::RelPath;

#[derive(Clone)]
pub struct SourceLine {
    pub file: RelPath,
    /// From zero.
    pub index: usize,
}

/// A line of the output as kfc wrote it.
pub struct OutputLine<'a> {
    /// With its line break.
    pub text: &'a str,
    /// The line that it is an exact copy of, if that is in one of the project's own sources.
    pub source: Option<SourceLine>,
}

impl OutputLine<'_> {
    /// kfc puts empty lines between modules, which are in none of them.
    fn is_spacing(&self) -> bool {
        self.source.is_none() && self.text.trim().is_empty()
    }
}

/// One hunk of a diff, in terms of the sources.
pub struct SourceHunk {
    removed: Vec<SourceLine>,
    /// The line before which `inserted` goes.
    insert_at: SourceLine,
    inserted: String,
}

impl SourceHunk {
    /// The hunk that puts `added` in the place of `output[replaced]`. `None` if it touches a line
    /// that is no copy of a source's, or has no such line beside it to place it by.
    pub fn of(output: &[OutputLine<'_>], replaced: Range<usize>, added: &str) -> Option<Self> {
        let lines = output[replaced.clone()].iter().filter(|line| !line.is_spacing());
        let removed: Vec<_> = lines.map(|line| line.source.clone()).collect::<Option<_>>()?;
        if let Some(first) = removed.first() {
            return Some(Self { insert_at: first.clone(), inserted: added.into(), removed });
        }
        Self::after_line_above(output, replaced.start, added)
            .or_else(|| Self::before_line_below(output, replaced.end, added))
    }

    /// Spacing between the neighbour and the new lines is not in its source, and has to be added.
    fn after_line_above(output: &[OutputLine<'_>], start: usize, added: &str) -> Option<Self> {
        let spacing = output[..start].iter().rev().take_while(|line| line.is_spacing()).count();
        let above = output[..start - spacing].last()?.source.as_ref()?;
        Some(Self {
            removed: Vec::new(),
            insert_at: SourceLine { file: above.file.clone(), index: above.index + 1 },
            inserted: "\n".repeat(spacing) + added,
        })
    }

    fn before_line_below(output: &[OutputLine<'_>], end: usize, added: &str) -> Option<Self> {
        let spacing = output[end..].iter().take_while(|line| line.is_spacing()).count();
        Some(Self {
            removed: Vec::new(),
            insert_at: output.get(end + spacing)?.source.clone()?,
            inserted: added.to_owned() + &"\n".repeat(spacing),
        })
    }
}

/// The edits to the sources, gathered from every edited file of the output.
#[derive(Default)]
pub struct LineEdits(BTreeMap<RelPath, SourceEdits>);

/// The edits to one source, by the index of the line.
#[derive(Default)]
pub struct SourceEdits(BTreeMap<usize, LineEdit>);

#[derive(Default)]
struct LineEdit {
    insert_before: String,
    delete: bool,
}

impl LineEdits {
    /// The same hunk may come twice, from two targets' copies of one module, and counts once.
    pub fn add(&mut self, hunk: SourceHunk) -> Result<()> {
        let SourceHunk { removed, insert_at, inserted } = hunk;
        let file = &insert_at.file;
        // There is no telling which of the new lines belong to which module.
        if !inserted.is_empty() && removed.iter().any(|line| line.file != *file) {
            return Err(cannot_adopt(format!("this edit runs across {file} and another module")));
        }

        let edit = self.of_line(&insert_at);
        if !edit.insert_before.is_empty() && edit.insert_before != inserted {
            return Err(edited_twice(file));
        }
        edit.insert_before = inserted;
        for line in &removed {
            self.of_line(line).delete = true;
        }
        Ok(())
    }

    pub fn by_source(&self) -> impl Iterator<Item = (&RelPath, &SourceEdits)> {
        self.0.iter()
    }

    fn of_line(&mut self, line: &SourceLine) -> &mut LineEdit {
        let SourceEdits(by_line) = self.0.entry(line.file.clone()).or_default();
        by_line.entry(line.index).or_default()
    }
}

impl SourceEdits {
    pub fn apply(&self, source: &str) -> String {
        let mut edited = String::new();
        // The extra, empty line takes what is inserted at the very end.
        for (index, line) in source.split_inclusive('\n').chain([""]).enumerate() {
            let Some(edit) = self.0.get(&index) else {
                edited += line;
                continue;
            };
            edited += &edit.insert_before;
            if !edit.delete {
                edited += line;
            }
        }
        edited
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: &str = "a1\na2\n";
    const B: &str = "b1\n";

    /// A banner and two modules, with spacing between them.
    fn output() -> Vec<OutputLine<'static>> {
        let generated = |text| OutputLine { text, source: None };
        let copied = |text, file, index| OutputLine {
            text,
            source: Some(SourceLine { file: RelPath::fixed(file), index }),
        };
        vec![
            generated("banner\n"),
            generated("\n"),
            copied("a1\n", "a.md", 0),
            copied("a2\n", "a.md", 1),
            generated("\n"),
            copied("b1\n", "b.md", 0),
        ]
    }

    fn hunk(replaced: Range<usize>, added: &str) -> SourceHunk {
        SourceHunk::of(&output(), replaced, added).unwrap()
    }

    /// The new text of each source that changes.
    fn sources_after(hunks: Vec<SourceHunk>) -> Result<Vec<String>> {
        let mut edits = LineEdits::default();
        for hunk in hunks {
            edits.add(hunk)?;
        }
        let text_of = |file: &RelPath| if file.as_str() == "a.md" { A } else { B };
        Ok(edits.by_source().map(|(file, edits)| edits.apply(text_of(file))).collect())
    }

    #[test]
    fn a_changed_line_is_changed_in_its_source() {
        assert_eq!(sources_after(vec![hunk(3..4, "new\n")]).unwrap(), ["a1\nnew\n"]);
    }

    #[test]
    fn a_line_between_two_modules_joins_the_one_above_and_brings_the_spacing_along() {
        assert_eq!(sources_after(vec![hunk(5..5, "new\n")]).unwrap(), ["a1\na2\n\nnew\n"]);
    }

    #[test]
    fn a_line_below_generated_text_joins_the_module_below() {
        assert_eq!(sources_after(vec![hunk(2..2, "new\n")]).unwrap(), ["new\na1\na2\n"]);
    }

    #[test]
    fn generated_text_has_no_source_to_change() {
        assert!(SourceHunk::of(&output(), 0..1, "mine\n").is_none());
        assert!(SourceHunk::of(&output(), 0..0, "mine\n").is_none());
    }

    #[test]
    fn a_deletion_may_span_two_modules_but_a_replacement_may_not() {
        assert_eq!(sources_after(vec![hunk(3..6, "")]).unwrap(), ["a1\n", ""]);
        assert!(sources_after(vec![hunk(3..6, "new\n")]).is_err());
    }

    #[test]
    fn two_targets_may_have_the_same_edit_but_not_different_ones() {
        let same = vec![hunk(2..3, "new\n"), hunk(2..3, "new\n")];
        assert_eq!(sources_after(same).unwrap(), ["new\na2\n"]);
        assert!(sources_after(vec![hunk(2..3, "new\n"), hunk(2..3, "other\n")]).is_err());
    }
}
