//! Describes one file in a client's own place, and how that client reads it.

use std::sync::Arc;

use indexmap::IndexMap;

use super::definition::Binding;
use super::output::{Output, OutputFormat};
use super::place::Place;
use super::placeholders::PlaceholderForms;
use crate::files::RelPath;
use crate::source::kind::{Kind, Role};

/// A path that matches one of a client's own places.
#[derive(Clone)]
pub struct Spot {
    pub binding: Arc<Binding>,
    pub place: Place,
    /// What the client calls the module there.
    pub name: String,
    /// For instructions, the folder to which they apply.
    pub scope: RelPath,
}

impl Spot {
    /// `None` if `path` does not match `place`, which is one of `binding`'s.
    pub fn at(path: &RelPath, binding: &Arc<Binding>, place: &Place) -> Option<Self> {
        Some(Self {
            name: place.name_at(path)?.into(),
            scope: place.scope_at(path).unwrap_or_default(),
            binding: binding.clone(),
            place: place.clone(),
        })
    }

    pub fn is_markdown(&self) -> bool {
        self.place.format == OutputFormat::Markdown
    }

    /// In a TOML file, the key that holds the text: the one that the binding would set to `body`.
    pub fn body_key(&self) -> Option<&str> {
        if self.place.format != OutputFormat::Toml {
            return None;
        }
        self.output()?.front_matter.key_that_reads("body")
    }

    /// `None` for a client that has no placeholders, whose users then borrow Claude Code's.
    pub fn placeholder_forms(&self) -> Option<PlaceholderForms> {
        let forms = self.real_output()?.placeholders.clone()?;
        (forms != PlaceholderForms::default()).then_some(forms)
    }

    /// The reverse of the output's `replace`.
    pub fn reversed_replacements(&self) -> IndexMap<String, String> {
        let replacements = self.real_output().into_iter().flat_map(|output| &output.replace);
        replacements.map(|(from, to)| (to.clone(), from.clone())).collect()
    }

    /// A client without commands gets them as skills, with plain words for their placeholders.
    /// Those words must not be turned back into placeholders.
    fn real_output(&self) -> Option<&Output> {
        self.output().filter(|output| self.writes_real_commands(output))
    }

    fn writes_real_commands(&self, output: &Output) -> bool {
        let Some(path) = &output.path else { return false };
        let mut places = self.binding.own_places();
        places.any(|place| place.kind == Kind::Command && place.pattern == path.value)
    }

    /// The output that would write a file here. Only commands and agents vary enough to need it.
    fn output(&self) -> Option<&Output> {
        match self.place.kind {
            Kind::Command => self.binding.outputs.get(&Role::Command),
            Kind::Agent => self.binding.outputs.get(&Role::Agent),
            _ => None,
        }
    }
}
