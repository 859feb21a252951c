//! Reads kf.yaml.

use std::collections::BTreeMap;
use std::mem;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::api::ApiOptions;
use super::kind::Kind;
use super::runtime::RuntimeOptions;
use super::settings::{Hooks, Keys, Permissions, Servers, Settings};
use super::verify;
use crate::diagnostic::{Diagnostics, Level, Result, rules};
use crate::files::{RelPath, Tree};
use crate::text::Text;
use crate::text::front_matter::split_list;
use crate::text::yaml::{self, Node, Short, Spanned, Value};

pub const FILE: &str = "kf.yaml";
/// One person's additions to kf.yaml, which are not committed.
pub const LOCAL_FILE: &str = "kf.local.yaml";

pub type Flags = IndexMap<String, Flag>;
pub type Lints = IndexMap<Spanned<String>, LintLevel>;

/// A kfc project: `kf.yaml`.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Config {
    /// The version of this file's format. Defaults to 1.
    #[serde(rename = "format", default)]
    _format: Option<u32>,
    /// The versions of kfc that can build this project, as a semver requirement.
    #[serde(rename = "requires")]
    _requires: Option<String>,
    /// The project's name, which templates can use as `project.name`.
    pub name: Option<String>,
    /// The project's version, which templates can use as `project.version`.
    pub version: Option<String>,
    /// The project's description, which templates can use as `project.description`.
    pub description: Option<String>,
    /// The folder that holds `modules/`, `wiki/`, `model-profiles/` and the other sources. Defaults
    /// to the folder of kf.yaml.
    #[serde(default)]
    pub root: Spanned<RelPath>,
    /// Clients' own files and folders, such as CLAUDE.md, to use as sources without moving them.
    /// `!` excludes a path.
    #[serde(default)]
    pub sources: Vec<Spanned<String>>,
    /// Where two clients need identical files, write a symbolic link instead of a second copy.
    #[serde(default)]
    pub links: bool,
    /// Keep the output out of git, by listing it in a marked block of `.gitignore`.
    #[serde(default)]
    pub gitignore: bool,
    /// The packs to compile along with the project's own modules.
    #[serde(default)]
    pub packs: Vec<Spanned<Short<PackRef>>>,
    /// The model profile to compile for. Defaults to `generic`.
    pub model: Option<Spanned<String>>,
    /// The output folder. `{target}` and `{model}` in it are replaced. Defaults to the platform's.
    pub output: Option<Spanned<String>>,
    /// What to build: a list of platforms, or a map from each target's name to its options.
    pub targets: IndexMap<Spanned<String>, TargetConfig>,
    /// Values that `kf:if` can test and `--set` can change.
    #[serde(default)]
    pub flags: Flags,
    /// Values that templates can print.
    #[serde(default)]
    pub vars: Keys,
    /// For each kind of module, the most tokens that one file can have.
    #[serde(default)]
    pub budgets: BTreeMap<Kind, Spanned<usize>>,
    /// Changes the level of rules, by name. `kfc list rules` shows them.
    #[serde(default)]
    pub lints: Lints,
    #[serde(default)]
    pub golden: Golden,
    /// Add a hook that suggests the skill that fits each prompt. On by default if there are modes.
    pub route: Option<bool>,
    #[serde(default)]
    pub runtime: RuntimeOptions,
    #[serde(default)]
    pub verify: verify::VerifyOptions,
    #[serde(default)]
    pub api: ApiOptions,
    /// MCP servers, by name.
    #[serde(default)]
    pub mcp: Servers,
    /// Hooks, by Claude Code's name for their event.
    #[serde(default)]
    pub hooks: Hooks,
    #[serde(default)]
    pub permissions: Permissions,
}

