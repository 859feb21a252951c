//! Lists the permissions that kf.yaml and the packs state between them.

use crate::source::settings::{PermissionList, PermissionRule, Settings};
use crate::text::yaml::Spanned;

/// One item of `allow`, `ask`, `deny` or `additionalDirectories`.
pub(super) struct StatedRule<'a> {
    pub list: PermissionList,
    pub text: &'a Spanned<String>,
    /// `None` for a folder, and for text that is no rule.
    pub parsed: Option<PermissionRule<'a>>,
}

impl StatedRule<'_> {
    /// The rule as a message names it.
    pub fn in_words(&self) -> String {
        format!("`{}: {}`", self.list.key(), self.text)
    }
}

/// A permission setting that has one value, and not a list of rules.
pub(super) struct StatedMode<'a> {
    pub key: &'static str,
    pub value: &'a Spanned<String>,
}

/// From the weakest list to the strongest, because in some clients the last match wins.
pub(super) fn stated_rules<'a>(layers: &[&'a Settings]) -> Vec<StatedRule<'a>> {
    let mut stated = Vec::new();
    for list in PermissionList::ALL {
        let holds_rules = list != PermissionList::AdditionalDirectories;
        for text in layers.iter().flat_map(|settings| settings.permissions.list(list)) {
            let parsed = if holds_rules { PermissionRule::parse(text) } else { None };
            stated.push(StatedRule { list, text, parsed });
        }
    }
    stated
}

pub(super) fn stated_modes<'a>(layers: &[&'a Settings]) -> Vec<StatedMode<'a>> {
    let mut stated = Vec::new();
    for Settings { permissions, .. } in layers {
        if let Some(value) = &permissions.default_mode {
            stated.push(StatedMode { key: "defaultMode", value });
        }
        if let Some(value) = &permissions.disable_bypass_permissions_mode {
            stated.push(StatedMode { key: "disableBypassPermissionsMode", value });
        }
    }
    stated
}
