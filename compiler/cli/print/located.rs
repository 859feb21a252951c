//! Diagnostics as other programs get them, with lines and columns in place of byte spans.

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Diagnostics, Location, Locator, Severity};

#[derive(Serialize)]
pub struct Finding<'a> {
    pub rule: &'a str,
    pub severity: Severity,
    pub message: &'a str,
    #[serde(flatten)]
    pub location: Option<Location>,
    pub hint: Option<&'a str>,
    pub target: Option<&'a str>,
    pub related: Vec<Related<'a>>,
}

#[derive(Serialize)]
pub struct Related<'a> {
    pub message: &'a str,
    #[serde(flatten)]
    pub location: Location,
}

pub fn findings<'a>(diagnostics: &'a Diagnostics, locator: &mut Locator<'_>) -> Vec<Finding<'a>> {
    let finding = |diagnostic: &'a Diagnostic| Finding {
        rule: &diagnostic.rule,
        severity: diagnostic.severity(),
        message: &diagnostic.message,
        location: diagnostic.span.as_ref().map(|span| locator.locate(span)),
        hint: diagnostic.hint.as_deref(),
        target: diagnostic.target.as_deref(),
        related: diagnostic
            .related
            .iter()
            .map(|(span, message)| Related { message, location: locator.locate(span) })
            .collect(),
    };
    diagnostics.iter().map(finding).collect()
}
