//! The values that the cache keeps from one run for the next.

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Span};
use crate::emit::module::CompanionFile;
use crate::files::encoding::SavedStyle;
use crate::files::{Digest, Fingerprint, RelPath};
use crate::passes::TextProvenance;
use crate::routing::checklist::Requirement;
use crate::source::module::{Header, TargetName};
use crate::source::taxonomy::TraitKind;

/// What parsing a module found, and what that depended on.
#[derive(Serialize, Deserialize)]
pub struct ScannedModule {
    /// Of the file's bytes.
    pub digest: Digest,
    /// Of everything else that parsing depended on.
    pub(super) parse_inputs: Digest,
    pub(super) header: Header,
    /// The names under `kf.platforms`.
    pub platforms: Vec<TargetName>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// What the cache keeps of a unit. The text of a whole file is not kept: it is in the output.
#[derive(Serialize, Deserialize)]
pub struct CompiledUnit {
    pub(super) dependencies: Vec<RecordedQuery>,
    pub fingerprint: Fingerprint,
    pub size: usize,
    /// How its text becomes bytes.
    pub saved: SavedStyle,
    /// Its text, if that is a part of a combined file.
    pub(super) part: Option<String>,
    /// For each owner in turn, its line in that owner's index.
    pub(super) index_entries: Vec<Option<String>>,
    pub companions: Vec<CompanionFile>,
    pub provenance: TextProvenance,
    /// The characters that it takes in a client's list of skills.
    pub listing_cost: usize,
    pub diagnostics: Vec<Diagnostic>,
}

/// An edge of the dependency graph.
#[derive(Serialize, Deserialize)]
pub struct RecordedQuery {
    pub query: Query,
    pub answer: Digest,
}

/// Something that a unit depends on. All but the first two are calls of `World`.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Query {
    /// The module's own file.
    Itself,
    /// The bindings of its owners.
    Bindings,
    Variable(String),
    Trait(TraitKind, String),
    BodyAt(RelPath),
    Locate(RelPath),
    Module(String),
    ImportSupport,
}

/// What a module says about being routed to. It is cached so that routing costs no parsing.
#[derive(Serialize, Deserialize)]
pub struct RoutingSignals {
    /// The model may call it up by itself.
    pub is_offered: bool,
    pub is_never_hinted: bool,
    pub waivers: Vec<String>,
    pub description: String,
    pub triggers: Vec<String>,
    /// The start of a skill's prose.
    pub first_words: String,
    pub examples: Option<ExamplesPath>,
    pub loads: Vec<String>,
    pub checklist: Vec<Requirement>,
}

/// The file of example prompts that a module names.
#[derive(Serialize, Deserialize)]
pub struct ExamplesPath {
    /// From the module's folder.
    pub written: String,
    pub span: Span,
}
