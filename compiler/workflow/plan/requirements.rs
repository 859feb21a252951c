//! What a PRD or a specification asks for.

use std::collections::BTreeSet;

use super::outline::{self, ItemId, OutlineLine};
use crate::files::RelPath;
use crate::text::Text;
use crate::text::yaml::Spanned;

const MANUAL_TAGS: [&str; 4] = ["manual-check", "manual_check", "[manual check]", "(manual check)"];

pub struct Requirements {
    pub path: RelPath,
    /// Each as the first heading or line that starts with its id states it.
    defined: Vec<DefinedRequirement>,
    pub definition_of_done: Vec<String>,
}

pub struct DefinedRequirement {
    pub id: Spanned<ItemId>,
    pub text: String,
    /// Only a person can check it.
    pub is_manual: bool,
}

impl Requirements {
    pub fn parse(path: &RelPath, text: &Text) -> Self {
        let mut defined = Vec::new();
        let mut definition_of_done = Vec::new();
        for section in outline::sections(text) {
            // That section's items may start with an id, but only refer to it.
            if section.is_called("Definition of Done") {
                let items = section.prose().filter(|line| line.is_item());
                definition_of_done
                    .extend(items.map(|item| item.text.trim_start_matches("[ ] ").into()));
            } else {
                defined.extend(DefinedRequirement::parse(&section.heading));
                defined.extend(section.prose().filter_map(DefinedRequirement::parse));
            }
        }

        let mut seen = BTreeSet::new();
        defined.retain(|requirement| seen.insert(requirement.id.value.clone()));
        Self { path: path.clone(), defined, definition_of_done }
    }

    pub fn defines(&self, id: &ItemId) -> bool {
        self.defined.iter().any(|requirement| requirement.id.value == *id)
    }

    /// The acceptance criteria.
    pub fn criteria(&self) -> impl Iterator<Item = &DefinedRequirement> {
        self.defined.iter().filter(|requirement| requirement.id.is_criterion())
    }
}

impl DefinedRequirement {
    fn parse(line: &OutlineLine) -> Option<Self> {
        let definition = line.definition()?;
        let lower = definition.text.to_lowercase();
        Some(Self {
            id: definition.id,
            text: definition.text.trim_end_matches(['|', ' ']).into(),
            is_manual: MANUAL_TAGS.iter().any(|tag| lower.contains(tag)),
        })
    }
}
