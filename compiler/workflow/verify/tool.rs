//! Finds and runs one of the project's own linters or type checkers.

use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use super::packet::{Finding, Outcome};
use super::{OWN_CHECKS, Verifier, readers};
use crate::diagnostic::{Diagnostics, Result, rules};
use crate::files::{RelPath, normalise};
use crate::process::{self, Exit};
use crate::source::contract::Severity;
use crate::source::globs::FileGlobs;
use crate::source::verify::{self, Options, Output};
use crate::text::Text;
use crate::text::yaml::{self, Spanned};

/// A `.cmd` shim takes a line of only 8,191 characters.
const FILES_AT_ONCE: usize = if cfg!(windows) { 40 } else { 200 };
const LOCAL_PROGRAMS: [&str; 5] =
    ["node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"];
const USUAL_LINE: &str = r"^(?:vet: )?(?<file>(?:[A-Za-z]:)?[^:\s][^:]*):(?<line>\d+):(?:(?<column>\d+):)? (?:(?<severity>error|warning|note|info): )?(?<message>.*)";

pub struct Tool {
    pub name: String,
    command: Vec<String>,
    files: FileGlobs,
    projects: Option<FileGlobs>,
    recursive: bool,
    output: Output,
    line: Regex,
}

/// One run of a tool.
struct Job<'a> {
    folder: RelPath,
    project: &'a str,
    files: Vec<&'a RelPath>,
}

impl Tool {
    /// The built-in tools, and then the project's.
    pub fn all(options: &Options, diagnostics: &mut Diagnostics) -> Vec<Self> {
        let file = yaml::parse(&Text::of_file(
            &RelPath::fixed("tools.yaml"),
            include_str!("tools.yaml").into(),
        ));
        let built_in: Options = diagnostics
            .ok_or_report(file)
            .and_then(|file| yaml::typed(file, diagnostics))
            .unwrap_or_default();
        let kept = built_in.tools.iter().filter(|(name, _)| !options.tools.contains_key(*name));
        kept.chain(&options.tools)
            .filter_map(|(name, tool)| diagnostics.ok_or_report(Self::new(name, tool)))
            .collect()
    }

    fn new(name: &Spanned<String>, tool: &verify::Tool) -> Result<Self> {
        if OWN_CHECKS.contains(&name.as_str()) {
            let error = rules::INVALID_VALUE.says(format!("`{name}` is one of kfc's own checks"));
            return Err(error.at(&name.span).hint("give the tool another name"));
        }
        let command: Vec<String> = match tool.command.as_slice() {
            [line] if !line.contains(['"', '\'', '|', '&', '>']) => {
                line.split_whitespace().map(Into::into).collect()
            }
            [_] => Vec::new(),
            words => words.to_vec(),
        };
        if command.is_empty() {
            let error = rules::INVALID_VALUE
                .says(format!("`{name}` needs a program and its arguments, which no shell reads"));
            return Err(error
                .at(&tool.command.span)
                .hint("write them as a list, such as `[mypy, --strict, \"{files}\"]`"));
        }
        let line = Regex::new(tool.pattern.as_ref().map_or(USUAL_LINE, |pattern| pattern))
            .map_err(|error| {
                rules::INVALID_VALUE
                    .says(format!("this is not a regex: {error}"))
                    .at_some(tool.pattern.as_ref().map(|pattern| &pattern.span))
                    .hint("name its groups as in `(?<file>[^:]+)`")
            })?;
        let projects =
            (!tool.projects.is_empty()).then(|| FileGlobs::new(&tool.projects)).transpose()?;
        Ok(Self {
            name: name.to_string(),
            command,
            files: FileGlobs::new(&tool.files)?,
            projects,
            recursive: tool.recursive,
            output: tool.output,
            line,
        })
    }

    pub fn applies(&self, files: &[RelPath]) -> bool {
        !self.jobs(files, files).is_empty()
    }

    /// The project's own copy, if it has one, and else the one on the `PATH`.
    pub fn program(&self, root: &Path, folder: &Path) -> Option<PathBuf> {
        let folders = folder.ancestors().take_while(|folder| folder.starts_with(root));
        let local = folders.flat_map(|folder| LOCAL_PROGRAMS.map(|programs| folder.join(programs)));
        let path = std::env::var_os("PATH").unwrap_or_default();
        which::which_in(
            &self.command[0],
            std::env::join_paths(local.chain(std::env::split_paths(&path))).ok(),
            folder,
        )
        .ok()
    }

