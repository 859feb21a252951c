//! What a PRD or a specification asks for.

use super::outline::{self, OutlineLine, OutlineSection};
use crate::files::RelPath;
use crate::text::Text;
use crate::text::yaml::Spanned;

pub struct Requirements {
    pub path: RelPath,
    /// Each under the first heading or line that starts with its id.
    pub defined: Vec<DefinedRequirement>,
    pub definition_of_done: Vec<String>,
}

pub struct DefinedRequirement {
    pub id: Spanned<String>,
    pub text: String,
    /// Only a person can check it.
    pub is_manual: bool,
}

impl Requirements {
    pub fn parse(path: &RelPath, text: &Text) -> Self {
        let sections = outline::sections(text);
        let is_summary = |section: &&OutlineSection| section.is_called("Definition of Done");
        let lines = sections
            .iter()
            .filter(|section| !is_summary(section))
            .flat_map(|section| [&section.heading].into_iter().chain(section.prose()));
        let mut seen = std::collections::BTreeSet::new();
        let items = sections
            .iter()
            .filter(is_summary)
            .flat_map(OutlineSection::prose)
            .filter(|line| line.is_item());
        Self {
            path: path.clone(),
            defined: lines
                .filter_map(DefinedRequirement::on)
                .filter(|found| seen.insert(found.id.value.clone()))
                .collect(),
            definition_of_done: items
                .map(|line| line.text.trim_start_matches("[ ] ").into())
                .collect(),
        }
    }

    pub fn criteria(&self) -> impl Iterator<Item = &DefinedRequirement> {
        self.defined.iter().filter(|requirement| requirement.id.starts_with("AC-"))
    }
}

impl DefinedRequirement {
    fn on(line: &OutlineLine) -> Option<Self> {
        let definition = line.definition()?;
        let text = definition.text;
        let lower = text.to_lowercase();
        let is_manual = ["manual-check", "manual_check", "[manual check]", "(manual check)"]
            .iter()
            .any(|tag| lower.contains(tag));
        Some(Self { id: definition.id, text: text.trim_end_matches(['|', ' ']).into(), is_manual })
    }
}