/// The options of one target. They override the project's.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct TargetConfig {
    /// The platform to build for. Defaults to the target's own name.
    pub platform: Option<Spanned<String>>,
    /// The output folder. `{target}` and `{model}` in it are replaced.
    pub output: Option<Spanned<String>>,
    /// The model profile to compile for.
    pub model: Option<Spanned<String>>,
    /// The packs to use instead of the project's.
    pub packs: Option<Vec<Spanned<Short<PackRef>>>>,
    /// The modules to emit, by name, id or glob. `!` excludes. Defaults to all.
    pub modules: Vec<Spanned<String>>,
    /// Flags that have other values for this target.
    pub flags: Flags,
    /// Rules that have other levels for this target.
    pub lints: Lints,
}

/// A pack, given by its name, its folder or a git repository.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct PackRef {
    /// The name of a built-in pack, or of one under `modules/`.
    pub name: Option<String>,
    /// The pack's folder: from the folder of kf.yaml or, with `git`, from the top of that
    /// repository.
    pub path: Option<String>,
    /// The URL of a repository, which `kfc fetch` downloads.
    pub git: Option<String>,
    /// The tag, branch or commit to fetch.
    pub rev: Option<String>,
    /// The folders of the skills to take, from the pack's folder, which then needs no pack.yaml.
    /// They are plain text: they have no directives, and no `kf` key.
    pub skills: Vec<RelPath>,
}

/// The output that `kfc bless` saves as approved, and that `kfc diff --golden` compares with.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Golden {
    /// The targets to save. `"*"` stands for every platform. Defaults to the project's targets.
    pub targets: Vec<Spanned<String>>,
    /// The modules to save, by name, id or glob. `!` excludes. Defaults to all.
    pub modules: Vec<Spanned<String>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LintLevel {
    Allow,
    Note,
    Warn,
    Deny,
}

impl From<LintLevel> for Level {
    fn from(level: LintLevel) -> Self {
        match level {
            LintLevel::Allow => Self::Allow,
            LintLevel::Note => Self::Note,
            LintLevel::Warn => Self::Warn,
            LintLevel::Deny => Self::Deny,
        }
    }
}

/// A boolean or any other value. `yes`, `no`, `on` and `off` count as booleans.
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Flag(pub serde_json::Value);

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        match value.as_str().and_then(yaml::as_bool) {
            Some(flag) => Ok(Self(flag.into())),
            None => Ok(Self(value)),
        }
    }
}

impl Config {
    /// Reads kf.yaml, or the text `given` in its place.
    pub fn load(tree: &Tree, given: Option<&str>, diagnostics: &mut Diagnostics) -> Option<Self> {
        Self::from_node(read_file(tree, given, diagnostics)?, diagnostics)
    }

    /// Reads kf.yaml with kf.local.yaml added to it.
    pub fn load_personal(tree: &Tree, diagnostics: &mut Diagnostics) -> Option<Self> {
        let mut file = read_file(tree, None, diagnostics)?;
        let local_path = RelPath::fixed(LOCAL_FILE);
        if tree.exists(&local_path) {
            let mut local = yaml::read(tree, &local_path, diagnostics)?;
            normalise(&mut local);
            add_personal(&mut file, local);
        }
        Self::from_node(file, diagnostics)
    }

    fn from_node(file: Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let targets_span = file.get("targets").unwrap_or(&file).span.clone();
        let config: Self = yaml::typed(&file, diagnostics)?;
        // After an error, the targets may be missing only because the faulty ones were dropped.
        if config.targets.is_empty() && !diagnostics.has_errors() {
            let error = rules::INVALID_VALUE.says("there are no targets").at(&targets_span);
            diagnostics.push(error.hint("write `targets: [claude-code]`"));
        }
        Some(config)
    }

    /// Moves the servers, hooks and permissions out, into the form that packs have them in too.
    pub fn take_settings(&mut self) -> Settings {
        Settings {
            mcp: mem::take(&mut self.mcp),
            hooks: mem::take(&mut self.hooks),
            permissions: mem::take(&mut self.permissions),
            runtime: self.runtime,
        }
    }
}

