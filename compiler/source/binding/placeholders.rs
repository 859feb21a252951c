//! How a client spells the placeholders in a command or a skill.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

/// Each key lists the spellings that the client takes, of which kfc writes the first. A placeholder
/// that has none is put into words.
#[derive(Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct PlaceholderForms {
    /// All the arguments.
    pub arguments: Vec<String>,
    /// One argument. `INDEX` in it counts from zero, and `NUMBER` from one.
    pub argument: Vec<String>,
    /// The output of the shell command `COMMAND`.
    pub command: Vec<String>,
    /// The content of the file at `PATH`.
    pub file: Vec<String>,
}

impl PlaceholderForms {
    pub const INDEX: &'static str = "INDEX";
    pub const NUMBER: &'static str = "NUMBER";
    pub const COMMAND: &'static str = "COMMAND";
    pub const PATH: &'static str = "PATH";

    /// The spellings that sources use, which are Claude Code's.
    pub fn of_sources() -> &'static Self {
        static FORMS: LazyLock<PlaceholderForms> = LazyLock::new(|| PlaceholderForms {
            arguments: vec!["$ARGUMENTS".into()],
            argument: vec!["$ARGUMENTS[INDEX]".into(), "$INDEX".into()],
            command: vec!["!`COMMAND`".into(), "```!\nCOMMAND\n```".into()],
            file: vec!["@PATH".into()],
        });
        &FORMS
    }
}
