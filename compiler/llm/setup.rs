//! The project, client, model tiers, prompts and router that every job needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use super::client::{Endpoint, ModelClient, env_value};
use crate::diagnostic::{Diagnostics, Result, rules, suggest};
use crate::engine::Session;
use crate::routing::Route;
use crate::routing::checklist::Requirement;
use crate::source::module::Kind;
use crate::source::profile::ModelRole;
use crate::source::project::Project;
use crate::source::runtime::{Reaction, Trigger};
use crate::source::starter::MODES_PACK;
use crate::source::target::LoadRequest;
use crate::source::tiers::{Model, ModelTiers};
use crate::workflow::prompts::{self, Prompts};
use crate::workflow::route::{Routing, Trained};

const DEFAULT_TIMEOUT_SECONDS: u32 = 300;
const DEFAULT_MAX_TOKENS: u32 = 8_192;

/// Opened once, and then shared by any number of jobs.
pub struct ModelSetup {
    pub session: Session,
    /// What `session` was opened with. An eval compiles variants of it.
    pub(super) session_request: LoadRequest,
    pub(super) client: ModelClient,
    pub(super) tiers: ModelTiers,
    prompts_by_profile: BTreeMap<String, Prompts>,
    router: Trained,
}

/// Settings from the command line, which win over kf.yaml's.
pub struct ModelOverrides {
    pub model: Option<String>,
    pub usd: Option<f64>,
}

impl ModelSetup {
    /// Outside a project, and in one that has no modes, the built-in modes are used.
    pub fn open(dir: &Path, overrides: &ModelOverrides) -> Result<Self, Diagnostics> {
        // The project is opened twice. The first time shows which models it uses, and so which
        // profiles the second must compile prompts for.
        let survey = Session::open_or_built_in(dir, &prompts::request(None), Some(MODES_PACK))?;
        let mut diagnostics = survey.diagnostics();
        let endpoint = endpoint_of(&survey.project)?;
        let author = overrides.model.clone().or_else(|| env_value("KF_MODEL"));
        let tiers = ModelTiers::of(
            &survey.project,
            Some(endpoint.provider),
            author.as_deref(),
            &mut diagnostics,
        );
        let mut session_request = request_for(&tiers);
        if !has_modes(&survey, &mut diagnostics) {
            session_request.extra_pack = Some(MODES_PACK);
        }
        diagnostics.or_errors()?;

        let mut session = Session::open_or_built_in(dir, &session_request, Some(MODES_PACK))?;
        if overrides.usd.is_some() {
            session.project.config.api.budget.usd = overrides.usd;
        }
        let client = client_of(&session.project, endpoint);
        let prompts_by_profile = prompts::compile(&session)?;
        let root_if_in_project = Project::find(dir).ok();
        let router = Routing::compile(&session, root_if_in_project)?.trained()?;
        Ok(Self { session, session_request, client, tiers, prompts_by_profile, router })
    }

    pub fn endpoint_host(&self) -> &str {
        &self.client.endpoint.host
    }

    pub fn project(&self) -> &Project {
        &self.session.project
    }

    pub(super) fn route(&self, prompt: &str) -> Route {
        self.router.route(prompt)
    }

    /// The label of the mode that has `name` as its label, its full name or its id.
    pub(super) fn mode_label(&self, name: &str) -> Result<String> {
        let prompts = self.any_prompts();
        match prompts.mode(name) {
            Some(mode) => Ok(mode.label().into()),
            None => Err(rules::USAGE
                .says(format!("there is no mode `{name}`"))
                .hint(suggest(name, prompts.of_kind(Kind::Mode).map(|mode| mode.label())))),
        }
    }

    /// The parts that an answer in this mode must have.
    pub(super) fn checklist(&self, mode: &str) -> &[Requirement] {
        self.any_prompts().mode(mode).map_or(&[], |mode| &mode.checklist)
    }

    /// The labels that stand for this mode's whole checklist.
    pub(super) fn waivers(&self, mode: &str) -> &[String] {
        self.any_prompts().mode(mode).map_or(&[], |mode| &mode.waivers)
    }

    /// The always-on instructions and the mode, as compiled for `model`. Empty if there are none.
    pub(super) fn system_prompt(&self, model: &Model, mode: Option<&str>) -> String {
        match self.prompts_by_profile.get(&model.profile) {
            Some(prompts) => prompts.system(mode),
            None => String::new(),
        }
    }

    /// The tier that the taxonomy gives to a type of decision, or else the workhorse.
    pub(super) fn tier_for(&self, decision: Option<&str>) -> ModelRole {
        let decisions = &self.project().library.taxonomy.decisions;
        decision.and_then(|name| decisions.get(name)?.tier).unwrap_or(ModelRole::Workhorse)
    }

    pub(super) fn first_choice(&self, tier: ModelRole) -> Option<&Model> {
        self.tiers.tier(tier, &[]).first().copied()
    }

    pub(super) fn reaction(&self, trigger: Trigger) -> Option<&Reaction> {
        self.project().library.taxonomy.reactions.get(&trigger)
    }

    /// The names and checklists of the modes are the same for every model.
    fn any_prompts(&self) -> &Prompts {
        static NONE: Prompts = Prompts(Vec::new());
        self.prompts_by_profile.values().next().unwrap_or(&NONE)
    }
}

fn endpoint_of(project: &Project) -> Result<Endpoint> {
    let api = &project.config.api;
    let url = api.base_url.as_ref();
    Endpoint::find(url.map(|url| url.as_str()), url.map(|url| &url.span), api.provider)
}

fn client_of(project: &Project, endpoint: Endpoint) -> ModelClient {
    let api = &project.config.api;
    let on_failure = project.library.taxonomy.reactions.get(&Trigger::ProviderFailure);
    ModelClient {
        endpoint,
        preferences: api.provider_preferences.clone(),
        timeout: Duration::from_secs(api.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into()),
        max_tokens: api.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
        // The default reaction has no retries.
        on_failure: on_failure.cloned().unwrap_or_default(),
    }
}

/// Asks for prompts for the profile of every model in `tiers`.
fn request_for(tiers: &ModelTiers) -> LoadRequest {
    let profiles: BTreeSet<_> = tiers.all().map(|model| model.profile.as_str()).collect();
    prompts::request(Some(&Vec::from_iter(profiles).join(",")))
}

fn has_modes(session: &Session, diagnostics: &mut Diagnostics) -> bool {
    let modules = session.parsed_modules(diagnostics);
    modules.iter().any(|parsed| parsed.module.header.role.kind() == Kind::Mode)
}
