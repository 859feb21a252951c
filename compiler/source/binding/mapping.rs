//! How a binding translates a set of keys.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

/// How a set of keys is translated: a module's front matter, a hook or a server.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Mapping {
    /// Keys to write, each with an expression over the source's keys (`-` reads as `_`). A key
    /// whose expression gives nothing is left out.
    pub set: IndexMap<String, Option<Spanned<Expression>>>,
    /// Keys that are passed on as they are; `"*"` stands for all.
    pub keep: Vec<String>,
    /// Keys that are left out without a warning.
    pub ignore: Vec<String>,
    /// Keys that `keep: "*"` does not cover, because the platform cannot use them.
    pub reject: Vec<String>,
    /// Keys whose text is written without quotes, for a client that does not parse YAML.
    pub bare: Vec<String>,
}
