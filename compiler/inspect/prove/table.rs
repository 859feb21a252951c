//! Lays out a proof as one table.

use std::collections::BTreeMap;

use super::report::Proof;

/// A column for each client, and a row for each thing. It holds no time and no scratch path.
pub struct ProofTable {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl ProofTable {
    pub fn of(proof: &Proof) -> Self {
        let mut rows: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (column, client) in proof.clients.iter().enumerate() {
            for item in &client.results {
                let blank = proof
                    .clients
                    .iter()
                    .map(|it| if it.not_run.is_some() { "not run" } else { "-" }.into());
                let row = rows.entry((item.kind, &item.name)).or_insert_with(|| blank.collect());
                let tokens = item.tokens.map(|tokens| format!(" {tokens}")).unwrap_or_default();
                row[column] = format!("{}{tokens}", item.status);
            }
        }

        let mut header = vec!["kind".to_owned(), "name".to_owned()];
        header.extend(proof.clients.iter().map(|client| client.target.clone()));
        let mut versions = vec!["version".to_owned(), String::new()];
        versions.extend(proof.clients.iter().map(|client| match &client.not_run {
            Some(_) => "not run".into(),
            None => client.version.clone().unwrap_or("?".into()),
        }));
        let rows = rows
            .into_iter()
            .map(|((kind, name), cells)| [vec![kind.to_string(), name.clone()], cells].concat());
        ProofTable { header, rows: [versions].into_iter().chain(rows).collect() }
    }

    pub fn to_markdown(&self) -> String {
        let line = |cells: &[String]| {
            let escaped = |c: char| {
                if c.is_ascii_punctuation() && !"./-:,?".contains(c) {
                    format!("\\{c}")
                } else {
                    c.into()
                }
            };
            let cells = cells
                .iter()
                .map(|cell| cell.replace('\n', " ").chars().map(escaped).collect::<String>());
            format!("| {} |\n", Vec::from_iter(cells).join(" | "))
        };
        let rule = format!("|{}\n", "---|".repeat(self.header.len()));
        line(&self.header) + &rule + &String::from_iter(self.rows.iter().map(|row| line(row)))
    }
}
