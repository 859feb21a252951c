//! Prints rows in columns that line up.

use super::streams::line;
use super::style::BOLD;

/// No cell is padded beyond this, so that one huge cell does not stretch every row.
const WIDEST_COLUMN: usize = 200;

pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    table_of_rows(&header, &rows.into_iter().map(Vec::from).collect::<Vec<_>>());
}

/// Each row has a cell for each name in `header`.
pub fn table_of_rows(header: &[&str], rows: &[Vec<String>]) {
    let header: Vec<_> = header.iter().map(|name| name.to_uppercase()).collect();
    let width_of = |column: usize| {
        let cells = rows.iter().chain([&header]).map(|row| row[column].chars().count());
        cells.max().unwrap_or(0).min(WIDEST_COLUMN)
    };
    let widths: Vec<_> = (0..header.len()).map(width_of).collect();

    line(format_args!("{BOLD}{}{BOLD:#}", padded(&header, &widths)));
    for row in rows {
        line(padded(row, &widths));
    }
}

fn padded(row: &[String], widths: &[usize]) -> String {
    let cells: Vec<_> =
        row.iter().zip(widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
    cells.join("  ").trim_end().into()
}
