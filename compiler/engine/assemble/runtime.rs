//! What a target's hooks are given: the runtime index, the router's corpus and a summary.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::engine::graph::cached::{ExamplesPath, RoutingSignals};
use crate::engine::graph::context::BuildContext;
use crate::engine::graph::layout::FolderLayout;
use crate::files::{Digest, RelPath, Tree, builtin};
use crate::passes::select::ModuleId;
use crate::routing::checklist::Requirement;
use crate::routing::corpus::Lesson;
use crate::routing::first_words;
use crate::routing::index::{self, IndexedModule, RuntimeIndex};
use crate::source::module::{Header, Kind, Module, examples};
use crate::source::target_id::TargetId;
use crate::source::tiers;
use crate::text::limits::TEXT_BYTES;
use crate::text::{Text, markdown, yaml};

/// A module's line in the summary shows this many of its triggers.
const SUMMARY_TRIGGERS: usize = 5;

#[derive(Default)]
pub struct Runtime {
    pub index: RuntimeIndex,
    /// What the router is trained on: a line of JSON for each module, and one for each example.
    pub corpus: Text,
    /// A line for each decision and module, for a model that does the routing.
    pub summary: Text,
    /// The modules and files of examples that these come from.
    pub sources: Vec<RelPath>,
}

pub struct RuntimeFile {
    /// From the output folder.
    pub path: RelPath,
    pub text: Text,
}

struct ExamplesFile {
    path: RelPath,
    bytes: Vec<u8>,
}

pub fn build(
    layout: &FolderLayout<'_>,
    target: TargetId,
    diagnostics: &mut Diagnostics,
) -> Runtime {
    let project = layout.context.project;
    let taxonomy = &project.library.taxonomy;
    let reactions = taxonomy.reactions.clone().into_iter();
    let index = RuntimeIndex {
        format: index::FORMAT,
        features: layout.features(target),
        reactions: reactions.filter(|(trigger, _)| trigger.concerns_hooks()).collect(),
        model_router: tiers::model_router(project, diagnostics),
        ..RuntimeIndex::default()
    };
    let mut runtime = Runtime { index, ..Runtime::default() };
    for (name, term) in &taxonomy.decisions {
        let line = format!("decision {name}: {}\n", term.description);
        runtime.summary.push(&Text::derived(line, &layout.targets[target].binding.span));
    }

    for placement in layout.placements_read_by(target) {
        let header = layout.candidates[placement.module].header;
        let kind = header.role.kind();
        if !matches!(kind, Kind::Skill | Kind::Mode | Kind::Doc | Kind::Instructions) {
            continue;
        }
        let signals = cached_signals(placement.module, header, layout.context);
        let Some(signals) = diagnostics.ok_or_report(signals) else { continue };
        // Instructions are always on, so they are never routed to. Their examples teach the
        // router which prompts need nothing more.
        if kind != Kind::Instructions {
            runtime.add_to_index(header, &placement.path, &signals);
        } else if signals.examples.is_none() {
            continue;
        }
        runtime.sources.push(header.span.file.clone());
        if signals.is_offered {
            runtime.add_to_corpus(header, &signals, &project.tree, diagnostics);
        }
    }
    runtime.index.corpus = Digest::of_value(&(runtime.corpus.as_str(), &runtime.index.modules));
    runtime
}

impl Runtime {
    /// `binding` is where the text of the index is said to come from.
    pub fn into_files(self, index_path: &RelPath, binding: &Span) -> [RuntimeFile; 3] {
        let index = RuntimeIndex { depth: index_path.parts().count(), ..self.index };
        let folder = index_path.parent();
        [
            RuntimeFile { path: index_path.clone(), text: Text::derived(to_json(&index), binding) },
            RuntimeFile { path: folder.child(index::CORPUS_FILE), text: self.corpus },
            RuntimeFile { path: folder.child(index::SUMMARY_FILE), text: self.summary },
        ]
    }

    fn add_to_index(&mut self, header: &Header, path: &RelPath, signals: &RoutingSignals) {
        let kind = header.role.kind();
        let module = IndexedModule {
            name: header.name.clone(),
            kind,
            id: header.id.clone(),
            path: path.clone(),
            loads: signals.loads.clone(),
            checklist: signals.checklist.clone(),
            waivers: signals.waivers.clone(),
            is_never_hinted: signals.is_never_hinted,
        };
        let mut line = format!("{kind} {}: {}", module.label(), signals.description);
        if !signals.triggers.is_empty() {
            let shown = signals.triggers.len().min(SUMMARY_TRIGGERS);
            line += &format!(" [{}]", signals.triggers[..shown].join("; "));
        }
        self.summary.push(&Text::derived(line + "\n", &header.span));
        self.index.modules.push(module);
    }

