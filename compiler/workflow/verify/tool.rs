//! Finds and runs one of the project's own linters or type checkers.

use std::env;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use super::packet::{CheckFinding, CheckResult, OWN_CHECKS, REPLACEABLE_CHECKS};
use super::scope::CheckScope;
use super::{readers, typescript};
use crate::diagnostic::{Diagnostics, Result, rules};
use crate::files::{RelPath, normalise};
use crate::process::{Exit, Finished, LOCAL_PROGRAM_FOLDERS};
use crate::source::contract::FindingSeverity;
use crate::source::globs::FileGlobs;
use crate::source::verify::{self, ToolOutputFormat, VerifyOptions};
use crate::text::Text;
use crate::text::yaml::{self, Spanned};
use crate::workflow::workspace::Workspace;

const FILES_PLACEHOLDER: &str = "{files}";
const PROJECT_PLACEHOLDER: &str = "{project}";
const SCRATCH_PLACEHOLDER: &str = "{scratch}";
/// A `.cmd` shim takes a line of only 8,191 characters.
const FILES_AT_ONCE: usize = if cfg!(windows) { 40 } else { 200 };
/// For a program that it cannot start, a shell exits with 126 or 127, and a container engine 125.
const COULD_NOT_START: RangeInclusive<i32> = 125..=127;
const LINES_IN_A_REASON: usize = 3;
const LINES_IN_A_FINDING: usize = 15;
/// `file:line:column: severity: message`, in which the column and the severity are optional.
const USUAL_LINE_PATTERN: &str = concat!(
    r"^(?:vet: )?(?<file>(?:[A-Za-z]:)?[^:\s][^:]*):(?<line>\d+):(?:(?<column>\d+):)? ",
    r"(?:(?<severity>error|warning|note|info): )?(?<message>.*)",
);

/// An entry of `verify.tools`, compiled.
pub struct ExternalTool {
    pub name: String,
    program: String,
    arguments: Vec<String>,
    files: FileGlobs,
    /// The files that mark a project. Without any, it runs once, at the top of the workspace.
    projects: Option<FileGlobs>,
    /// One run covers the projects that lie within another.
    recursive: bool,
    output: ToolOutputFormat,
    line_pattern: Regex,
}

/// A folder in which a tool runs.
#[derive(Clone, Default)]
struct ToolProject {
    folder: RelPath,
    /// The name of the file that marks it, such as `tsconfig.json`.
    marker: String,
}

/// One run of a tool.
struct ToolRun<'a> {
    project: ToolProject,
    files: Vec<&'a RelPath>,
}

impl ExternalTool {
    /// The built-in tools that the project does not replace, and then the project's.
    pub fn all(options: &VerifyOptions, diagnostics: &mut Diagnostics) -> Vec<Self> {
        let Some(built_in) = built_in_options(diagnostics) else { return Vec::new() };
        let kept = built_in.tools.iter().filter(|(name, _)| !options.tools.contains_key(*name));
        kept.chain(&options.tools)
            .filter_map(|(name, written)| diagnostics.ok_or_report(Self::new(name, written)))
            .collect()
    }

    fn new(name: &Spanned<String>, written: &verify::Tool) -> Result<Self> {
        if OWN_CHECKS.contains(&name.as_str()) && !REPLACEABLE_CHECKS.contains(&name.as_str()) {
            let error = rules::INVALID_VALUE.says(format!("`{name}` is one of kfc's own checks"));
            return Err(error.at(&name.span).hint("give the tool another name"));
        }
        let words = command_words(&written.command);
        let Some((program, arguments)) = words.split_first() else {
            return Err(rules::INVALID_VALUE
                .says(format!("`{name}` needs a program and its arguments, since no shell runs it"))
                .at(&written.command.span)
                .hint("write them as a list, such as `[mypy, --strict, \"{files}\"]`"));
        };
        let line_pattern = compile_line_pattern(written.pattern.as_ref())?;
        let projects = match written.projects.as_slice() {
            [] => None,
            globs => Some(FileGlobs::new(globs)?),
        };
        Ok(Self {
            name: name.to_string(),
            program: program.clone(),
            arguments: arguments.to_vec(),
            files: FileGlobs::new(&written.files)?,
            projects,
            recursive: written.recursive,
            output: written.output,
            line_pattern,
        })
    }

