//! A model's structured output: every reading of the reply is tried, and the least strained wins.

mod candidates;
mod fit;

use serde::de::DeserializeOwned;
use serde_json::Value;

use fit::Bending;

/// The last step of the cascade that a reply needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    Strict,
    Extracted,
    Repaired,
    Coerced,
    Defaulted,
}

impl Reading {
    /// The most that a result read in this way can be relied on.
    pub fn grounding(self) -> f64 {
        match self {
            Self::Strict | Self::Extracted => 1.0,
            Self::Repaired => 0.8,
            Self::Coerced => 0.6,
            Self::Defaulted => 0.2,
        }
    }
}

/// Of two that fit equally well the later wins, since an answer follows the example that it echoes.
pub fn parse<T: DeserializeOwned>(reply: &str, schema: &Value) -> Result<(T, Reading), String> {
    let fitted = candidates::all(reply).into_iter().map(|(value, found)| {
        let mut bending = Bending::default();
        let typed = bending
            .fit(&value, schema, "$")
            .and_then(|value| serde_json::from_value(value).map_err(|error| error.to_string()));
        let strains =
            [(bending.coerced, Reading::Coerced), (bending.defaulted, Reading::Defaulted)];
        let reading = strains
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(_, reading)| reading)
            .fold(found, Reading::max);
        typed
            .map(|typed| (bending.penalty(), typed, reading))
            .map_err(|why| (value.to_string().len(), why))
    });
    let (fits, faults): (Vec<_>, Vec<_>) = fitted.partition(Result::is_ok);
    let best = fits.into_iter().flatten().rev().min_by_key(|(penalty, ..)| *penalty);
    best.map(|(_, typed, reading)| (typed, reading)).ok_or_else(|| {
        // The largest is the one that was meant.
        faults
            .into_iter()
            .filter_map(Result::err)
            .max()
            .map_or("the reply holds no JSON".into(), |(_, why)| why)
    })
}

#[cfg(test)]
mod tests {
    use schemars::JsonSchema;
    use serde::Deserialize;

    use super::Reading::{Coerced, Defaulted, Extracted, Repaired, Strict};
    use super::*;

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    enum Severity {
        Major,
        Minor,
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    struct Finding {
        severity: Severity,
        #[serde(default)]
        line: u32,
    }

    fn read(reply: &str) -> Result<(Finding, Reading), String> {
        parse(reply, &crate::inspect::schema::plain::<Finding>())
    }

    #[test]
    fn each_step_of_the_cascade_is_taken_only_when_needed() {
        let cases = [
            (r#" {"severity": "major", "line": 42, "more": 1} "#, 42, Strict),
            (
                "Here [1]:\n```json\n{\"severity\": \"major\", \"line\": 42}\n```\nDone {ok}.",
                42,
                Extracted,
            ),
            (
                r#"<think>{"severity": "minor", "line": 1}</think>{"severity": "major", "line": 42, "x": 1}"#,
                42,
                Extracted,
            ),
            (
                "{severity: 'major', // it's \"bad\"\n line: 42, x: None, y: \"a\nb}\",}",
                42,
                Repaired,
            ),
            ("```\n{\"severity\": \"major\", \"line\": 42\n```", 42, Repaired),
            (r#"[{"Severity": "MAJOR", "line": "42"}]"#, 42, Coerced),
            (
                r#"{"severity": "major", "line": "42", "note": "x"} as in {"severity": "minor"}"#,
                42,
                Coerced,
            ),
            (
                r#"{"severity": "minor", "line": 1} so {"severity": "major", "line": 42}"#,
                42,
                Extracted,
            ),
            (r#"{"severity": "major"}"#, 0, Defaulted),
        ];
        for (reply, line, reading) in cases {
            let (finding, how) = read(reply).unwrap();
            assert_eq!(
                (finding.severity, finding.line, how),
                (Severity::Major, line, reading),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_verdict_is_never_made_up() {
        assert_eq!(read(r#"[1] {"line": 4}"#).unwrap_err(), "$.severity is missing");
        assert_eq!(
            read(r#"{"severity": "dire"}"#).unwrap_err(),
            r#"$.severity must be one of ["major","minor"]"#
        );
        for hopeless in [r#"{"severity": "major", "note": "cut o"#, "major", &"[".repeat(100_000)] {
            assert!(read(hopeless).is_err());
        }
    }
}
