//! The runtime index: the JSON file, emitted by a build, from which hooks learn about a project.

use serde::{Deserialize, Serialize};

use super::checklist::Requirement;
use crate::files::{Digest, RelPath};
use crate::source::api::ModelRouter;
use crate::source::module::{Kind, unprefixed};
use crate::source::runtime::{Reactions, RuntimeFeatures};

pub const FORMAT: u32 = 1;
/// The file beside the index from which the router is trained.
pub const CORPUS_FILE: &str = "routes.jsonl";
/// The file beside the index that describes the modules to a model.
pub const SUMMARY_FILE: &str = "module-index.txt";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RuntimeIndex {
    pub format: u32,
    /// How many levels above the index the output folder is: 3 for `.claude/kf/index.json`.
    pub depth: usize,
    pub features: RuntimeFeatures,
    pub reactions: Reactions,
    pub model_router: Option<ModelRouter>,
    /// The corpus's digest, by which cached weights are found without reading the corpus.
    pub corpus: Digest,
    pub modules: Vec<IndexedModule>,
}

/// A skill, a mode or a document, as the index lists it.
#[derive(Clone, Serialize, Deserialize)]
pub struct IndexedModule {
    pub name: String,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The emitted file, relative to the output folder.
    pub path: RelPath,
    /// The documents that come with a mode.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loads: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checklist: Vec<Requirement>,
    /// Labels that stand for the whole checklist.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waivers: Vec<String>,
    /// The module has `hint: false`, so the router may guess it but never suggests it.
    #[serde(default, rename = "never_hinted", skip_serializing_if = "std::ops::Not::not")]
    pub is_never_hinted: bool,
}

impl IndexedModule {
    /// What a hint calls it: its id if it has one and is not a mode, or else its name without
    /// the prefix of built-in modules.
    pub fn label(&self) -> &str {
        match (self.kind, &self.id) {
            (Kind::Mode, _) | (_, None) => unprefixed(&self.name),
            (_, Some(id)) => id,
        }
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.id.as_deref() == Some(name)
    }
}

impl RuntimeIndex {
    pub fn modes(&self) -> impl Iterator<Item = &IndexedModule> {
        self.modules.iter().filter(|module| module.kind == Kind::Mode)
    }

    pub fn mode(&self, name: &str) -> Option<&IndexedModule> {
        self.modes().find(|mode| mode.name == name)
    }

    pub fn documents(&self) -> impl Iterator<Item = &IndexedModule> {
        self.modules.iter().filter(|module| module.kind == Kind::Doc)
    }

    pub fn document(&self, name_or_id: &str) -> Option<&IndexedModule> {
        self.documents().find(|document| document.is_called(name_or_id))
    }

    pub fn skill_or_mode(&self, name: &str) -> Option<&IndexedModule> {
        self.modules.iter().find(|module| module.kind != Kind::Doc && module.name == name)
    }
}
