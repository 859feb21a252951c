//! A plan's section of `docs/context/todo.md`: a line for each phase, which people edit too.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::config::parse_amount;
use super::document::PlanDocument;
use super::level::PhaseLevel;
use super::outline::{self, OutlineLine, plain};
use crate::diagnostic::{Result, rules, suggest};
use crate::text::Text;

pub const FILE: &str = "docs/context/todo.md";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum PhaseState {
    #[default]
    Pending,
    InProgress,
    Done,
    Blocked,
    BlockedUpstream,
    PlanStale,
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct PhaseProgress {
    pub state: PhaseState,
    #[serde(flatten)]
    pub level: PhaseLevel,
    /// In a row, at this level.
    pub reds: u32,
    /// Those of the reds that came from a review or a merge, which a green test does not clear.
    pub rejections: u32,
    pub tokens: u64,
    /// It failed to integrate, so it no longer runs in parallel.
    pub alone: bool,
    /// In attended mode, an escalation waits for a person.
    pub escalation_due: bool,
    /// The title, and whatever else was written on the line.
    #[serde(skip)]
    notes: Vec<String>,
}

pub struct Todo {
    text: Text,
    /// Where the plan's section ends, if there is one.
    section_end: Option<usize>,
    /// For each phase, its line and what that said.
    lines: Vec<Option<(Range<usize>, PhaseProgress)>>,
}

impl Todo {
    /// `others` are the names of the other plans, one of which may begin with this one's.
    pub fn parse(text: Text, plan: &PlanDocument, others: &[&str]) -> Result<Self> {
        let sections = outline::sections(&text);
        let longer = || others.iter().filter(|other| other.len() > plan.name().len());
        let is_own = |heading: &str| {
            mentions(heading, plan.name()) && !longer().any(|other| mentions(heading, other))
        };
        let section = sections.iter().find(|section| is_own(&section.heading.text));
        let mut lines = vec![None; plan.phases.len()];
        for line in section.into_iter().flat_map(|section| section.prose()) {
            let Some((index, progress)) = PhaseProgress::parse(line, plan)? else { continue };
            if lines[index].replace((line.range.clone(), progress)).is_some() {
                let error =
                    rules::INVALID_PLAN.says(format!("{} is listed twice", plan.phases[index].id));
                return Err(error.at(&line.span).hint("keep the line that is true"));
            }
        }
        Ok(Self { section_end: section.map(outline::OutlineSection::end), text, lines })
    }

    pub fn has_started(&self) -> bool {
        self.section_end.is_some()
    }

    pub fn progress(&self, plan: &PlanDocument) -> Vec<PhaseProgress> {
        let each = self.lines.iter().zip(&plan.phases).map(|(line, phase)| match line {
            Some((_, progress)) => progress.clone(),
            None => PhaseProgress {
                level: phase.level,
                notes: vec![phase.title.replace('|', "/").replace('[', "(").replace(']', ")")],
                ..PhaseProgress::default()
            },
        });
        each.collect()
    }

    /// The file with only those lines rewritten that have changed, if any have.
    pub fn updated(&self, plan: &PlanDocument, progress: &[PhaseProgress]) -> Option<String> {
        let (mut edits, mut added) = (Vec::new(), String::new());
        for ((line, phase), now) in self.lines.iter().zip(&plan.phases).zip(progress) {
            let written = format!("- [{}] {}: {}\n", now.state, phase.id, now.details());
            match line {
                Some((_, before)) if before == now => {}
                Some((range, _)) => {
                    let old = &self.text.as_str()[range.clone()];
                    let indent = &old[..old.len() - old.trim_start().len()];
                    let parts: Vec<_> =
                        [written.trim_end()].into_iter().chain(outline::comments(old)).collect();
                    edits.push((range.clone(), format!("{indent}{}\n", parts.join(" "))));
                }
                None => added += &written,
            }
        }
        if !added.is_empty() {
            let (end, title) =
                (self.text.len(), if self.text.is_empty() { "# Todo\n" } else { "" });
            edits.push(
                self.section_end
                    .map_or((end..end, format!("{title}\n## {}\n\n{added}", plan.name())), |end| {
                        (end..end, added)
                    }),
            );
        }
        (!edits.is_empty()).then(|| self.text.clone().edited(edits, "plan").as_str().into())
    }
}

/// In any case, and with any punctuation between its words.
fn mentions(heading: &str, name: &str) -> bool {
    let words: Vec<_> = heading
        .split(|c: char| !c.is_alphanumeric())
        .map(plain)
        .filter(|word| !word.is_empty())
        .collect();
    (1..=8).any(|length| words.windows(length).any(|run| run.concat() == plain(name)))
}

impl PhaseProgress {
    fn parse(line: &OutlineLine, plan: &PlanDocument) -> Result<Option<(usize, Self)>> {
        let (state, rest) =
            line.text.strip_prefix('[').and_then(|rest| rest.split_once(']')).unzip();
        let rest = line.with_text(rest.unwrap_or(&line.text));
        let Some((index, details)) =
            rest.definition().and_then(|found| Some((plan.position(&found.id)?, found.text)))
        else {
            return Ok(None);
        };
        let tags = details.split('[').skip(1).filter_map(|tag| Some(tag.split_once(']')?.0));
        let words = details.split(['|', ':', '—', '(', ')']).filter(|_| state.is_none());
        if let Some(stray) =
            tags.chain(words).filter(|word| word.trim().len() > 1).find_map(PhaseState::parse)
        {
            let error = rules::INVALID_VALUE
                .says("a phase's state goes first, in square brackets")
                .at(&line.span);
            return Err(error.hint(format!("write `- [{stray}] {}`", plan.phases[index].id)));
        }
        let Some(state) = state else { return Ok(None) };
        let state = PhaseState::parse(state).ok_or_else(|| {
            rules::INVALID_VALUE
                .says(format!("`{state}` is not a phase's state"))
                .at(&line.span)
                .hint(suggest(state, PhaseState::ALL.map(<&str>::from)))
        })?;
        let mut progress = Self { state, level: plan.phases[index].level, ..Self::default() };
        let mut details = details.split('|').map(str::trim);
        progress.notes.extend(details.next().map(Into::into));
        for detail in details {
            let lower = detail.to_lowercase();
            let counted = |label| parse_amount(lower.strip_prefix(label)?.trim());
            if let Some(level) = PhaseLevel::parse(detail) {
                progress.level = level;
            } else if let Some(reds) = counted("red ") {
                progress.reds = reds.try_into().unwrap_or(u32::MAX);
            } else if let Some(rejections) = counted("rejected ") {
                progress.rejections = rejections.try_into().unwrap_or(u32::MAX);
            } else if let Some(tokens) = counted("tokens ") {
                progress.tokens = tokens;
            } else if lower == "alone" {
                progress.alone = true;
            } else if lower == "escalation due" {
                progress.escalation_due = true;
            } else {
                progress.notes.push(detail.into());
            }
        }
        Ok(Some((index, progress)))
    }

    fn details(&self) -> String {
        let known = [
            Some(self.level.to_string()),
            (self.reds > 0).then(|| format!("red {}", self.reds)),
            (self.rejections > 0).then(|| format!("rejected {}", self.rejections)),
            (self.tokens > 0).then(|| format!("tokens {}", self.tokens)),
            self.alone.then(|| "alone".into()),
            self.escalation_due.then(|| "escalation due".into()),
        ];
        let mut details = self.notes.clone();
        details.splice(details.len().min(1)..details.len().min(1), known.into_iter().flatten());
        details.join(" | ")
    }
}

impl PhaseState {
    pub const ALL: [Self; 6] = [
        Self::Pending,
        Self::InProgress,
        Self::Done,
        Self::Blocked,
        Self::BlockedUpstream,
        Self::PlanStale,
    ];

    fn parse(written: &str) -> Option<Self> {
        match plain(written).as_str() {
            "" if written.trim().is_empty() => Some(Self::Pending),
            "x" => Some(Self::Done),
            name => Self::ALL.into_iter().find(|state| plain((*state).into()) == name),
        }
    }

    /// It will not be done in this run, and holds up what depends on it.
    pub fn is_dead_end(self) -> bool {
        matches!(self, Self::Blocked | Self::PlanStale)
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::InProgress)
    }
}

impl From<PhaseState> for &str {
    fn from(state: PhaseState) -> Self {
        match state {
            PhaseState::Pending => "pending",
            PhaseState::InProgress => "in_progress",
            PhaseState::Done => "done",
            PhaseState::Blocked => "blocked",
            PhaseState::BlockedUpstream => "blocked-upstream",
            PhaseState::PlanStale => "plan-stale",
        }
    }
}

impl fmt::Display for PhaseState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad((*self).into())
    }
}
