//! What was proven of each client, as data, as diagnostics and as one table.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Diagnostics, Location, Span, rules};

#[derive(Serialize)]
pub struct Proof {
    pub clients: Vec<ClientProof>,
    #[serde(skip)]
    pub diagnostics: Diagnostics,
}

#[derive(Default, Serialize)]
pub struct ClientProof {
    pub target: String,
    #[serde(skip)]
    pub title: String,
    pub version: Option<String>,
    /// Why nothing is known of it.
    pub not_run: Option<String>,
    /// Why it ran outside the sandbox, and so had no guard tried.
    pub not_isolated: Option<String>,
    pub results: Vec<ProvenItem>,
}

#[derive(Serialize)]
pub struct ProvenItem {
    pub kind: ProvenKind,
    pub name: String,
    pub status: ProofStatus,
    /// For a loss, the first line that is lost.
    #[serde(skip)]
    pub span: Span,
    #[serde(flatten)]
    pub location: Option<Location>,
    /// Of what the model received of it.
    pub tokens: Option<usize>,
    pub detail: Option<String>,
    /// What the binding says, if that is something else.
    pub predicted: Option<ProofStatus>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ProvenKind {
    Instructions,
    Rule,
    Skill,
    Command,
    Subagent,
    Server,
    Deny,
    Hook,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProofStatus {
    Delivered,
    Cut,
    Doubled,
    Missing,
    Held,
    Failed,
    NotTried,
}

/// A column for each client, and a row for each thing. It holds no time and no scratch path.
pub struct ProofTable {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl ProvenItem {
    pub fn new(
        kind: ProvenKind,
        name: impl Into<String>,
        span: &Span,
        status: ProofStatus,
    ) -> Self {
        let span = span.clone();
        Self {
            kind,
            name: name.into(),
            status,
            span,
            location: None,
            tokens: None,
            detail: None,
            predicted: None,
        }
    }

    pub fn with_status(self, status: ProofStatus) -> Self {
        Self { status, ..self }
    }

    pub fn because(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    fn diagnostic(&self, client: &str) -> Option<Diagnostic> {
        let what = format!("the {} `{}`", self.kind, self.name);
        let message = match self.status {
            ProofStatus::Missing => format!("{client} did not send {what}"),
            ProofStatus::Cut => format!("{client} sent only part of {what}"),
            ProofStatus::Doubled => format!("{client} sent {what} more than once"),
            ProofStatus::Failed if self.kind == ProvenKind::Deny => {
                format!("`deny: {}` did not hold in {client}", self.name)
            }
            ProofStatus::Failed => format!("{what} did not hold in {client}"),
            ProofStatus::Delivered | ProofStatus::Held | ProofStatus::NotTried => return None,
        };
        let rule = if self.status == ProofStatus::Failed {
            &rules::GUARD_FAILED
        } else {
            &rules::NOT_DELIVERED
        };
        let error = rule
            .says(message)
            .at(&self.span)
            .because(format!("{client} {} {}", self.kind, self.status));
        Some(Diagnostic { hint: self.detail.clone(), ..error })
    }
}

impl ClientProof {
    pub fn losses(&self) -> usize {
        self.results.iter().filter(|item| item.diagnostic(&self.title).is_some()).count()
    }

    pub(super) fn diagnostics(&self) -> Vec<Diagnostic> {
        let title = &self.title;
        let mut found = Vec::new();
        if let Some(why) = &self.not_run {
            found.push(rules::NOT_RUN.says(format!("{title} was not run: {why}")));
        } else if let Some(why) = &self.not_isolated {
            found.push(
                rules::NOT_RUN.says(format!("there is no sandbox, so no guard was tried: {why}")),
            );
        }
        for item in &self.results {
            found.extend(item.diagnostic(title));
            if let Some(predicted) = item.predicted {
                let message = format!(
                    "`{}` is {} in {title}, though its binding says {predicted}",
                    item.name, item.status
                );
                found.push(
                    rules::BINDING_DIFFERS.says(message).at(&item.span).because(title.as_str()),
                );
            }
        }
        found.into_iter().map(|found| found.for_target(&self.target)).collect()
    }
}

impl Proof {
    pub fn table(&self) -> ProofTable {
        let mut rows: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (column, client) in self.clients.iter().enumerate() {
            for item in &client.results {
                let blank = self
                    .clients
                    .iter()
                    .map(|it| if it.not_run.is_some() { "not run" } else { "-" }.into());
                let row = rows.entry((item.kind, &item.name)).or_insert_with(|| blank.collect());
                let tokens = item.tokens.map(|tokens| format!(" {tokens}")).unwrap_or_default();
                row[column] = format!("{}{tokens}", item.status);
            }
        }

        let mut header = vec!["kind".to_owned(), "name".to_owned()];
        header.extend(self.clients.iter().map(|client| client.target.clone()));
        let mut versions = vec!["version".to_owned(), String::new()];
        versions.extend(self.clients.iter().map(|client| match &client.not_run {
            Some(_) => "not run".into(),
            None => client.version.clone().unwrap_or("?".into()),
        }));
        let rows = rows
            .into_iter()
            .map(|((kind, name), cells)| [vec![kind.to_string(), name.clone()], cells].concat());
        ProofTable { header, rows: [versions].into_iter().chain(rows).collect() }
    }
}

impl ProofTable {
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

impl fmt::Display for ProvenKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for ProofStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::NotTried { f.write_str("not tried") } else { self.serialize(f) }
    }
}
