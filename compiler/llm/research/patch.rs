//! Writes and applies unified diffs, which a reviewer reads and may edit by hand.

use std::ops::Range;

use crate::files::RelPath;

/// New text for a range of bytes of the old.
#[derive(Clone)]
pub struct TextPatch {
    pub range: Range<usize>,
    pub new: String,
}

#[derive(Clone, Copy)]
enum HunkLine<'d> {
    Context(&'d str),
    Removed(&'d str),
    Added(&'d str),
}

struct DiffHunk<'d> {
    /// The line, counted from 0, at which its header says that it starts.
    stated_start: Option<usize>,
    lines: Vec<HunkLine<'d>>,
}

pub fn diff(path: &RelPath, old: &str, new: &str) -> String {
    similar::TextDiff::from_lines(old, new)
        .unified_diff()
        .context_radius(2)
        .header(&format!("a/{path}"), &format!("b/{path}"))
        .to_string()
}

/// What `diff` does to `text`. The error is in words for the reviewer.
pub fn from_diff(diff: &str, text: &str) -> Result<Vec<TextPatch>, &'static str> {
    let text_lines: Vec<_> = text.split_inclusive('\n').collect();
    let diff_lines: Vec<_> = diff.lines().skip_while(|line| !line.starts_with("@@")).collect();
    let mut patches = Vec::new();
    for lines in diff_lines.chunk_by(|_, next| !next.starts_with("@@")) {
        let hunk = DiffHunk::parse(lines[0], &lines[1..])
            .ok_or("each line of its diff must start with a space, `+` or `-`")?;
        let start =
            hunk.locate(&text_lines).ok_or("its diff does not fit the file in one place")?;
        patches.extend(hunk.patches(&text_lines, start));
    }
    if patches.is_empty() {
        return Err("its diff changes nothing");
    }
    Ok(patches)
}

/// `None` if two of the patches overlap. Two insertions at one place stay in their order.
pub fn applied(text: &str, mut patches: Vec<TextPatch>) -> Option<String> {
    patches.sort_by_key(|patch| (patch.range.start, patch.range.end));
    let mut result = String::new();
    let mut copied_to = 0;
    for patch in patches {
        result += text.get(copied_to..patch.range.start)?;
        result += &patch.new;
        copied_to = patch.range.end;
    }
    Some(result + text.get(copied_to..)?)
}

impl TextPatch {
    pub fn insert(at: usize, new: String) -> Self {
        Self { range: at..at, new }
    }

    /// Replaces the first `old` in `text` at or after `from`.
    pub fn replace_next(text: &str, from: usize, old: &str, new: String) -> Option<Self> {
        let start = from + text.get(from..)?.find(old)?;
        Some(Self { range: start..start + old.len(), new })
    }
}

impl<'d> DiffHunk<'d> {
    /// The header's counts of lines are ignored, since an edit by hand leaves them wrong.
    fn parse(header: &str, lines: &[&'d str]) -> Option<Self> {
        let first_number =
            header.split(['-', ',', ' ']).find_map(|word| word.parse::<usize>().ok());
        Some(Self {
            stated_start: first_number.map(|number| number.saturating_sub(1)),
            lines: lines.iter().map(|line| HunkLine::parse(line)).collect::<Option<_>>()?,
        })
    }

    /// Its first line: the stated one if it fits there, or else the only one at which it fits.
    fn locate(&self, text_lines: &[&str]) -> Option<usize> {
        let expected: Vec<_> =
            self.lines.iter().filter_map(|line| line.old_text()).map(str::trim_end).collect();
        let fits_at = |start: usize| {
            let found = text_lines.get(start..start.saturating_add(expected.len()));
            found.is_some_and(|found| {
                found.iter().map(|line| line.trim_end()).eq(expected.iter().copied())
            })
        };
        if self.stated_start.is_some_and(fits_at) {
            return self.stated_start;
        }
        let mut starts = (0..=text_lines.len()).filter(|start| fits_at(*start));
        match (starts.next(), starts.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    /// A patch for each run of added and removed lines. Context is left out of them, so that two
    /// changes may share it without overlapping.
    fn patches(&self, text_lines: &[&str], start: usize) -> Vec<TextPatch> {
        let offset_of = |line: usize| text_lines[..line].iter().map(|line| line.len()).sum();
        let mut patches = Vec::new();
        let mut line = start;
        for run in self.lines.chunk_by(|one, next| one.is_context() == next.is_context()) {
            let end = line + run.iter().filter_map(|line| line.old_text()).count();
            if !run[0].is_context() {
                patches.push(TextPatch { range: offset_of(line)..offset_of(end), new: added(run) });
            }
            line = end;
        }
        patches
    }
}

fn added(lines: &[HunkLine<'_>]) -> String {
    let mut text = String::new();
    for line in lines {
        if let HunkLine::Added(line) = line {
            text += line;
            text.push('\n');
        }
    }
    text
}

impl<'d> HunkLine<'d> {
    fn parse(line: &'d str) -> Option<Self> {
        // Editors strip the space from an empty line of context.
        if line.is_empty() {
            return Some(Self::Context(""));
        }
        match line.split_at_checked(1)? {
            (" ", text) => Some(Self::Context(text)),
            ("-", text) => Some(Self::Removed(text)),
            ("+", text) => Some(Self::Added(text)),
            _ => None,
        }
    }

    fn is_context(self) -> bool {
        matches!(self, Self::Context(_))
    }

    /// Its text, if it is a line of the old file.
    fn old_text(self) -> Option<&'d str> {
        match self {
            Self::Context(text) | Self::Removed(text) => Some(text),
            Self::Added(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched(text: &str, diff: &str) -> Result<String, &'static str> {
        Ok(applied(text, from_diff(diff, text)?).unwrap())
    }

    fn random_text(random: &mut fastrand::Rng) -> String {
        const LINES: [&str; 6] = ["a\n", "b\n", "\n", "-- c\n", "@@ d\n", "é\n"];
        (0..random.usize(..12)).map(|_| LINES[random.usize(..LINES.len())]).collect()
    }

    #[test]
    fn a_diff_turns_the_old_text_into_the_new() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2_000 {
            let old = random_text(&mut random);
            let new = random_text(&mut random);
            if old != new {
                // As an editor would save it.
                let diff = diff(&RelPath::fixed("f"), &old, &new).replace("\n \n", "\n\n");
                assert_eq!(patched(&old, &diff).unwrap(), new, "{diff}");
            }
        }
    }

    #[test]
    fn a_hunk_that_has_moved_is_found_only_if_it_fits_one_place() {
        assert_eq!(patched("a\nb\n", "@@ -9,7 +9,7 @@\n-b\n+c\n").unwrap(), "a\nc\n");
        assert_eq!(patched("b\nb\n", "@@ -2 +2 @@\n-b\n+c\n").unwrap(), "b\nc\n");
        assert!(patched("b\nb\n", "@@ -9 +9 @@\n-b\n+c\n").is_err());
    }

    #[test]
    fn patches_may_touch_but_not_overlap() {
        let patch = |range| TextPatch { range, new: "x".into() };
        assert_eq!(applied("abc", vec![patch(1..2), patch(0..1)]).unwrap(), "xxc");
        assert!(applied("abc", vec![patch(0..2), patch(1..3)]).is_none());
    }
}
