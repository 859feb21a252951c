//! Reads and updates a plan's section of `docs/context/todo.md`, which people edit too.
//!
//! Each phase has a line, such as `- [in_progress] P2: Upload | senior/light | red 1`.

use std::collections::BTreeMap;
use std::ops::Range;

use super::document::{Phase, PhaseIndex, PlanDocument};
use super::outline::{self, OutlineLine, OutlineSection, plain};
use super::progress::{PhaseProgress, PhaseState};
use crate::diagnostic::{Result, rules, suggest};
use crate::text::{Splice, Text};

pub const FILE: &str = "docs/context/todo.md";
const MOST_WORDS_IN_A_NAME: usize = 8;

pub struct Todo {
    text: Text,
    /// Where the plan's section ends, if there is one.
    section_end: Option<usize>,
    lines: BTreeMap<PhaseIndex, TodoLine>,
}

struct TodoLine {
    phase: PhaseIndex,
    range: Range<usize>,
    progress: PhaseProgress,
    form: TodoForm,
}

#[derive(Clone, Copy)]
enum TodoForm {
    /// `[done] P1: Parse`, which counts only in the plan's section.
    Plain,
    /// `[done] plan-001 P1: Parse`, as Forge Master writes it. It counts anywhere in the file.
    NamesThePlan,
}

impl Todo {
    /// `plan_names` are those of all the plans, since another's may begin with this one's.
    pub fn parse(text: Text, plan: &PlanDocument, plan_names: &[&str]) -> Result<Self> {
        let sections = outline::sections(&text);
        let own = sections.iter().find(|section| is_section_of(section, plan.name(), plan_names));
        let section_end = own.map(OutlineSection::end);
        let mut todo = Self { text, section_end, lines: BTreeMap::new() };

        for line in own.into_iter().flat_map(OutlineSection::prose) {
            if without_plan_name(line, plan).is_none() {
                todo.add_line(line, TodoForm::Plain, plan)?;
            }
        }
        for line in sections.iter().flat_map(OutlineSection::prose) {
            if let Some(line) = without_plan_name(line, plan) {
                todo.add_line(&line, TodoForm::NamesThePlan, plan)?;
            }
        }
        Ok(todo)
    }

    fn add_line(&mut self, line: &OutlineLine, form: TodoForm, plan: &PlanDocument) -> Result<()> {
        let Some(parsed) = TodoLine::parse(line, form, plan)? else { return Ok(()) };
        let Some(earlier) = self.lines.insert(parsed.phase, parsed) else { return Ok(()) };
        Err(rules::INVALID_PLAN
            .says(format!("{} is listed twice", plan.phase(earlier.phase).id))
            .at(&line.span)
            .hint("delete the line that is out of date"))
    }

    pub fn has_plan(&self) -> bool {
        self.section_end.is_some() || !self.lines.is_empty()
    }

    /// What it says of each of the plan's phases, in their order.
    pub fn progress(&self, plan: &PlanDocument) -> Vec<PhaseProgress> {
        let progress = plan.indices().map(|index| match self.lines.get(&index) {
            Some(line) => line.progress.clone(),
            None => PhaseProgress::not_started(plan.phase(index)),
        });
        progress.collect()
    }

    /// The file with only those lines rewritten that have changed. `None` if none has.
    pub fn updated(&self, plan: &PlanDocument, progress: &[PhaseProgress]) -> Option<String> {
        let mut splices = Vec::new();
        let mut new_lines = String::new();
        for (index, now) in plan.indices().zip(progress) {
            let id = &plan.phase(index).id;
            let old = self.lines.get(&index);
            let subject = match old.map(|line| line.form) {
                Some(TodoForm::NamesThePlan) => format!("{} {id}", plan.name()),
                Some(TodoForm::Plain) | None => id.to_string(),
            };
            let item = format!("- [{}] {subject}: {}", now.state, now.details());
            match old {
                Some(line) if line.progress == *now => {}
                Some(line) => splices.push(self.replacing(line, &item)),
                None => new_lines += &format!("{item}\n"),
            }
        }
        if !new_lines.is_empty() {
            splices.push(self.appending(plan, new_lines));
        }

        if splices.is_empty() {
            return None;
        }
        Some(self.text.clone().spliced(splices, "plan").as_str().into())
    }

