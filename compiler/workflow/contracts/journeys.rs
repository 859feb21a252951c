//! Journey CSVs, as spreadsheets save them: a row for each step.

use std::collections::BTreeSet;

use crate::text::yaml::Spanned;
use crate::text::{self, Text};

/// A title and some empty rows may stand above the header.
const MOST_ROWS_ABOVE: usize = 20;

/// Each journey's id, at its first row. `None` if the file is not a table of journeys.
pub fn ids(file: &Text) -> Option<Vec<Spanned<String>>> {
    let lines = text::lines(file.as_str()).take(MOST_ROWS_ABOVE);
    let (start, separator, column, width) = lines.into_iter().find_map(|(start, line)| {
        let headers = [b',', b';', b'\t', b'|']
            .map(|separator| (separator, rows(line, separator, true).next().unwrap_or_default().1));
        let (separator, header) = headers.into_iter().max_by_key(|(_, header)| header.len())?;
        let column = header.iter().position(|name| {
            name.replace([' ', '_', '-', '"'], "").eq_ignore_ascii_case("journeyid")
        })?;
        Some((start, separator, column, header.len()))
    })?;
    let table = &file.as_str()[start..];
    let mut records: Vec<_> = rows(table, separator, true).collect();
    // A cell that opens a quote and never closes it swallows the rows after it.
    let has_swallowed = |cell: &String| {
        cell.lines()
            .skip(1)
            .any(|line| line.matches(char::from(separator)).count() + 1 >= width.max(3))
    };
    if records.iter().any(|(_, cells)| cells.iter().any(has_swallowed)) {
        // Read so, the tail of a cell that really has several lines is a short row.
        records =
            rows(table, separator, false).filter(|(_, cells)| 2 * cells.len() > width).collect();
    }
    let (header, mut seen) = (records.first()?.1.get(column)?.clone(), BTreeSet::new());
    let ids = records
        .iter()
        .filter(|(_, cells)| cells.iter().filter(|cell| !cell.is_empty()).count() > 1 || width == 1)
        .filter_map(|(offset, cells)| {
            let id = cells.get(column).filter(|id| **id != header)?.trim_matches(['"', '\'', ' ']);
            let at = start + offset + table.get(*offset..)?.find(id)?;
            (!id.is_empty()
                && !id.starts_with('#')
                && !id.to_lowercase().starts_with("total")
                && seen.insert(id.to_lowercase()))
            .then(|| Spanned::new(id.into(), &file.span(at..at + id.len())))
        });
    Some(ids.collect())
}

fn rows(table: &str, separator: u8, quoting: bool) -> impl Iterator<Item = (usize, Vec<String>)> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .quoting(quoting)
        .from_reader(table.as_bytes());
    reader.into_records().flatten().map(|row| {
        (
            row.position().map_or(0, |at| at.byte() as usize),
            row.iter().map(|cell| cell.trim().to_owned()).collect(),
        )
    })
}
