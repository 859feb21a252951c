//! Which models do each tier's work.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::{Diagnostics, Span, rules};
use crate::source::api::{ModelRef, ModelRouter};
use crate::source::profile::{Availability, Cost, GENERIC, Profile, Role};
use crate::source::project::Project;

const MOST_FALLBACKS: usize = 3;
const DEFAULT_DEADLINE_MS: u32 = 800;
/// Clients give a hook ten seconds.
const LONGEST_DEADLINE_MS: u32 = 8_000;

#[derive(Clone, Debug)]
pub struct Model {
    pub name: String,
    pub openrouter_name: Option<String>,
    /// The profile for which its prompts are compiled.
    pub profile: String,
    pub family: String,
    pub cost: Option<Cost>,
}

/// For each tier, the first choice and then its fallbacks.
pub struct ModelTiers(BTreeMap<Role, Vec<Model>>);

impl ModelTiers {
    /// `author` does all the work but the judging, if it is given.
    pub fn of(project: &Project, author: Option<&str>, diagnostics: &mut Diagnostics) -> Self {
        let mut tiers = BTreeMap::new();
        for (role, stated) in
            project.config.api.models.iter().filter(|(_, stated)| !stated.is_empty())
        {
            if let Some(extra) = stated.get(1 + MOST_FALLBACKS) {
                let error =
                    rules::LIMIT.says(format!("a tier may have {MOST_FALLBACKS} fallbacks"));
                diagnostics.push(error.at(&extra.span).hint("keep those that you trust most"));
            }
            tiers.insert(
                *role,
                stated
                    .iter()
                    .map(|each| model(project, each, Some(&each.span), diagnostics))
                    .collect::<Vec<_>>(),
            );
        }
        let chosen = author.map(|name| {
            model(
                project,
                &ModelRef { name: name.into(), ..ModelRef::default() },
                None,
                diagnostics,
            )
        });
        // An endpoint whose models had to be named will not have the usual ones. OpenRouter's names have a slash.
        let local = chosen
            .clone()
            .filter(|model| model.openrouter_name.is_none() && !model.name.contains('/'));
        let named: Vec<Model> = tiers.values().flatten().cloned().collect();
        let usual = [Role::Workhorse, Role::Frontier, Role::Router, Role::Judge]
            .iter()
            .find_map(|role| tiers.get(role))
            .cloned()
            .or(local.map(|model| vec![model]));
        for role in [Role::Router, Role::Workhorse, Role::Frontier, Role::Judge] {
            let tier = tiers.entry(role).or_insert_with(|| match &usual {
                Some(_) if role == Role::Judge => named.clone(),
                Some(usual) => usual.clone(),
                None => defaults(project, role),
            });
            if let Some(chosen) = chosen.clone().filter(|_| role != Role::Judge) {
                *tier = vec![chosen];
            }
        }
        Self(tiers)
    }

    /// A tier's models, but for those of the families to avoid.
    pub fn tier(&self, role: Role, avoided: &[String]) -> Vec<&Model> {
        let models = self
            .0
            .get(&role)
            .into_iter()
            .flatten()
            .filter(|model| !avoided.contains(&model.family));
        models.take(1 + MOST_FALLBACKS).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &Model> {
        self.0.values().flatten()
    }
}

/// What the routing hook needs to ask a model, if it is to.
pub fn model_router(project: &Project, diagnostics: &mut Diagnostics) -> Option<ModelRouter> {
    let options = &project.config.api;
    let router = options.router.as_ref()?;
    let tiers = ModelTiers::of(project, router.model.as_deref(), diagnostics);
    let model = *tiers.tier(Role::Router, &[]).first()?;
    Some(ModelRouter {
        base_url: options.base_url.as_ref().map(ToString::to_string),
        provider: options.provider,
        model: model.name.clone(),
        openrouter_model: model.openrouter_name.clone(),
        deadline_ms: router.deadline_ms.unwrap_or(DEFAULT_DEADLINE_MS).min(LONGEST_DEADLINE_MS),
    })
}

/// One current model of each family: those that have the fewest other roles first, then the cheapest.
fn defaults(project: &Project, role: Role) -> Vec<Model> {
    let mut fit: Vec<_> = profiles(project)
        .filter(|profile| {
            profile.metadata.status == Some(Availability::Current) && profile.roles.contains(&role)
        })
        .collect();
    let price =
        |profile: &Profile| profile.cost.as_ref().map_or(f64::MAX, |cost| cost.input + cost.output);
    fit.sort_by(|a, b| a.roles.len().cmp(&b.roles.len()).then(price(a).total_cmp(&price(b))));
    let mut families = std::collections::BTreeSet::new();
    fit.iter()
        .map(|profile| Model::of(profile))
        .filter(|model| families.insert(model.family.clone()))
        .collect()
}

fn profiles(project: &Project) -> impl Iterator<Item = Arc<Profile>> {
    let names = project.library.profile_names().into_iter();
    names.filter_map(|name| {
        project.library.profile(&project.tree, name, None, &mut Diagnostics::default())
    })
}

fn model(
    project: &Project,
    stated: &ModelRef,
    at: Option<&Span>,
    diagnostics: &mut Diagnostics,
) -> Model {
    let is_named = |profile: &Arc<Profile>| {
        profile
            .metadata
            .aliases
            .iter()
            .chain([&profile.id.value])
            .chain(&profile.metadata.openrouter)
            .any(|name| *name == stated.name)
    };
    let known = profiles(project).find(is_named).map(|profile| Model::of(&profile));
    let lent = stated
        .profile
        .as_ref()
        .and_then(|name| project.library.profile(&project.tree, name, at, diagnostics))
        .map(|profile| Model::of(&profile).profile);
    let model = known.unwrap_or_else(|| Model {
        name: stated.name.clone(),
        openrouter_name: None,
        profile: GENERIC.into(),
        family: family_of(&stated.name),
        cost: None,
    });
    Model {
        profile: lent.unwrap_or(model.profile),
        family: stated.family.as_ref().map_or(model.family, |family| family.to_lowercase()),
        cost: stated.cost.clone().or(model.cost),
        ..model
    }
}

impl Model {
    fn of(profile: &Profile) -> Self {
        Self {
            name: profile.id.to_string(),
            openrouter_name: profile.metadata.openrouter.clone(),
            profile: if profile.is_router_only() { GENERIC.into() } else { profile.id.to_string() },
            family: profile
                .metadata
                .family
                .as_ref()
                .map_or_else(|| family_of(&profile.id), |family| family.to_lowercase()),
            cost: profile.cost.clone(),
        }
    }
}

/// The letters that a model's own name starts with: `qwen` for `alibaba/Qwen3-8B:free`.
pub fn family_of(name: &str) -> String {
    let own = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    match own.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default() {
        "" => own,
        "o" | "chatgpt" | "codex" => "gpt".into(),
        "gemma" => "gemini".into(),
        letters => letters.into(),
    }
}
