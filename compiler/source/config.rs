//! kf.yaml.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::diagnostic::{Diagnostics, Level, Result, rules};
use crate::files::{RelPath, Tree};
use crate::source::kind::Kind;
use crate::source::settings::{Hooks, Keys, Permissions, Servers, Settings};
use crate::source::{api, runtime, verify};
use crate::text::Text;
use crate::text::front_matter::split_list;
use crate::text::yaml::{self, Node, Short, Spanned, Value};

pub const FILE: &str = "kf.yaml";
/// One person's additions to it.
pub const LOCAL_FILE: &str = "kf.local.yaml";

pub type Flags = IndexMap<String, Flag>;
pub type Lints = IndexMap<Spanned<String>, LintLevel>;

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

/// A kfc project.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Config {
    /// The version of the source format; 1 if absent.
    #[serde(rename = "format", default)]
    _format: Option<u32>,
    /// The versions of kfc that may build this, as a semver requirement.
    #[serde(rename = "requires")]
    _requires: Option<String>,
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// The folder that holds `modules/`, `wiki/`, `model-profiles/` and the rest.
    #[serde(default)]
    pub root: Spanned<RelPath>,
    /// Clients' own files and folders, which are read where they are. `!` leaves a path out.
    #[serde(default)]
    pub sources: Vec<Spanned<String>>,
    /// Where two clients need the same bytes, write a link and not a copy.
    #[serde(default)]
    pub links: bool,
    /// Keep the output out of git, in one marked block of `.gitignore`.
    #[serde(default)]
    pub gitignore: bool,
    #[serde(default)]
    pub packs: Vec<Spanned<Short<PackRef>>>,
    /// A model profile; `generic` if absent.
    pub model: Option<Spanned<String>>,
    /// The output folder, in which `{target}` and `{model}` are replaced. The binding's if absent.
    pub output: Option<Spanned<String>>,
    /// A list of platforms, or a map from a name to its options.
    pub targets: IndexMap<Spanned<String>, TargetConfig>,
    /// What `kf:if` can test, and `--set` can change.
    #[serde(default)]
    pub flags: Flags,
    /// What templates can print.
    #[serde(default)]
    pub vars: Keys,
    /// The most tokens that one file of each kind may have.
    #[serde(default)]
    pub budgets: BTreeMap<Kind, Spanned<usize>>,
    #[serde(default)]
    pub lints: Lints,
    #[serde(default)]
    pub golden: Golden,
    /// Hint at the skill that fits each prompt. On if there are modes.
    pub route: Option<bool>,
    #[serde(default)]
    pub runtime: runtime::Options,
    #[serde(default)]
    pub verify: verify::Options,
    #[serde(default)]
    pub api: api::Options,
    #[serde(default)]
    pub mcp: Servers,
    #[serde(default)]
    pub hooks: Hooks,
    #[serde(default)]
    pub permissions: Permissions,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct TargetConfig {
    /// A binding; the target's own name if absent.
    pub platform: Option<Spanned<String>>,
    pub output: Option<Spanned<String>>,
    pub model: Option<Spanned<String>>,
    /// Instead of the project's packs.
    pub packs: Option<Vec<Spanned<Short<PackRef>>>>,
    /// The modules to emit, by name, id or glob; `!` leaves out. All if absent.
    pub modules: Vec<Spanned<String>>,
    pub flags: Flags,
    pub lints: Lints,
}

/// A pack, by name, by folder or from git.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct PackRef {
    pub name: Option<String>,
    /// From the folder of kf.yaml, or with `git`, from the top of that repository.
    pub path: Option<String>,
    /// A URL, which `kfc fetch` fetches.
    pub git: Option<String>,
    /// A tag, branch or commit.
    pub rev: Option<String>,
}

/// What `kfc bless` approves and `kfc diff --golden` compares.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Golden {
    /// The configured targets if absent; `"*"` stands for every binding.
    pub targets: Vec<Spanned<String>>,
    /// As a target's `modules`.
    pub modules: Vec<Spanned<String>>,
}

/// A switch, or any other value. `yes`, `no`, `on` and `off` are booleans here.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Flag(pub serde_json::Value);

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        Ok(Self(value.as_str().and_then(yaml::as_bool).map_or(value, Into::into)))
    }
}

impl Config {
    /// Reads kf.yaml, or `given` in its place.
    pub fn load(tree: &Tree, given: Option<&str>, diagnostics: &mut Diagnostics) -> Option<Self> {
        Self::from_node(Self::read(tree, given, diagnostics)?, diagnostics)
    }