    fn add_to_corpus(
        &mut self,
        header: &Header,
        signals: &RoutingSignals,
        tree: &Tree,
        diagnostics: &mut Diagnostics,
    ) {
        let mut lesson = Lesson {
            name: header.name.clone(),
            kind: header.role.kind(),
            description: signals.description.clone(),
            triggers: signals.triggers.clone(),
            words: signals.first_words.clone(),
            built_in_examples: None,
            examples: Vec::new(),
        };
        let mut example_lines = Text::default();
        if let Some(path) = &signals.examples
            && let Some(file) = diagnostics.ok_or_report(read_examples(path, tree))
        {
            // The hooks have the built-in examples in their own binary, so those are only named.
            lesson.built_in_examples = builtin::find(&file.bytes);
            if lesson.built_in_examples.is_none() {
                example_lines = self.example_lines(file, diagnostics);
            }
        }
        self.corpus.push(&Text::derived(format!("{}\n", json!(lesson)), &header.span));
        self.corpus.push(&example_lines);
    }

    fn example_lines(&mut self, file: ExamplesFile, diagnostics: &mut Diagnostics) -> Text {
        let mut lines = Text::default();
        let decoded = Text::decode(&file.path, file.bytes, diagnostics);
        let Some(text) = diagnostics.ok_or_report(decoded) else { return lines };
        for example in examples::parse(&text, diagnostics) {
            lines.push(&Text::derived(format!("{}\n", json!(example)), &Span::whole(&file.path)));
        }
        self.sources.push(file.path);
        lines
    }
}

/// The index is committed, so each field and each module gets one line, which keeps diffs small.
fn to_json(index: &RuntimeIndex) -> String {
    let json = json!(index);
    let mut fields = Vec::new();
    for (key, value) in json.as_object().into_iter().flatten() {
        match value {
            Json::Null => {}
            Json::Array(modules) if key == "modules" => {
                let lines: Vec<_> = modules.iter().map(|module| format!("    {module}")).collect();
                fields.push(format!("  \"{key}\": [\n{}\n  ]", lines.join(",\n")));
            }
            _ => fields.push(format!("  \"{key}\": {value}")),
        }
    }
    format!("{{\n{}\n}}\n", fields.join(",\n"))
}

fn cached_signals(
    id: ModuleId,
    header: &Header,
    BuildContext { project, cache, catalogue, .. }: BuildContext<'_>,
) -> Result<Arc<RoutingSignals>> {
    let key = Digest::of_value(&(catalogue.scanned(id).digest, &header.span.file, header.role));
    if let Some(known) = cache.signals.get(&key) {
        return Ok(known.clone());
    }
    let signals = Arc::new(signals_of(&*catalogue.borrow(id, project)?));
    catalogue.release(id);
    cache.signals.learn(key, signals.clone());
    Ok(signals)
}

fn signals_of(module: &Module) -> RoutingSignals {
    let options = &module.options;
    let text = |key: &str| module.keys.get(key).and_then(yaml::Node::text);
    let description: Vec<_> = text("description").into_iter().chain(text("when_to_use")).collect();
    let mut words = String::new();
    if module.header.role.kind() == Kind::Skill {
        let texts = module.body.texts().into_iter();
        words = first_words(&texts.map(|text| markdown::prose(text.as_str())).collect::<String>());
    }
    RoutingSignals {
        is_offered: text("disable-model-invocation").and_then(yaml::as_bool) != Some(true),
        is_never_hinted: options.hint == Some(false),
        waivers: options.waivers.clone(),
        description: description.join(" "),
        triggers: options.triggers.clone(),
        first_words: words,
        examples: options
            .examples
            .as_ref()
            .map(|path| ExamplesPath { written: path.value.clone(), span: path.span.clone() }),
        loads: options.loads.iter().map(|name| name.value.clone()).collect(),
        checklist: options.checklist.iter().map(Requirement::of).collect(),
    }
}

fn read_examples(
    ExamplesPath { written, span }: &ExamplesPath,
    tree: &Tree,
) -> Result<ExamplesFile> {
    let Some(path) = span.file.parent().resolve(written) else {
        let error = rules::UNSAFE_PATH.says(format!("`{written}` leads out of the project"));
        return Err(error.at(span).hint("keep the examples beside the module"));
    };
    match tree.find(&path).and_then(|entry| tree.read(&entry, TEXT_BYTES)) {
        Ok(bytes) => Ok(ExamplesFile { path, bytes }),
        Err(error) => Err(Diagnostic::unreadable(&path, error).at(span)),
    }
}
