//! What a target's hooks are given: the runtime index, the router's corpus and a summary.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::engine::graph::layout::FolderLayout;
use crate::files::{Digest, FileError, RelPath, builtin};
use crate::passes::select::{ModuleId, Placement};
use crate::routing::checklist::Requirement;
use crate::routing::corpus::Lesson;
use crate::routing::first_words;
use crate::routing::index::{self, Index, Listed};
use crate::source::module::{Kind, Module, examples};
use crate::source::runtime::Features;
use crate::source::target_id::TargetId;
use crate::source::tiers;
use crate::text::limits::TEXT_BYTES;
use crate::text::{Text, markdown, yaml};

pub struct Runtime {
    pub index: Index,
    pub corpus: Text,
    pub summary: Text,
    /// The modules and files of examples that these come from.
    pub sources: Vec<RelPath>,
}

/// What a module says about being routed to. It is cached, so that routing costs no parsing.
#[derive(Serialize, Deserialize)]
pub struct Signals {
    /// The model may call it up by itself.
    is_offered: bool,
    description: String,
    triggers: Vec<String>,
    words: String,
    examples: Option<(String, Span)>,
    loads: Vec<String>,
    checklist: Vec<Requirement>,
}

impl Signals {
    fn of(module: &Module) -> Self {
        let (options, text) =
            (&module.options, |key| module.keys.get(key).and_then(yaml::Node::text));
        let prose = || {
            module
                .body
                .texts()
                .into_iter()
                .map(|text| markdown::prose(text.as_str()))
                .collect::<String>()
        };
        let is_skill = module.header.role.kind() == Kind::Skill;
        Self {
            is_offered: text("disable-model-invocation").and_then(yaml::as_bool) != Some(true),
            description: [text("description"), text("when_to_use")]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" "),
            triggers: options.triggers.clone(),
            words: if is_skill { first_words(&prose()) } else { String::new() },
            examples: options.examples.as_ref().map(|path| (path.value.clone(), path.span.clone())),
            loads: options.loads.iter().map(|name| name.value.clone()).collect(),
            checklist: options.checklist.iter().map(Requirement::of).collect(),
        }
    }
}

