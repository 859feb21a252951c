//! Where and how the modules of one role land on a platform.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Mapping;
use crate::files::RelPath;
use crate::source::kind::Role;
use crate::text::Text;
use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

pub(super) const PLACEHOLDERS: [&str; 4] = ["{name}", "{slug}", "{label}", "{model}"];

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
    pub(super) template: Option<Spanned<RelPath>>,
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
}
