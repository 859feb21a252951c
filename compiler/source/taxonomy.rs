//! The controlled vocabularies: traits, decision types, and the wiki's domains, topics and tags.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::runtime::Reactions;
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules, suggest};
use crate::files::{RelPath, Tree, builtin_root};
use crate::text::yaml::{self, Short};

pub const FOLDER: &str = "taxonomy";

/// All the files in `taxonomy/`, merged. Any of them may hold any of these keys.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Taxonomy {
    pub weaknesses: BTreeMap<String, Short<Term>>,
    pub strengths: BTreeMap<String, Short<Term>>,
    pub decisions: BTreeMap<String, Short<Term>>,
    pub domains: BTreeMap<String, Domain>,
    pub tags: BTreeSet<String>,
    pub reactions: Reactions,
}

/// A weakness, a strength or a decision type.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Term {
    pub description: String,
    /// A weakness that no model can have along with this one.
    pub opposite: Option<String>,
    /// For a decision type, the tier of the models that handle it. Defaults to `workhorse`.
    pub tier: Option<ModelRole>,
}

/// A subject area of the wiki.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Domain {
    pub description: Option<String>,
    /// The age at which an entry should be checked again before it is relied on.
    pub half_life_days: Option<u32>,
    pub topics: BTreeSet<String>,
}

/// A trait is something that a model is notably bad or good at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TraitKind {
    Weakness,
    Strength,
}

/// The kind of work that a model is given.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Role")]
pub enum ModelRole {
    #[serde(alias = "intent_router_only")]
    Router,
    Workhorse,
    Frontier,
    Judge,
}

impl Taxonomy {
    /// The built-in vocabulary, with the project's added to it.
    pub fn load(tree: &Tree, root: &RelPath, diagnostics: &mut Diagnostics) -> Self {
        let mut taxonomy = Self::default();
        for root in [&builtin_root(), root] {
            for path in yaml::files_in(tree, &root.child(FOLDER), diagnostics) {
                if let Some(file) = yaml::read_typed(tree, &path, diagnostics) {
                    taxonomy.add(file);
                }
            }
        }
        taxonomy
    }

    /// A term replaces an earlier one of its name, but a domain is merged with it.
    fn add(&mut self, more: Self) {
        self.weaknesses.extend(more.weaknesses);
        self.strengths.extend(more.strengths);
        self.decisions.extend(more.decisions);
        self.tags.extend(more.tags);
        self.reactions.extend(more.reactions);
        for (name, more) in more.domains {
            let domain = self.domains.entry(name).or_default();
            domain.description = more.description.or(domain.description.take());
            domain.half_life_days = more.half_life_days.or(domain.half_life_days);
            domain.topics.extend(more.topics);
        }
    }

    pub fn traits(&self, kind: TraitKind) -> &BTreeMap<String, Short<Term>> {
        match kind {
            TraitKind::Weakness => &self.weaknesses,
            TraitKind::Strength => &self.strengths,
        }
    }

    /// An error at `span`, unless there is a trait of this kind and name.
    pub fn check_trait(&self, kind: TraitKind, name: &str, span: &Span) -> Result<(), Diagnostic> {
        if self.traits(kind).contains_key(name) {
            return Ok(());
        }
        let (noun, other) = match kind {
            TraitKind::Weakness => ("weakness", TraitKind::Strength),
            TraitKind::Strength => ("strength", TraitKind::Weakness),
        };
        let hint = if self.traits(other).contains_key(name) {
            "`kf:patch` takes a weakness, and `kf:scaffold` a strength".into()
        } else {
            suggest(name, self.traits(kind).keys())
        };
        Err(rules::UNKNOWN_NAME
            .says(format!("the taxonomy has no {noun} `{name}`"))
            .at(span)
            .hint(hint))
    }

    /// Whether either weakness names the other as its opposite.
    pub fn are_opposites(&self, a: &str, b: &str) -> bool {
        self.opposite_of(a) == Some(b) || self.opposite_of(b) == Some(a)
    }

    fn opposite_of(&self, weakness: &str) -> Option<&str> {
        self.weaknesses.get(weakness)?.opposite.as_deref()
    }
}