    /// Reads kf.yaml with kf.local.yaml laid over it.
    pub fn load_personal(tree: &Tree, diagnostics: &mut Diagnostics) -> Option<Self> {
        let (mut file, path) = (Self::read(tree, None, diagnostics)?, RelPath::fixed(LOCAL_FILE));
        if tree.exists(&path) {
            let mut local = yaml::read(tree, &path, diagnostics)?;
            normalise(&mut local);
            add_to(&mut file, local);
        }
        Self::from_node(file, diagnostics)
    }

    fn read(tree: &Tree, given: Option<&str>, diagnostics: &mut Diagnostics) -> Option<Node> {
        let path = RelPath::fixed(FILE);
        let mut file = match given {
            Some(text) => {
                diagnostics.ok_or_report(yaml::parse(&Text::of_file(&path, text.into())))?
            }
            None => yaml::read(tree, &path, diagnostics)?,
        };
        // Another version's file may have keys that this one would only complain about.
        diagnostics.ok_or_report(file.get("requires").map_or(Ok(()), check_version))?;
        normalise(&mut file);
        Some(file)
    }

    fn from_node(file: Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let span = file.get("targets").unwrap_or(&file).span.clone();
        let config: Self = yaml::typed(file, diagnostics)?;
        if config.targets.is_empty() && !diagnostics.has_errors() {
            diagnostics.push(
                rules::INVALID_VALUE
                    .says("there are no targets")
                    .at(&span)
                    .hint("write `targets: [claude-code]`"),
            );
        }
        Some(config)
    }

    pub fn take_settings(&mut self) -> Settings {
        use std::mem::take;
        Settings {
            mcp: take(&mut self.mcp),
            hooks: take(&mut self.hooks),
            permissions: take(&mut self.permissions),
            runtime: self.runtime,
        }
    }
}

/// Whether there is a kf.yaml that is meant for kfc. The original KnowledgeForge has one of its own.
pub fn is_kfcs(tree: &Tree) -> bool {
    let path = RelPath::fixed(FILE);
    let file = yaml::read(tree, &path, &mut Diagnostics::default());
    let is_originals = |file: Node| file.get("variants").is_some() && file.get("targets").is_none();
    tree.exists(&path) && !file.is_some_and(is_originals)
}

fn normalise(file: &mut Node) {
    Settings::normalise(file);
    if let Some(targets) = file.get_mut("targets") {
        targets_as_map(targets);
    }
}

/// Maps merge and lists grow, so that a person's hook does not take the place of the team's.
fn add_to(team: &mut Node, personal: Node) {
    match (&mut team.value, personal.value) {
        (_, Value::Null) => {}
        (Value::List(items), Value::List(more)) => items.extend(more),
        (Value::Map(pairs), Value::Map(more)) => {
            for (key, node) in more {
                match pairs.iter_mut().find(|(name, _)| *name == key) {
                    Some((_, old)) => add_to(old, node),
                    None => pairs.push((key, node)),
                }
            }
        }
        (_, value) => *team = Node { value, span: personal.span },
    }
}

fn check_version(requires: &Node) -> Result<()> {
    let (wanted, this) = (requires.text().unwrap_or_default(), env!("CARGO_PKG_VERSION"));
    let requirement = semver::VersionReq::parse(wanted).map_err(|error| {
        let error =
            rules::INVALID_VALUE.says(format!("`requires` is not a version requirement: {error}"));
        error.at(&requires.span).hint(format!("write `requires: \"{this}\"`"))
    })?;
    if semver::Version::parse(this).is_ok_and(|this| requirement.matches(&this)) {
        return Ok(());
    }
    let error =
        rules::VERSION.says(format!("this project requires kfc {wanted}, and this is {this}"));
    Err(error.at(&requires.span).hint("install that version, or change `requires`"))
}

/// Turns `[a, {b: options}]` and `a, b` into a map from names to options.
fn targets_as_map(targets: &mut Node) {
    let mut pairs = Vec::new();
    for item in targets.items() {
        pairs.extend_from_slice(item.pairs());
        let names = item.text().map(split_list).unwrap_or_default().into_iter();
        pairs.extend(names.map(|name| {
            (Spanned::new(name.into(), &item.span), Node::new(Value::Null, &item.span))
        }));
    }
    targets.value = Value::Map(pairs);
}
