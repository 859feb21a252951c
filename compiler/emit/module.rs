//! One module, rendered for one place.

use minijinja::Value;
use minijinja::value::Serde;

use super::toml;
use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::files::RelPath;
use crate::passes::{self, Landing, PassContext, encode_link, lower, replace};
use crate::source::binding::{Companion, Format, Index, Output};
use crate::source::module::{Kind, Module, Written};
use crate::source::target::Target;
use crate::text::jinja::Template;
use crate::text::yaml::{self, Node, Pair, Spanned, Value as Yaml};
use crate::text::{Step, Text, squeezed};

/// The keys that restrict what an agent may do.
const GUARDS: [&str; 5] = ["tools", "disallowedTools", "permissionMode", "hooks", "readonly"];
/// The keys that kfc carries in other ways, or that only describe the source.
const CARRIED: [&str; 7] =
    ["name", "description", "title", "paths", "license", "metadata", "version"];

#[derive(Default)]
pub struct Rendered {
    /// The whole file, or this module's part of a combined one.
    pub text: Text,
    /// It has the front matter of a client's own file, and is saved as that was.
    pub is_as_written: bool,
    /// The body alone.
    pub body: Text,
    /// The front matter as it was written.
    pub keys: Vec<Pair>,
    /// Its line in each owner's index, for those that have one.
    pub index_entries: Vec<Option<Text>>,
    /// Small files beside it: the owner's position, the path and the text.
    pub companions: Vec<(usize, RelPath, String)>,
}

/// A client's own file, for that client.
pub fn render_as_written(
    module: &Module,
    written: &Written,
    unit: &mut PassContext<'_>,
) -> Rendered {
    let body = passes::body(module, unit);
    let (text, keys) = (written.around(&body), module.keys.pairs().to_vec());
    Rendered { text, body, keys, is_as_written: true, ..Rendered::default() }
}

/// `owners` are the targets that put the module here, each with its binding's output for it.
/// A scaffold has none, and is its body alone.
pub fn render(
    module: &Module,
    owners: &[(&Target, &Output)],
    unit: &mut PassContext<'_>,
) -> Rendered {
    let mut body = passes::body(module, unit);
    if let Some(written) = &module.written {
        body = replace::run(body, &written.placeholders, "");
    }
    let Some(&(first, output)) = owners.first() else {
        return Rendered { text: body, ..Rendered::default() };
    };
    let prefix = &first.binding.path_prefix;
    let mut body = replace::run(body, &output.replace, &format!("{prefix}{}", unit.path.parent()));
    let variables = variables(module, &body, prefix, unit);
    let context = |body: &Text, names: Vec<(&'static str, Value)>| {
        lower::context(
            &module.keys,
            variables.iter().cloned().chain(names).chain([("body", body.as_str().into())]),
        )
    };
    if let Some(wrapper) = &output.wrapper {
        let wrapped = apply(wrapper, &context(&body, Vec::new()), Some(&body));
        body = unit.diagnostics.ok_or_report(wrapped).map_or(body, Text::trimmed);
    }
    let contexts: Vec<Value> = owners
        .iter()
        .map(|(target, _)| context(&body, lower::names(&module.keys, &target.binding.names)))
        .collect();

    let keys = common_keys(module, owners, &contexts, unit);
    // Front matter that needs no translation keeps its bytes.
    let written = module.written.as_ref().filter(|written| {
        let data = keys.iter().map(|(key, node)| (key.as_str(), node.to_json())).collect();
        output.format == Format::Markdown
            && !output.is_combined()
            && written.has_front_matter(&data)
    });
    let text = match (written, output.format) {
        (Some(written), _) => written.around(&body),
        (_, Format::Toml) => toml::document(&keys, &body),
        (_, Format::Yaml) => yaml::document(&keys),
        (_, Format::Markdown) if output.is_combined() => body.clone(),
        (_, Format::Markdown) => {
            let mut text = yaml::front_matter(&keys, &output.front_matter.bare)
                .marked(&Step::new("lower", "front matter"));
            text.push_paragraph(&body);
            text
        }
    };
    let mut rendered =
        Rendered { text, body, keys, is_as_written: written.is_some(), ..Rendered::default() };
    for (position, ((_, output), context)) in owners.iter().zip(&contexts).enumerate() {
        rendered.index_entries.push(
            output.index.as_ref().and_then(|index| {
                unit.diagnostics.ok_or_report(index_entry(module, index, context))
            }),
        );
        let is_due = |companion: &&Companion| {
            companion.when.evaluate(context).is_ok_and(|due| due.is_true())
        };
        let due = output.companions.iter().filter(is_due);
        rendered.companions.extend(due.map(|companion| {
            (position, unit.path.parent().join(&companion.beside), companion.text.value.clone())
        }));
    }
    rendered
}

/// What a binding's expressions and templates can use, besides the module's own keys.
fn variables(
    module: &Module,
    body: &Text,
    prefix: &str,
    unit: &mut PassContext<'_>,
) -> Vec<(&'static str, Value)> {
    let header = &module.header;
    let mut loads: Vec<Value> = Vec::new();
    for name in &module.options.loads {
        let landing = passes::reference(name, &name.span, unit);
        if let Some(Landing { id, name, title, path: Some(path) }) =
            unit.diagnostics.ok_or_report(landing)
        {
            let link = encode_link(&path.seen_from(&unit.path.parent()));
            loads.push(Serde(serde_json::json!({"id": id, "name": name, "title": title, "path": format!("{prefix}{path}"), "link": link})).into());
        }
    }
    vec![
        ("name", header.name.as_str().into()),
        ("id", header.id.as_deref().into()),
        ("title", header.title.as_str().into()),
        ("kind", header.role.kind().to_string().into()),
        ("summary", summary(module, body).into()),
        ("path", format!("{prefix}{}", unit.path).into()),
        ("loads", loads.into()),
        ("scope", header.place.as_str().into()),
        ("role", header.role.to_string().into()),
    ]
}

