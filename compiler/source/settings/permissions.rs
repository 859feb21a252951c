//! Permission rules, and the check that each can match something.

use schemars::JsonSchema;
use serde::Deserialize;

use super::rule::PermissionRule;
use crate::diagnostic::{Diagnostics, rules};
use crate::text::yaml::Spanned;

/// What the agent may do, as rules in Claude Code's syntax, such as `Bash(git push *)`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct Permissions {
    /// What the agent may do without asking.
    pub allow: Vec<Spanned<String>>,
    /// What the agent must ask before doing.
    pub ask: Vec<Spanned<String>>,
    /// What the agent may never do.
    pub deny: Vec<Spanned<String>>,
    /// Folders outside the project in which the agent may work.
    pub additional_directories: Vec<Spanned<String>>,
    /// The permission mode in which a session starts, such as `plan`.
    pub default_mode: Option<Spanned<String>>,
    /// `disable` forbids the mode that skips all permission checks.
    pub disable_bypass_permissions_mode: Option<Spanned<String>>,
}

/// One of the lists in [`Permissions`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PermissionList {
    Allow,
    Ask,
    Deny,
    AdditionalDirectories,
}

impl Permissions {
    pub fn list(&self, list: PermissionList) -> &[Spanned<String>] {
        match list {
            PermissionList::Allow => &self.allow,
            PermissionList::Ask => &self.ask,
            PermissionList::Deny => &self.deny,
            PermissionList::AdditionalDirectories => &self.additional_directories,
        }
    }

    pub fn list_mut(&mut self, list: PermissionList) -> &mut Vec<Spanned<String>> {
        match list {
            PermissionList::Allow => &mut self.allow,
            PermissionList::Ask => &mut self.ask,
            PermissionList::Deny => &mut self.deny,
            PermissionList::AdditionalDirectories => &mut self.additional_directories,
        }
    }
}

impl PermissionList {
    /// The lists of rules go from the weakest to the strongest.
    pub const ALL: [Self; 4] = [Self::Allow, Self::Ask, Self::Deny, Self::AdditionalDirectories];

    /// Its key in a settings file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
            Self::AdditionalDirectories => "additionalDirectories",
        }
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|list| list.key() == key)
    }

    /// Whether its items restrain the agent.
    pub fn is_guard(self) -> bool {
        matches!(self, Self::Ask | Self::Deny)
    }
}

/// Only guards are checked. A grant that matches nothing does no harm.
pub(super) fn check(permissions: &Permissions, diagnostics: &mut Diagnostics) {
    for rule in permissions.deny.iter().chain(&permissions.ask) {
        if PermissionRule::parse(rule).is_none() {
            let error = rules::IDLE_GUARD
                .says(format!("`{rule}` is not a permission rule"))
                .at(&rule.span)
                .hint("write it as in `Bash(rm *)` or `Read(.env)`");
            diagnostics.push(error);
        }
    }
}
