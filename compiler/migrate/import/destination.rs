//! The project that is imported into.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::{RelPath, Tree};
use crate::source::config::{self, Config};
use crate::source::discover::MODULES;
use crate::source::negation::Negatable;
use crate::source::starter;
use crate::text::Text;

pub struct ImportDestination {
    pub tree: Tree,
    /// The folder that holds `modules/`.
    pub root: RelPath,
    /// `None` if the import starts the project.
    pub existing: Option<ExistingConfig>,
}

/// The kf.yaml that is there before the import.
pub struct ExistingConfig {
    pub config: Config,
    pub text: String,
}

impl ImportDestination {
    pub fn open(dir: &Path) -> Result<Self> {
        let tree = Tree::new(dir).map_err(|error| Diagnostic::io("open", dir.display(), error))?;
        if !tree.exists(&RelPath::fixed(config::FILE)) {
            return Ok(Self { root: starter::free_root(dir), tree, existing: None });
        }
        let existing = ExistingConfig::read(&tree)?;
        Ok(Self { root: existing.config.root.value.clone(), tree, existing: Some(existing) })
    }

    pub fn is_new(&self) -> bool {
        self.existing.is_none()
    }

    /// Whether the project is the very folder that is imported.
    pub fn is_at(&self, source: &Tree) -> bool {
        self.tree.root() == source.root()
    }

    pub fn modules_folder(&self) -> RelPath {
        self.root.child(MODULES)
    }

    /// The paths that `sources` in kf.yaml excludes with a `!`.
    pub fn excluded_sources(&self) -> Vec<RelPath> {
        let Some(existing) = &self.existing else { return Vec::new() };
        let mut excluded = Vec::new();
        for source in &existing.config.sources {
            let Negatable { is_negated, text } = Negatable::parse(source);
            if is_negated {
                excluded.extend(RelPath::new(text));
            }
        }
        excluded
    }
}

impl ExistingConfig {
    fn read(tree: &Tree) -> Result<Self> {
        // The faults are not shown, since the file may be another tool's, as KnowledgeForge's is.
        let mut faults = Diagnostics::default();
        let config = match Config::load(tree, None, &mut faults) {
            Some(config) if !faults.has_errors() => config,
            _ => {
                let error = rules::NOT_OWNED
                    .says("kfc cannot read the kf.yaml here, and an import will not replace it");
                return Err(error.hint(
                    "run `kfc import PATH` from an empty folder, or fix what `kfc check` reports",
                ));
            }
        };
        let text = Text::read(tree, &RelPath::fixed(config::FILE), &mut faults)?;
        Ok(Self { config, text: text.as_str().into() })
    }
}
