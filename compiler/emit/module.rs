//! Renders one module for one output path.

use minijinja::Value;
use minijinja::value::Serde;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use super::front_matter::TargetOutput;
use super::front_matter::common_keys;
use super::toml;
use crate::diagnostic::{Diagnostics, Result};
use crate::files::RelPath;
use crate::passes::{
    self, PassContext, ReferencedModule, encode_link, imports, lower, placeholders, replace,
};
use crate::source::binding::{Output, OutputFormat, OutputIndex};
use crate::source::module::{Header, Module, Role, Written};
use crate::source::target::Target;
use crate::text::jinja::Template;
use crate::text::yaml::{self, Node, Pair};
use crate::text::{Step, Text, squeezed};

#[derive(Default)]
pub struct RenderedModule {
    /// The whole file, or this module's part of a combined one.
    pub text: Text,
    /// It kept the front matter of a client's own file, so it keeps that file's encoding too.
    pub is_as_written: bool,
    /// The text without its front matter.
    pub body: Text,
    /// The front matter that was emitted.
    pub keys: Vec<Pair>,
    /// For each owner in turn, the module's line in that owner's index, if there is one.
    pub index_entries: Vec<Option<Text>>,
    pub companions: Vec<CompanionFile>,
}

/// A small file that a binding asks for beside a module's own.
#[derive(Clone, Serialize, Deserialize)]
pub struct CompanionFile {
    /// The position, among the module's owners, of the one that asks for it.
    pub owner: usize,
    pub path: RelPath,
    pub text: String,
}

/// Renders a client's own file for that client, which needs no translation.
pub fn render_for_own_client(
    module: &Module,
    written: &Written,
    pass: &mut PassContext<'_>,
) -> RenderedModule {
    let body = passes::body(module, pass);
    imports::report(&body, module, pass);
    RenderedModule {
        text: written.around(&body),
        is_as_written: true,
        body,
        keys: module.keys.pairs().to_vec(),
        ..RenderedModule::default()
    }
}

/// Renders a module for all the targets that share its output file. The first of these `owners`
/// decides the format. A scaffold has no owner, and is its body alone.
pub fn render_for_targets(
    module: &Module,
    owners: &[TargetOutput<'_>],
    pass: &mut PassContext<'_>,
) -> RenderedModule {
    let mut body = passes::body(module, pass);
    if let Some(written) = &module.written {
        body = replace::run(body, &written.replacements, "");
    }
    let Some(&TargetOutput { target, output }) = owners.first() else {
        return RenderedModule { text: body, ..RenderedModule::default() };
    };

    body = translate_body(body, module, TargetOutput { target, output }, pass);
    let variables = BindingVariables::of(module, &body, &target.binding.path_prefix, pass);
    if let Some(wrapper) = &output.wrapper {
        let wrapped = expand(wrapper, &variables.context(&body, None), Some(&body));
        if let Some(wrapped) = pass.diagnostics.ok_or_report(wrapped) {
            body = wrapped.trimmed();
        }
    }

    // Each platform has its own names for tools and models, and so its own context.
    let contexts: Vec<Value> =
        owners.iter().map(|owner| variables.context(&body, Some(owner.target))).collect();
    let keys = common_keys(module, owners, &contexts, &mut pass.diagnostics);
    let reusable = reusable_front_matter(module, output, &keys);
    let text = match reusable {
        Some(written) => written.around(&body),
        None => in_format(output, &keys, &body),
    };

    RenderedModule {
        text,
        is_as_written: reusable.is_some(),
        body,
        keys,
        index_entries: index_entries(module, owners, &contexts, &mut pass.diagnostics),
        companions: companions(owners, &contexts, &pass.path.parent()),
    }
}

/// Runs the passes that depend on the binding.
fn translate_body(
    body: Text,
    module: &Module,
    TargetOutput { target, output }: TargetOutput<'_>,
    pass: &mut PassContext<'_>,
) -> Text {
    let body = imports::run(body, module, pass);

    // These two passes search the same text, so that neither changes what the other has written.
    let folder = format!("{}{}", target.binding.path_prefix, pass.path.parent());
    let mut splices = placeholders::splices(&body, module, target, output, &folder, pass);
    splices.extend(replace::splices(body.as_str(), &output.replace, &folder));
    let body = body.spliced(splices, "replace");

    if output.is_combined() && !target.binding.nests_instructions() {
        return with_scope_stated(body, module);
    }
    body
}

/// In a file for the whole project, a subfolder's instructions must say which folder they are for.
fn with_scope_stated(body: Text, module: &Module) -> Text {
    let Header { place, role, span, .. } = &module.header;
    if *role != Role::Instructions || place.is_root() || body.is_empty() {
        return body;
    }
    let mut text = Text::derived(format!("## For the files in `{place}/`\n"), span);
    text.push_paragraph(&body);
    text
}

/// What a binding's expressions and templates can use.
struct BindingVariables<'a> {
    /// The module's own front matter.
    keys: &'a Node,
    /// What kfc knows of the module besides.
    facts: Vec<(&'static str, Value)>,
}

impl<'a> BindingVariables<'a> {
    fn of(module: &'a Module, body: &Text, prefix: &str, pass: &mut PassContext<'_>) -> Self {
        let header = &module.header;
        let facts = vec![
            ("name", header.name.as_str().into()),
            ("id", header.id.as_deref().into()),
            ("title", header.title.as_str().into()),
            ("kind", header.role.kind().to_string().into()),
            ("summary", summary(module, body).into()),
            ("path", format!("{prefix}{}", pass.path).into()),
            ("loads", loaded_modules(module, prefix, pass).into()),
            ("scope", header.place.as_str().into()),
            ("role", header.role.to_string().into()),
        ];
        Self { keys: &module.keys, facts }
    }

    /// With a `target`, tools and models have the names that its platform gives them.
    fn context(&self, body: &Text, target: Option<&Target>) -> Value {
        let mut variables = self.facts.clone();
        if let Some(target) = target {
            variables.extend(lower::names(self.keys, &target.binding.names));
        }
        variables.push(("body", body.as_str().into()));
        lower::context(self.keys, variables)
    }
}

/// The description, or else the first line of prose, since most clients drop what has none.
fn summary(module: &Module, body: &Text) -> String {
    const MAX_CHARACTERS: usize = 200;
    if let Some(description) = module.description() {
        return description.value.into();
    }
    let first_line = body
        .as_str()
        .lines()
        .map(|line| line.trim().trim_start_matches('#').trim_start())
        .find(|line| line.starts_with(char::is_alphanumeric));
    first_line.unwrap_or(&module.header.name).chars().take(MAX_CHARACTERS).collect()
}

/// The modules under `kf.loads` that have a file of their own in the output.
fn loaded_modules(module: &Module, prefix: &str, pass: &mut PassContext<'_>) -> Vec<Value> {
    let mut loaded = Vec::new();
    for reference in &module.options.loads {
        let landing = passes::reference(reference, &reference.span, pass);
        let Some(ReferencedModule { id, name, title, path: Some(path) }) =
            pass.diagnostics.ok_or_report(landing)
        else {
            continue;
        };
        let description = json!({
            "id": id,
            "name": name,
            "title": title,
            "path": format!("{prefix}{path}"),
            "link": encode_link(&path.seen_from(&pass.path.parent())),
        });
        loaded.push(Serde(description).into());
    }
    loaded
}

/// A client's own front matter keeps its bytes if translation would not change its meaning.
fn reusable_front_matter<'a>(
    module: &'a Module,
    output: &Output,
    keys: &[Pair],
) -> Option<&'a Written> {
    let written = module.written.as_ref()?;
    if output.format != OutputFormat::Markdown || output.is_combined() {
        return None;
    }
    let translated = keys.iter().map(|(key, node)| (key.as_str(), node.to_json())).collect();
    written.has_front_matter(&translated).then_some(written)
}

