//! Prints rows in columns that line up.

use anstyle::Style;

use super::streams::line;
use super::style::BOLD;

/// Rows in columns that line up.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let rows: Vec<_> = [header.map(str::to_uppercase)].into_iter().chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<_> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}", width = width.min(200)))
            .collect();
        let style = if index == 0 { BOLD } else { Style::new() };
        line(format_args!("{style}{}{style:#}", cells.join("  ").trim_end()));
    }
}
