//! What a binding says about where and how servers, hooks and permissions are written.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value as Json;

use super::mapping::Mapping;
use crate::files::RelPath;
use crate::text::Text;
use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ServerTable {
    /// The settings file. It is TOML if its name ends in `.toml`, and otherwise JSON.
    pub file: RelPath,
    /// The keys that lead to the map of servers.
    pub at: Vec<String>,
    pub server: Mapping,
    /// The client replaces `${NAME}` with an environment variable.
    #[serde(default)]
    pub expands_variables: bool,
    /// If it does so only in some of a server's keys, those keys.
    pub expands_only_in: Option<Vec<String>>,
    /// The variables that the client itself defines and replaces, such as its plugin's folder.
    #[serde(default)]
    pub own_variables: Vec<String>,
    /// Settings that the client needs in order to load any server.
    #[serde(default)]
    pub needs: Vec<Constant>,
    /// The transports that the client has, of `stdio`, `http`, `sse` and `ws`. Defaults to all.
    pub transports: Option<Vec<String>>,
    /// Other files from which the client takes servers. kfc reads them, and never writes them.
    #[serde(default)]
    pub also_in: Vec<SettingAddress>,
    /// Translates one of the client's own servers into Claude Code's keys. By default, the keys
    /// that all clients have in common are kept.
    pub read: Option<Mapping>,
    /// An expression over the keys of one of the client's own servers, and `json`, its whole text.
    /// If it is true, the server is not shared; use it for those that are disabled or restricted.
    pub stays_if: Option<Spanned<Expression>>,
}

impl ServerTable {
    /// Whether the client would take a `${...}` literally in this key of a server.
    pub fn keeps_variable(&self, key: &str, value: &Json) -> bool {
        if self.expands_variables_in(key) {
            return false;
        }
        let text = value.to_string();
        let mut names = text.split("${").skip(1).filter_map(|rest| rest.split('}').next());
        names.any(|name| self.own_variables.iter().all(|own| own != name))
    }