fn in_format(output: &Output, keys: &[Pair], body: &Text) -> Text {
    match output.format {
        OutputFormat::Toml => toml::document(keys, body),
        OutputFormat::Yaml => yaml::document(keys),
        OutputFormat::Markdown if output.is_combined() => body.clone(),
        OutputFormat::Markdown => {
            let front_matter = yaml::front_matter(keys, &output.front_matter.bare);
            let mut text = front_matter.marked(&Step::new("lower", "front matter"));
            text.push_paragraph(body);
            text
        }
    }
}

fn index_entries(
    module: &Module,
    owners: &[TargetOutput<'_>],
    contexts: &[Value],
    diagnostics: &mut Diagnostics,
) -> Vec<Option<Text>> {
    let mut entries = Vec::new();
    for (owner, context) in owners.iter().zip(contexts) {
        entries.push(match &owner.output.index {
            Some(index) => diagnostics.ok_or_report(index_entry(module, index, context)),
            None => None,
        });
    }
    entries
}

/// The module's line in an index. It is traced to the description, which is most of its text.
fn index_entry(module: &Module, index: &OutputIndex, context: &Value) -> Result<Text> {
    let template = Text::derived(index.entry.as_str(), &index.entry.span);
    let line = squeezed(expand(&template, context, None)?.as_str()) + "\n";
    let span = match module.description() {
        Some(description) => description.span,
        None => module.header.span.clone(),
    };
    Ok(Text::derived(line, &span).marked(&Step::new("lower", "index entry")))
}

fn companions(
    owners: &[TargetOutput<'_>],
    contexts: &[Value],
    folder: &RelPath,
) -> Vec<CompanionFile> {
    let mut files = Vec::new();
    for (position, (owner, context)) in owners.iter().zip(contexts).enumerate() {
        for companion in &owner.output.companions {
            // A condition that cannot be evaluated for this module's keys does not hold.
            if companion.when.evaluate(context).is_ok_and(|answer| answer.is_true()) {
                files.push(CompanionFile {
                    owner: position,
                    path: folder.join(&companion.beside),
                    text: companion.text.value.clone(),
                });
            }
        }
    }
    files
}

fn expand(template: &Text, context: &Value, body: Option<&Text>) -> Result<Text> {
    Template::lenient(template)?.render(
        context,
        body,
        &Step::of_binding("lower", "binding template"),
    )
}
