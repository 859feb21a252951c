//! The kinds of module, and the roles in which a binding gives them a place.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a module is.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Instructions,
    Rule,
    Skill,
    Mode,
    Agent,
    Command,
    Doc,
    Reference,
    Wiki,
    Partial,
    Scaffold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    Always,
    /// When the model works on a file that matches one of the rule's globs.
    Paths,
    /// When the model decides, from the description, that the rule applies.
    Model,
    /// When the user asks for it.
    Manual,
}

/// A module's kind, except that rules are split by their activation. A binding has an output for
/// each role.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Instructions,
    AlwaysRule,
    PathRule,
    ModelRule,
    ManualRule,
    Skill,
    Mode,
    Agent,
    Command,
    Doc,
    Reference,
    Wiki,
    Partial,
    Scaffold,
}

impl Kind {
    /// The kind of the modules in a folder with this name.
    pub fn of_folder(name: &str) -> Option<Self> {
        let folders = [
            ("agents", Self::Agent),
            ("commands", Self::Command),
            ("docs", Self::Doc),
            ("rules", Self::Rule),
        ];
        folders
            .into_iter()
            .find(|(folder, _)| folder.eq_ignore_ascii_case(name))
            .map(|(_, kind)| kind)
    }
}

impl Role {
    pub fn kind(self) -> Kind {
        match self {
            Self::Instructions => Kind::Instructions,
            Self::AlwaysRule | Self::PathRule | Self::ModelRule | Self::ManualRule => Kind::Rule,
            Self::Skill => Kind::Skill,
            Self::Mode => Kind::Mode,
            Self::Agent => Kind::Agent,
            Self::Command => Kind::Command,
            Self::Doc => Kind::Doc,
            Self::Reference => Kind::Reference,
            Self::Wiki => Kind::Wiki,
            Self::Partial => Kind::Partial,
            Self::Scaffold => Kind::Scaffold,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