    /// Whether its `files` name this file. A tool without `files` names none.
    pub fn names(&self, file: &RelPath) -> bool {
        self.files.names(file)
    }

    pub fn applies_to(&self, workspace: &Workspace, files: &[RelPath]) -> bool {
        !self.runs(workspace, files, files).is_empty()
    }

    /// The project's own copy, from `folder` up to `root`, or else the one on the `PATH`.
    pub fn find_program(&self, root: &Path, folder: &Path) -> Option<PathBuf> {
        which::which_in(&self.program, search_path(root, folder), folder).ok()
    }

    /// `None` if none of the files is one that it checks.
    pub fn run(&self, scope: &CheckScope<'_>) -> Option<CheckResult> {
        let runs = self.runs(scope.workspace, &scope.files, &scope.all_files);
        if runs.is_empty() {
            return None;
        }
        let mut result = CheckResult::default();
        for run in &runs {
            match self.execute(run, scope) {
                Ok(findings) => result.findings.extend(findings),
                Err(reason) => result.not_run = Some(reason),
            }
        }
        typescript::set_aside_unbuilt_references(&mut result);
        // Many tools check a whole project, whichever files were asked about.
        result.findings.retain(|finding| scope.reports_on(finding.file.as_ref()));
        Some(result)
    }

    /// The runs that it takes to check `files`. Projects are looked for among `all_files`.
    fn runs<'a>(
        &self,
        workspace: &Workspace,
        files: &'a [RelPath],
        all_files: &[RelPath],
    ) -> Vec<ToolRun<'a>> {
        let takes_files = self.arguments.iter().any(|word| word == FILES_PLACEHOLDER);
        let at_once = if takes_files { FILES_AT_ONCE } else { usize::MAX };

        let mut runs = Vec::new();
        for project in self.projects_among(workspace, all_files) {
            let own: Vec<_> = files
                .iter()
                .filter(|file| file.is_within(&project.folder) && self.files.holds(file))
                .collect();
            for batch in own.chunks(at_once) {
                runs.push(ToolRun { project: project.clone(), files: batch.to_vec() });
            }
        }
        runs
    }

    fn projects_among(&self, workspace: &Workspace, all_files: &[RelPath]) -> Vec<ToolProject> {
        let Some(markers) = &self.projects else { return vec![ToolProject::default()] };
        let marked = all_files.iter().filter(|file| markers.holds(file)).cloned().collect();
        let mut projects: Vec<_> = typescript::with_references(workspace, marked)
            .iter()
            .map(|file| ToolProject { folder: file.parent(), marker: file.name().into() })
            .collect();
        if self.recursive {
            let folders: Vec<_> = projects.iter().map(|project| project.folder.clone()).collect();
            projects.retain(|ToolProject { folder, .. }| {
                !folders.iter().any(|outer| outer != folder && folder.is_within(outer))
            });
        }
        projects
    }

    /// The error says why the run gave no report.
    fn execute(
        &self,
        run: &ToolRun<'_>,
        scope: &CheckScope<'_>,
    ) -> Result<Vec<CheckFinding>, String> {
        let root = scope.workspace.root();
        let folder = run.project.folder.under(root);
        let program = self.program_to_run(scope, &folder)?;
        let scratch = tempfile::tempdir().map_err(|error| format!("no scratch folder: {error}"))?;
        let mut command = Command::new(program);
        command.args(self.arguments_for(run, scratch.path())).current_dir(&folder);
        // With this `PATH`, pyright finds the packages of a virtual environment that is not active.
        command.envs(search_path(root, &folder).map(|path| ("PATH", path)));
        let finished = scope
            .request
            .isolation
            .run_with_scratch(command, root, scratch.path(), scope.timeout)
            .map_err(|error| format!("`{}` cannot be started: {error}", self.program))?;
        self.read_report(&finished, root, &folder)
    }

    /// `folder` is where the tool ran. The error says why it gave no report.
    fn read_report(
        &self,
        finished: &Finished,
        root: &Path,
        folder: &Path,
    ) -> Result<Vec<CheckFinding>, String> {
        let Exit::Code(code) = finished.exit else { return Err(finished.exit.to_string()) };
        let find_file = |printed: &str| find_reported_file(root, folder, printed);
        match readers::read(self.output, &self.line_pattern, finished, &find_file) {
            Some(findings) if explain_exit_code(&findings, code) => Ok(findings),
            // A tool whose lines were not understood has still failed.
            Some(_)
                if self.output == ToolOutputFormat::Lines && !COULD_NOT_START.contains(&code) =>
            {
                Ok(vec![unexplained_failure(finished)])
            }
            _ => {
                let last_lines = finished.tail(LINES_IN_A_REASON).replace('\n', " ");
                Err(format!("it gave no report, with {}: {last_lines}", finished.exit))
            }
        }
    }

    fn program_to_run(&self, scope: &CheckScope<'_>, folder: &Path) -> Result<PathBuf, String> {
        let name = &self.program;
        if scope.request.allowed_programs.as_ref().is_some_and(|allowed| !allowed.contains(name)) {
            return Err(format!("the policy does not allow `{name}`"));
        }
        let root = scope.workspace.root();
        let found = self.find_program(root, folder);
        // A container sees the project's own copy of the program, and otherwise uses its image's.
        if scope.request.isolation.has_own_programs() {
            return Ok(found.filter(|path| path.starts_with(root)).unwrap_or_else(|| name.into()));
        }
        found.ok_or_else(|| format!("`{name}` is not installed"))
    }

    fn arguments_for(&self, run: &ToolRun<'_>, scratch: &Path) -> Vec<String> {
        let ToolProject { folder, marker } = &run.project;
        let mut arguments = Vec::new();
        for word in &self.arguments {
            if word == FILES_PLACEHOLDER {
                // With `./`, no file's name can pass for an option.
                let paths = run.files.iter().map(|file| format!("./{}", file.seen_from(folder)));
                arguments.extend(paths);
            } else {
                let word = word.replace(SCRATCH_PLACEHOLDER, &scratch.to_string_lossy());
                arguments.push(word.replace(PROJECT_PLACEHOLDER, marker));
            }
        }
        arguments
    }
}

