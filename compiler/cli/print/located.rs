//! Diagnostics as other programs get them, with lines and columns in place of byte spans.

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Diagnostics, Location, Locator, Severity};

#[derive(Serialize)]
pub struct LocatedDiagnostic<'a> {
    pub rule: &'a str,
    pub severity: Severity,
    pub message: &'a str,
    #[serde(flatten)]
    pub location: Option<Location>,
    pub hint: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replacement: Option<&'a str>,
    pub target: Option<&'a str>,
    pub related: Vec<RelatedPlace<'a>>,
}

#[derive(Serialize)]
pub struct RelatedPlace<'a> {
    pub message: &'a str,
    #[serde(flatten)]
    pub location: Location,
}

impl<'a> LocatedDiagnostic<'a> {
    pub fn new(diagnostic: &'a Diagnostic, locator: &mut Locator<'_>) -> Self {
        let location = diagnostic.span.as_ref().map(|span| locator.locate(span));
        let related = diagnostic
            .related
            .iter()
            .map(|related| RelatedPlace {
                message: &related.label,
                location: locator.locate(&related.span),
            })
            .collect();
        Self {
            rule: &diagnostic.rule,
            severity: diagnostic.severity(),
            message: &diagnostic.message,
            location,
            hint: diagnostic.hint.as_deref(),
            replacement: diagnostic.replacement.as_deref(),
            target: diagnostic.target.as_deref(),
            related,
        }
    }

    /// For formats that have no field for a hint.
    pub fn message_with_hint(&self) -> String {
        match self.hint {
            Some(hint) => format!("{}\nhelp: {hint}", self.message),
            None => self.message.into(),
        }
    }
}

pub fn locate_all<'a>(
    diagnostics: &'a Diagnostics,
    locator: &mut Locator<'_>,
) -> Vec<LocatedDiagnostic<'a>> {
    diagnostics.iter().map(|diagnostic| LocatedDiagnostic::new(diagnostic, locator)).collect()
}
