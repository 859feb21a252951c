//! What a pass is given: the module and place being compiled, and a way to ask about the project.

use std::collections::BTreeSet;
use std::sync::Arc;

use minijinja::Value;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostics, Result, Span};
use crate::files::RelPath;
use crate::source::module::Body;
use crate::source::taxonomy::TraitKind;

/// The module and place being compiled.
pub struct PassContext<'a> {
    pub world: &'a dyn World,
    /// The module's file, from the project's folder.
    pub source: &'a RelPath,
    /// For a client's own file, the path at which it was written. Its links start from there.
    pub home: Option<&'a RelPath>,
    /// The folder that the module was found under, from which includes are also looked up.
    pub source_base: &'a RelPath,
    /// Where the text lands, from the output folder.
    pub path: &'a RelPath,
    /// The output folder, from the project's.
    pub output_base: &'a RelPath,
    /// The output is a full specification, so `kf:detail` blocks stay in.
    pub keeps_detail: bool,
    pub provenance: TextProvenance,
    pub diagnostics: Diagnostics,
}

/// All that a pass can learn about the project. The build records each question with its answer,
/// and compiles the module again only when an answer changes.
pub trait World {
    /// The names of the targets that read the file being compiled.
    fn readers(&self) -> Vec<&str>;
    /// A variable's value for each reader.
    fn variable(&self, name: &str) -> Vec<Option<Value>>;
    /// This is not recorded, so it may be used only in the hint of an error.
    fn variable_names(&self) -> Vec<String>;
    /// Whether the model has a trait; an error if the taxonomy has no such name.
    fn has_trait(&self, kind: TraitKind, name: &str, at: &Span) -> Result<bool>;
    /// The body of the file to include, if there is one at `path`.
    fn body_at(&self, path: &RelPath) -> Result<Option<Arc<Body>>>;
    /// Where a link to `path` should lead: to the emitted file if `path` is a source, or else to
    /// `path` itself if it exists. Both paths start from the project's folder.
    fn locate(&self, path: &RelPath) -> Option<RelPath>;
    /// The module with this id or name.
    fn module(&self, name: &str) -> Option<ReferencedModule>;
    fn import_support(&self) -> ImportSupport;
}

/// What the readers of a file make of `@path`.
#[derive(Serialize)]
pub struct ImportSupport {
    pub all_load: bool,
    /// Some reader replaces an `@word` that names no file with an error.
    pub some_garble: bool,
}

/// A module, as the target of a reference such as `[[M12]]`.
#[derive(Serialize)]
pub struct ReferencedModule {
    pub id: Option<String>,
    pub name: String,
    pub title: String,
    /// From the output folder. `None` if the module is not emitted.
    pub path: Option<RelPath>,
}

/// What went into a text besides its own module, for the manifest.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TextProvenance {
    pub included: BTreeSet<RelPath>,
    /// The model's weaknesses whose patches were kept.
    pub patched: BTreeSet<String>,
    /// The model's strengths whose scaffolding was stripped.
    pub stripped: BTreeSet<String>,
}

impl PassContext<'_> {
    /// The folder in which the text lands, from the project's folder.
    pub(super) fn destination_folder(&self) -> RelPath {
        self.output_base.join(self.path).parent()
    }

    /// Whether `written` names something in the project, from the project's folder.
    pub(super) fn has_file(&self, written: &str) -> bool {
        RelPath::new(written).is_some_and(|path| self.world.locate(&path).is_some())
    }
}

impl TextProvenance {
    /// `sources`, and then the other files that they include.
    pub fn after_sources(&self, sources: &[RelPath]) -> Vec<RelPath> {
        let included = self.included.iter().filter(|path| !sources.contains(path));
        sources.iter().chain(included).cloned().collect()
    }

    pub fn merge(&mut self, other: &Self) {
        self.included.extend(other.included.iter().cloned());
        self.patched.extend(other.patched.iter().cloned());
        self.stripped.extend(other.stripped.iter().cloned());
    }
}
