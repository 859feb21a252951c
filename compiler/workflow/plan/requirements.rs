//! What a PRD or a specification asks for.

use super::outline::{self, Line, Section};
use crate::files::RelPath;
use crate::text::Text;
use crate::text::yaml::Spanned;

pub struct Requirements {
    pub path: RelPath,
    /// Each under the first heading or line that starts with its id.
    pub defined: Vec<Requirement>,
    pub definition_of_done: Vec<String>,
}

pub struct Requirement {
    pub id: Spanned<String>,
    pub text: String,
    /// Only a person can check it.
    pub is_manual: bool,
}

impl Requirements {
    pub fn parse(path: &RelPath, text: &Text) -> Self {
        let sections = outline::sections(text);
        let is_summary = |section: &&Section| section.is_called("Definition of Done");
        let lines = sections
            .iter()
            .filter(|section| !is_summary(section))
            .flat_map(|section| [&section.heading].into_iter().chain(section.prose()));
        let mut seen = std::collections::BTreeSet::new();
        let items =
            sections.iter().filter(is_summary).flat_map(Section::prose).filter(|line| line.is_item);
        Self {
            path: path.clone(),
            defined: lines
                .filter_map(Requirement::on)
                .filter(|found| seen.insert(found.id.value.clone()))
                .collect(),
            definition_of_done: items
                .map(|line| line.text.trim_start_matches("[ ] ").into())
                .collect(),
        }
    }

    pub fn criteria(&self) -> impl Iterator<Item = &Requirement> {
        self.defined.iter().filter(|requirement| requirement.id.starts_with("AC-"))
    }
}

impl Requirement {
    fn on(line: &Line) -> Option<Self> {
        let (id, text) = line.defines()?;
        let lower = text.to_lowercase();
        let is_manual = ["manual-check", "manual_check", "[manual check]", "(manual check)"]
            .iter()
            .any(|tag| lower.contains(tag));
        Some(Self { id, text: text.trim_end_matches(['|', ' ']).into(), is_manual })
    }
}
