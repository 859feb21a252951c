//! Model profiles: what a model gets wrong, and what it needs no help with.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use super::taxonomy::ModelRole;
use super::taxonomy::{Taxonomy, TraitKind};
use crate::diagnostic::{Diagnostics, Span, rules, suggest};
use crate::files::RelPath;
use crate::text::yaml::{self, Node, Short, Spanned};

pub const FOLDER: &str = "model-profiles";
/// The profile that is used when none is named.
pub const GENERIC: &str = "generic";

/// A model profile: `model-profiles/ID.yaml`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Profile {
    /// The version of this file's format. Defaults to 1.
    #[serde(rename = "format", default)]
    _format: Option<u32>,
    /// A profile to inherit from.
    #[serde(rename = "extends")]
    _extends: Option<String>,
    /// The model's name in kf.yaml. It must match this file's name, and can be left out.
    pub id: Spanned<String>,
    pub metadata: Metadata,
    /// The model's prices. Not inherited.
    pub cost: Option<Cost>,
    /// The kinds of work that the model can be given. Defaults to any. Nothing can be built for a
    /// model whose only role is `router`.
    pub roles: Vec<ModelRole>,
    /// For each decision type in the taxonomy, how much process this model should follow.
    pub calibration: BTreeMap<String, Overhead>,
    /// What the model gets wrong. Each weakness keeps the `kf:patch` blocks that name it.
    pub weaknesses: Vec<Short<Claim>>,
    /// What the model needs no help with. Each strength removes the `kf:scaffold` blocks that name
    /// it.
    pub strengths: Vec<Short<Claim>>,
    /// Weaknesses and strengths of the inherited profile that this model does not have.
    pub without: Vec<Spanned<String>>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Metadata {
    pub name: Option<String>,
    pub provider: Option<String>,
    /// The model's family. Models of one family do not judge each other's work.
    pub family: Option<String>,
    /// The size of the context window, in tokens.
    pub context_window: Option<u64>,
    pub capabilities: Vec<String>,
    /// Whether the model is still offered. Not inherited.
    pub status: Option<Availability>,
    /// Other names for the model. Not inherited.
    pub aliases: Vec<String>,
    /// The model's name at OpenRouter. Any other endpoint is sent `id`. Not inherited.
    pub openrouter: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Availability {
    Current,
    Legacy,
    Retired,
}

/// Prices, in US dollars per million tokens.
#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Cost {
    pub input: f64,
    pub output: f64,
    /// Where the prices come from.
    pub source: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Overhead {
    None,
    Light,
    #[default]
    Standard,
    Full,
}

/// A weakness or strength that a model has, and how this is known.
#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Claim {
    /// A name from the taxonomy.
    #[serde(rename = "trait")]
    pub name: Spanned<String>,
    #[serde(default)]
    pub status: ClaimStatus,
    /// Who reported or measured it.
    pub by: Option<String>,
    pub evidence: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Standing")]
pub enum ClaimStatus {
    #[default]
    Reported,
    Inherited,
    Measured,
}

impl Profile {
    /// Builds the profile at `path` from its `lineage`: the files that it extends, and then itself.
    pub fn read(
        path: &RelPath,
        lineage: Vec<Node>,
        taxonomy: &Taxonomy,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let mut profile = Self::default();
        for file in lineage {
            check_decision_types(&file, taxonomy, diagnostics);
            let mut child: Self = yaml::typed(&file, diagnostics)?;
            child.check_without(&profile, diagnostics);
            child.inherit(profile);
            profile = child;
        }

        profile.name_after_file(path, diagnostics);
        for decision in taxonomy.decisions.keys() {
            profile.calibration.entry(decision.clone()).or_default();
        }
        profile.check_trait_names(taxonomy, diagnostics);
        profile.check_opposites(taxonomy, diagnostics);
        Some(profile)
    }

    pub fn claims(&self, kind: TraitKind) -> &[Short<Claim>] {
        match kind {
            TraitKind::Weakness => &self.weaknesses,
            TraitKind::Strength => &self.strengths,
        }
    }

    pub fn has(&self, kind: TraitKind, name: &str) -> bool {
        self.claims(kind).iter().any(|claim| claim.name.value == name)
    }

    /// A copy without the weakness or strength of this name.
    pub fn lacking(&self, name: &str) -> Self {
        let mut copy = self.clone();
        copy.weaknesses.retain(|claim| claim.name.value != name);
        copy.strengths.retain(|claim| claim.name.value != name);
        copy
    }

    pub fn is_router_only(&self) -> bool {
        !self.roles.is_empty() && self.roles.iter().all(|role| *role == ModelRole::Router)
    }

    /// In tokens. A profile that does not say is taken to have a large one.
    pub fn context_window(&self) -> u64 {
        self.metadata.context_window.unwrap_or(1_000_000)
    }

    fn inherit(&mut self, parent: Self) {
        inherit_claims(&mut self.weaknesses, parent.weaknesses, &self.without);
        inherit_claims(&mut self.strengths, parent.strengths, &self.without);
        self.metadata.inherit(parent.metadata);
        if self.roles.is_empty() {
            self.roles = parent.roles;
        }
        for (decision, overhead) in parent.calibration {
            self.calibration.entry(decision).or_insert(overhead);
        }
    }

    fn name_after_file(&mut self, path: &RelPath, diagnostics: &mut Diagnostics) {
        let file_name = path.stem();
        if self.id.is_empty() {
            self.id = Spanned::new(file_name.into(), &Span::whole(path));
        } else if self.id.value != file_name {
            let error = rules::INVALID_VALUE
                .says(format!("the id `{}` is not the name of its file", self.id))
                .at(&self.id.span);
            diagnostics.push(error.hint(format!("write `id: {file_name}`, or rename the file")));
        }
    }

    fn check_without(&self, parent: &Self, diagnostics: &mut Diagnostics) {
        let claims = parent.weaknesses.iter().chain(&parent.strengths);
        let inherited: Vec<_> = claims.map(|claim| &claim.name).collect();
        for name in self.without.iter().filter(|name| !inherited.contains(name)) {
            let error = rules::UNKNOWN_NAME
                .says(format!("`{name}` is not among the inherited traits"))
                .at(&name.span);
            diagnostics.push(error.hint(suggest(name, &inherited)));
        }
    }

    fn check_trait_names(&self, taxonomy: &Taxonomy, diagnostics: &mut Diagnostics) {
        for kind in [TraitKind::Weakness, TraitKind::Strength] {
            for claim in self.claims(kind) {
                diagnostics.ok_or_report(taxonomy.check_trait(kind, &claim.name, &claim.name.span));
            }
        }
    }

    /// The patches for two opposite weaknesses would contradict each other.
    fn check_opposites(&self, taxonomy: &Taxonomy, diagnostics: &mut Diagnostics) {
        for (position, Short(Claim { name, .. })) in self.weaknesses.iter().enumerate() {
            let mut earlier = self.weaknesses[..position].iter().map(|claim| &claim.name);
            if let Some(other) = earlier.find(|other| taxonomy.are_opposites(other, name)) {
                let error = rules::OPPOSITE_TRAITS
                    .says(format!("`{other}` and `{name}` are opposite weaknesses"))
                    .at(&name.span)
                    .also(&other.span, "its opposite")
                    .hint("remove one, or name an inherited one under `without`");
                diagnostics.push(error);
            }
        }
    }
}

impl Metadata {
    /// Takes over what is likely to hold for a whole line of models.
    fn inherit(&mut self, parent: Self) {
        self.provider = self.provider.take().or(parent.provider);
        self.family = self.family.take().or(parent.family);
        self.context_window = self.context_window.or(parent.context_window);
        if self.capabilities.is_empty() {
            self.capabilities = parent.capabilities;
        }
    }
}

/// Puts the parent's claims first, except those that the child restates or lists in `without`.
fn inherit_claims(
    own: &mut Vec<Short<Claim>>,
    mut inherited: Vec<Short<Claim>>,
    without: &[Spanned<String>],
) {
    inherited.retain(|claim| {
        !without.contains(&claim.name) && own.iter().all(|own| own.name != claim.name)
    });
    for Short(claim) in &mut inherited {
        claim.status = ClaimStatus::Inherited;
    }
    own.splice(0..0, inherited);
}

/// This looks at the YAML, because the typed `calibration` has no spans.
fn check_decision_types(file: &Node, taxonomy: &Taxonomy, diagnostics: &mut Diagnostics) {
    let Some(calibration) = file.get("calibration") else { return };
    for (name, _) in calibration.pairs() {
        if !taxonomy.decisions.contains_key(name.as_str()) {
            let error = rules::UNKNOWN_NAME
                .says(format!("the taxonomy has no decision type `{name}`"))
                .at(&name.span);
            diagnostics.push(error.hint(suggest(name, taxonomy.decisions.keys())));
        }
    }
}
