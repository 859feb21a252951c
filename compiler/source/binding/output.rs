//! Where and how the modules of one role land on a platform.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Binding, Mapping};
use crate::diagnostic::{Diagnostics, Result, Span, rules, suggest};
use crate::files::{RelPath, Tree};
use crate::source::module::Role;
use crate::text::Text;
use crate::text::jinja::{Expression, Template};
use crate::text::yaml::{Node, Spanned};

const PLACEHOLDERS: [&str; 4] = ["{name}", "{slug}", "{label}", "{model}"];

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Output {
    /// Another role, whose keys this one starts from: what stands in for a thing that the platform lacks.
    #[serde(rename = "like")]
    _like: Option<Role>,
    /// With `{name}`, or `{slug}` for a name without folders, each module gets a file. Without,
    /// they share one. `{label}` is the slug without `kf-`, and `{model}` the profile's id.
    pub path: Option<Spanned<RelPath>>,
    /// The folder for a skill's other files; the one that `path` is in, if absent.
    pub files: Option<Spanned<RelPath>>,
    /// Where files are few: the one file that takes the Markdown and YAML among all skills' other files.
    pub joined_files: Option<RelPath>,
    /// Why the role is left out on purpose, without a warning.
    pub omit: Option<String>,
    pub format: Format,
    /// Keep `kf:detail` blocks.
    pub full: bool,
    /// A template that wraps `{{ body }}`, by its path from the binding.
    template: Option<Spanned<RelPath>>,
    pub front_matter: Mapping,
    /// How the model learns of a file that the client does not load by itself.
    pub index: Option<Index>,
    /// The client lists its name and description, within `listing_budget`.
    pub listed: bool,
    /// What the client replaces in the text.
    pub expands: Vec<Expansion>,
    pub limits: Limits,
    /// Text to replace in the body, such as a placeholder. `{folder}` is the file's own.
    pub replace: IndexMap<String, String>,
    /// Small files to write beside it.
    pub companions: Vec<Companion>,
    #[serde(skip)]
    pub wrapper: Option<Text>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// YAML front matter, if there are keys, and then the body.
    #[default]
    Markdown,
    /// The keys alone; an expression can use `body`.
    Toml,
    /// As `toml`.
    Yaml,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Companion {
    /// From the file's own folder.
    pub beside: RelPath,
    /// An expression over the module's keys.
    pub when: Spanned<Expression>,
    pub text: Spanned<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Index {
    /// Opens the list. Roles with the same heading share a list.
    pub heading: Spanned<String>,
    /// A template for one line of the list.
    pub entry: Spanned<String>,
    /// A file of its own for the list, which is otherwise part of the instructions.
    pub file: Option<RelPath>,
    /// What the instructions say about that file, which is `{file}`.
    pub pointer: Option<Spanned<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Expansion {
    /// `$0`, `$1` and so on.
    NumberedArguments,
    /// A code span after an exclamation mark, which is run.
    ShellCommands,
}

/// Past these, the client cuts or drops the file.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Limits {
    /// In characters.
    pub name: Option<usize>,
    /// In characters.
    pub description: Option<usize>,
    /// Of the whole file.
    pub characters: Option<usize>,
    /// Of the file together with those of its name in the folders above it.
    pub total_bytes: Option<usize>,
}

impl Output {
    /// Whether its modules are joined into one file.
    pub fn is_combined(&self) -> bool {
        self.path
            .as_ref()
            .is_some_and(|path| PLACEHOLDERS[..3].iter().all(|name| !path.as_str().contains(name)))
    }

    /// Checks what types cannot, and reads the template.
    pub(super) fn complete(
        &mut self,
        tree: &Tree,
        role: Role,
        binding: &Span,
        diagnostics: &mut Diagnostics,
    ) {
        if self.path.as_ref().is_none_or(|path| path.is_root()) && self.omit.is_none() {
            let error = rules::INVALID_VALUE
                .says(format!("the output for `{role}` has no `path`"))
                .at(binding);
            diagnostics
                .push(error.hint("add `path`, or `like` another role, or `omit` it with a reason"));
        }
        for pattern in self.path.iter().chain(&self.files) {
            let rest = PLACEHOLDERS
                .iter()
                .fold(pattern.to_string(), |rest, known| rest.replace(known, ""));
            if rest.contains(['{', '}']) {
                let error = rules::INVALID_VALUE
                    .says(format!("`{pattern}` has an unknown placeholder"))
                    .at(&pattern.span);
                diagnostics.push(error.hint(format!("use {}", PLACEHOLDERS.join(", "))));
            }
        }
        let Some(name) = &self.template else { return };
        let text = Binding::companion(tree, name, diagnostics);
        self.wrapper = diagnostics.ok_or_report(text.and_then(|text| {
            Template::lenient(&text)?;
            Ok(text)
        }));
    }
}

/// Lays each output that says `like` over a copy of the one that it names.
pub(super) fn resolve_likeness(outputs: &mut Node) -> Result<()> {
    let written = outputs.clone();
    for (_, output) in outputs.pairs_mut() {
        let mut seen = Vec::new();
        while let Some(like) = output.remove("like").filter(|like| like.text().is_some()) {
            let name = like.text().unwrap_or_default().to_owned();
            let mut base = written.get(&name).cloned().ok_or_else(|| {
                let error = rules::UNKNOWN_NAME
                    .says(format!("this binding has no output `{name}`"))
                    .at(&like.span);
                error.hint(suggest(&name, written.pairs().iter().map(|(role, _)| role)))
            })?;
            if seen.contains(&name) {
                let error = rules::CYCLE
                    .says(format!("these are like each other: {} → {name}", seen.join(" → ")));
                return Err(error.at(&like.span).hint("give one of them a `path` instead"));
            }
            seen.push(name);
            base.overlay(std::mem::take(output));
            *output = base;
        }
    }
    Ok(())
}