    fn expands_variables_in(&self, key: &str) -> bool {
        match &self.expands_only_in {
            Some(keys) => self.expands_variables && keys.iter().any(|listed| listed == key),
            None => self.expands_variables,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct HookTable {
    /// The settings file. It is TOML if its name ends in `.toml`, and otherwise JSON.
    pub file: RelPath,
    /// The keys that lead to the map of events.
    pub at: Vec<String>,
    /// Maps Claude Code's event names to the platform's. By default, every event keeps its name.
    pub events: Option<IndexMap<String, String>>,
    /// The types of hook that the platform runs. Defaults to all.
    pub types: Option<Vec<String>>,
    #[serde(default)]
    pub shape: HookShape,
    /// Events, by the platform's names, that use the shape `flat` whatever `shape` says.
    #[serde(default)]
    pub flat_events: Vec<String>,
    pub hook: Mapping,
    #[serde(default)]
    pub matchers: MatcherRules,
    /// The client sends Claude Code's payloads, so it runs a portable hook directly.
    #[serde(default)]
    pub claude_payloads: bool,
    /// The client loads hooks only from the top of a repository.
    #[serde(default)]
    pub only_at_git_root: bool,
    /// For a client that also runs another's hooks: a variable that it sets for hooks alone. A hook
    /// in the other's file tests it, and stands aside if this client has a copy of its own.
    pub marker: Option<String>,
    /// An expression over `matcher`: whether this client needs such a copy, because it would match
    /// the hook in the other's file too narrowly.
    pub own_copy_if: Option<Spanned<Expression>>,
    /// Settings that the client needs in order to run any hook.
    #[serde(default)]
    pub needs: Vec<Constant>,
}

/// How the client compares a hook's matcher.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct MatcherRules {
    /// A list of tools matches whole names only. If it does not, kfc adds `^` and `$`.
    pub anchored: bool,
    /// The events, other than those of tools, on which the client heeds a matcher. Each maps Claude
    /// Code's words to the client's, or is empty if any word can occur. By default, such matchers
    /// are passed on unchanged.
    pub values: Option<IndexMap<String, IndexMap<String, String>>>,
    /// On those events the matcher is one plain word, so a hook is registered once for each.
    pub one_value_each: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HookShape {
    /// Each event has a list of `{matcher, hooks: [...]}`.
    #[default]
    Grouped,
    /// Each event has a list with one entry for each hook. The mapping can use `matcher`.
    Flat,
    /// All hooks are in the one list at `at`. The mapping can use `event` and `matcher`.
    Listed,
}

impl HookTable {
    /// The platform's name for one of Claude Code's events. `None` if it has no such event.
    pub fn event_name<'a>(&'a self, event: &'a str) -> Option<&'a str> {
        match &self.events {
            Some(events) => events.get(event).map(String::as_str),
            None => Some(event),
        }
    }

    /// The reverse of [`Self::event_name`]. An event that Claude Code lacks keeps its name.
    pub fn claude_code_event<'a>(&'a self, platform_event: &'a str) -> &'a str {
        match self.events.iter().flatten().find(|(_, own)| *own == platform_event) {
            Some((event, _)) => event,
            None => platform_event,
        }
    }

    pub fn shape_of(&self, platform_event: &str) -> HookShape {
        let is_flat = self.flat_events.iter().any(|event| event == platform_event);
        if is_flat { HookShape::Flat } else { self.shape }
    }

    pub fn runs_type(&self, hook_type: &str) -> bool {
        self.types.as_ref().is_none_or(|types| types.iter().any(|known| known == hook_type))
    }

    /// Whether its events have Claude Code's names, and its entries Claude Code's shape.
    pub fn is_like_claude_code(&self) -> bool {
        self.shape == HookShape::Grouped
            && self.flat_events.is_empty()
            && self.events.iter().flatten().all(|(event, own)| event == own)
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct PermissionTable {
    /// The file that holds the permissions.
    pub file: RelPath,
    /// The keys that lead to the permissions. If there are none, `template` writes the whole file.
    #[serde(default)]
    pub at: Vec<String>,
    /// A template over `rules` and `tools`. It writes a JSON object whose keys go at `at`, or else
    /// the whole file. Without a template, rules keep Claude Code's syntax.
    pub template: Option<Spanned<RelPath>>,
    /// An expression over one rule: whether the template can express it.
    pub supports: Option<Spanned<Expression>>,
    /// For a client in which a tool has a map of patterns, and the last match wins: its decisions,
    /// from the weakest to the strongest. kfc's rules then go after the user's own in such a map.
    #[serde(default)]
    pub last_match_wins: Vec<String>,
    /// Where the client's rules restrict less than Claude Code's.
    #[serde(default)]
    pub gaps: Vec<PermissionGap>,
    /// Settings that the client needs in order to apply any rule.
    #[serde(default)]
    pub needs: Vec<Constant>,
    /// The content of `template`.
    #[serde(skip)]
    pub template_text: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct PermissionGap {
    /// An expression over one `deny` or `ask` rule.
    pub when: Spanned<Expression>,
    /// What gets past such a rule, as it is said in the note.
    pub misses: String,
}

impl PermissionTable {
    /// Whether kfc writes all of `file`, and not only some keys in it.
    pub fn is_whole_file(&self) -> bool {
        self.at.is_empty()
    }
}

/// A setting with a fixed value.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Constant {
    pub file: RelPath,
    /// The keys that lead to the setting.
    pub at: Vec<String>,
    /// The value. If it is a list, its items are added to those that are there.
    pub value: Spanned<Json>,
}

/// Where a setting is found.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields, rename = "Setting")]
pub struct SettingAddress {
    pub file: RelPath,
    /// The keys that lead to the setting.
    pub at: Vec<String>,
}

impl SettingAddress {
    /// The setting's value, given the content of its file.
    pub fn value_in<'a>(&self, content: &'a Json) -> Option<&'a Json> {
        self.at.iter().try_fold(content, |json, key| json.get(key))
    }
}
