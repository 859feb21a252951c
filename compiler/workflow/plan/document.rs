//! Parses a plan, `docs/forge/plans/plan-NNN.md`, into its settings and its phases.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::config::{RUN_CONFIG, RunConfig};
use super::folders::digits;
use super::level::PhaseLevel;
use super::outline::{
    self, ItemId, OutlineRecord, OutlineRecords, OutlineSection, choice, is_nothing,
    warn_of_misspelt_keys,
};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::RelPath;
use crate::text::front_matter::split_list;
use crate::text::yaml::Spanned;
use crate::text::{Text, slug};
use crate::workflow::graph::Graph;

const FORMAT: u32 = 1;
const MOST_PHASES: usize = 500;
const PHASE_KEYS: [&str; 7] = ["covers", "depends_on", "tier", "process", "files", "test", "tests"];
const DEPENDENCY_KEYS: [&str; 5] = ["depends_on", "depends", "dependencies", "deps", "blocked by"];

pub struct PlanDocument {
    pub path: RelPath,
    pub title: String,
    /// The PRD's path or link, as it was written.
    pub prd: Option<Spanned<String>>,
    /// Where it says that it is a draft.
    pub draft: Option<Span>,
    pub config: RunConfig,
    pub phases: Vec<Phase>,
    /// Each lists phases that may run in parallel.
    pub groups: Vec<Vec<Spanned<ItemId>>>,
    graph: Graph,
}

/// A phase's place in its plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PhaseIndex(pub(super) usize);

pub struct Phase {
    pub id: Spanned<ItemId>,
    pub title: String,
    /// The acceptance criteria that its tests prove.
    pub covers: Vec<Spanned<ItemId>>,
    pub depends_on: Vec<Spanned<ItemId>>,
    /// The level at which it starts.
    pub level: PhaseLevel,
    /// Paths and globs of what it changes.
    pub files: Vec<String>,
    /// Shell commands.
    pub tests: Vec<String>,
    /// It has a `success` field, which describes the goal in words. It then needs no `test`.
    pub states_success: bool,
}

#[derive(PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Approval {
    Draft,
    #[serde(alias = "frozen")]
    Approved,
}

impl PlanDocument {
    /// Reports the values that it cannot read. `validate` checks how the rest fit together.
    pub fn parse(path: &RelPath, text: &Text, diagnostics: &mut Diagnostics) -> Self {
        let sections = outline::sections(text);
        let OutlineRecords { records, rest } = OutlineRecords::of(&sections, ItemId::is_phase);

        check_format(path, &rest, diagnostics);
        let status: Option<Spanned<Approval>> = choice(&rest, "status", diagnostics);
        let draft = status.filter(|status| status.value == Approval::Draft);
        let prd = prd_reference(&rest);
        let phases = parse_phases(&records, diagnostics);
        let config_section = sections.iter().find(|section| section.is_called(RUN_CONFIG));
        Self {
            path: path.clone(),
            title: title(&sections).into(),
            prd,
            draft: draft.map(|status| status.span),
            config: RunConfig::parse(config_section, rest, diagnostics),
            groups: parallel_groups(&sections),
            graph: dependency_graph(&phases),
            phases,
        }
    }

    /// Such as `plan-001`.
    pub fn name(&self) -> &str {
        self.path.stem()
    }

    /// The branch that the Run Config names, or else one like `forge/001-csv-export`.
    pub fn branch(&self) -> String {
        if let Some(named) = &self.config.branch {
            return named.clone();
        }
        let name = format!("{} {}", digits(&self.path), self.title);
        format!("forge/{}", slug(&name))
    }

    pub fn phase(&self, index: PhaseIndex) -> &Phase {
        &self.phases[index.0]
    }

    /// Every phase's index, in the order in which they are written.
    pub fn indices(&self) -> impl Iterator<Item = PhaseIndex> + use<> {
        (0..self.phases.len()).map(PhaseIndex)
    }

    pub fn index_of(&self, id: &ItemId) -> Option<PhaseIndex> {
        self.phases.iter().position(|phase| phase.id.value == *id).map(PhaseIndex)
    }

    /// Each phase after those that it depends on. It is empty if there is a [`Self::cycle`], which
    /// a valid plan never has.
    pub fn order(&self) -> Vec<PhaseIndex> {
        self.graph.order().unwrap_or_default().into_iter().map(PhaseIndex).collect()
    }

    /// Phases that wait for each other, with the first repeated at the end.
    pub fn cycle(&self) -> Option<Vec<&Phase>> {
        let cycle = self.graph.order().err()?;
        Some(cycle.into_iter().map(|position| &self.phases[position]).collect())
    }

    /// All that a phase depends on, however indirectly.
    pub fn upstream(&self, index: PhaseIndex) -> BTreeSet<PhaseIndex> {
        self.graph.upstream(index.0).into_iter().map(PhaseIndex).collect()
    }

    pub fn group_of(&self, phase: &Phase) -> Option<&[Spanned<ItemId>]> {
        self.groups.iter().find(|group| group.contains(&phase.id)).map(Vec::as_slice)
    }

