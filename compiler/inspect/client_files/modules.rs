//! Finds the modules in the clients' folders that are versions of one another.

use std::collections::BTreeMap;

use crate::source::module::{Kind, ParsedModule};

/// Modules with one name, for one folder. Their kinds may differ, since one client's command may be
/// another's skill.
pub type SameName<'a> = Vec<&'a ParsedModule<'a>>;

pub fn group_by_name<'a>(modules: &'a [ParsedModule<'a>]) -> Vec<SameName<'a>> {
    let mut groups: BTreeMap<_, SameName<'_>> = BTreeMap::new();
    for parsed in modules {
        let header = &parsed.module.header;
        // Each client has its own name for its instructions, such as CLAUDE.md or AGENTS.md.
        let name = if header.role.kind() == Kind::Instructions { "" } else { &header.name };
        groups.entry((name, &header.place)).or_default().push(parsed);
    }
    groups.into_values().collect()
}
