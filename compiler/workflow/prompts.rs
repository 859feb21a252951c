//! Modules compiled in memory as plain prompts, for a model that cannot open a file.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostics, Level};
use crate::engine::Session;
use crate::routing::checklist::Requirement;
use crate::source::module::{Kind, Module, unprefixed};
use crate::source::starter::PROMPT_TARGET;
use crate::source::target::LoadRequest;

/// All the prompts for one model.
#[derive(Default)]
pub struct Prompts(pub Vec<ModulePrompt>);

/// One module's compiled text.
pub struct ModulePrompt {
    pub name: String,
    pub kind: Kind,
    pub description: Option<String>,
    pub text: String,
    pub checklist: Vec<Requirement>,
    pub waivers: Vec<String>,
    id: Option<String>,
    /// The documents that come with a mode.
    loads: Vec<String>,
}

/// The request with which to open the session that is given to [`compile`].
pub fn request(model: Option<&str>) -> LoadRequest {
    LoadRequest {
        targets: vec![PROMPT_TARGET.into()],
        model: model.map(Into::into),
        ..LoadRequest::default()
    }
}

/// The prompts for each model, by its profile's id.
pub fn compile(session: &Session) -> Result<BTreeMap<String, Prompts>, Diagnostics> {
    let build = session.compile();
    // Only hard errors count. Denied lints, and guards that the target cannot enforce, concern
    // what a client would be given, and no client is given these.
    let errors: Diagnostics =
        build.diagnostics().into_iter().filter(|found| found.level == Level::Error).collect();
    errors.or_errors()?;

    // The build has just loaded the modules, and reported any that failed.
    let modules = session.parsed_modules(&mut Diagnostics::default());
    let modules: BTreeMap<_, _> =
        modules.iter().map(|parsed| (parsed.path(), parsed.module)).collect();

    let mut prompts: BTreeMap<String, Prompts> = BTreeMap::new();
    for compilation in &build.compilations {
        for artifact in &compilation.artifacts {
            let target = compilation.layout.members(artifact.targets).find(|target| target.wanted);
            let module = artifact.sources.first().and_then(|path| modules.get(path));
            let text = compilation.text(artifact)?;
            // The other artifacts, such as copied files and indexes, are not modules.
            if let (Some(target), Some(module), Some(kind), Some(text)) =
                (target, module, artifact.kind, text)
            {
                let prompt = ModulePrompt::new(module, kind, text.as_str());
                prompts.entry(target.profile.id.to_string()).or_default().0.push(prompt);
            }
        }
    }
    Ok(prompts)
}

impl Prompts {
    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &ModulePrompt> {
        self.0.iter().filter(move |prompt| prompt.kind == kind)
    }

    pub fn mode(&self, name: &str) -> Option<&ModulePrompt> {
        self.find(Kind::Mode, name)
    }

    /// A system prompt: the always-on instructions, and then a mode with its documents.
    pub fn system(&self, mode: Option<&str>) -> String {
        let mut parts: Vec<_> = self.of_kind(Kind::Instructions).collect();
        if let Some(mode) = mode.and_then(|name| self.mode(name)) {
            parts.push(mode);
            parts.extend(mode.loads.iter().filter_map(|name| self.find(Kind::Doc, name)));
        }
        joined(&parts)
    }

    /// A system prompt with every mode and document at once, to compare routing against.
    pub fn monolith(&self) -> String {
        let mut parts: Vec<_> = self.of_kind(Kind::Instructions).collect();
        parts.extend(self.of_kind(Kind::Mode));
        parts.extend(self.of_kind(Kind::Doc));
        joined(&parts)
    }

    fn find(&self, kind: Kind, name: &str) -> Option<&ModulePrompt> {
        self.of_kind(kind).find(|prompt| prompt.is_called(name))
    }
}

impl ModulePrompt {
    fn new(module: &Module, kind: Kind, text: &str) -> Self {
        Self {
            name: module.header.name.clone(),
            kind,
            description: module.description().map(|description| description.value.into()),
            text: text.into(),
            checklist: module.options.checklist.iter().map(Requirement::of).collect(),
            waivers: module.options.waivers.clone(),
            id: module.header.id.clone(),
            loads: module.options.loads.iter().map(ToString::to_string).collect(),
        }
    }

    /// Its name without the prefix of built-in modules.
    pub fn label(&self) -> &str {
        unprefixed(&self.name)
    }

    /// By its name, label or id. The name may come from a model, so case and spaces are forgiven.
    fn is_called(&self, name: &str) -> bool {
        let name = name.trim();
        self.name.eq_ignore_ascii_case(name)
            || self.label().eq_ignore_ascii_case(name)
            || self.id.as_ref().is_some_and(|id| id.eq_ignore_ascii_case(name))
    }
}

fn joined(prompts: &[&ModulePrompt]) -> String {
    prompts.iter().map(|prompt| prompt.text.as_str()).collect::<Vec<_>>().join("\n")
}