/// The project's own folders of programs, from `folder` up to `root`, and then the `PATH`.
///
/// `None` if a folder's name holds the character that separates the entries of a `PATH`.
fn search_path(root: &Path, folder: &Path) -> Option<OsString> {
    let mut folders = Vec::new();
    for folder in folder.ancestors().take_while(|folder| folder.starts_with(root)) {
        folders.extend(LOCAL_PROGRAM_FOLDERS.iter().map(|programs| folder.join(programs)));
    }
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    env::join_paths(folders).ok()
}

fn built_in_options(diagnostics: &mut Diagnostics) -> Option<VerifyOptions> {
    let text = Text::of_file(&RelPath::fixed("tools.yaml"), include_str!("tools.yaml").into());
    let node = diagnostics.ok_or_report(yaml::parse(&text))?;
    yaml::typed(&node, diagnostics)
}

/// A command that is one string is split at its spaces. It gives no words if it needs a shell.
fn command_words(command: &[String]) -> Vec<String> {
    match command {
        [line] if line.contains(['"', '\'', '|', '&', '>']) => Vec::new(),
        [line] => line.split_whitespace().map(Into::into).collect(),
        words => words.to_vec(),
    }
}

fn compile_line_pattern(written: Option<&Spanned<String>>) -> Result<Regex> {
    Regex::new(written.map_or(USUAL_LINE_PATTERN, |pattern| pattern)).map_err(|error| {
        rules::INVALID_VALUE
            .says(format!("this is not a regex: {error}"))
            .at_some(written.map(|pattern| &pattern.span))
            .hint("name its groups as in `(?<file>[^:]+)`")
    })
}

/// Cargo's paths start from the top of its workspace, which may lie above the `folder` of the run.
fn find_reported_file(root: &Path, folder: &Path, printed: &str) -> Option<RelPath> {
    let mut candidates = folder.ancestors().map(|base| normalise(&base.join(printed)));
    RelPath::below(root, &candidates.find(|candidate| candidate.exists())?)
}

/// Warnings account for an exit code of 1, but not for a crash.
fn explain_exit_code(findings: &[CheckFinding], code: i32) -> bool {
    match code {
        0 => true,
        1 => !findings.is_empty(),
        _ => findings.iter().any(|finding| finding.severity == FindingSeverity::Error),
    }
}

fn unexplained_failure(finished: &Finished) -> CheckFinding {
    let message = format!("{}\n{}", finished.exit, finished.tail(LINES_IN_A_FINDING));
    CheckFinding::error(message.trim_end().into())
}
