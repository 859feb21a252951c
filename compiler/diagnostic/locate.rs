//! From byte offsets to lines and columns.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::Span;
use crate::files::{RelPath, Tree, encoding};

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
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Reads each file that a span points into, once.
pub struct Locator<'a> {
    tree: Option<&'a Tree>,
    /// It must give the text in which the spans were counted.
    decode: fn(Vec<u8>) -> Option<String>,
    files: BTreeMap<RelPath, Option<Lines>>,
}

struct Lines {
    text: Arc<String>,
    starts: Vec<usize>,
}

impl<'a> Locator<'a> {
    pub fn new(tree: Option<&'a Tree>) -> Self {
        let decode = |bytes| Some(encoding::decode_source(bytes).ok()?.text);
        Self { tree, decode, files: BTreeMap::new() }
    }

    /// For spans in files that are not sources, such as tables.
    pub fn of_plain_files(tree: &'a Tree) -> Self {
        Self { decode: |bytes| Some(encoding::decode(&bytes).lines()), ..Self::new(Some(tree)) }
    }

    pub fn text(&mut self, file: &RelPath) -> Option<Arc<String>> {
        Some(self.lines(file)?.text.clone())
    }

    /// With its line break. `number` counts from one.
    pub fn line(&mut self, file: &RelPath, number: usize) -> Option<&str> {
        let Lines { text, starts } = self.lines(file)?;
        let end = starts.get(number).copied().unwrap_or(text.len());
        text.get(*starts.get(number.checked_sub(1)?)?..end)
    }

    pub fn locate(&mut self, span: &Span) -> Location {
        let lines = span.range.as_ref().and_then(|_| self.lines(&span.file));
        let (line, column) = lines.map(|lines| lines.position(span.start())).unzip();
        Location { file: span.file.clone(), line, column }
    }

    fn lines(&mut self, file: &RelPath) -> Option<&Lines> {
        const LARGEST: u64 = 16 << 20;
        let read = || {
            let tree = self.tree?;
            let text = (self.decode)(tree.read(&tree.find(file).ok()?, LARGEST).ok()?)?;
            let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
            Some(Lines { starts: [0].into_iter().chain(ends).collect(), text: Arc::new(text) })
        };
        self.files.entry(file.clone()).or_insert_with(read).as_ref()
    }
}

impl Lines {
    fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset);
        (line, 1 + self.text[self.starts[line - 1]..offset].chars().count())
    }
}
