//! What was proven of each client, as data and as diagnostics.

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
    /// Why the client was not run, or did not finish. It then has no results.
    pub not_run: Option<String>,
    /// Why it ran outside the sandbox, and so had no guard tried.
    pub not_isolated: Option<String>,
    pub results: Vec<ProvenItem>,
}

/// The result for one source, server or guard in one client.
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
    /// The size of the part that the model received.
    pub tokens: Option<usize>,
    pub detail: Option<String>,
    /// The status that the binding predicts, if it is not the one that was found.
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

impl ProofStatus {
    fn is_loss(self) -> bool {
        match self {
            Self::Cut | Self::Doubled | Self::Missing | Self::Failed => true,
            Self::Delivered | Self::Held | Self::NotTried => false,
        }
    }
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

    /// `None` unless it is a loss. `client` is the title of the client.
    fn loss(&self, client: &str) -> Option<Diagnostic> {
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

    fn difference_from_binding(&self, client: &str) -> Option<Diagnostic> {
        let Self { name, status, span, .. } = self;
        let predicted = self.predicted?;
        let message =
            format!("`{name}` is {status} in {client}, though its binding says {predicted}");
        Some(rules::BINDING_DIFFERS.says(message).at(span).because(client))
    }
}

impl ClientProof {
    pub fn losses(&self) -> usize {
        self.results.iter().filter(|item| item.status.is_loss()).count()
    }

    pub(super) fn diagnostics(&self) -> Vec<Diagnostic> {
        let title = &self.title;
        let mut found = Vec::new();
        if let Some(why) = &self.not_run {
            found.push(rules::NOT_RUN.says(format!("{title} was not run: {why}")));
        } else if let Some(why) = &self.not_isolated {
            let message = format!("there is no sandbox, so no guard was tried: {why}");
            found.push(rules::NOT_RUN.says(message));
        }
        for item in &self.results {
            found.extend(item.loss(title));
            found.extend(item.difference_from_binding(title));
        }
        found.into_iter().map(|found| found.for_target(&self.target)).collect()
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