    /// The line keeps its indentation and its comments.
    fn replacing(&self, line: &TodoLine, item: &str) -> Splice {
        let old = &self.text.as_str()[line.range.clone()];
        let indent = &old[..old.len() - old.trim_start().len()];
        let mut parts = vec![item.trim_end()];
        parts.extend(outline::comments(old));
        Splice::new(line.range.clone(), format!("{indent}{}\n", parts.join(" ")))
    }

    /// Adds to the plan's section, or else starts one at the end of the file.
    fn appending(&self, plan: &PlanDocument, lines: String) -> Splice {
        if let Some(end) = self.section_end {
            return Splice::new(end..end, lines);
        }
        let title = if self.text.is_empty() { "# Todo\n" } else { "" };
        let end = self.text.len();
        Splice::new(end..end, format!("{title}\n## {}\n\n{lines}", plan.name()))
    }
}

/// Turns `[done] plan-001 P1: Parse` into `[done] P1: Parse`. `None` if it does not name the plan.
fn without_plan_name(line: &OutlineLine, plan: &PlanDocument) -> Option<OutlineLine> {
    let (checkbox, rest) = line.text.strip_prefix('[')?.split_once("] ")?;
    let rest = rest.strip_prefix(plan.name())?.strip_prefix(' ')?;
    Some(line.with_text(&format!("[{checkbox}] {rest}")))
}

/// The heading `plan-001-b` mentions `plan-001` too, but belongs to the longer name.
fn is_section_of(section: &OutlineSection, name: &str, plan_names: &[&str]) -> bool {
    let heading = &section.heading.text;
    let mut longer_names = plan_names.iter().filter(|other| other.len() > name.len());
    mentions(heading, name) && !longer_names.any(|other| mentions(heading, other))
}

/// Whether `heading` has `name` in it, in any case and with any punctuation between its words.
fn mentions(heading: &str, name: &str) -> bool {
    let name = plain(name);
    let words: Vec<_> = heading
        .split(|c: char| !c.is_alphanumeric())
        .map(plain)
        .filter(|word| !word.is_empty())
        .collect();
    (1..=MOST_WORDS_IN_A_NAME).any(|length| words.windows(length).any(|run| run.concat() == name))
}

impl TodoLine {
    /// `None` for a line that states no phase's progress.
    fn parse(line: &OutlineLine, form: TodoForm, plan: &PlanDocument) -> Result<Option<Self>> {
        let (checkbox, rest) =
            match line.text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                Some((checkbox, rest)) => (Some(checkbox), line.with_text(rest)),
                None => (None, line.clone()),
            };
        let Some(definition) = rest.definition() else { return Ok(None) };
        let Some(index) = plan.index_of(&definition.id) else { return Ok(None) };
        let phase = plan.phase(index);
        let details = definition.text;

        // `- [ ] P1 [done]` and `- P1: done` must not be read as pending without a word.
        let tags = details.split('[').skip(1).filter_map(|tag| Some(tag.split_once(']')?.0));
        refuse_misplaced_state(line, phase, tags.collect())?;
        let Some(checkbox) = checkbox else {
            refuse_misplaced_state(
                line,
                phase,
                details.split(['|', ':', '—', '(', ')']).collect(),
            )?;
            return Ok(None);
        };

        let Some(state) = PhaseState::parse(checkbox) else {
            return Err(rules::INVALID_VALUE
                .says(format!("`{checkbox}` is not a phase's state"))
                .at(&line.span)
                .hint(suggest(checkbox, PhaseState::ALL.map(PhaseState::name))));
        };
        let progress = PhaseProgress::parse(phase, state, details);
        Ok(Some(Self { phase: index, range: line.range.clone(), progress, form }))
    }
}

/// Fails if any of `words`, which follow the phase's id, is the name of a state.
fn refuse_misplaced_state(line: &OutlineLine, phase: &Phase, words: Vec<&str>) -> Result<()> {
    // An `x` or a blank is a state only in the checkbox.
    let mut words = words.into_iter().filter(|word| word.trim().len() > 1);
    let Some(state) = words.find_map(PhaseState::parse) else { return Ok(()) };
    Err(rules::INVALID_VALUE
        .says("a phase's state goes first, in square brackets")
        .at(&line.span)
        .hint(format!("write `- [{state}] {}`", phase.id)))
}
