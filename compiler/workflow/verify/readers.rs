//! Turns each tool's own report into findings.

use regex::{Captures, Regex};
use serde_json::Value;

use super::packet::CheckFinding;
use crate::files::RelPath;
use crate::process::Finished;
use crate::source::contract::FindingSeverity;
use crate::source::verify::ToolOutputFormat;
use crate::text;

const LONGEST_MESSAGE: usize = 1_000;
/// A wrapper such as `npx` may print some lines before a JSON report.
const MOST_LINES_OF_NOTICE: usize = 20;

/// From a path as a tool printed it to a file of the workspace.
type FileFinder<'a> = &'a dyn Fn(&str) -> Option<RelPath>;

/// One problem, in the terms that all the tools share.
struct ToolMessage<'a> {
    file: Option<&'a str>,
    line: Option<u64>,
    column: Option<u64>,
    severity: Option<&'a str>,
    rule: Option<&'a str>,
    message: &'a str,
    fix: Option<&'a str>,
}

/// `None` if the output is not a report at all. Only the format `lines` uses `line_pattern`.
pub fn read(
    output: ToolOutputFormat,
    line_pattern: &Regex,
    finished: &Finished,
    find_file: FileFinder<'_>,
) -> Option<Vec<CheckFinding>> {
    let stdout = &finished.stdout;
    let finding = |message: ToolMessage<'_>| message.into_finding(find_file);
    Some(match output {
        ToolOutputFormat::Lines => {
            let mut findings = read_lines(line_pattern, stdout, find_file);
            findings.extend(read_lines(line_pattern, &finished.stderr, find_file));
            findings
        }
        ToolOutputFormat::Ruff => {
            json_report(stdout)?.as_array()?.iter().map(ruff).map(finding).collect()
        }
        ToolOutputFormat::Pyright => {
            let report = json_report(stdout)?;
            report["generalDiagnostics"].as_array()?.iter().map(pyright).map(finding).collect()
        }
        ToolOutputFormat::Eslint => {
            json_report(stdout)?.as_array()?.iter().flat_map(eslint).map(finding).collect()
        }
        // Build scripts and macros print lines of their own among Cargo's.
        ToolOutputFormat::Cargo => stdout
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter_map(|line| cargo(&line).map(finding))
            .collect(),
    })
}

fn json_report(stdout: &str) -> Option<Value> {
    text::lines(stdout)
        .take(MOST_LINES_OF_NOTICE)
        .find_map(|(start, _)| serde_json::from_str(&stdout[start..]).ok())
}

/// Each line that matches is a finding, and the indented lines right below it continue its message.
fn read_lines(pattern: &Regex, text: &str, find_file: FileFinder<'_>) -> Vec<CheckFinding> {
    let mut findings = Vec::new();
    let mut is_below_a_finding = false;
    for line in text.lines() {
        if let Some(groups) = pattern.captures(line) {
            findings.push(matched_line(&groups, line).into_finding(find_file));
            is_below_a_finding = true;
        } else if !line.starts_with("  ") {
            is_below_a_finding = false;
        } else if is_below_a_finding
            && let Some(last) = findings.last_mut()
            && last.message.len() < LONGEST_MESSAGE
        {
            last.message += &format!("\n{}", shortened(line.trim()));
        }
    }
    findings
}

fn matched_line<'a>(groups: &Captures<'a>, line: &'a str) -> ToolMessage<'a> {
    let group = |name| groups.name(name).map(|group| group.as_str());
    let number = |name| group(name)?.parse().ok();
    ToolMessage {
        file: group("file"),
        line: number("line"),
        column: number("column"),
        severity: group("severity"),
        rule: group("rule"),
        message: group("message").unwrap_or(line),
        fix: None,
    }
}

fn ruff(each: &Value) -> ToolMessage<'_> {
    ToolMessage {
        file: each["filename"].as_str(),
        line: each["location"]["row"].as_u64(),
        column: each["location"]["column"].as_u64(),
        severity: None,
        rule: each["code"].as_str(),
        message: message_of(each),
        fix: each["fix"]["message"].as_str(),
    }
}

fn pyright(each: &Value) -> ToolMessage<'_> {
    // Pyright counts lines and columns from 0.
    let from_one = |key| Some(each["range"]["start"][key].as_u64()?.saturating_add(1));
    ToolMessage {
        file: each["file"].as_str(),
        line: from_one("line"),
        column: from_one("character"),
        severity: each["severity"].as_str(),
        rule: each["rule"].as_str(),
        message: message_of(each),
        fix: None,
    }
}

fn eslint(file: &Value) -> impl Iterator<Item = ToolMessage<'_>> {
    file["messages"].as_array().into_iter().flatten().map(|each| ToolMessage {
        file: file["filePath"].as_str(),
        line: each["line"].as_u64(),
        column: each["column"].as_u64(),
        severity: Some(if each["severity"] == 1 { "warning" } else { "error" }),
        rule: each["ruleId"].as_str(),
        message: message_of(each),
        fix: each["suggestions"][0]["desc"].as_str(),
    })
}

/// `None` for a line that is no diagnostic, or that points at no code.
fn cargo(line: &Value) -> Option<ToolMessage<'_>> {
    let each = &line["message"];
    let span = each["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
    Some(ToolMessage {
        file: span["file_name"].as_str(),
        line: span["line_start"].as_u64(),
        column: span["column_start"].as_u64(),
        severity: each["level"].as_str(),
        rule: each["code"]["code"].as_str(),
        message: each["message"].as_str()?,
        fix: span["label"].as_str(),
    })
}

/// A problem still counts if the tool gave it no message.
fn message_of(problem: &Value) -> &str {
    problem["message"].as_str().unwrap_or_default()
}

impl ToolMessage<'_> {
    fn into_finding(self, find_file: FileFinder<'_>) -> CheckFinding {
        let file = self.file.and_then(find_file);
        // Pyright indents with no-break spaces.
        let mut message = shortened(self.message).replace('\u{a0}', " ");
        // A path that is none of the workspace's files is kept in the message.
        if let (Some(path), None) = (self.file, &file) {
            message = format!("{path}: {message}");
        }
        CheckFinding {
            severity: self
                .severity
                .and_then(FindingSeverity::named)
                .unwrap_or(FindingSeverity::Error),
            file,
            line: self.line.map(|line| line as usize),
            column: self.column.map(|column| column as usize),
            rule: self.rule.map(Into::into),
            fix: self.fix.map(Into::into),
            ..CheckFinding::error(message)
        }
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_MESSAGE)]
}
