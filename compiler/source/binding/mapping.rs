//! How a binding translates a set of keys.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

/// How to translate the keys of a module's front matter, a hook or a server. A key that is neither
/// read, kept nor ignored is reported.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Mapping {
    /// The keys to write, each with a Jinja expression over the source's keys, in whose names `-`
    /// is written `_`. A key is left out if its expression gives nothing.
    pub set: IndexMap<String, Option<Spanned<Expression>>>,
    /// The keys to copy unchanged. `"*"` stands for all.
    pub keep: Vec<String>,
    /// The keys to leave out without a warning.
    pub ignore: Vec<String>,
    /// The keys that `keep: "*"` must not copy, because the platform cannot use them.
    pub reject: Vec<String>,
    /// The keys whose values are written without quotes, for a client that does not parse YAML.
    pub bare: Vec<String>,
}

impl Mapping {
    /// Whether some expression in `set` uses `variable`.
    pub fn reads(&self, variable: &str) -> bool {
        self.key_that_reads(variable).is_some()
    }

    /// The first key in `set` whose expression uses `variable`.
    pub fn key_that_reads(&self, variable: &str) -> Option<&str> {
        let (key, _) = self.set.iter().find(|(_, expression)| {
            expression.as_ref().is_some_and(|expression| expression.reads.contains(variable))
        })?;
        Some(key)
    }
}
