//! The project, client, model tiers, prompts and router that every job needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use super::client::{self, Endpoint, ModelClient};
use crate::diagnostic::{Diagnostics, Result, rules, suggest};
use crate::engine::Session;
use crate::routing::Route;
use crate::source::module::Kind;
use crate::source::profile::Role;
use crate::source::project::Project;
use crate::source::runtime::Trigger;
use crate::source::starter::MODES_PACK;
use crate::source::target::Request;
use crate::source::tiers::ModelTiers;
use crate::workflow::prompts::{self, Prompts};
use crate::workflow::route::{Routing, Trained};

const DEFAULT_TIMEOUT: u32 = 300;
const DEFAULT_MAX_TOKENS: u32 = 8_192;

/// A project's models and prompts, ready for any number of jobs.
pub struct ModelSetup {
    pub session: Session,
    /// What `session` was opened with.
    pub(super) request: Request,
    pub(super) client: ModelClient,
    pub(super) tiers: ModelTiers,
    /// By the profile that they were compiled for.
    pub(super) prompts: BTreeMap<String, Prompts>,
    router: Trained,
}

/// What the command line changes of kf.yaml.
#[derive(Default)]
pub struct ModelOverrides {
    pub model: Option<String>,
    pub usd: Option<f64>,
}

impl ModelSetup {
    /// Outside a project, and in one that has no modes, the built-in ones are used.
    pub fn open(dir: &Path, overrides: &ModelOverrides) -> Result<Self, Diagnostics> {
        let first = Session::open_or_built_in(dir, &prompts::request(None), Some(MODES_PACK))?;
        let (options, mut diagnostics) = (&first.project.config.api, first.diagnostics());
        let stated = options.base_url.as_ref();
        let endpoint = Endpoint::find(
            stated.map(|url| url.as_str()),
            stated.map(|url| &url.span),
            options.provider,
        )?;
        let author = overrides.model.clone().or_else(|| client::env_value("KF_MODEL"));
        let tiers = ModelTiers::of(&first.project, author.as_deref(), &mut diagnostics);
        let has_modes = first
            .modules(&mut diagnostics)
            .iter()
            .any(|(_, module)| module.header.role.kind() == Kind::Mode);
        diagnostics.or_errors()?;

        let profiles: BTreeSet<_> = tiers.all().map(|model| model.profile.as_str()).collect();
        let request = Request {
            extra_pack: (!has_modes).then_some(MODES_PACK),
            ..prompts::request(Some(&Vec::from_iter(profiles).join(",")))
        };
        let mut session = Session::open_or_built_in(dir, &request, Some(MODES_PACK))?;
        let budget = &mut session.project.config.api.budget;
        budget.usd = overrides.usd.or(budget.usd);
        let client = ModelClient {
            endpoint,
            preferences: options.provider_preferences.clone(),
            timeout: Duration::from_secs(options.timeout.unwrap_or(DEFAULT_TIMEOUT).into()),
            max_tokens: options.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
            on_failure: session
                .project
                .library
                .taxonomy
                .reactions
                .get(&Trigger::ProviderFailure)
                .cloned()
                .unwrap_or_default(),
        };
        let prompts = prompts::compile(&session)?;
        let router = Routing::compile(&session, Project::find(dir).ok())?.trained()?;
        Ok(Self { session, request, client, tiers, prompts, router })
    }

    pub fn route(&self, prompt: &str) -> Route {
        self.router.route(prompt)
    }

    /// Any model's, for what does not depend on the model.
    pub(super) fn any_prompts(&self) -> &Prompts {
        static NONE: Prompts = Prompts(Vec::new());
        self.prompts.values().next().unwrap_or(&NONE)
    }

    /// A mode's label, from that or its name or its id.
    pub fn mode_label(&self, name: &str) -> Result<String> {
        let prompts = self.any_prompts();
        let found = prompts.mode(name).map(|mode| mode.label().to_owned());
        found.ok_or_else(|| {
            rules::USAGE
                .says(format!("there is no mode `{name}`"))
                .hint(suggest(name, prompts.of_kind(Kind::Mode).map(|mode| mode.label())))
        })
    }

    /// The tier that a decision type deserves.
    pub(super) fn tier_for(&self, decision: Option<&str>) -> Role {
        decision
            .and_then(|name| self.session.project.library.taxonomy.decisions.get(name)?.tier)
            .unwrap_or(Role::Workhorse)
    }
}
