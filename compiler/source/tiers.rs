//! Decides which models do each tier's work, from `api.models` in kf.yaml and the profiles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::api::{ModelRef, ModelRouter, Provider};
use super::profile::{Availability, Cost, GENERIC, Profile};
use super::project::Project;
use super::taxonomy::ModelRole;
use crate::diagnostic::{Diagnostics, Span, rules};

const OPENAI_FAMILY: &str = "gpt";
const MAX_FALLBACKS: usize = 3;
const DEFAULT_DEADLINE_MS: u32 = 800;
/// Clients give one of kfc's hooks ten seconds in all.
const MAX_DEADLINE_MS: u32 = 8_000;

/// The tiers in the order in which one stands in for a tier that kf.yaml leaves out.
const STAND_IN_ORDER: [ModelRole; 4] =
    [ModelRole::Workhorse, ModelRole::Frontier, ModelRole::Router, ModelRole::Judge];

/// A model that can be called.
#[derive(Clone)]
pub struct Model {
    /// What the endpoint calls it.
    pub name: String,
    pub openrouter_name: Option<String>,
    /// The profile for which its prompts are compiled.
    pub profile: String,
    /// Models of one family share their blind spots, so they do not judge each other.
    pub family: String,
    pub cost: Option<Cost>,
}

/// For each tier, the first choice and then its fallbacks.
pub struct ModelTiers(BTreeMap<ModelRole, Vec<Model>>);

impl ModelTiers {
    /// If `author` names a model, that one does all the work except the judging.
    pub fn of(
        project: &Project,
        provider: Option<Provider>,
        author: Option<&str>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let stated = stated_tiers(project, diagnostics);
        let author = author.map(|name| {
            let reference = ModelRef { name: name.into(), ..ModelRef::default() };
            resolve(project, &reference, None, diagnostics)
        });

        let mut tiers = BTreeMap::new();
        for role in STAND_IN_ORDER {
            let models = if let Some(author) = &author
                && role != ModelRole::Judge
            {
                vec![author.clone()]
            } else if let Some(models) = stated.get(&role) {
                models.clone()
            } else {
                unstated_tier(project, provider, role, &stated, author.as_ref())
            };
            tiers.insert(role, models);
        }
        Self(tiers)
    }

