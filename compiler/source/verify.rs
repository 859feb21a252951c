//! `verify`, in kf.yaml: which tools `kfc verify` runs, and on what.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::text::yaml::Spanned;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, rename = "Verify")]
pub struct Options {
    /// For each tool, in seconds.
    pub timeout: Option<u64>,
    /// Globs of files to leave alone.
    pub exclude: Vec<Spanned<String>>,
    /// Checks not to run.
    pub skip: Vec<Spanned<String>>,
    /// `false` turns off the built-in security rules.
    pub default_rules: Option<bool>,
    /// More tools. One with a built-in tool's name replaces it.
    pub tools: IndexMap<Spanned<String>, Tool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Tool {
    /// The program and its arguments. `{files}` stands for the files, and `{project}` for the project's file.
    pub command: Spanned<Vec<String>>,
    /// It runs only if there is a file that matches. Always, if absent.
    #[serde(default)]
    pub files: Vec<Spanned<String>>,
    /// It runs once beside each file that matches, and not without one.
    #[serde(default)]
    pub projects: Vec<Spanned<String>>,
    /// One run covers the projects that lie within another.
    #[serde(default)]
    pub recursive: bool,
    #[serde(default)]
    pub output: Output,
    /// For `lines`: a regex with the groups `file`, `line` and `message`, and maybe `column`, `severity` and `rule`.
    pub pattern: Option<Spanned<String>>,
}

/// How a tool reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// `file:line:column: message`, or as `pattern` says.
    #[default]
    Lines,
    Ruff,
    Pyright,
    Eslint,
    Cargo,
}
