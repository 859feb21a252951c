//! A built-in rule, as its YAML file states it.

use std::collections::HashMap;
use std::sync::LazyLock;

use ast_grep_config::SerializableRule;
use serde::Deserialize;

use crate::files::RelPath;
use crate::source::contract::FindingSeverity;
use crate::text::{Text, yaml};
use crate::workflow::code::language::CodeLanguage;
use crate::workflow::code::role::FileRole;

/// How the ids start that these rules share with the default contracts.
const CONTRACT_PREFIXES: [&str; 7] =
    ["SEC-PY-", "SEC-JS-", "SEC-GO-", "SEC-RS-", "SEC-JAVA-", "SEC-C-", "SEC-SH-"];

pub static COMMON: LazyLock<CodeRuleFile> = LazyLock::new(|| read(include_str!("common.yaml")));
static PYTHON: LazyLock<CodeRuleFile> = LazyLock::new(|| read(include_str!("python.yaml")));
static SCRIPT: LazyLock<CodeRuleFile> = LazyLock::new(|| read(include_str!("javascript.yaml")));
static GO: LazyLock<CodeRuleFile> = LazyLock::new(|| read(include_str!("go.yaml")));
static RUST: LazyLock<CodeRuleFile> = LazyLock::new(|| read(include_str!("rust.yaml")));
static JAVA: LazyLock<CodeRuleFile> = LazyLock::new(|| read(include_str!("java.yaml")));
static C: LazyLock<CodeRuleFile> = LazyLock::new(|| read(include_str!("c.yaml")));
static SHELL: LazyLock<CodeRuleFile> = LazyLock::new(|| read(include_str!("shell.yaml")));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodeRuleFile {
    /// Regular expressions for a rule's `value`, by name.
    #[serde(default)]
    pub values: HashMap<String, String>,
    /// Shared parts of rules, which a rule refers to by name with `matches`.
    pub parts: HashMap<String, SerializableRule>,
    pub rules: Vec<CodeRule>,
}

#[derive(Deserialize)]
pub struct CodeRule {
    pub id: String,
    pub severity: FindingSeverity,
    pub message: String,
    pub fix: String,
    /// Without it, the rule is for source and tests alike.
    only_in: Option<SourceOrTests>,
    /// Leaves scripts and examples alone, where what the rule finds is usually deliberate.
    #[serde(default)]
    skips_tooling: bool,
    #[serde(rename = "match")]
    pub(super) structure: SerializableRule,
    /// Names the regex that the text of `$VALUE`, or else of the whole match, must match.
    pub(super) value: Option<String>,
    /// Names a regex that this text must not match.
    pub(super) unless_value: Option<String>,
    /// The rule is broken only if an earlier sibling matched with the same `$VALUE`.
    #[serde(default)]
    pub(super) repeated: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SourceOrTests {
    Source,
    Tests,
}

impl CodeRuleFile {
    pub fn of(language: CodeLanguage) -> &'static Self {
        match language {
            CodeLanguage::Python => &PYTHON,
            CodeLanguage::JavaScript | CodeLanguage::TypeScript | CodeLanguage::Tsx => &SCRIPT,
            CodeLanguage::Go => &GO,
            CodeLanguage::Rust => &RUST,
            CodeLanguage::Java => &JAVA,
            CodeLanguage::C => &C,
            CodeLanguage::Shell => &SHELL,
        }
    }
}

impl CodeRule {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        let files = [&COMMON, &PYTHON, &SCRIPT, &GO, &RUST, &JAVA, &C, &SHELL];
        files.into_iter().flat_map(|file| &file.rules)
    }

    /// Whether the default contracts have a rule with this id, which the built-in rule replaces in
    /// code that kfc parses.
    pub fn replaces(id: &str) -> bool {
        CONTRACT_PREFIXES.iter().any(|prefix| id.starts_with(prefix))
    }

    pub(super) fn applies_in(&self, role: FileRole) -> bool {
        if role == FileRole::Tooling && self.skips_tooling {
            return false;
        }
        match self.only_in {
            None => true,
            Some(SourceOrTests::Source) => role != FileRole::Test,
            Some(SourceOrTests::Tests) => role == FileRole::Test,
        }
    }
}

#[expect(clippy::expect_used, reason = "the files are constants, and the tests run every rule")]
fn read(text: &str) -> CodeRuleFile {
    let text = Text::of_file(&RelPath::fixed("rules.yaml"), text.into());
    let node = yaml::parse(&text).expect("the built-in rules are YAML");
    serde_json::from_value(node.to_json()).expect("the built-in rules have the right form")
}
