//! Modules compiled in memory as plain prompts, for a model that cannot open a file.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostics, Level};
use crate::engine::Session;
use crate::routing::checklist::Requirement;
use crate::source::module::{Kind, unprefixed};
use crate::source::starter::PROMPT_TARGET;
use crate::source::target::Request;

/// One target's, for one model.
#[derive(Default)]
pub struct Prompts(pub Vec<Prompt>);

pub struct Prompt {
    pub name: String,
    pub kind: Kind,
    pub description: Option<String>,
    pub text: String,
    pub checklist: Vec<Requirement>,
    id: Option<String>,
    /// The documents that come with a mode.
    loads: Vec<String>,
}

/// What a session must be opened with.
pub fn request(model: Option<&str>) -> Request {
    Request {
        targets: vec![PROMPT_TARGET.into()],
        model: model.map(Into::into),
        ..Request::default()
    }
}

/// The prompts for each model, by its profile's id.
pub fn compile(session: &Session) -> Result<BTreeMap<String, Prompts>, Diagnostics> {
    let build = session.compile();
    // Guards and lints concern what a client would be given, and no client is given these.
    build
        .diagnostics()
        .into_iter()
        .filter(|found| found.level == Level::Error)
        .collect::<Diagnostics>()
        .or_errors()?;
    let modules = session.modules(&mut Diagnostics::default());
    let modules: BTreeMap<_, _> =
        modules.into_iter().map(|(file, module)| (&file.entry.path, module)).collect();
    let mut prompts: BTreeMap<String, Prompts> = BTreeMap::new();
    for compilation in &build.compilations {
        for artifact in &compilation.artifacts {
            let target = compilation.site.members(artifact.targets).find(|target| target.wanted);
            let module = artifact.sources.first().and_then(|path| modules.get(path));
            let (Some(target), Some(module), Some(kind), Some(text)) =
                (target, module, artifact.kind, compilation.text(artifact)?)
            else {
                continue;
            };
            prompts.entry(target.profile.id.to_string()).or_default().0.push(Prompt {
                name: module.header.name.clone(),
                id: module.header.id.clone(),
                kind,
                description: module.description().map(|description| description.value.into()),
                text: text.as_str().into(),
                loads: module.options.loads.iter().map(ToString::to_string).collect(),
                checklist: module.options.checklist.iter().map(Requirement::of).collect(),
            });
        }
    }
    Ok(prompts)
}

impl Prompts {
    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Prompt> {
        self.0.iter().filter(move |prompt| prompt.kind == kind)
    }

    pub fn mode(&self, name: &str) -> Option<&Prompt> {
        self.of_kind(Kind::Mode).find(|mode| mode.is_called(name))
    }

    /// The always-on instructions, and then a mode with the documents that it loads.
    pub fn system(&self, mode: Option<&str>) -> String {
        let mode = mode.and_then(|name| self.mode(name));
        let documents = mode
            .iter()
            .flat_map(|mode| &mode.loads)
            .filter_map(|name| self.of_kind(Kind::Doc).find(|document| document.is_called(name)));
        joined(self.of_kind(Kind::Instructions).chain(mode).chain(documents))
    }

    /// Every mode and document at once, as they were before there was any routing.
    pub fn monolith(&self) -> String {
        joined(
            [Kind::Instructions, Kind::Mode, Kind::Doc]
                .into_iter()
                .flat_map(|kind| self.of_kind(kind)),
        )
    }
}

impl Prompt {
    pub fn label(&self) -> &str {
        unprefixed(&self.name)
    }

    fn is_called(&self, name: &str) -> bool {
        [&self.name, self.label()]
            .into_iter()
            .chain(self.id.as_deref())
            .any(|own| own.eq_ignore_ascii_case(name.trim()))
    }
}

fn joined<'p>(prompts: impl Iterator<Item = &'p Prompt>) -> String {
    prompts.map(|prompt| prompt.text.as_str()).collect::<Vec<_>>().join("\n")
}
