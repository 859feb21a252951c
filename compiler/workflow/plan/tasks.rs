//! Checks `.forge/tasks.md`, in which each task cites the specification and is proved by evidence.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::config::DEFAULT_TIMEOUT;
use super::evidence::{self, TestEvidence};
use super::outline::{self, ItemId, OutlineRecords, OutlineSection, is_nothing, plain};
use super::requirements::Requirements;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules, suggest};
use crate::files::RelPath;
use crate::process::sandbox::Isolation;
use crate::text::yaml::Spanned;
use crate::text::{Splice, Text};
use crate::workflow::workspace::Workspace;

pub const FILE: &str = ".forge/tasks.md";
const SPECIFICATION: &str = "FORGE_SPEC.md";
const STATE: &str = ".forge/state.md";
const CITATION_KEYS: [&[&str]; 2] =
    [&["requirements", "requirement"], &["acceptance", "acceptance criteria"]];

#[derive(Clone, Copy, PartialEq, Eq)]
enum TaskStatus {
    Ready,
    InProgress,
    Blocked,
    Done,
    Failed,
}

#[derive(serde::Serialize)]
pub struct TaskSummary {
    pub id: String,
    pub status: &'static str,
}

struct TaskList {
    text: Text,
    tasks: Vec<TaskRecord>,
}

struct TaskRecord {
    id: Spanned<ItemId>,
    section: OutlineSection,
}

/// Whether `written` names a task, and not a phase.
pub fn is_task(written: &str) -> bool {
    ItemId::first_in(written).is_some_and(|id| id.is_task())
}

pub fn summaries(workspace: &Workspace) -> Result<Vec<TaskSummary>> {
    let mut summaries = Vec::new();
    for task in TaskList::read(workspace)?.tasks {
        summaries.push(TaskSummary { id: task.id.to_string(), status: task.status()?.name() });
    }
    Ok(summaries)
}

/// Reports every fault in the list, and gives the number of tasks.
pub fn check(workspace: &Workspace, diagnostics: &mut Diagnostics) -> Result<usize> {
    let tasks = TaskList::read(workspace)?.tasks;
    let path = RelPath::fixed(SPECIFICATION);
    let specification = Requirements::parse(&path, &workspace.read(&path)?);
    let proven_in_state = proven_in_state(&workspace.read(&RelPath::fixed(STATE))?);

    let mut seen = BTreeMap::new();
    // The task in progress, with the place of its status.
    let mut active = None;
    for task in &tasks {
        let id = &task.id;
        if let Some(other) = seen.insert(&id.value, &id.span) {
            let error = rules::INVALID_TASK.says(format!("there are two tasks {id}")).at(&id.span);
            diagnostics.push(error.also(other, "the other").hint("renumber one"));
        }
        task.check_citations(&specification, diagnostics);

        let Some(status) = diagnostics.ok_or_report(task.status()) else { continue };
        match (status.value, &active) {
            (TaskStatus::InProgress, None) => active = Some(Spanned::new(id, &status.span)),
            (TaskStatus::InProgress, Some(other)) => {
                let error = rules::INVALID_TASK
                    .says(format!("both {other} and {id} are in progress"))
                    .at(&status.span)
                    .also(&other.span, "the other")
                    .hint("set one to READY or BLOCKED");
                diagnostics.push(error);
            }
            (TaskStatus::Done, _) => {
                diagnostics.extend(task.fault_in_evidence(&status.span, &proven_in_state));
            }
            _ => {}
        }
    }
    Ok(tasks.len())
}

/// Runs a task's verification in `dir`, and adds what happened to its evidence.
pub fn test(
    workspace: &Workspace,
    id: &str,
    dir: &Path,
    isolation: &Isolation,
) -> Result<Vec<TestEvidence>> {
    let commands = TaskList::read(workspace)?.find(id)?.verification()?;
    let evidence = evidence::gather(&commands, dir, DEFAULT_TIMEOUT, isolation)?;

    // Read again, since the file may have been edited while the commands ran.
    let _lock = workspace.lock()?;
    let list = TaskList::read(workspace)?;
    let splice = list.find(id)?.adding_evidence(&evidence, list.text.as_str());
    workspace.write(&RelPath::fixed(FILE), list.text.spliced(vec![splice], "plan").as_str())?;
    Ok(evidence)
}

/// The tasks that state.md proves, since Forge also lets a project keep its evidence there.
///
/// These are the tasks that it names under Completed or Verification, provided that the last
/// result under Verification is not a failure.
fn proven_in_state(state: &Text) -> BTreeSet<ItemId> {
    let sections = outline::sections(state);
    let lines_under = |title| {
        let called = sections.iter().filter(move |section| section.is_called(title));
        called.flat_map(|section| &section.lines).map(|line| line.text.as_str())
    };
    let is_result = |line: &&str| !is_nothing(line) && !plain(line).starts_with("nothing");
    let last_result = lines_under("Verification").rfind(is_result);
    if last_result.is_none_or(evidence::records_failure) {
        return BTreeSet::new();
    }
    lines_under("Completed").chain(lines_under("Verification")).flat_map(ItemId::all_in).collect()
}

