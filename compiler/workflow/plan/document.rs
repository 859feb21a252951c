//! A plan: `docs/forge/plans/plan-NNN.md`.

use serde::Deserialize;

use super::config::{RUN_CONFIG, RunConfig};
use super::level::PhaseLevel;
use super::outline::{
    self, OutlineRecord, OutlineSection, choice, is_nothing, warn_of_misspelt_keys,
};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::text::Text;
use crate::text::front_matter::split_list;
use crate::text::yaml::Spanned;
use crate::workflow::graph::Graph;

const FORMAT: u32 = 1;
const MOST_PHASES: usize = 500;

pub struct PlanDocument {
    pub path: RelPath,
    pub title: String,
    pub prd: Option<Spanned<String>>,
    /// Where it says that it is a draft.
    pub draft: Option<Span>,
    pub config: RunConfig,
    pub phases: Vec<Phase>,
    pub groups: Vec<Vec<Spanned<String>>>,
}

pub struct Phase {
    pub id: Spanned<String>,
    pub title: String,
    pub covers: Vec<Spanned<String>>,
    pub depends_on: Vec<Spanned<String>>,
    pub level: PhaseLevel,
    pub files: Vec<String>,
    pub tests: Vec<String>,
}

#[derive(PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Approval {
    Draft,
    #[serde(alias = "frozen")]
    Approved,
}

impl PlanDocument {
    pub fn parse(path: &RelPath, text: &Text, diagnostics: &mut Diagnostics) -> Self {
        let sections = outline::sections(text);
        let outline::Records { records, rest } = outline::Records::of(&sections, is_phase);
        let first = sections
            .iter()
            .find(|section| section.level > 0)
            .filter(|first| first.level == 1 || first.is_called("plan"));
        let title = first.map_or("", |first| &first.heading.text);
        if let Some(format) =
            rest.field(&["format"]).as_ref().and_then(outline::OutlineField::scalar)
            && format.parse().is_ok_and(|number: u32| number > FORMAT)
        {
            diagnostics.push(Diagnostic::newer_format(path, &format, FORMAT).at(&format.span));
        }
        let status: Option<Spanned<Approval>> = choice(&rest, "status", diagnostics);
        let mut phases: Vec<_> =
            records.iter().map(|record| Phase::parse(record, diagnostics)).collect();
        if let Some(extra) = phases.get(MOST_PHASES) {
            let error = rules::LIMIT.says(format!("a plan may have {MOST_PHASES} phases"));
            diagnostics.push(error.at(&extra.id.span).hint("split the work among several plans"));
            phases.truncate(MOST_PHASES);
        }
        let grouping = sections
            .iter()
            .filter(|section| section.is_called("Parallel Groups"))
            .flat_map(OutlineSection::prose);
        let group = |line: &outline::OutlineLine| {
            outline::ids(&line.text)
                .filter(|id| is_phase(id))
                .map(|id| Spanned::new(id, &line.span))
                .collect::<Vec<_>>()
        };
        Self {
            path: path.clone(),
            title: title.split_once([':', '—']).map_or(title, |(_, name)| name).trim().into(),
            prd: rest.field(&["prd"]).and_then(|field| {
                field.scalar().map(|word| Spanned::new(word.value.into(), &word.span))
            }),
            draft: status
                .filter(|status| status.value == Approval::Draft)
                .map(|status| status.span),
            config: RunConfig::parse(
                sections.iter().find(|section| section.is_called(RUN_CONFIG)),
                rest,
                diagnostics,
            ),
            groups: grouping
                .filter(|line| line.is_item())
                .map(group)
                .filter(|group| !group.is_empty())
                .collect(),
            phases,
        }
    }

    /// `plan-001`.
    pub fn name(&self) -> &str {
        self.path.stem()
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.phases.iter().position(|phase| phase.id.value == id)
    }

    pub fn graph(&self) -> Graph {
        Graph::new(
            self.phases
                .iter()
                .map(|phase| phase.depends_on.iter().filter_map(|id| self.position(id)).collect()),
        )
    }

    pub fn group_of(&self, phase: &Phase) -> Option<&[Spanned<String>]> {
        self.groups.iter().find(|group| group.contains(&phase.id)).map(Vec::as_slice)
    }
}

impl Phase {
    fn parse(record: &OutlineRecord, diagnostics: &mut Diagnostics) -> Self {
        let OutlineRecord { id, title, section } = record;
        warn_of_misspelt_keys(
            section,
            &["covers", "depends_on", "tier", "process", "files", "test", "tests"],
            diagnostics,
        );
        let tags = section
            .field(&["tags", "tag", "level"])
            .and_then(|field| PhaseLevel::parse(&field.scalar()?))
            .unwrap_or_default();
        let mut ids = |keys: &[&str]| {
            let Some(field) = section.field(keys) else { return Vec::new() };
            if let Some(word) =
                field.scalar().filter(|word| field.ids().is_empty() && !is_nothing(word))
            {
                let error =
                    rules::INVALID_VALUE.says(format!("`{word}` holds no id")).at(&word.span);
                diagnostics.push(error.hint("write ids such as `P1` or `AC-2`, or `none`"));
            }
            field.ids()
        };
        let files = section.field(&["files"]).map(|field| field.values).unwrap_or_default();
        let files =
            files.iter().flat_map(|list| split_list(&list.text)).flat_map(|list| list.split(';'));
        Self {
            id: id.clone(),
            title: title.clone(),
            covers: ids(&["covers"]),
            depends_on: ids(&["depends_on", "depends", "dependencies", "deps", "blocked by"]),
            level: PhaseLevel {
                tier: choice(section, "tier", diagnostics).unwrap_or(tags.tier),
                process: choice(section, "process", diagnostics).unwrap_or(tags.process),
            },
            files: files
                .map(|file| outline::unquoted(file.trim()).replace('\\', "/"))
                .filter(|file| file.contains('*') || !is_nothing(file))
                .collect(),
            tests: section
                .field(&["test", "tests"])
                .and_then(|field| diagnostics.ok_or_report(field.commands()))
                .unwrap_or_default(),
        }
    }
}

pub fn is_phase(id: &str) -> bool {
    id.strip_prefix('P').is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}
