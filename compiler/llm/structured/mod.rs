//! Reads JSON of a known schema out of a model's reply, forgiving as little as it can.
//!
//! Each value in the reply is fitted to the schema, and the one that needed the least change wins.
//! This never calls a model, and never makes up a value that the schema requires.

mod candidates;
mod fit;
mod leniency;

use serde::de::DeserializeOwned;
use serde_json::Value;

use fit::Fitter;
use leniency::Leniency;

pub struct ParsedReply<T> {
    pub value: T,
    pub leniency: Leniency,
}

/// The values in a reply, sorted by whether they fit the schema.
#[derive(Default)]
struct FitRanking {
    /// The best first.
    fits: Vec<FittedJson>,
    misfits: Vec<Misfit>,
}

struct FittedJson {
    value: Value,
    leniency: Leniency,
    penalty: usize,
    /// The length of the JSON that it was made from.
    size: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    size: usize,
    reason: String,
}

/// The error says what is wrong, in words for the model.
pub fn parse<T: DeserializeOwned>(reply: &str, schema: &Value) -> Result<ParsedReply<T>, String> {
    let FitRanking { fits, mut misfits } = rank(reply, schema);
    for fitted in fits {
        // `T` can be stricter than the fitting is, as about the range of a number.
        match serde_json::from_value(fitted.value) {
            Ok(value) => return Ok(ParsedReply { value, leniency: fitted.leniency }),
            Err(error) => misfits.push(Misfit { size: fitted.size, reason: error.to_string() }),
        }
    }
    Err(likeliest_reason(misfits))
}

fn rank(reply: &str, schema: &Value) -> FitRanking {
    let mut ranking = FitRanking::default();
    // Of two that fit equally well the later wins, since a model may echo an example before it
    // answers. So they are taken last first, and the sort is stable.
    for candidate in candidates::all(reply).into_iter().rev() {
        let size = candidate.value.to_string().len();
        let mut fitter = Fitter::default();
        match fitter.fit(&candidate.value, schema, "$") {
            Ok(value) => ranking.fits.push(FittedJson {
                value,
                leniency: candidate.leniency.max(fitter.leniency()),
                penalty: fitter.penalty(),
                size,
            }),
            Err(reason) => ranking.misfits.push(Misfit { size, reason }),
        }
    }
    ranking.fits.sort_by_key(|fitted| fitted.penalty);
    ranking
}

/// The largest value is the one that was meant as the answer.
fn likeliest_reason(misfits: Vec<Misfit>) -> String {
    match misfits.into_iter().max() {
        Some(largest) => largest.reason,
        None => "the reply holds no JSON".into(),
    }
}

#[cfg(test)]
mod tests {
    use schemars::JsonSchema;
    use serde::Deserialize;

    use super::Leniency::{Coerced, Defaulted, Extracted, Repaired, Strict};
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

    fn read(reply: &str) -> Result<ParsedReply<Finding>, String> {
        parse(reply, &crate::inspect::schema::plain::<Finding>())
    }

    #[test]
    fn no_more_is_forgiven_than_is_needed() {
        let cases = [
            (r#" {"severity": "major", "line": 42, "more": 1} "#, 42, Strict),
            (
                "Here [1]:\n```json\n{\"severity\": \"major\", \"line\": 42}\n```\nDone {ok}.",
                42,
                Extracted,
            ),
            (
                r#"<think>{"severity": "minor", "line": 1}</think>
                   {"severity": "major", "line": 42, "x": 1}"#,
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
        for (reply, line, leniency) in cases {
            let parsed = read(reply).unwrap();
            assert_eq!(
                (parsed.value.severity, parsed.value.line, parsed.leniency),
                (Severity::Major, line, leniency),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_verdict_is_never_made_up() {
        assert_eq!(read(r#"[1] {"line": 4}"#).err().unwrap(), "$.severity is missing");
        assert_eq!(
            read(r#"{"severity": "dire"}"#).err().unwrap(),
            r#"$.severity must be one of ["major","minor"]"#
        );
        for hopeless in [r#"{"severity": "major", "note": "cut o"#, "major", &"[".repeat(100_000)] {
            assert!(read(hopeless).is_err());
        }
    }
}
