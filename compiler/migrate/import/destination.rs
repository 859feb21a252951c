//! The project that is imported into.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::{RelPath, Tree};
use crate::source::config::{self, Config};
use crate::source::starter;
use crate::text::Text;

pub struct ImportDestination {
    pub tree: Tree,
    /// The folder that holds `modules/`.
    pub root: RelPath,
    pub existing: Option<ExistingConfig>,
}

pub struct ExistingConfig {
    pub config: Config,
    pub text: String,
}

impl ImportDestination {
    pub fn open(dir: &Path) -> Result<Self> {
        let tree = Tree::new(dir).map_err(|error| Diagnostic::io("open", dir.display(), error))?;
        let file = RelPath::fixed(config::FILE);
        if !tree.exists(&file) {
            return Ok(Self { root: starter::free_root(dir), tree, existing: None });
        }
        let mut faults = Diagnostics::default();
        let config = Config::load(&tree, None, &mut faults).filter(|_| !faults.has_errors()).ok_or_else(|| {
            rules::NOT_OWNED
                .says("the kf.yaml here is not one that kfc can read, and an import changes no original")
                .hint("run `kfc import PATH` from an empty folder, or mend what `kfc check` reports")
        })?;
        let text = Text::read(&tree, &file, &mut faults)?.as_str().into();
        Ok(Self {
            root: config.root.value.clone(),
            tree,
            existing: Some(ExistingConfig { config, text }),
        })
    }

    pub fn is_new(&self) -> bool {
        self.existing.is_none()
    }

    /// What kf.yaml lists already.
    pub fn sources(&self) -> Vec<&str> {
        self.existing.iter().flat_map(|old| &old.config.sources).map(|path| path.as_str()).collect()
    }
}