/// The description, or else the first line of prose, since most clients drop what has none.
fn summary(module: &Module, body: &Text) -> String {
    const LONGEST: usize = 200;
    if let Some(description) = module.description() {
        return description.value.into();
    }
    let mut lines =
        body.as_str().lines().map(|line| line.trim().trim_start_matches('#').trim_start());
    let first =
        lines.find(|line| line.starts_with(char::is_alphanumeric)).unwrap_or(&module.header.name);
    first.chars().take(LONGEST).collect()
}

/// The front matter on which all the owners agree.
fn common_keys(
    module: &Module,
    owners: &[(&Target, &Output)],
    contexts: &[Value],
    unit: &mut PassContext<'_>,
) -> Vec<Pair> {
    let mut common: Option<Vec<Pair>> = None;
    let mut overrides = Node::new(Yaml::Map(Vec::new()), &module.header.span);
    for (&(target, output), context) in owners.iter().zip(contexts) {
        let Some(lowered) =
            unit.diagnostics.ok_or_report(lower::run(&module.keys, &output.front_matter, context))
        else {
            continue;
        };
        let own = module.platforms.pairs().iter().filter(|(name, _)| target.is_called(name));
        own.for_each(|(_, keys)| overrides.overlay(keys.clone()));
        // A key that the module sets or removes for this platform has been thought about.
        let dropped = lowered.dropped.iter().filter(|key| overrides.get(key).is_none());
        unit.diagnostics.extend(dropped.filter_map(|key| lost_key(key, module, target)));
        let translates_tools = !lowered.dropped.iter().any(|key| key.value == "tools")
            && overrides.get("tools").is_none();
        unit.diagnostics.extend(lost_tools(module, target).filter(|_| translates_tools));
        match &mut common {
            Some(common) => common.retain(|(key, node)| {
                lowered
                    .keys
                    .iter()
                    .any(|(other, value)| other == key && value.to_json() == node.to_json())
            }),
            None => common = Some(lowered.keys),
        }
    }
    let mut keys = Node::new(Yaml::Map(common.unwrap_or_default()), &module.header.span);
    keys.overlay(overrides);
    keys.pairs().iter().filter(|(_, node)| !matches!(node.value, Yaml::Null)).cloned().collect()
}

fn lost_key(key: &Spanned<String>, module: &Module, target: &Target) -> Option<Diagnostic> {
    if CARRIED.contains(&key.as_str()) || module.header.role.kind() == Kind::Wiki {
        return None;
    }
    let (title, kind, name) = (&target.binding.title, module.header.role.kind(), &target.name);
    let (diagnostic, remedy) = if GUARDS.contains(&key.as_str()) {
        (
            rules::LOST_GUARD.says(format!("{title} cannot enforce `{key}` on this {kind} module")),
            format!(
                "leave it out with `kf: {{targets: [\"!{name}\"]}}`, or accept this with `lints: {{lost-guard: allow}}`"
            ),
        )
    } else {
        (
            rules::UNSUPPORTED_KEY
                .says(format!("{title} has no place for `{key}` on this {kind} module")),
            format!(
                "to say that this is fine, add `kf: {{platforms: {{{name}: {{{key}: null}}}}}}`"
            ),
        )
    };
    let diagnostic = diagnostic.hint(match key.as_str() {
        "targets" | "kind" | "order" => {
            format!("kfc's own keys go under `kf`, as in `kf: {{{key}: ...}}`")
        }
        "path" | "glob" => format!("did you mean `{key}s`?"),
        "model" | "tools" | "argument-hint" | "allowed-tools" if kind == Kind::Instructions => {
            "if this is a subagent or a command, move it into an `agents/` or `commands/` folder"
                .into()
        }
        _ => remedy,
    });
    Some(diagnostic.at(&key.span).for_target(name))
}

/// A tool that has no name on the platform is left out, which narrows the agent and never widens it.
fn lost_tools(module: &Module, target: &Target) -> Option<Diagnostic> {
    let tools = module.keys.get("tools")?;
    let lost: Vec<_> = tools
        .items()
        .iter()
        .filter_map(Node::text)
        .filter(|tool| target.binding.names.tool(tool).is_empty())
        .collect();
    (!lost.is_empty()).then(|| {
        let warning = rules::UNSUPPORTED.says(format!(
            "{} has no tool like `{}`, so the agent goes without",
            target.binding.title,
            lost.join("`, `")
        ));
        warning
            .at(&tools.span)
            .because(format!("{} lacks tools", target.name))
            .hint(format!("name its tools under `kf.platforms.{}`", target.name))
            .for_target(&target.name)
    })
}

fn index_entry(module: &Module, index: &Index, context: &Value) -> Result<Text> {
    let line = apply(&Text::derived(index.entry.as_str(), &index.entry.span), context, None)?;
    let span: Span = module
        .description()
        .map_or_else(|| module.header.span.clone(), |description| description.span);
    let line = squeezed(line.as_str()) + "\n";
    Ok(Text::derived(line, &span).marked(&Step::new("lower", "index entry")))
}

fn apply(template: &Text, context: &Value, body: Option<&Text>) -> Result<Text> {
    Template::lenient(template)?.render(context, body, &Step::new("lower", "binding template"))
}