    /// A draft is never run, since nobody has read its commands yet.
    pub fn require_approval(&self) -> Result<()> {
        let Some(span) = &self.draft else { return Ok(()) };
        Err(rules::OUT_OF_TURN
            .says(format!("{} is still a draft", self.name()))
            .at(span)
            .hint("once a person has approved it, write `status: approved`"))
    }
}

fn check_format(path: &RelPath, header: &OutlineSection, diagnostics: &mut Diagnostics) {
    if let Some(field) = header.field(&["format"])
        && let Some(format) = field.scalar()
        && format.parse().is_ok_and(|number: u32| number > FORMAT)
    {
        diagnostics.push(Diagnostic::newer_format(path, &format, FORMAT).at(&format.span));
    }
}

/// `CSV export`, from `# Plan 001: CSV export`.
fn title(sections: &[OutlineSection]) -> &str {
    let Some(first) = sections.iter().find(|section| section.level > 0) else { return "" };
    if first.level > 1 && !first.is_called("plan") {
        return "";
    }
    let heading = first.heading.text.as_str();
    heading.split_once([':', '—']).map_or(heading, |(_, title)| title).trim()
}

fn prd_reference(header: &OutlineSection) -> Option<Spanned<String>> {
    let field = header.field(&["prd"])?;
    let written = field.scalar()?;
    Some(Spanned::new(written.value.into(), &written.span))
}

fn parse_phases(records: &[OutlineRecord], diagnostics: &mut Diagnostics) -> Vec<Phase> {
    let mut phases: Vec<_> = records.iter().map(|each| Phase::parse(each, diagnostics)).collect();
    if let Some(extra) = phases.get(MOST_PHASES) {
        let error = rules::LIMIT.says(format!("a plan may have at most {MOST_PHASES} phases"));
        diagnostics.push(error.at(&extra.id.span).hint("split the work among several plans"));
        phases.truncate(MOST_PHASES);
    }
    phases
}

/// A group is the phases that one list item names.
fn parallel_groups(sections: &[OutlineSection]) -> Vec<Vec<Spanned<ItemId>>> {
    let mut groups = Vec::new();
    for section in sections.iter().filter(|section| section.is_called("Parallel Groups")) {
        for item in section.prose().filter(|line| line.is_item()) {
            let phases = ItemId::all_in(&item.text).filter(ItemId::is_phase);
            let group: Vec<_> = phases.map(|id| Spanned::new(id, &item.span)).collect();
            if !group.is_empty() {
                groups.push(group);
            }
        }
    }
    groups
}

/// A dependency on a phase that does not exist is left out, and `validate` reports it.
fn dependency_graph(phases: &[Phase]) -> Graph {
    let position = |id: &Spanned<ItemId>| phases.iter().position(|phase| phase.id == *id);
    Graph::new(phases.iter().map(|phase| phase.depends_on.iter().filter_map(position).collect()))
}

impl Phase {
    fn parse(record: &OutlineRecord, diagnostics: &mut Diagnostics) -> Self {
        let section = &record.section;
        warn_of_misspelt_keys(section, &PHASE_KEYS, diagnostics);
        Self {
            id: record.id.clone(),
            title: record.title.clone(),
            covers: listed_ids(section, &["covers"], diagnostics),
            depends_on: listed_ids(section, &DEPENDENCY_KEYS, diagnostics),
            level: starting_level(section, diagnostics),
            files: listed_files(section),
            tests: section
                .field(&["test", "tests"])
                .and_then(|field| diagnostics.ok_or_report(field.commands()))
                .unwrap_or_default(),
            states_success: section.field(&["success"]).is_some(),
        }
    }
}

fn listed_ids(
    section: &OutlineSection,
    keys: &[&str],
    diagnostics: &mut Diagnostics,
) -> Vec<Spanned<ItemId>> {
    let Some(field) = section.field(keys) else { return Vec::new() };
    let ids = field.ids();
    if ids.is_empty()
        && let Some(written) = field.scalar()
        && !is_nothing(&written)
    {
        let error = rules::INVALID_VALUE.says(format!("`{written}` holds no id")).at(&written.span);
        diagnostics.push(error.hint("write ids such as `P1` or `AC-2`, or `none`"));
    }
    ids
}

/// `tier` and `process` override the short form, `tags: senior/heavy`.
fn starting_level(section: &OutlineSection, diagnostics: &mut Diagnostics) -> PhaseLevel {
    // Tags that are no level are the agent's to read.
    let tagged = section
        .field(&["tags", "tag", "level"])
        .and_then(|field| PhaseLevel::parse(&field.scalar()?))
        .unwrap_or_default();
    PhaseLevel {
        tier: choice(section, "tier", diagnostics).unwrap_or(tagged.tier),
        process: choice(section, "process", diagnostics).unwrap_or(tagged.process),
    }
}

fn listed_files(section: &OutlineSection) -> Vec<String> {
    let Some(field) = section.field(&["files"]) else { return Vec::new() };
    field
        .values
        .iter()
        .flat_map(|line| split_list(&line.text))
        .flat_map(|part| part.split(';'))
        .map(|file| outline::unquoted(file.trim()).replace('\\', "/"))
        // The glob `**` has no letter in it, but is no placeholder.
        .filter(|file| file.contains('*') || !is_nothing(file))
        .collect()
}