    /// `None` if it has nothing to do with these files.
    pub(super) fn run(
        &self,
        verifier: &Verifier,
        files: &[RelPath],
        all: &[RelPath],
    ) -> Option<Outcome> {
        let jobs = self.jobs(files, all);
        let mut outcome = Outcome::default();
        for job in &jobs {
            match self.run_one(verifier, job) {
                Ok(findings) => outcome.findings.extend(findings),
                Err(why) => outcome.not_run = Some(why),
            }
        }
        outcome.findings.retain(|finding| {
            finding.file.as_ref().is_none_or(|file| verifier.is_asked_about(file))
        });
        (!jobs.is_empty()).then_some(outcome)
    }

    fn jobs<'a>(&self, files: &'a [RelPath], all: &'a [RelPath]) -> Vec<Job<'a>> {
        let mut places: Vec<(RelPath, &str)> = match &self.projects {
            Some(projects) => all
                .iter()
                .filter(|file| projects.holds(file))
                .map(|file| (file.parent(), file.name()))
                .collect(),
            None => vec![Default::default()],
        };
        let folders: Vec<_> = places.iter().map(|(folder, _)| folder.clone()).collect();
        places.retain(|(folder, _)| {
            !(self.recursive
                && folders.iter().any(|outer| outer != folder && folder.is_within(outer)))
        });
        let at_once = if self.command.iter().any(|word| word == "{files}") {
            FILES_AT_ONCE
        } else {
            usize::MAX
        };
        let jobs = places.into_iter().flat_map(|(folder, project)| {
            let own: Vec<_> = files
                .iter()
                .filter(|file| file.is_within(&folder) && self.files.holds(file))
                .collect();
            own.chunks(at_once)
                .map(|files| Job { folder: folder.clone(), project, files: files.to_vec() })
                .collect::<Vec<_>>()
        });
        jobs.collect()
    }

    fn run_one(&self, verifier: &Verifier, job: &Job<'_>) -> Result<Vec<Finding>, String> {
        let root = verifier.workspace.root();
        let (folder, name) = (job.folder.under(root), &self.command[0]);
        let mut command = Command::new(
            self.program(root, &folder).ok_or_else(|| format!("`{name}` is not installed"))?,
        );
        for word in &self.command[1..] {
            match word.as_str() {
                // With `./`, no file's name can pass for an option.
                "{files}" => command.args(
                    job.files.iter().map(|file| format!("./{}", file.seen_from(&job.folder))),
                ),
                word => command.arg(word.replace("{project}", job.project)),
            };
        }
        command.current_dir(&folder);
        let finished = process::run(command, verifier.timeout)
            .map_err(|error| format!("`{name}` cannot be started: {error}"))?;
        let Exit::Code(_) = finished.exit else { return Err(finished.exit.to_string()) };
        // Cargo's paths start from the top of its workspace, which may lie above the folder.
        let locate = |written: &str| {
            let mut places = folder.ancestors().map(|base| normalise(&base.join(written)));
            RelPath::below(root, &places.find(|place| place.exists())?)
        };
        // Warnings account for an exit status of 1, but not for a crash.
        let explains_exit = |findings: &[Finding]| match finished.exit {
            Exit::Code(0) => true,
            Exit::Code(1) => !findings.is_empty(),
            _ => findings.iter().any(|finding| finding.severity == Severity::Error),
        };
        match readers::read(self.output, &self.line, &finished, &locate) {
            Some(findings) if explains_exit(&findings) => Ok(findings),
            // A tool of which nothing is known but its exit status has still said no.
            Some(_)
                if self.output == Output::Lines
                    && !matches!(finished.exit, Exit::Code(126 | 127)) =>
            {
                Ok(vec![Finding::error(
                    format!("{}\n{}", finished.exit, finished.tail(15)).trim_end(),
                )])
            }
            _ => Err(format!(
                "it gave no report, with {}: {}",
                finished.exit,
                finished.tail(3).replace('\n', " ")
            )),
        }
    }
}
