//! Diagnostics for code review: GitHub's workflow commands, and SARIF.

use serde_json::{Value, json};

use super::located::Finding;
use crate::diagnostic::{Location, Severity};
use crate::lint::all_rules;
use crate::passes::encode_link;

pub fn github(findings: &[Finding<'_>]) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |finding: &Finding<'_>| {
        let mut properties = Vec::new();
        if let Some(Location { file, line, column }) = &finding.location {
            properties.push(format!("file={}", property(file.as_str())));
            properties.extend(line.map(|line| format!("line={line}")));
            properties.extend(column.map(|column| format!("col={column}")));
        }
        properties.push(format!("title={}", finding.rule));
        let level = match finding.severity {
            Severity::Note => "notice".into(),
            other => other.to_string(),
        };
        format!("::{level} {}::{}\n", properties.join(","), data(&text(finding)))
    };
    findings.iter().map(command).collect()
}

pub fn sarif(findings: &[Finding<'_>]) -> Value {
    let rules = all_rules()
        .into_iter()
        .filter(|rule| findings.iter().any(|finding| finding.rule == rule.name));
    let rules: Vec<_> = rules
        .map(|rule| json!({"id": rule.name, "shortDescription": {"text": rule.summary}, "help": {"text": rule.explanation, "markdown": rule.explanation}}))
        .collect();
    let result = |finding: &Finding<'_>| {
        // GitHub refuses a result that has no location.
        let place = finding.location.as_ref();
        let location = json!({"physicalLocation": {
            "artifactLocation": {"uri": encode_link(place.map_or("kf.yaml", |place| place.file.as_str()))},
            "region": {
                "startLine": place.and_then(|place| place.line).unwrap_or(1),
                "startColumn": place.and_then(|place| place.column).unwrap_or(1),
            },
        }});
        json!({"ruleId": finding.rule, "level": finding.severity, "message": {"text": text(finding)}, "locations": [location]})
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "kfc", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn text(finding: &Finding<'_>) -> String {
    finding
        .hint
        .map_or_else(|| finding.message.into(), |hint| format!("{}\nhelp: {hint}", finding.message))
}