/// Whether there is a kf.yaml that is meant for kfc. The original KnowledgeForge has a file of that
/// name too, with `variants` and no `targets`.
pub fn is_kfcs(tree: &Tree) -> bool {
    let path = RelPath::fixed(FILE);
    // A file that does not parse counts as kfc's, so that loading it reports the fault.
    match yaml::read(tree, &path, &mut Diagnostics::default()) {
        Some(file) if file.get("variants").is_some() && file.get("targets").is_none() => false,
        _ => tree.exists(&path),
    }
}

fn read_file(tree: &Tree, given: Option<&str>, diagnostics: &mut Diagnostics) -> Option<Node> {
    let path = RelPath::fixed(FILE);
    let mut file = match given {
        Some(text) => diagnostics.ok_or_report(yaml::parse(&Text::of_file(&path, text.into())))?,
        None => yaml::read(tree, &path, diagnostics)?,
    };
    // This comes first, since a file for another version may have keys that this one would reject.
    if let Some(requires) = file.get("requires") {
        diagnostics.ok_or_report(check_version(requires))?;
    }
    normalise(&mut file);
    Some(file)
}

fn check_version(requires: &Node) -> Result<()> {
    const THIS: &str = env!("CARGO_PKG_VERSION");
    let wanted = requires.text().unwrap_or_default();
    let requirement = semver::VersionReq::parse(wanted).map_err(|error| {
        rules::INVALID_VALUE
            .says(format!("`requires` is not a version requirement: {error}"))
            .at(&requires.span)
            .hint(format!("write `requires: \"{THIS}\"`"))
    })?;
    if semver::Version::parse(THIS).is_ok_and(|this| requirement.matches(&this)) {
        return Ok(());
    }
    Err(rules::VERSION
        .says(format!("this project requires kfc {wanted}, and this is {THIS}"))
        .at(&requires.span)
        .hint("install that version, or change `requires`"))
}

/// Rewrites the short forms that people may use into the one that the types describe.
fn normalise(file: &mut Node) {
    Settings::normalise(file);
    if let Some(targets) = file.get_mut("targets") {
        normalise_targets(targets);
    }
}

/// Turns `[a, {b: options}]` and `a, b` into a map from names to options.
fn normalise_targets(targets: &mut Node) {
    let mut pairs = Vec::new();
    for item in targets.items() {
        let Some(names) = item.text() else {
            pairs.extend_from_slice(item.pairs());
            continue;
        };
        for name in split_list(names) {
            pairs.push((Spanned::new(name.into(), &item.span), Node::new(Value::Null, &item.span)));
        }
    }
    targets.value = Value::Map(pairs);
}

/// Merges maps and appends to lists, so that a person's hook does not replace the team's.
fn add_personal(team: &mut Node, personal: Node) {
    match (&mut team.value, personal.value) {
        (_, Value::Null) => {}
        (Value::List(items), Value::List(more)) => items.extend(more),
        (Value::Map(pairs), Value::Map(more)) => {
            for (key, node) in more {
                match pairs.iter_mut().find(|(name, _)| *name == key) {
                    Some((_, old)) => add_personal(old, node),
                    None => pairs.push((key, node)),
                }
            }
        }
        (_, value) => *team = Node { value, span: personal.span },
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::diagnostic::Span;

    fn node(json: Json) -> Node {
        Node::from_json(json, &Span::default())
    }

    #[test]
    fn a_list_of_targets_becomes_a_map() {
        let mut targets = node(json!(["a, b", {"c": {"output": "out"}}]));
        normalise_targets(&mut targets);
        assert_eq!(targets.to_json(), json!({"a": null, "b": null, "c": {"output": "out"}}));
    }

    #[test]
    fn a_personal_file_adds_to_lists_and_replaces_single_values() {
        let mut team = node(json!({"model": "a", "links": true, "permissions": {"deny": ["X"]}}));
        let personal = node(json!({"model": "b", "links": null, "permissions": {"deny": ["Y"]}}));
        add_personal(&mut team, personal);
        let expected = json!({"model": "b", "links": true, "permissions": {"deny": ["X", "Y"]}});
        assert_eq!(team.to_json(), expected);
    }
}