impl FolderLayout<'_> {
    pub fn features(&self, target: TargetId) -> Features {
        let project = self.session.project;
        let has_modes = self
            .of_target(target)
            .any(|placement| self.candidates[placement.module].header.role.kind() == Kind::Mode);
        Features::decide(
            project.config.route,
            has_modes,
            project.settings_for(self.targets[target]).map(|settings| settings.runtime),
        )
    }

    pub fn runtime(&self, target: TargetId, diagnostics: &mut Diagnostics) -> Runtime {
        let taxonomy = &self.session.project.library.taxonomy;
        let index = Index {
            format: index::FORMAT,
            features: self.features(target),
            reactions: taxonomy
                .reactions
                .clone()
                .into_iter()
                .filter(|(trigger, _)| trigger.concerns_hooks())
                .collect(),
            model_router: tiers::model_router(self.session.project, diagnostics),
            ..Index::default()
        };
        let mut runtime = Runtime {
            index,
            corpus: Text::default(),
            summary: Text::default(),
            sources: Vec::new(),
        };
        for (name, term) in &taxonomy.decisions {
            runtime.summary.push(&Text::derived(
                format!("decision {name}: {}\n", term.description),
                &self.targets[target].binding.span,
            ));
        }
        for placement in self.of_target(target) {
            let kind = self.candidates[placement.module].header.role.kind();
            if matches!(kind, Kind::Skill | Kind::Mode | Kind::Doc | Kind::Instructions)
                && let Some(signals) = diagnostics.ok_or_report(self.signals(placement.module))
            {
                self.add(&mut runtime, placement, &signals, diagnostics);
            }
        }
        runtime.index.corpus = Digest::of_value(&(runtime.corpus.as_str(), &runtime.index.modules));
        runtime
    }

    fn of_target(&self, target: TargetId) -> impl Iterator<Item = &Placement> {
        self.layout.all.iter().filter(move |placement| placement.readers.contains(target))
    }

    fn signals(&self, module: ModuleId) -> Result<Arc<Signals>> {
        let (session, header) = (self.session, self.candidates[module].header);
        let key = Digest::of_value(&(
            session.catalogue.scanned(module).digest,
            &header.span.file,
            header.role,
        ));
        if let Some(known) = session.cache.signals.get(&key) {
            return Ok(known.clone());
        }
        let signals = Arc::new(Signals::of(&*session.catalogue.borrow(module, session.project)?));
        session.catalogue.release(module);
        session.cache.signals.learn(key, signals.clone());
        Ok(signals)
    }

    fn add(
        &self,
        runtime: &mut Runtime,
        placement: &Placement,
        signals: &Signals,
        diagnostics: &mut Diagnostics,
    ) {
        let header = self.candidates[placement.module].header;
        let (name, kind) = (header.name.clone(), header.role.kind());
        if kind == Kind::Instructions && signals.examples.is_none() {
            return;
        }
        runtime.sources.push(header.span.file.clone());
        if kind != Kind::Instructions {
            let (loads, checklist) = (signals.loads.clone(), signals.checklist.clone());
            let listed = Listed {
                name: name.clone(),
                kind,
                id: header.id.clone(),
                path: placement.path.clone(),
                loads,
                checklist,
            };
            let triggers = if signals.triggers.is_empty() {
                String::new()
            } else {
                format!(" [{}]", signals.triggers[..signals.triggers.len().min(5)].join("; "))
            };
            runtime.summary.push(&Text::derived(
                format!("{kind} {}: {}{triggers}\n", listed.label(), signals.description),
                &header.span,
            ));
            runtime.index.modules.push(listed);
        }
        if !signals.is_offered {
            return;
        }
        let (description, triggers, words) =
            (signals.description.clone(), signals.triggers.clone(), signals.words.clone());
        let mut lesson = Lesson {
            name,
            kind,
            description,
            triggers,
            words,
            built_in_examples: None,
            examples: Vec::new(),
        };
        let file = signals
            .examples
            .as_ref()
            .and_then(|(path, span)| diagnostics.ok_or_report(self.read_examples(path, span)));
        let mut lines = Text::default();
        if let Some((path, bytes)) = file {
            lesson.built_in_examples = builtin::find(&bytes);
            if lesson.built_in_examples.is_none()
                && let Some(text) = Text::decode(&path, bytes, diagnostics)
                    .map_err(|error| diagnostics.push(error))
                    .ok()
            {
                let line =
                    |example| Text::derived(format!("{}\n", json!(example)), &Span::whole(&path));
                examples::parse(&text, diagnostics)
                    .iter()
                    .for_each(|example| lines.push(&line(example)));
                runtime.sources.push(path);
            }
        }
        runtime.corpus.push(&Text::derived(format!("{}\n", json!(lesson)), &header.span));
        runtime.corpus.push(&lines);
    }

    fn read_examples(&self, written: &str, span: &Span) -> Result<(RelPath, Vec<u8>)> {
        let tree = &self.session.project.tree;
        let outside = || {
            rules::UNSAFE_PATH
                .says(format!("`{written}` leads out of the project"))
                .at(span)
                .hint("keep the examples beside the module")
        };
        let path = span.file.parent().resolve(written).ok_or_else(outside)?;
        let unreadable = |error: FileError| Diagnostic::unreadable(&path, error).at(span);
        let bytes =
            tree.find(&path).and_then(|entry| tree.read(&entry, TEXT_BYTES)).map_err(unreadable)?;
        Ok((path, bytes))
    }
}

impl Runtime {
    /// The three files, by their paths from the output folder.
    pub fn files(self, index_path: &RelPath, binding: &Span) -> [(RelPath, Text); 3] {
        let Index { format, features, reactions, corpus, modules, model_router, .. } = &self.index;
        let router = model_router
            .as_ref()
            .map(|router| format!("  \"model_router\": {},\n", json!(router)))
            .unwrap_or_default();
        let depth = index_path.parts().count();
        let modules: Vec<String> =
            modules.iter().map(|module| format!("    {}", json!(module))).collect();
        let (features, reactions, modules) =
            (json!(features), json!(reactions), modules.join(",\n"));
        let index = format!(
            "{{\n  \"format\": {format},\n  \"depth\": {depth},\n  \"features\": {features},\n  \"reactions\": {reactions},\n{router}  \"corpus\": \"{corpus}\",\n  \"modules\": [\n{modules}\n  ]\n}}\n"
        );
        let beside = |name| index_path.parent().child(name);
        [
            (index_path.clone(), Text::derived(index, binding)),
            (beside(index::CORPUS_FILE), self.corpus),
            (beside(index::SUMMARY_FILE), self.summary),
        ]
    }
}
