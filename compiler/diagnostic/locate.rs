//! Turns a span's byte offsets into a line and a column.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::Span;
use crate::files::encoding::{self, LineColumn};
use crate::files::{RelPath, Tree};

/// A span in a larger file is shown by the file's name alone.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Lines and columns count from one, and columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    pub file: RelPath,
    pub line: Option<usize>,
    pub column: Option<usize>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        Ok(())
    }
}

/// Locates spans, and reads each of their files only once.
pub struct Locator<'a> {
    /// Without one, no location has a line.
    tree: Option<&'a Tree>,
    decoding: Decoding,
    /// `None` for a file that cannot be read.
    files: BTreeMap<RelPath, Option<IndexedText>>,
}

/// How the files were decoded when the spans were counted. Offsets hold only in that same text.
#[derive(Clone, Copy)]
enum Decoding {
    Source,
    Plain,
}

struct IndexedText {
    text: Arc<String>,
    line_starts: Vec<usize>,
}

impl<'a> Locator<'a> {
    /// For spans in sources.
    pub fn new(tree: Option<&'a Tree>) -> Self {
        Self { tree, decoding: Decoding::Source, files: BTreeMap::new() }
    }

    /// For spans in files that are not sources, such as CSV tables.
    pub fn of_plain_files(tree: &'a Tree) -> Self {
        Self { tree: Some(tree), decoding: Decoding::Plain, files: BTreeMap::new() }
    }

    pub fn locate(&mut self, span: &Span) -> Location {
        let file = span.file.clone();
        if let Some(range) = &span.range
            && let Some(indexed) = self.indexed(&file)
        {
            let LineColumn { line, column } = indexed.line_column(range.start);
            return Location { file, line: Some(line), column: Some(column) };
        }
        Location { file, line: None, column: None }
    }

    pub fn text(&mut self, file: &RelPath) -> Option<Arc<String>> {
        Some(self.indexed(file)?.text.clone())
    }

    /// One line, with its line break. `number` counts from one.
    pub fn line(&mut self, file: &RelPath, number: usize) -> Option<&str> {
        let IndexedText { text, line_starts } = self.indexed(file)?;
        let start = *line_starts.get(number.checked_sub(1)?)?;
        let end = line_starts.get(number).copied().unwrap_or(text.len());
        text.get(start..end)
    }

    fn indexed(&mut self, file: &RelPath) -> Option<&IndexedText> {
        let read = || read_text(self.tree?, file, self.decoding).map(IndexedText::new);
        self.files.entry(file.clone()).or_insert_with(read).as_ref()
    }
}

/// A failure is not reported. It costs only a line number in the report of another fault.
fn read_text(tree: &Tree, file: &RelPath, decoding: Decoding) -> Option<String> {
    let entry = tree.find(file).ok()?;
    let bytes = tree.read(&entry, MAX_FILE_BYTES).ok()?;
    match decoding {
        Decoding::Source => Some(encoding::decode_source(bytes).ok()?.text),
        Decoding::Plain => Some(encoding::decode(&bytes).lines()),
    }
}

impl IndexedText {
    fn new(text: String) -> Self {
        let mut line_starts = vec![0];
        line_starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
        Self { text: Arc::new(text), line_starts }
    }

    fn line_column(&self, offset: usize) -> LineColumn {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before = &self.text[self.line_starts[line - 1]..offset];
        LineColumn { line, column: 1 + before.chars().count() }
    }
}
