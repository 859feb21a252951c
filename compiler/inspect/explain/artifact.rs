//! Traces the lines of a file that kfc writes whole.

use std::ops::Range;

use similar::{DiffOp, TextDiff};

use super::explanation::{Explanation, Passage, between_select_and_render};
use crate::diagnostic::{Diagnostic, Location, Locator, Result, rules};
use crate::engine::{Artifact, Compilation};
use crate::text::{Step, Text, lines};

/// `line` is a line number in `on_disk`, or in the compiled text if the file has not been built.
pub fn explain(
    compilation: &Compilation<'_>,
    artifact: &Artifact<'_>,
    on_disk: Option<&str>,
    line: Option<usize>,
    locator: &mut Locator<'_>,
) -> Result<Explanation> {
    let passages = match (compilation.text(artifact)?, line) {
        (None, _) => vec![trace_copy(artifact, on_disk, line)?],
        (Some(text), None) => trace_all_lines(&text, locator),
        (Some(text), Some(number)) => vec![trace_line_on_disk(&text, on_disk, number, locator)?],
    };
    let layout = &compilation.layout;
    let targets = layout.members(artifact.targets);
    Ok(Explanation {
        targets: layout.names(artifact.targets),
        models: targets.map(|target| target.profile.id.value.clone()).collect(),
        patched: artifact.record.patched.clone(),
        stripped: artifact.record.stripped.clone(),
        passages,
    })
}

/// A file that is copied as it is has the line numbers of its source.
fn trace_copy(
    artifact: &Artifact<'_>,
    on_disk: Option<&str>,
    line: Option<usize>,
) -> Result<Passage> {
    let line_count = on_disk.map_or(1, |text| text.lines().count().max(1));
    if line.is_some_and(|line| line > line_count) {
        return Err(no_such_line(line_count));
    }
    Ok(Passage {
        first_line: line.unwrap_or(1),
        last_line: line.unwrap_or(line_count),
        source: Location { file: artifact.span.file.clone(), line, column: None },
        passes: vec![Step::new("select", ""), Step::new("copy", "")],
    })
}

/// Neighbouring lines with one source file and the same passes are one passage.
fn trace_all_lines(text: &Text, locator: &mut Locator<'_>) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    for (index, range) in line_ranges(text).enumerate() {
        let mut next = trace_line(text, range, index + 1, locator);
        // A rewritten link is a detail of one line, and would cut the summary to pieces.
        next.passes.retain(|step| step.pass != "link");
        match passages.last_mut() {
            Some(last) if last.source.file == next.source.file && last.passes == next.passes => {
                last.last_line = next.last_line;
            }
            _ => passages.push(next),
        }
    }
    passages
}

fn trace_line_on_disk(
    text: &Text,
    on_disk: Option<&str>,
    number: usize,
    locator: &mut Locator<'_>,
) -> Result<Passage> {
    let index = compiled_index(on_disk.unwrap_or(text.as_str()), text.as_str(), number)?;
    let range = line_ranges(text).nth(index).unwrap_or(0..0);
    Ok(trace_line(text, range, number, locator))
}

fn trace_line(
    text: &Text,
    range: Range<usize>,
    number: usize,
    locator: &mut Locator<'_>,
) -> Passage {
    let mut steps = Vec::new();
    for step in text.steps_in(range.clone()) {
        if !steps.contains(&step) {
            steps.push(step);
        }
    }
    Passage {
        first_line: number,
        last_line: number,
        source: locator.locate(&text.span(range)),
        passes: between_select_and_render(steps),
    }
}

fn line_ranges(text: &Text) -> impl Iterator<Item = Range<usize>> {
    lines(text.as_str()).map(|(start, line)| start..start + line.len())
}

/// The index in `compiled` of line `number` of the file on disk, which may be stale or edited.
fn compiled_index(on_disk: &str, compiled: &str, number: usize) -> Result<usize> {
    let line_count = on_disk.lines().count();
    if !(1..=line_count).contains(&number) {
        return Err(no_such_line(line_count));
    }
    let index = number - 1;
    for operation in TextDiff::from_lines(on_disk, compiled).ops() {
        if let DiffOp::Equal { old_index, new_index, len } = *operation
            && (old_index..old_index + len).contains(&index)
        {
            return Ok(new_index + index - old_index);
        }
    }
    Err(rules::STALE_OUTPUT
        .says(format!("line {number} is not one that the sources compile to"))
        .hint("it was edited by hand, or its source has changed; `kfc diff` shows which"))
}

fn no_such_line(line_count: usize) -> Diagnostic {
    rules::USAGE.says(format!("the file has {line_count} lines")).hint("lines count from 1")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_below_an_edit_and_the_edit_is_not() {
        let index = |number| compiled_index("a\nmine\nb\n", "a\nb\n", number).ok();
        assert_eq!([index(1), index(2), index(3), index(4)], [Some(0), None, Some(1), None]);
    }
}
