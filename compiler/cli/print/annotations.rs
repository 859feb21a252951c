//! Diagnostics for code review: GitHub's workflow commands, and SARIF.
//!
//! Both name files from the top of the repository. `project` is the project's folder from there.

use serde_json::{Value, json};

use super::located::LocatedDiagnostic;
use crate::diagnostic::{Location, Rule, Severity};
use crate::files::RelPath;
use crate::lint::all_rules;
use crate::passes::encode_link;
use crate::source::config;

/// A line for each diagnostic, such as `::error file=a.md,line=2,title=dead-link::message`.
pub fn github(diagnostics: &[LocatedDiagnostic<'_>], project: &RelPath) -> String {
    diagnostics.iter().map(|diagnostic| workflow_command(diagnostic, project)).collect()
}

fn workflow_command(diagnostic: &LocatedDiagnostic<'_>, project: &RelPath) -> String {
    let mut properties = Vec::new();
    if let Some(Location { file, line, column }) = &diagnostic.location {
        properties.push(format!("file={}", escape_property(project.join(file).as_str())));
        properties.extend(line.map(|line| format!("line={line}")));
        properties.extend(column.map(|column| format!("col={column}")));
    }
    properties.push(format!("title={}", diagnostic.rule));

    let level = match diagnostic.severity {
        Severity::Note => "notice",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    let message = escape_message(&diagnostic.message_with_hint());
    format!("::{level} {}::{message}\n", properties.join(","))
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn sarif(diagnostics: &[LocatedDiagnostic<'_>], project: &RelPath) -> Value {
    let is_broken = |rule: &&Rule| diagnostics.iter().any(|found| found.rule == rule.name);
    let rules: Vec<_> = all_rules().into_iter().filter(is_broken).map(sarif_rule).collect();
    let results: Vec<_> = diagnostics.iter().map(|found| sarif_result(found, project)).collect();
    let driver = json!({"name": "kfc", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn sarif_rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
    })
}

fn sarif_result(diagnostic: &LocatedDiagnostic<'_>, project: &RelPath) -> Value {
    // GitHub refuses a result that has no location, so such a one points at the top of kf.yaml.
    let location = diagnostic.location.as_ref();
    let file = location.map_or(config::FILE, |location| location.file.as_str());
    let line = location.and_then(|location| location.line).unwrap_or(1);
    let column = location.and_then(|location| location.column).unwrap_or(1);
    json!({
        "ruleId": diagnostic.rule,
        "level": diagnostic.severity,
        "message": {"text": diagnostic.message_with_hint()},
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": encode_link(project.child(file).as_str())},
                "region": {"startLine": line, "startColumn": column},
            },
        }],
    })
}
