//! Reads the ids in a CSV of user journeys, which has a row for each step, as spreadsheets save it.

use std::collections::BTreeSet;

use crate::text::yaml::Spanned;
use crate::text::{self, Text};

/// A title and some empty rows may stand above the header.
const MOST_ROWS_ABOVE: usize = 20;
const SEPARATORS: [u8; 4] = *b",;\t|";

struct CsvHeader {
    /// Where its line starts in the file.
    offset: usize,
    separator: u8,
    id_column: usize,
    width: usize,
}

struct CsvRow {
    /// Where it starts in the table.
    offset: usize,
    cells: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CsvQuotes {
    Honoured,
    Ignored,
}

/// Each journey's id, at its first row. There are none if the file is not a table of journeys.
pub fn ids(file: &Text) -> Vec<Spanned<String>> {
    let mut first_lines = text::lines(file.as_str()).take(MOST_ROWS_ABOVE);
    let Some(header) = first_lines.find_map(|(offset, line)| CsvHeader::parse(offset, line)) else {
        return Vec::new();
    };
    let table = &file.as_str()[header.offset..];
    let rows = header.rows(table);
    let Some(column_name) = rows.first().and_then(|row| row.cells.get(header.id_column)) else {
        return Vec::new();
    };

    let mut ids = Vec::new();
    let mut seen = BTreeSet::new();
    for row in &rows {
        let Some(cell) = row.cells.get(header.id_column) else { continue };
        let filled = row.cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_caption = filled <= 1 && header.width > 1;
        if is_caption || cell == column_name {
            continue;
        }

        let id = cell.trim_matches(['"', '\'', ' ']);
        let Some(within) = table.get(row.offset..).and_then(|rest| rest.find(id)) else { continue };
        if is_journey_id(id) && seen.insert(id.to_lowercase()) {
            let start = header.offset + row.offset + within;
            ids.push(Spanned::new(id.into(), &file.span(start..start + id.len())));
        }
    }
    ids
}

/// A comment or a row of totals is no journey.
fn is_journey_id(cell: &str) -> bool {
    !cell.is_empty() && !cell.starts_with('#') && !cell.to_lowercase().starts_with("total")
}

impl CsvHeader {
    /// `None` unless the line has a column `journey_id`, however that is spelt.
    fn parse(offset: usize, line: &str) -> Option<Self> {
        let first_row = |separator| read_rows(line, separator, CsvQuotes::Honoured).next();
        // The separator in use is the one that gives the most columns.
        let (separator, names) = SEPARATORS
            .into_iter()
            .filter_map(|separator| Some((separator, first_row(separator)?.cells)))
            .max_by_key(|(_, names)| names.len())?;
        let id_column = names.iter().position(|name| {
            name.replace([' ', '_', '-', '"'], "").eq_ignore_ascii_case("journeyid")
        })?;
        Some(Self { offset, separator, id_column, width: names.len() })
    }

    /// The rows of `table`, which starts with this header.
    fn rows(&self, table: &str) -> Vec<CsvRow> {
        let rows: Vec<_> = read_rows(table, self.separator, CsvQuotes::Honoured).collect();
        if !rows.iter().flat_map(|row| &row.cells).any(|cell| self.has_swallowed_a_row(cell)) {
            return rows;
        }
        // With quotes ignored, the tail of a cell that really has several lines is a short row.
        read_rows(table, self.separator, CsvQuotes::Ignored)
            .filter(|row| 2 * row.cells.len() > self.width)
            .collect()
    }

    /// A cell that opens a quote and never closes it swallows the rows after it.
    fn has_swallowed_a_row(&self, cell: &str) -> bool {
        let columns = |line: &str| line.matches(char::from(self.separator)).count() + 1;
        cell.lines().skip(1).any(|line| columns(line) >= self.width.max(3))
    }
}

fn read_rows(table: &str, separator: u8, quotes: CsvQuotes) -> impl Iterator<Item = CsvRow> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .quoting(quotes == CsvQuotes::Honoured)
        .from_reader(table.as_bytes());
    // A flexible reader has nothing to fail on in text that is in memory.
    reader.into_records().flatten().map(|record| CsvRow {
        offset: record.position().map_or(0, |position| position.byte() as usize),
        cells: record.iter().map(|cell| cell.trim().to_owned()).collect(),
    })
}
