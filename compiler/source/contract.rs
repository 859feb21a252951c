//! The formats of Specflow's contracts, and of the file that defers their rules.

use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostics;
use crate::text::Text;
use crate::text::yaml::{self, Node, Short, Spanned, Value};

/// A contract: a file in `.specflow/contracts/` or `docs/contracts/`. Other keys are ignored.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ContractFile {
    pub contract_meta: ContractMeta,
    /// Used instead of `contract_meta` in a file that describes a journey.
    pub journey_meta: ContractMeta,
    pub llm_policy: ContractPolicy,
    pub rules: ContractRules,
    pub test_hooks: TestHooks,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Meta")]
pub struct ContractMeta {
    pub id: Option<String>,
    pub version: Option<String>,
    /// The ids of the requirements that the contract covers.
    pub covers_reqs: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Policy")]
pub struct ContractPolicy {
    /// `false` turns the contract off.
    pub enforce: Option<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Rules")]
pub struct ContractRules {
    /// Rules that must hold.
    pub non_negotiable: Vec<RuleFile>,
    /// Rules that are only advice.
    pub soft: Vec<RuleFile>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RuleFile {
    pub id: Spanned<String>,
    pub title: Option<String>,
    /// Globs of the files that the rule applies to. `!` excludes. Defaults to every file.
    #[serde(default)]
    pub scope: Vec<Spanned<String>>,
    pub severity: Option<FindingSeverity>,
    pub suggestion: Option<String>,
    #[serde(default, alias = "behaviour")]
    pub behavior: Behavior,
    pub auto_fix: Option<Spanned<AutoFix>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Behavior {
    pub forbidden_patterns: Vec<Short<PatternFile>>,
    pub required_patterns: Vec<Short<PatternFile>>,
    pub example_violation: Option<Spanned<String>>,
    pub example_compliant: Option<Spanned<String>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct PatternFile {
    /// A JavaScript regular expression literal, such as `/eval\(/i`.
    pub pattern: Spanned<String>,
    pub message: Option<String>,
    /// For a required pattern: every file in scope must have it, and not just one.
    #[serde(default)]
    pub every_file: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AutoFix {
    /// kfc can apply `replace_with`, `remove_pattern` and `add_import`. Any other strategy is only
    /// shown as advice.
    pub strategy: Option<String>,
    /// What to find: plain text, or a regular expression literal.
    pub find: Option<Spanned<String>>,
    pub replace: Option<String>,
    pub import_line: Option<String>,
    pub wrapper: Option<String>,
    pub hint: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TestHooks {
    pub tests: Vec<Short<TestHook>>,
    pub e2e_test_file: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TestHook {
    pub file: Option<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Severity")]
pub enum FindingSeverity {
    #[serde(alias = "critical", alias = "high", alias = "fatal")]
    Error,
    #[serde(alias = "warn", alias = "medium")]
    Warning,
    #[serde(alias = "low", alias = "note", alias = "information", alias = "help", alias = "style")]
    Info,
}

/// `.specflow/deferrals.yml`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DeferralsFile {
    pub deferrals: Vec<DeferralFile>,
}

#[derive(Deserialize)]
pub struct DeferralFile {
    pub rule: Spanned<String>,
    #[serde(default)]
    pub scope: Vec<Spanned<String>>,
    pub reason: String,
    /// The last day on which it applies.
    pub until: Option<Spanned<Date>>,
}

impl ContractFile {
    pub fn parse(text: &Text, diagnostics: &mut Diagnostics) -> Option<Self> {
        let mut file = diagnostics.ok_or_report(yaml::parse(text))?;
        // A plain list of rules is short for `non_negotiable`.
        if let Some(rules) = file.get_mut("rules")
            && matches!(rules.value, Value::List(_))
        {
            let key = Spanned::new("non_negotiable".to_owned(), &rules.span);
            *rules = Node::new(Value::Map(vec![(key, rules.clone())]), &rules.span);
        }
        yaml::typed_among_others(&file, diagnostics)
    }
}

impl FindingSeverity {
    /// The severity with this name or alias, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.to_lowercase().into()).ok()
    }
}

impl fmt::Display for FindingSeverity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