    /// A tier's models, except those of the `avoided` families.
    pub fn tier(&self, role: ModelRole, avoided: &[String]) -> Vec<&Model> {
        let models = self.0.get(&role).into_iter().flatten();
        models.filter(|model| !avoided.contains(&model.family)).take(1 + MAX_FALLBACKS).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &Model> {
        self.0.values().flatten()
    }
}

/// What the routing hook needs in order to ask a model. `None` if kf.yaml does not want it to.
pub fn model_router(project: &Project, diagnostics: &mut Diagnostics) -> Option<ModelRouter> {
    let api = &project.config.api;
    let router = api.router.as_ref()?;
    let tiers = ModelTiers::of(project, api.provider, router.model.as_deref(), diagnostics);
    let model = *tiers.tier(ModelRole::Router, &[]).first()?;
    Some(ModelRouter {
        base_url: api.base_url.as_ref().map(ToString::to_string),
        provider: api.provider,
        model: model.name.clone(),
        openrouter_model: model.openrouter_name.clone(),
        deadline_ms: router.deadline_ms.unwrap_or(DEFAULT_DEADLINE_MS).min(MAX_DEADLINE_MS),
    })
}

/// The tiers for which `api.models` names any model.
fn stated_tiers(
    project: &Project,
    diagnostics: &mut Diagnostics,
) -> BTreeMap<ModelRole, Vec<Model>> {
    let mut tiers: BTreeMap<ModelRole, Vec<Model>> = BTreeMap::new();
    for (&role, references) in &project.config.api.models {
        if let Some(surplus) = references.get(1 + MAX_FALLBACKS) {
            let error = rules::LIMIT
                .says(format!("a tier can have at most {MAX_FALLBACKS} fallbacks"))
                .at(&surplus.span);
            diagnostics.push(error.hint("keep those that you trust most"));
        }
        for reference in references {
            let model = resolve(project, reference, Some(&reference.span), diagnostics);
            tiers.entry(role).or_default().push(model);
        }
    }
    tiers
}

/// The models for a tier that `api.models` leaves out.
fn unstated_tier(
    project: &Project,
    provider: Option<Provider>,
    role: ModelRole,
    stated: &BTreeMap<ModelRole, Vec<Model>>,
    author: Option<&Model>,
) -> Vec<Model> {
    // An endpoint whose models had to be named is unlikely to have the default ones.
    if stated.is_empty() && !author.is_some_and(Model::is_local) {
        let mut models = default_tier(project, role);
        if provider == Some(Provider::Openai) {
            models.retain(|model| model.family == OPENAI_FAMILY);
        }
        return models;
    }
    // Any named model may judge, since the author's own family is left out later.
    if role == ModelRole::Judge {
        return stated.values().flatten().cloned().collect();
    }
    STAND_IN_ORDER.iter().find_map(|role| stated.get(role)).cloned().unwrap_or_default()
}

/// One current model of each family. Specialists come first, and then the cheapest.
fn default_tier(project: &Project, role: ModelRole) -> Vec<Model> {
    let is_candidate = |profile: &Arc<Profile>| {
        profile.metadata.status == Some(Availability::Current) && profile.roles.contains(&role)
    };
    let profiles = project.library.usable_profiles(&project.tree);
    let mut candidates: Vec<_> = profiles.filter(is_candidate).collect();
    candidates
        .sort_by(|a, b| a.roles.len().cmp(&b.roles.len()).then(price(a).total_cmp(&price(b))));

    let mut families = BTreeSet::new();
    let models = candidates.iter().map(|profile| Model::of_profile(profile));
    models.filter(|model| families.insert(model.family.clone())).collect()
}

/// For sorting. A model with no known price comes last.
fn price(profile: &Profile) -> f64 {
    profile.cost.as_ref().map_or(f64::MAX, |cost| cost.input + cost.output)
}

/// The model that a reference means. What the reference states overrides what a profile does.
fn resolve(
    project: &Project,
    reference: &ModelRef,
    at: Option<&Span>,
    diagnostics: &mut Diagnostics,
) -> Model {
    let mut profiles = project.library.usable_profiles(&project.tree);
    let mut model = match profiles.find(|profile| is_called(profile, &reference.name)) {
        Some(profile) => Model::of_profile(&profile),
        None => Model::without_profile(&reference.name),
    };
    if let Some(name) = &reference.profile
        && let Some(profile) = project.library.profile(&project.tree, name, at, diagnostics)
    {
        model.profile = prompt_profile(&profile);
    }
    if let Some(family) = &reference.family {
        model.family = family.to_lowercase();
    }
    if let Some(cost) = &reference.cost {
        model.cost = Some(cost.clone());
    }
    model
}

fn is_called(profile: &Profile, name: &str) -> bool {
    profile.id.value == name
        || profile.metadata.aliases.iter().any(|alias| alias == name)
        || profile.metadata.openrouter.as_deref() == Some(name)
}

/// The id to compile prompts for. Nothing can be built for a profile that only routes.
fn prompt_profile(profile: &Profile) -> String {
    if profile.is_router_only() { GENERIC.into() } else { profile.id.to_string() }
}

impl Model {
    fn of_profile(profile: &Profile) -> Self {
        let family = match &profile.metadata.family {
            Some(family) => family.to_lowercase(),
            None => family_of(&profile.id),
        };
        Self {
            name: profile.id.to_string(),
            openrouter_name: profile.metadata.openrouter.clone(),
            profile: prompt_profile(profile),
            family,
            cost: profile.cost.clone(),
        }
    }

    fn without_profile(name: &str) -> Self {
        Self {
            name: name.into(),
            openrouter_name: None,
            profile: GENERIC.into(),
            family: family_of(name),
            cost: None,
        }
    }

    /// Whether it seems not to be one of OpenRouter's, whose names all have a slash.
    fn is_local(&self) -> bool {
        self.openrouter_name.is_none() && !self.name.contains('/')
    }
}

/// Guesses a model's family from the letters that its name starts with.
pub fn family_of(name: &str) -> String {
    let own = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    match own.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default() {
        "" => own,
        "o" | "chatgpt" | "codex" => "gpt".into(),
        "gemma" => "gemini".into(),
        letters => letters.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_guessed_from_the_name_without_its_maker_or_version() {
        assert_eq!(family_of("alibaba/Qwen3-8B:free"), "qwen");
        assert_eq!(family_of("o3-mini"), "gpt");
        assert_eq!(family_of("7b-base"), "7b-base");
    }
}
