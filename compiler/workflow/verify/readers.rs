//! From each tool's own report to findings.

use regex::Regex;
use serde_json::Value;

use super::packet::Finding;
use crate::files::RelPath;
use crate::process::Finished;
use crate::source::contract::Severity;
use crate::source::verify::Output;

const LONGEST_MESSAGE: usize = 1_000;

type Locate<'a> = &'a dyn Fn(&str) -> Option<RelPath>;

/// One problem, in the terms that all the tools share.
struct Reported<'a> {
    file: Option<&'a str>,
    line: Option<u64>,
    column: Option<u64>,
    severity: Option<&'a str>,
    rule: Option<&'a str>,
    message: &'a str,
    fix: Option<&'a str>,
}

/// `None` if the output is not a report at all.
pub fn read(
    output: Output,
    line: &Regex,
    finished: &Finished,
    locate: Locate<'_>,
) -> Option<Vec<Finding>> {
    let json = |text: &str| serde_json::from_str::<Value>(text).ok();
    // A wrapper may print a notice before the report.
    let report = || {
        finished
            .stdout
            .split_inclusive('\n')
            .scan(0, |at, line| Some(std::mem::replace(at, *at + line.len())))
            .take(20)
            .find_map(|start| json(&finished.stdout[start..]))
    };
    let findings = |reported: Vec<Reported<'_>>| {
        Some(reported.into_iter().map(|each| each.finding(locate)).collect())
    };
    match output {
        Output::Lines => Some(
            [&finished.stdout, &finished.stderr]
                .into_iter()
                .flat_map(|text| lines(line, text, locate))
                .collect(),
        ),
        Output::Ruff => findings(report()?.as_array()?.iter().map(ruff).collect()),
        Output::Pyright => {
            findings(report()?["generalDiagnostics"].as_array()?.iter().map(pyright).collect())
        }
        Output::Eslint => findings(report()?.as_array()?.iter().flat_map(eslint).collect()),
        Output::Cargo => findings(
            finished
                .stdout
                .lines()
                .filter_map(json)
                .collect::<Vec<_>>()
                .iter()
                .filter_map(cargo)
                .collect(),
        ),
    }
}

fn lines(pattern: &Regex, text: &str, locate: Locate<'_>) -> Vec<Finding> {
    let (mut findings, mut is_open) = (Vec::<Finding>::new(), false);
    for line in text.lines() {
        let Some(found) = pattern.captures(line) else {
            is_open &= line.starts_with("  ");
            if let Some(last) =
                findings.last_mut().filter(|last| is_open && last.message.len() < LONGEST_MESSAGE)
            {
                last.message += &format!("\n{}", cut(line.trim()));
            }
            continue;
        };
        let group = |name| found.name(name).map(|group| group.as_str());
        let number = |name| group(name)?.parse().ok();
        let (file, message) = (group("file"), group("message").unwrap_or(line));
        findings.push(
            Reported {
                file,
                line: number("line"),
                column: number("column"),
                severity: group("severity"),
                rule: group("rule"),
                message,
                fix: None,
            }
            .finding(locate),
        );
        is_open = true;
    }
    findings
}

fn ruff(each: &Value) -> Reported<'_> {
    Reported {
        file: each["filename"].as_str(),
        line: each["location"]["row"].as_u64(),
        column: each["location"]["column"].as_u64(),
        severity: None,
        rule: each["code"].as_str(),
        message: each["message"].as_str().unwrap_or_default(),
        fix: each["fix"]["message"].as_str(),
    }
}

fn pyright(each: &Value) -> Reported<'_> {
    let from_one =
        |key| each["range"]["start"][key].as_u64().map(|number: u64| number.saturating_add(1));
    Reported {
        file: each["file"].as_str(),
        line: from_one("line"),
        column: from_one("character"),
        severity: each["severity"].as_str(),
        rule: each["rule"].as_str(),
        message: each["message"].as_str().unwrap_or_default(),
        fix: None,
    }
}

fn eslint(file: &Value) -> impl Iterator<Item = Reported<'_>> {
    file["messages"].as_array().into_iter().flatten().map(|each| Reported {
        file: file["filePath"].as_str(),
        line: each["line"].as_u64(),
        column: each["column"].as_u64(),
        severity: Some(if each["severity"] == 1 { "warning" } else { "error" }),
        rule: each["ruleId"].as_str(),
        message: each["message"].as_str().unwrap_or_default(),
        fix: each["suggestions"][0]["desc"].as_str(),
    })
}

fn cargo(line: &Value) -> Option<Reported<'_>> {
    let each = &line["message"];
    let span = each["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
    Some(Reported {
        file: span["file_name"].as_str(),
        line: span["line_start"].as_u64(),
        column: span["column_start"].as_u64(),
        severity: each["level"].as_str(),
        rule: each["code"]["code"].as_str(),
        message: each["message"].as_str()?,
        fix: span["label"].as_str(),
    })
}

impl Reported<'_> {
    fn finding(self, locate: Locate<'_>) -> Finding {
        let file = self.file.and_then(locate);
        let elsewhere = self
            .file
            .filter(|_| file.is_none())
            .map(|path| format!("{path}: "))
            .unwrap_or_default();
        Finding {
            severity: self.severity.and_then(Severity::named).unwrap_or(Severity::Error),
            file,
            line: self.line.map(|line| line as usize),
            column: self.column.map(|column| column as usize),
            rule: self.rule.map(Into::into),
            fix: self.fix.map(Into::into),
            ..Finding::error(elsewhere + &cut(self.message).replace('\u{a0}', " "))
        }
    }
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_MESSAGE)]
}
