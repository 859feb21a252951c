//! What a binding says about where and how the modules of one role are written.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::mapping::Mapping;
use super::placeholders::PlaceholderForms;
use crate::files::RelPath;
use crate::source::kind::Role;
use crate::text::Text;
use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

/// All that is replaced in an output's path.
pub(super) const PLACEHOLDERS: [&str; 4] = ["{name}", "{slug}", "{label}", "{model}"];
/// Those that stand for a module's name.
pub(super) const NAME_PLACEHOLDERS: [&str; 3] = ["{name}", "{slug}", "{label}"];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Output {
    /// Another role, whose keys this one inherits. Use it for a role that the platform lacks.
    #[serde(rename = "like")]
    _like: Option<Role>,
    /// The output path. With `{name}`, `{slug}` (the name without folders) or `{label}` (the slug
    /// without `kf-`), each module gets its own file. Otherwise they are joined into one. `{model}`
    /// is the profile's id.
    pub path: Option<Spanned<RelPath>>,
    /// The folder for a skill's other files. Defaults to the folder of `path`.
    pub files: Option<Spanned<RelPath>>,
    /// For a platform that accepts few files: one file into which the Markdown and YAML files of
    /// all skills are joined.
    pub joined_files: Option<RelPath>,
    /// Leaves this role out without a warning. The value says why.
    pub omit: Option<String>,
    pub format: OutputFormat,
    /// Keep the `kf:detail` blocks, which are otherwise cut.
    pub full: bool,
    /// A template that wraps `{{ body }}`, as a path from the binding's folder.
    pub(super) template: Option<Spanned<RelPath>>,
    pub front_matter: Mapping,
    /// Lists the files in the instructions, for a client that does not load them by itself.
    pub index: Option<OutputIndex>,
    /// The client tells the model each file's name and description, within `listing_budget`.
    pub listed: bool,
    /// What the client expands in the text when it loads the file.
    pub expands: Vec<Expansion>,
    pub limits: Limits,
    /// How the client spells placeholders such as `$ARGUMENTS`. By default, they stay as they are.
    pub placeholders: Option<PlaceholderForms>,
    /// Maps text in the body to its replacement, which takes precedence over `placeholders`.
    /// `{folder}` in a replacement is the output file's folder.
    pub replace: IndexMap<String, String>,
    /// Small files to write beside each output file.
    pub companions: Vec<Companion>,
    /// The content of `template`.
    #[serde(skip)]
    pub wrapper: Option<Text>,
}

impl Output {
    /// Whether its modules are joined into one file.
    pub fn is_combined(&self) -> bool {
        let Some(path) = &self.path else { return false };
        !NAME_PLACEHOLDERS.iter().any(|placeholder| path.as_str().contains(placeholder))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Format")]
pub enum OutputFormat {
    /// YAML front matter, if there are keys, and then the body.
    #[default]
    Markdown,
    /// A TOML file of the keys alone. An expression in `front_matter` can use `body`.
    Toml,
    /// A YAML file of the keys alone. An expression in `front_matter` can use `body`.
    Yaml,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Companion {
    /// Its path, from the output file's folder.
    pub beside: RelPath,
    /// An expression over the module's keys. The file is written only if it is true.
    pub when: Spanned<Expression>,
    /// Its content.
    pub text: Spanned<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields, rename = "Index")]
pub struct OutputIndex {
    /// The text above the list. Roles with the same heading share one list.
    pub heading: Spanned<String>,
    /// A template for one line of the list.
    pub entry: Spanned<String>,
    /// A separate file for the list. By default it is part of the instructions.
    pub file: Option<RelPath>,
    /// The text in the instructions that points to `file`. `{file}` in it is replaced.
    pub pointer: Option<Spanned<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Expansion {
    /// `$0`, `$1` and so on become the arguments.
    NumberedArguments,
    /// A code span after an exclamation mark is run as a command.
    ShellCommands,
}

/// The sizes and names with which the client truncates or ignores a file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Limits {
    /// The most characters in the name.
    pub name: Option<usize>,
    /// The only characters that a name may have, as between brackets in a pattern: `a-z0-9-`.
    pub name_characters: Option<String>,
    /// The most characters in the description.
    pub description: Option<usize>,
    /// The most characters in the whole file.
    pub characters: Option<usize>,
    /// The most bytes in the file together with the files of the same name in the folders above.
    pub total_bytes: Option<usize>,
}

impl Limits {
    /// The first character that the client does not take in a name.
    pub fn refused_character(&self, name: &str) -> Option<char> {
        let allowed: Vec<char> = self.name_characters.as_ref()?.chars().collect();
        name.chars().find(|c| !is_in_class(*c, &allowed))
    }
}

fn is_in_class(c: char, mut class: &[char]) -> bool {
    loop {
        let (range, rest) = match class {
            [first, '-', last, rest @ ..] => (*first..=*last, rest),
            [only, rest @ ..] => (*only..=*only, rest),
            [] => return false,
        };
        if range.contains(&c) {
            return true;
        }
        class = rest;
    }
}
