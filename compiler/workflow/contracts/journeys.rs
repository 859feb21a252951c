//! Reads a CSV of user journeys, which has a row for each step, as spreadsheets save it.

use std::collections::BTreeSet;

use crate::text::yaml::Spanned;
use crate::text::{self, Text};

/// A title and some empty rows may stand above the header.
const MOST_ROWS_ABOVE: usize = 20;
const ID_COLUMN: &str = "journeyid";
const SEPARATORS: [u8; 4] = *b",;\t|";
/// A line with fewer columns than this may just be prose with a comma in it.
const FEWEST_COLUMNS_IN_A_ROW: usize = 3;

struct CsvHeader {
    /// Where its line starts in the file.
    offset: usize,
    separator: u8,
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

/// One step of a journey. Each cell is on one line, and a column that the table lacks is empty.
pub struct JourneyRow {
    pub id: Spanned<String>,
    pub name: String,
    pub step: String,
    pub user_does: String,
    pub system_shows: String,
    pub critical: String,
    pub owner: String,
    pub notes: String,
}

/// Each journey's id, at its first row.
pub fn ids(file: &Text) -> Vec<Spanned<String>> {
    let mut seen = BTreeSet::new();
    rows(file).into_iter().map(|row| row.id).filter(|id| seen.insert(id.to_lowercase())).collect()
}

/// There are none if the file is not a table of journeys.
pub fn rows(file: &Text) -> Vec<JourneyRow> {
    // Some exports pad cells with NUL. A space in its place keeps the offsets, and is trimmed.
    let content = file.as_str().replace('\0', " ");
    let mut first_lines = text::lines(&content).take(MOST_ROWS_ABOVE);
    let Some(header) = first_lines.find_map(|(offset, line)| CsvHeader::parse(offset, line)) else {
        return Vec::new();
    };
    let table = &content[header.offset..];
    let rows = header.rows(table);
    let Some((names, rows)) = rows.split_first() else { return Vec::new() };
    let names: Vec<_> = names.cells.iter().map(|name| column_name(name)).collect();

    let mut found = Vec::new();
    for row in rows {
        let cell = |name| row.cell(&names, name);
        let written = cell(ID_COLUMN);
        let id = written.trim_matches(['"', '\'', ' ']);
        if !is_journey_id(id) || row.is_remark(header.width) {
            continue;
        }
        // The CSV reader gives the place of a row, but not of a cell.
        let Some(within) = table.get(row.offset..).and_then(|rest| rest.find(id)) else { continue };
        let start = header.offset + row.offset + within;
        found.push(JourneyRow {
            id: Spanned::new(id.into(), &file.span(start..start + id.len())),
            name: cell("journeyname"),
            step: cell("step"),
            user_does: cell("userdoes"),
            system_shows: cell("systemshows"),
            critical: cell("critical"),
            owner: cell("owner"),
            notes: cell("notes"),
        });
    }
    found
}

/// Normalises a column's name, so that `Journey ID` and `journey_id` are the same.
fn column_name(written: &str) -> String {
    written.replace([' ', '_', '-', '"'], "").to_lowercase()
}

impl CsvRow {
    /// The text under the column `name`, on one line. `columns` are the table's column names.
    fn cell(&self, columns: &[String], name: &str) -> String {
        let column = columns.iter().position(|column| column == name);
        match column.and_then(|column| self.cells.get(column)) {
            Some(cell) => text::squeezed(cell),
            None => String::new(),
        }
    }

    /// Whether it is a caption or a comment. `width` is the number of columns in the table.
    fn is_remark(&self, width: usize) -> bool {
        let filled = self.cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_caption = filled <= 1 && width > 1;
        // `#12` is a ticket's number, and not a comment.
        let after_hash = self.cells.first().and_then(|cell| cell.strip_prefix('#'));
        let is_comment =
            after_hash.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
        is_caption || is_comment
    }
}

/// A comment, a repeated header or a row of totals is no journey.
fn is_journey_id(cell: &str) -> bool {
    !cell.is_empty()
        && !cell.starts_with('#')
        && !cell.to_lowercase().starts_with("total")
        && column_name(cell) != ID_COLUMN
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
        let has_ids = names.iter().any(|name| column_name(name) == ID_COLUMN);
        has_ids.then_some(Self { offset, separator, width: names.len() })
    }

    /// The rows of `table`, which starts with this header.
    fn rows(&self, table: &str) -> Vec<CsvRow> {
        let rows: Vec<_> = read_rows(table, self.separator, CsvQuotes::Honoured).collect();
        if !rows.iter().flat_map(|row| &row.cells).any(|cell| self.has_swallowed_a_row(cell)) {
            return rows;
        }
        // Without quotes, a cell that really has several lines breaks into short rows. So a row is
        // kept only if it has over half of the columns.
        read_rows(table, self.separator, CsvQuotes::Ignored)
            .filter(|row| 2 * row.cells.len() > self.width)
            .collect()
    }

    /// A cell that opens a quote and never closes it swallows the rows after it.
    fn has_swallowed_a_row(&self, cell: &str) -> bool {
        let columns = |line: &str| line.matches(char::from(self.separator)).count() + 1;
        cell.lines().skip(1).any(|line| columns(line) >= self.width.max(FEWEST_COLUMNS_IN_A_ROW))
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
