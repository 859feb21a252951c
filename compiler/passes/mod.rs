//! The passes. Each is pure: it learns of the project only by asking a [`World`].
//!
//! [`select`] decides where every module lands. Then, for each module and place:
//! `template` → `include` → `condition` → `cut` → `specialise` → `link` → `replace` → `lower`.

mod condition;
mod cut;
mod include;
mod link;
pub mod lower;
pub mod replace;
mod resolve;
pub mod select;
mod specialise;
mod template;
mod variables;

use std::collections::BTreeSet;
use std::sync::Arc;

use minijinja::Value;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostics, Result, Span};
use crate::files::RelPath;
use crate::source::module::{Body, Module};
use crate::source::taxonomy::TraitKind;
use crate::text::Text;
pub use link::{encode as encode_link, reference};

/// All that a pass can learn about the project. The build records each question and its answer,
/// and those are exactly what the result depends on.
pub trait World {
    /// The names of the targets that read the file being compiled.
    fn readers(&self) -> Vec<&str>;
    /// A variable's value for each reader.
    fn variable(&self, name: &str) -> Vec<Option<Value>>;
    /// For hints alone, so not recorded.
    fn variable_names(&self) -> Vec<String>;
    /// Whether the model has a trait; an error if the taxonomy has no such name.
    fn has_trait(&self, kind: TraitKind, name: &str, at: &Span) -> Result<bool>;
    /// A file to include, if there is one at `path`.
    fn source(&self, path: &RelPath) -> Result<Option<Arc<Body>>>;
    /// Where, in the project, a reader finds what is at `path` among the sources.
    fn locate(&self, path: &RelPath) -> Option<RelPath>;
    /// The module with this id or name.
    fn module(&self, name: &str) -> Option<Landing>;
}

/// A module, as the target of a reference.
#[derive(Clone, Debug, Serialize)]
pub struct Landing {
    pub id: Option<String>,
    pub name: String,
    pub title: String,
    /// From the output folder. `None` if the module is not emitted.
    pub path: Option<RelPath>,
}

/// The module and place being compiled.
pub struct PassContext<'a> {
    pub world: &'a dyn World,
    pub source: &'a RelPath,
    /// For a client's own file, where it was written. Its links start from there.
    pub home: Option<&'a RelPath>,
    /// The folder that the module was found under, from which includes are also looked up.
    pub source_base: &'a RelPath,
    /// Where the text lands, from the output folder.
    pub path: &'a RelPath,
    /// The output folder, from the project's.
    pub output_base: &'a RelPath,
    /// This is a full specification.
    pub full: bool,
    pub record: Record,
    pub diagnostics: Diagnostics,
}

/// What went into a text, for the manifest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub included: BTreeSet<RelPath>,
    pub patched: BTreeSet<String>,
    pub stripped: BTreeSet<String>,
}

impl Record {
    /// `sources`, and then the other files that they include.
    pub fn after_sources(&self, sources: &[RelPath]) -> Vec<RelPath> {
        let included = self.included.iter().filter(|path| !sources.contains(path));
        sources.iter().chain(included).cloned().collect()
    }

    pub fn absorb(&mut self, other: &Self) {
        self.included.extend(other.included.iter().cloned());
        self.patched.extend(other.patched.iter().cloned());
        self.stripped.extend(other.stripped.iter().cloned());
    }
}

/// The module's body as it should read in one place.
pub fn body(module: &Module, unit: &mut PassContext<'_>) -> Text {
    let document = template::run(&module.body, unit);
    let document = include::run(document, unit);
    specialise::check_names(&document, unit);
    let document = condition::run(document, unit);
    let document = cut::run(document, unit);
    let document = specialise::run(document, unit);
    link::run(resolve::join(document), module.options.literal, unit)
}
