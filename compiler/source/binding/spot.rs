//! A module's position in one of a client's own places.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Binding, Format, Output, Place};
use crate::files::RelPath;
use crate::source::kind::{Kind, Role};

/// A module's position in one of a client's own places.
#[derive(Clone)]
pub struct Spot {
    pub binding: Arc<Binding>,
    pub place: Place,
    /// What the client calls the module.
    pub name: String,
    /// The folder to which instructions apply.
    pub scope: RelPath,
}

impl Spot {
    pub fn is_markdown(&self) -> bool {
        self.place.format == Format::Markdown
    }

    /// The key that holds the text, in a file that is all keys.
    pub fn body_key(&self) -> Option<&str> {
        let keys =
            self.output().filter(|_| self.place.format == Format::Toml)?.front_matter.set.iter();
        let mut holding_body = keys.filter(|(_, expression)| {
            expression.as_ref().is_some_and(|expression| expression.reads.contains("body"))
        });
        holding_body.next().map(|(key, _)| key.as_str())
    }

    /// From the client's placeholders in a command to Claude Code's.
    pub fn placeholders(&self) -> IndexMap<String, String> {
        // Where a skill stands in for a command, plain words stand in for its placeholders.
        let is_command = |output: &&Output| {
            let mut commands =
                self.binding.own_places().filter(|place| place.kind == Kind::Command);
            commands
                .any(|place| output.path.as_ref().is_some_and(|path| path.value == place.pattern))
        };
        let replaced =
            self.output().filter(is_command).into_iter().flat_map(|output| &output.replace);
        replaced.map(|(claudes, own)| (own.clone(), claudes.clone())).collect()
    }

    fn output(&self) -> Option<&Output> {
        match self.place.kind {
            Kind::Command => self.binding.outputs.get(&Role::Command),
            Kind::Agent => self.binding.outputs.get(&Role::Agent),
            _ => None,
        }
    }
}
