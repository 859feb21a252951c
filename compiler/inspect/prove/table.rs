//! Lays out a proof as one table.

use std::collections::BTreeMap;

use super::report::{ClientProof, Proof, ProvenItem};

const NOT_RUN: &str = "not run";

/// A column for each client, and a row for each file, server and guard.
///
/// It holds no time and no scratch path, so that people can commit it.
pub struct ProofTable {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl ProofTable {
    pub fn of(proof: &Proof) -> Self {
        let clients = &proof.clients;
        let mut cells_by_row: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (column, client) in clients.iter().enumerate() {
            for item in &client.results {
                let cells = cells_by_row
                    .entry((item.kind, &item.name))
                    .or_insert_with(|| clients.iter().map(cell_without_result).collect());
                cells[column] = result_cell(item);
            }
        }

        let header = row("kind", "name", clients.iter().map(|it| it.target.clone()).collect());
        let mut rows = vec![row("version", "", clients.iter().map(version_cell).collect())];
        for ((kind, name), cells) in cells_by_row {
            rows.push(row(&kind.to_string(), name, cells));
        }
        Self { header, rows }
    }

    pub fn to_markdown(&self) -> String {
        let mut text = markdown_row(&self.header);
        text += &format!("|{}\n", "---|".repeat(self.header.len()));
        for row in &self.rows {
            text += &markdown_row(row);
        }
        text
    }
}

fn row(kind: &str, name: &str, cells: Vec<String>) -> Vec<String> {
    let mut row = vec![kind.into(), name.into()];
    row.extend(cells);
    row
}

fn version_cell(client: &ClientProof) -> String {
    if client.not_run.is_some() {
        return NOT_RUN.into();
    }
    client.version.as_deref().unwrap_or("?").into()
}

fn result_cell(item: &ProvenItem) -> String {
    match item.tokens {
        Some(tokens) => format!("{} {tokens}", item.status),
        None => item.status.to_string(),
    }
}

fn cell_without_result(client: &ClientProof) -> String {
    if client.not_run.is_some() { NOT_RUN.into() } else { "-".into() }
}

fn markdown_row(cells: &[String]) -> String {
    let escaped: Vec<_> = cells.iter().map(|cell| escape_markdown(cell)).collect();
    format!("| {} |\n", escaped.join(" | "))
}

/// A name may be a glob or a shell command, whose punctuation Markdown would take for its own.
fn escape_markdown(cell: &str) -> String {
    const HARMLESS: &str = "./-:,?";
    let mut escaped = String::new();
    for c in cell.chars() {
        if c.is_ascii_punctuation() && !HARMLESS.contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c == '\n' { ' ' } else { c });
    }
    escaped
}
