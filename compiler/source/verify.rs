//! The key `verify` in kf.yaml.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::text::yaml::Spanned;

/// Which tools `kfc verify` runs, and on which files.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, rename = "Verify")]
pub struct VerifyOptions {
    /// How long each tool can run, in seconds.
    pub timeout: Option<u64>,
    /// Globs of the files not to check.
    pub exclude: Vec<Spanned<String>>,
    /// The names of the checks not to run.
    pub skip: Vec<Spanned<String>>,
    /// `false` turns off the built-in rules, for security and for code.
    pub default_rules: Option<bool>,
    /// More tools to run, by name. One that has a built-in tool's name replaces it.
    pub tools: IndexMap<Spanned<String>, Tool>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields, rename = "Tool")]
pub struct Tool {
    /// The program and its arguments. `{files}` stands for the files to check, `{project}` for the
    /// file that matched `projects`, and `{scratch}` for a folder that is removed afterwards.
    pub command: Spanned<Vec<String>>,
    /// Globs. The tool runs only if a file to check matches one. By default it always runs.
    #[serde(default)]
    pub files: Vec<Spanned<String>>,
    /// Globs of project files, such as `Cargo.toml`. The tool runs once in the folder of each, and
    /// not at all if there is none.
    #[serde(default)]
    pub projects: Vec<Spanned<String>>,
    /// A run in one project also covers the projects nested in it.
    #[serde(default)]
    pub recursive: bool,
    #[serde(default)]
    pub output: ToolOutputFormat,
    /// For the output `lines`: a regular expression with the named groups `file`, `line` and
    /// `message`, and optionally `column`, `severity` and `rule`.
    pub pattern: Option<Spanned<String>>,
}

/// The format in which a tool prints its findings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Output")]
pub enum ToolOutputFormat {
    /// One on each line, as `file:line:column: message` or as `pattern` says.
    #[default]
    Lines,
    Ruff,
    Pyright,
    Eslint,
    Cargo,
}