impl TaskList {
    fn read(workspace: &Workspace) -> Result<Self> {
        let text = workspace.read(&RelPath::fixed(FILE))?;
        let tasks = OutlineRecords::of(&outline::sections(&text), ItemId::is_task)
            .records
            .into_iter()
            .map(|record| TaskRecord { id: record.id, section: record.section })
            .collect();
        Ok(Self { text, tasks })
    }

    fn find(&self, written: &str) -> Result<&TaskRecord> {
        let id = ItemId::first_in(written);
        self.tasks.iter().find(|task| Some(&task.id.value) == id.as_ref()).ok_or_else(|| {
            rules::USAGE
                .says(format!("{FILE} has no task `{written}`"))
                .hint(suggest(written, self.tasks.iter().map(|task| task.id.as_str())))
        })
    }
}

impl TaskRecord {
    fn status(&self) -> Result<Spanned<TaskStatus>> {
        let field = self.section.field(&["status"]);
        let Some(written) = field.as_ref().and_then(|field| field.scalar()) else {
            return Err(self.fault("has no status", &self.id.span).hint("add `Status: READY`"));
        };
        match TaskStatus::ALL.into_iter().find(|status| plain(status.name()) == plain(&written)) {
            Some(status) => Ok(Spanned::new(status, &written.span)),
            None => Err(rules::INVALID_TASK
                .says(format!("`{written}` is not a status"))
                .at(&written.span)
                .hint(suggest(&written, TaskStatus::ALL.map(TaskStatus::name)))),
        }
    }

    /// The commands that prove it. There is at least one.
    fn verification(&self) -> Result<Vec<String>> {
        let commands = match self.section.field(&["verification", "verify"]) {
            Some(field) => field.commands()?,
            None => Vec::new(),
        };
        if commands.is_empty() {
            return Err(self
                .fault("has no command to run", &self.id.span)
                .hint("add a line such as Verification: `pytest tests/auth`"));
        }
        Ok(commands)
    }

    fn check_citations(&self, specification: &Requirements, diagnostics: &mut Diagnostics) {
        let fields = CITATION_KEYS.iter().filter_map(|keys| self.section.field(keys));
        let cited: Vec<_> = fields.flat_map(|field| field.ids()).collect();
        if cited.is_empty() {
            let error = self
                .fault("cites no requirement", &self.id.span)
                .hint(format!("add `Requirements:` with ids from {SPECIFICATION}"));
            diagnostics.push(error);
        }
        for id in cited.iter().filter(|id| !specification.defines(id)) {
            let error = self
                .fault(&format!("cites {id}, which {SPECIFICATION} does not define"), &id.span)
                .hint(format!("correct the id, or give it a heading there: `### {id}`"));
            diagnostics.push(error);
        }
    }

    /// For a task whose `status` is DONE: its latest evidence must not be a failure.
    fn fault_in_evidence(
        &self,
        status: &Span,
        proven_in_state: &BTreeSet<ItemId>,
    ) -> Option<Diagnostic> {
        let field = self.section.field(&["evidence"]);
        let mut lines = field.iter().flat_map(|field| &field.values);
        let error = match lines.rfind(|line| !is_nothing(&line.text)) {
            None if proven_in_state.contains(&self.id.value) => return None,
            None => self.fault("is DONE without evidence", status),
            Some(latest) if evidence::records_failure(&latest.text) => {
                self.fault("is DONE, but its latest evidence is a failure", &latest.span)
            }
            Some(_) => return None,
        };
        Some(error.hint(format!(
            "run `kfc plan test {}`, or write what was run and its result under `Evidence:`",
            self.id
        )))
    }

    /// The edit to `file` that lists `evidence` under the task, and loses nothing written there.
    fn adding_evidence(&self, evidence: &[TestEvidence], file: &str) -> Splice {
        let items: String = evidence.iter().map(|each| format!("- {each}\n")).collect();
        let Some(field) = self.section.field(&["evidence"]) else {
            let end = self.section.end();
            return Splice::new(end..end, format!("\nEvidence:\n{items}"));
        };

        let end = field.end();
        let stands_alone = field.stands_alone(file);
        let is_one_line = field.line.range.end == end;
        let is_placeholder = matches!(field.values.as_slice(), [only] if is_nothing(&only.text));
        if is_one_line && !stands_alone {
            // Below a line that is shared, the items could be taken for the other field's.
            Splice::new(end..end, format!("Evidence:\n{items}"))
        } else if is_placeholder && stands_alone {
            Splice::new(field.line.range.start..end, format!("Evidence:\n{items}"))
        } else {
            Splice::new(end..end, items)
        }
    }

    fn fault(&self, what: &str, span: &Span) -> Diagnostic {
        rules::INVALID_TASK.says(format!("{} {what}", self.id)).at(span)
    }
}

impl TaskStatus {
    const ALL: [Self; 5] = [Self::Ready, Self::InProgress, Self::Blocked, Self::Done, Self::Failed];

    fn name(self) -> &'static str {
        match self {
            Self::Ready => "READY",
            Self::InProgress => "IN_PROGRESS",
            Self::Blocked => "BLOCKED",
            Self::Done => "DONE",
            Self::Failed => "FAILED",
        }
    }
}
