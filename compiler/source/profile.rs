//! Model profiles: what a model gets wrong, and what it needs no help with.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostics, Span, rules, suggest};
use crate::files::RelPath;
pub use crate::source::taxonomy::Role;
use crate::source::taxonomy::{Taxonomy, TraitKind};
use crate::text::yaml::{self, Node, Short, Spanned};

pub const FOLDER: &str = "model-profiles";
pub const GENERIC: &str = "generic";

/// A model profile: `model-profiles/ID.yaml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Profile {
    /// The version of the source format; 1 if absent.
    #[serde(rename = "format", default)]
    _format: Option<u32>,
    /// Another profile, which this one starts from.
    #[serde(rename = "extends")]
    _extends: Option<String>,
    /// The model's name in kf.yaml, which is the name of this file.
    pub id: Spanned<String>,
    pub metadata: Metadata,
    /// Not inherited.
    pub cost: Option<Cost>,
    /// The work that the model may be given; any, if there is none. `[router]` alone forbids a build.
    pub roles: Vec<Role>,
    /// How much process each decision type deserves with this model.
    pub calibration: BTreeMap<String, Overhead>,
    /// Each one switches on the `kf:patch` blocks of its name.
    pub weaknesses: Vec<Short<Claim>>,
    /// Each one strips the `kf:scaffold` blocks of its name.
    pub strengths: Vec<Short<Claim>>,
    /// Inherited traits that this model does not have.
    pub without: Vec<Spanned<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Metadata {
    pub name: Option<String>,
    pub provider: Option<String>,
    /// Models of one family do not judge each other.
    pub family: Option<String>,
    /// In tokens.
    pub context_window: Option<u64>,
    pub capabilities: Vec<String>,
    /// Not inherited.
    pub status: Option<Availability>,
    /// Other names for the model. Not inherited.
    pub aliases: Vec<String>,
    /// Its name at OpenRouter. Any other endpoint is asked for the `id`. Not inherited.
    pub openrouter: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Availability {
    Current,
    Legacy,
    Retired,
}

/// US dollars per million tokens.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Cost {
    pub input: f64,
    pub output: f64,
    /// Where the prices were read.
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

/// That a model has a trait, and how this is known.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Claim {
    /// A name from the taxonomy.
    #[serde(rename = "trait")]
    pub name: Spanned<String>,
    #[serde(default)]
    pub status: Standing,
    /// Who reported or measured it.
    pub by: Option<String>,
    pub evidence: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    #[default]
    Reported,
    Inherited,
    Measured,
}

impl Profile {
    /// Builds the profile at `path` from its lineage, the most distant file first.
    pub fn read(
        path: &RelPath,
        lineage: Vec<Node>,
        taxonomy: &Taxonomy,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let mut profile = Self::default();
        for node in lineage {
            let calibration = node.get("calibration").map(Node::pairs).unwrap_or_default();
            for (name, _) in calibration
                .iter()
                .filter(|(name, _)| !taxonomy.decisions.contains_key(name.as_str()))
            {
                let error =
                    rules::UNKNOWN_NAME.says(format!("the taxonomy has no decision type `{name}`"));
                diagnostics
                    .push(error.at(&name.span).hint(suggest(name, taxonomy.decisions.keys())));
            }
            profile = yaml::typed::<Self>(node, diagnostics)?.inheriting(profile, diagnostics);
        }
        if profile.id.is_empty() {
            profile.id = Spanned::new(path.stem().into(), &Span::whole(path));
        } else if profile.id.value != path.stem() {
            let error = rules::INVALID_VALUE
                .says(format!("the id `{}` is not the name of its file", profile.id));
            diagnostics.push(
                error
                    .at(&profile.id.span)
                    .hint(format!("write `id: {}`, or rename the file", path.stem())),
            );
        }
        for decision in taxonomy.decisions.keys() {
            profile.calibration.entry(decision.clone()).or_default();
        }
        profile.check_traits(taxonomy, diagnostics);
        Some(profile)
    }

    fn inheriting(mut self, parent: Self, diagnostics: &mut Diagnostics) -> Self {
        let inherited: Vec<_> =
            parent.weaknesses.iter().chain(&parent.strengths).map(|claim| &claim.name).collect();
        for name in self.without.iter().filter(|name| !inherited.contains(name)) {
            let error =
                rules::UNKNOWN_NAME.says(format!("`{name}` is not among the inherited traits"));
            diagnostics.push(error.at(&name.span).hint(suggest(name, &inherited)));
        }
        for (own, mut claims) in
            [(&mut self.weaknesses, parent.weaknesses), (&mut self.strengths, parent.strengths)]
        {
            claims.retain(|claim| {
                !self.without.contains(&claim.name) && own.iter().all(|own| own.name != claim.name)
            });
            claims.iter_mut().for_each(|claim| claim.0.status = Standing::Inherited);
            own.splice(0..0, claims);
        }
        let (own, inherited) = (&mut self.metadata, parent.metadata);
        own.provider = own.provider.take().or(inherited.provider);
        own.family = own.family.take().or(inherited.family);
        own.context_window = own.context_window.or(inherited.context_window);
        if own.capabilities.is_empty() {
            own.capabilities = inherited.capabilities;
        }
        if self.roles.is_empty() {
            self.roles = parent.roles;
        }
        self.calibration = parent.calibration.into_iter().chain(self.calibration).collect();
        self
    }

    fn check_traits(&self, taxonomy: &Taxonomy, diagnostics: &mut Diagnostics) {
        for kind in [TraitKind::Weakness, TraitKind::Strength] {
            for claim in self.claims(kind) {
                diagnostics.ok_or_report(taxonomy.check_trait(kind, &claim.name, &claim.name.span));
            }
        }
        for (index, claim) in self.weaknesses.iter().enumerate() {
            let mut earlier = self.weaknesses[..index].iter();
            if let Some(other) =
                earlier.find(|other| taxonomy.are_opposites(&other.name, &claim.name))
            {
                let message =
                    format!("`{}` and `{}` are opposite weaknesses", other.name, claim.name);
                let error = rules::OPPOSITE_TRAITS
                    .says(message)
                    .at(&claim.name.span)
                    .also(&other.name.span, "its opposite");
                diagnostics
                    .push(error.hint("remove one, or name an inherited one under `without`"));
            }
        }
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

    pub fn lacking(&self, name: &str) -> Self {
        let others = |claims: &[Short<Claim>]| {
            claims.iter().filter(|claim| claim.name.value != name).cloned().collect()
        };
        Self {
            weaknesses: others(&self.weaknesses),
            strengths: others(&self.strengths),
            ..self.clone()
        }
    }

    pub fn is_router_only(&self) -> bool {
        !self.roles.is_empty() && self.roles.iter().all(|role| *role == Role::Router)
    }

    /// A profile that does not say is taken to have a large one.
    pub fn context_window(&self) -> u64 {
        self.metadata.context_window.unwrap_or(1_000_000)
    }
}
