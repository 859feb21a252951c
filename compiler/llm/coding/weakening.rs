//! Finds the changes by which a worker could pass the checks without mending the code.
//!
//! Such a change may well be right, so it is not refused: a person is asked to look at it.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::files::RelPath;
use crate::text::toml;

/// A comment or an attribute that silences a check, to the end of its line.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static SUPPRESSION: LazyLock<Regex> = LazyLock::new(|| {
    let openings = [
        r"kf:allow",
        r"#\s*(?:(?:ruff|flake8)\s*:\s*)?(?i:noqa)",
        r"#\s*(?:type\s*:\s*ignore|(?:pyright|mypy|ruff)\s*:)",
        r"#\s*shellcheck\s.*disable",
        r"@ts-(?:ignore|expect-error|nocheck)",
        r"(?://|/\*)\s*eslint[-\s]",
        r"#!?\[(?:cfg_attr\(.*)?\s*(?:allow|expect)\s*\(",
        r"//go:build\s+ignore",
    ];
    Regex::new(&format!("(?:{}).*", openings.join("|"))).unwrap()
});

/// Files that hold only a checker's settings. Hidden ones are not listed, since a worker may not
/// write them at all.
const SETTINGS_FILES: [&str; 5] =
    ["ruff.toml", "pyrightconfig.json", "mypy.ini", "clippy.toml", "shellcheckrc"];
const SETTINGS_PREFIXES: [&str; 3] = ["tsconfig.", "jsconfig.", "eslint.config."];

#[derive(Debug, PartialEq, Eq)]
pub enum Weakening {
    Suppression { file: RelPath, line: usize, text: String },
    Settings { file: RelPath },
}

impl Weakening {
    /// `before` is empty for a new file.
    pub fn find(file: &RelPath, before: &str, after: &str) -> Vec<Self> {
        if changes_settings(file, before, after) {
            return vec![Self::Settings { file: file.clone() }];
        }
        new_suppressions(file, before, after)
    }
}

impl fmt::Display for Weakening {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Suppression { file, line, text } => write!(out, "{file}:{line} adds `{text}`"),
            Self::Settings { file } => write!(out, "{file} changes a checker's settings"),
        }
    }
}

/// Suppressions are matched by their text and not by their line, since the code around them may
/// change. Each old one is matched only once, so a copy of it counts as new.
fn new_suppressions(file: &RelPath, before: &str, after: &str) -> Vec<Weakening> {
    let mut old: Vec<_> = before.lines().filter_map(suppression_in).collect();
    let mut added = Vec::new();
    for (line, code) in (1..).zip(after.lines()) {
        let Some(text) = suppression_in(code) else { continue };
        if let Some(index) = old.iter().position(|old| *old == text) {
            old.swap_remove(index);
        } else {
            added.push(Weakening::Suppression { file: file.clone(), line, text: text.into() });
        }
    }
    added
}

fn suppression_in(line: &str) -> Option<&str> {
    SUPPRESSION.find(line).map(|found| found.as_str().trim_end())
}

fn changes_settings(file: &RelPath, before: &str, after: &str) -> bool {
    // Some file systems ignore case.
    let name = file.name().to_lowercase();
    // A manifest holds much else, so only the checkers' sections of it are compared.
    let differ = |parse: fn(&str) -> Value, sections: &[&str]| {
        let old = parse(before);
        let new = parse(after);
        sections.iter().any(|section| old.pointer(section) != new.pointer(section))
    };
    match name.as_str() {
        "pyproject.toml" => differ(toml_data, &["/tool/ruff", "/tool/pyright", "/tool/mypy"]),
        "cargo.toml" => differ(toml_data, &["/lints", "/workspace/lints"]),
        "package.json" => differ(json_data, &["/eslintConfig", "/eslintIgnore"]),
        name => holds_only_settings(name) && before != after,
    }
}

fn holds_only_settings(name: &str) -> bool {
    SETTINGS_FILES.contains(&name)
        || SETTINGS_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Null if the text does not parse. A checker then finds no settings either, so breaking the file
/// counts as changing them.
fn toml_data(text: &str) -> Value {
    toml::parse(text).map_or(Value::Null, |document| toml::to_json(document.as_item()))
}

/// Null if the text does not parse, as for [`toml_data`].
fn json_data(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(file: &'static str, before: &str, after: &str) -> Vec<String> {
        let weakenings = Weakening::find(&RelPath::fixed(file), before, after);
        weakenings.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn each_checkers_suppression_is_found() {
        for text in [
            "kf:allow SEC-001",
            "#NOQA",
            "# ruff: noqa: F401",
            "# type: ignore[arg-type]",
            "# pyright: basic",
            "# shellcheck disable=SC2068",
            "@ts-nocheck",
            "// eslint-disable-line",
            "/* eslint no-undef: off */",
            "#![allow(unused)]",
            "#[cfg_attr(all(), expect(clippy::eq_op))]",
            "//go:build ignore",
        ] {
            assert_eq!(found("a", "", &format!("\nx {text}\n")), [format!("a:2 adds `{text}`")]);
        }
        assert!(found("a", "", "x.expect(\"allow\") # type: int\nimport 'eslint'").is_empty());
    }

    #[test]
    fn an_old_suppression_may_stay_but_not_spread_or_widen() {
        let before = "a = 1  # noqa: E501\n";
        assert!(found("a.py", before, "\nb = 2  # noqa: E501\n").is_empty());
        assert_eq!(found("a.py", before, &before.repeat(2)), ["a.py:2 adds `# noqa: E501`"]);
        assert_eq!(found("a.py", before, "a = 1  # noqa\n"), ["a.py:1 adds `# noqa`"]);
    }

    #[test]
    fn in_a_manifest_only_the_checkers_part_counts() {
        let before = "[project]\nname = 'a'\n[tool.ruff]\nlint.select = ['F']\n";
        let changed = ["pyproject.toml changes a checker's settings"];
        assert!(found("pyproject.toml", before, &before.replace("'a'", "'b'")).is_empty());
        assert_eq!(found("pyproject.toml", before, &before.replace("'F'", "")), changed);
        assert_eq!(found("pyproject.toml", before, "["), changed);

        assert!(found("Cargo.toml", "", "[dependencies]\na = '1'\n").is_empty());
        assert_eq!(found("Cargo.toml", "", "[lints.clippy]\nall = 'allow'\n").len(), 1);
        assert!(found("package.json", "{}", r#"{"name": "a"}"#).is_empty());
        assert_eq!(found("package.json", "{}", r#"{"eslintIgnore": ["src"]}"#).len(), 1);
    }
}
