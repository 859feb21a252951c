//! `.forge/tasks.md`: bounded tasks, each traced to the specification and proved by evidence.

use std::path::Path;

use super::config::DEFAULT_TIMEOUT;
use super::evidence::{self, TestEvidence};
use super::outline::{self, OutlineSection, is_nothing, plain};
use super::requirements::Requirements;
use crate::diagnostic::{Diagnostics, Result, Span, rules, suggest};
use crate::files::RelPath;
use crate::text::Text;
use crate::text::yaml::Spanned;
use crate::workflow::workspace::Workspace;

pub const FILE: &str = ".forge/tasks.md";
const SPECIFICATION: &str = "FORGE_SPEC.md";
const STATUSES: [&str; 5] = ["READY", "IN_PROGRESS", "BLOCKED", "DONE", "FAILED"];

pub struct TaskRecord {
    pub id: Spanned<String>,
    section: OutlineSection,
}

/// Any identifier but a phase's or a requirement's.
pub fn is_task(written: &str) -> bool {
    outline::ids(written).next().is_some_and(|id| {
        id.split_once('-').is_some_and(|(kind, _)| !["AC", "FR", "NFR", "ADR"].contains(&kind))
    })
}

pub fn read(workspace: &Workspace) -> Result<(Text, Vec<TaskRecord>)> {
    let text = workspace.read(&RelPath::fixed(FILE))?;
    let records = outline::Records::of(&outline::sections(&text), is_task).records;
    Ok((
        text,
        records
            .into_iter()
            .map(|record| TaskRecord { id: record.id, section: record.section })
            .collect(),
    ))
}

/// Gives the number of tasks.
pub fn check(workspace: &Workspace, diagnostics: &mut Diagnostics) -> Result<usize> {
    let (_, tasks) = read(workspace)?;
    let path = RelPath::fixed(SPECIFICATION);
    let specification = Requirements::parse(&path, &workspace.read(&path)?);
    let mut first_of = std::collections::BTreeMap::new();
    let mut active: Option<(&TaskRecord, Span)> = None;
    for task in &tasks {
        let id = &task.id;
        if let Some(first) = first_of.insert(id.as_str(), &id.span) {
            diagnostics.push(
                rules::INVALID_TASK
                    .says(format!("there are two tasks {id}"))
                    .at(&id.span)
                    .also(first, "the other")
                    .hint("renumber one"),
            );
        }
        task.check_citations(&specification, diagnostics);
        let Some(status) = diagnostics.ok_or_report(task.status()) else { continue };
        match (status.value, &active) {
            ("IN_PROGRESS", None) => active = Some((task, status.span)),
            ("IN_PROGRESS", Some((other, span))) => {
                let error =
                    rules::INVALID_TASK.says(format!("both {} and {id} are in progress", other.id));
                diagnostics.push(
                    error
                        .at(&status.span)
                        .also(span, "the other")
                        .hint("set one to READY or BLOCKED"),
                );
            }
            ("DONE", _) => drop(diagnostics.ok_or_report(task.check_evidence(&status.span))),
            _ => {}
        }
    }
    Ok(tasks.len())
}

/// Runs a task's verification, and adds what happened to its evidence.
pub fn test(workspace: &Workspace, id: &str, dir: &Path) -> Result<Vec<TestEvidence>> {
    let find = |tasks: Vec<TaskRecord>| {
        let hint = suggest(id, tasks.iter().map(|task| &task.id));
        tasks
            .into_iter()
            .find(|task| task.id.value == outline::id(id))
            .ok_or_else(|| rules::USAGE.says(format!("{FILE} has no task `{id}`")).hint(hint))
    };
    let task = find(read(workspace)?.1)?;
    let commands = task
        .section
        .field(&["verification", "verify"])
        .map(|field| field.commands())
        .transpose()?
        .unwrap_or_default();
    if commands.is_empty() {
        return Err(rules::INVALID_TASK
            .says(format!("{} has no command to run", task.id))
            .at(&task.id.span)
            .hint("add a line such as Verification: `pytest tests/auth`"));
    }
    let evidence = evidence::gather(&commands, dir, DEFAULT_TIMEOUT)?;

    // Read again, since the file may have been edited while the commands ran.
    let _lock = workspace.lock()?;
    let (text, tasks) = read(workspace)?;
    let section = find(tasks)?.section;
    let lines: String = evidence.iter().map(|each| format!("- {each}\n")).collect();
    let edit = match section.field(&["evidence"]) {
        None => (section.end()..section.end(), format!("\nEvidence:\n{lines}")),
        Some(field)
            if field.line.range.end == field.end() && !field.stands_alone(text.as_str()) =>
        {
            (field.end()..field.end(), format!("Evidence:\n{lines}"))
        }
        Some(field) => match &field.values[..] {
            [placeholder] if is_nothing(&placeholder.text) && field.stands_alone(text.as_str()) => {
                (field.line.range.start..field.end(), format!("Evidence:\n{lines}"))
            }
            _ => (field.end()..field.end(), lines),
        },
    };
    workspace.write(&RelPath::fixed(FILE), text.edited(vec![edit], "plan").as_str())?;
    Ok(evidence)
}

impl TaskRecord {
    pub fn status(&self) -> Result<Spanned<&'static str>> {
        let field = self.section.field(&["status"]);
        let Some(word) = field.as_ref().and_then(|field| field.scalar()) else {
            return Err(rules::INVALID_TASK
                .says(format!("{} has no status", self.id))
                .at(&self.id.span)
                .hint("add `Status: READY`"));
        };
        let known = STATUSES.into_iter().find(|status| plain(status) == plain(&word));
        known.map(|status| Spanned::new(status, &word.span)).ok_or_else(|| {
            rules::INVALID_TASK
                .says(format!("`{word}` is not a status"))
                .at(&word.span)
                .hint(suggest(&word, STATUSES))
        })
    }

    fn check_citations(&self, specification: &Requirements, diagnostics: &mut Diagnostics) {
        let fields = [["requirements", "requirement"], ["acceptance", "acceptance criteria"]]
            .map(|names| self.section.field(&names));
        let cited: Vec<_> = fields.iter().flatten().flat_map(outline::OutlineField::ids).collect();
        if cited.is_empty() {
            let error = rules::INVALID_TASK
                .says(format!("{} cites no requirement", self.id))
                .at(&self.id.span);
            diagnostics
                .push(error.hint(format!("add `Requirements:` with ids from {SPECIFICATION}")));
        }
        for id in
            cited.iter().filter(|id| specification.defined.iter().all(|known| known.id != **id))
        {
            let error = rules::INVALID_TASK
                .says(format!("{} cites {id}, which {SPECIFICATION} does not define", self.id));
            diagnostics.push(
                error
                    .at(&id.span)
                    .hint(format!("correct the id, or give it a heading there: `### {id}`")),
            );
        }
    }

    fn check_evidence(&self, status: &Span) -> Result<()> {
        let lines = self.section.field(&["evidence"]).map(|field| field.values).unwrap_or_default();
        let error = match lines.iter().rfind(|line| !is_nothing(&line.text)) {
            None => {
                rules::INVALID_TASK.says(format!("{} is DONE without evidence", self.id)).at(status)
            }
            Some(last) if evidence::records_failure(&last.text) => rules::INVALID_TASK
                .says(format!("{} is DONE, but its latest evidence is a failure", self.id))
                .at(&last.span),
            Some(_) => return Ok(()),
        };
        Err(error.hint(format!(
            "run `kfc plan test {}`, or write what was run and its result under `Evidence:`",
            self.id
        )))
    }
}
