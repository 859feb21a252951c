//! Deterministic checks of a workspace, reduced to one packet. No model is involved.

mod contracts;
mod imports;
mod packet;
mod readers;
mod tool;

use std::path::Path;
use std::time::Duration;

use super::contracts::{Contract, DefaultRules, compliance};
use super::memory::{FixReport, Memory};
use super::workspace::Workspace;
use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Result, rules, suggest};
use crate::files::{FileError, RelPath, encoding};
use crate::inspect::doctor;
use crate::process::git;
use crate::source::config::{self, Config};
use crate::source::globs::FileGlobs;
use crate::source::verify::Options;
use packet::{CHANGES, Outcome};
pub use packet::{CheckStatus, Finding, Packet, Verdict};
use tool::Tool;

const OWN_CHECKS: [&str; 4] = ["contracts", "compliance", "imports", CHANGES];
const DEFAULT_TIMEOUT: u64 = 120;
/// A larger file is data, or was generated.
const LARGEST_SOURCE: u64 = 2 << 20;

pub struct Verifier {
    pub workspace: Workspace,
    options: Options,
    /// The file or folder that was asked about.
    focus: RelPath,
    excluded: FileGlobs,
    tools: Vec<Tool>,
    timeout: Duration,
}

#[derive(Clone, Default)]
pub struct Request {
    /// Files to check even if git ignores them.
    pub also: Vec<RelPath>,
    pub only: Vec<String>,
    pub skip: Vec<String>,
    pub fix: bool,
}

impl Verifier {
    pub fn open(path: &Path, timeout: Option<u64>) -> Result<Self, Diagnostics> {
        let real = dunce::canonicalize(path).map_err(|error| {
            rules::USAGE
                .says(format!("cannot verify {}: {error}", path.display()))
                .hint("give a file or a folder that exists")
        })?;
        let workspace =
            Workspace::around(real.ancestors().find(|folder| folder.is_dir()).unwrap_or(&real))?;
        let mut diagnostics = Diagnostics::default();
        let has_config = config::is_kfcs(&workspace.tree);
        let config =
            has_config.then(|| Config::load(&workspace.tree, None, &mut diagnostics)).flatten();
        let options = config.map(|config| config.verify).unwrap_or_default();
        let verifier = Self {
            focus: RelPath::below(workspace.root(), &real).unwrap_or_default(),
            excluded: diagnostics
                .ok_or_report(FileGlobs::new(&options.exclude))
                .unwrap_or_default(),
            tools: Tool::all(&options, &mut diagnostics),
            timeout: Duration::from_secs(timeout.or(options.timeout).unwrap_or(DEFAULT_TIMEOUT)),
            workspace,
            options,
        };
        let unknown =
            verifier.options.skip.iter().filter_map(|name| {
                Some(verifier.unknown(name, &rules::UNKNOWN_NAME)?.at(&name.span))
            });
        diagnostics.extend(unknown);
        diagnostics.or_errors().map(|()| verifier)
    }

    pub fn verify(&self, request: &Request) -> Result<Packet> {
        if let Some(error) = request
            .only
            .iter()
            .chain(&request.skip)
            .find_map(|name| self.unknown(name, &rules::USAGE))
        {
            return Err(error);
        }
        let wanted = |name: &str| match request.only.as_slice() {
            _ if request.skip.iter().any(|skipped| skipped == name) => false,
            [] => self.options.skip.iter().all(|skipped| skipped.value != name),
            only => only.iter().any(|only| only == name),
        };
        let all = &self.files(&request.also);
        let files: Vec<_> = all.iter().filter(|file| self.is_asked_about(file)).cloned().collect();

        // First, since its fixes change what the others see.
        let enforced =
            wanted("contracts").then(|| contracts::enforce(self, &files, all, request.fix));
        let (outcome, fixed, deferred) = enforced
            .map_or_else(Default::default, |each| (Some(each.outcome), each.fixed, each.deferred));
        let mut outcomes = vec![("contracts", outcome)];
        outcomes.push(("compliance", wanted("compliance").then(|| self.compliance(all))));
        outcomes
            .push(("imports", wanted("imports").then(|| imports::check(self, &files)).flatten()));
        std::thread::scope(|threads| {
            let tools = self.tools.iter().filter(|tool| wanted(&tool.name));
            let running: Vec<_> = tools
                .map(|tool| (tool.name.as_str(), threads.spawn(|| tool.run(self, &files, all))))
                .collect();
            let crashed =
                |_| Some(Outcome { findings: Vec::new(), not_run: Some("kfc panicked".into()) });
            outcomes.extend(
                running
                    .into_iter()
                    .map(|(name, thread)| (name, thread.join().unwrap_or_else(crashed))),
            );
        });

        let changes =
            wanted(CHANGES).then(|| git::changes(self.workspace.root(), None, &self.focus).ok());
        let no_git = || "this is not a git repository, or git is not installed".into();
        outcomes.push((
            CHANGES,
            changes.as_ref().map(|changes| Outcome {
                findings: Vec::new(),
                not_run: changes.is_none().then(no_git),
            }),
        ));
        let packet = Packet::reduce(
            outcomes.into_iter().filter_map(|(name, outcome)| Some((name, outcome?))).collect(),
        );
        if !fixed.is_empty() {
            let reports = fixed.iter().map(|each| FixReport {
                rule: each.rule.clone(),
                fix: each.fix.clone(),
                agent: None,
                worked: each.removed > 0,
            });
            // The files have been changed by now, so the packet must not be lost to a broken store.
            Memory::open(self.workspace.root(), None)
                .and_then(|memory| {
                    reports.into_iter().try_for_each(|report| memory.record_fix(&report))
                })
                .ok();
        }
        Ok(Packet { changes: changes.flatten(), fixed, deferred, ..packet })
    }

    pub fn contracts(&self, diagnostics: &mut Diagnostics) -> Vec<Contract> {
        let defaults = match self.options.default_rules {
            Some(false) => DefaultRules::Off,
            Some(true) | None => DefaultRules::On,
        };
        Contract::in_force(&self.workspace, defaults, diagnostics)
    }

    /// Which tools are installed, for `kfc doctor`.
    pub fn tools(&self) -> Vec<doctor::Check> {
        let (root, files) = (self.workspace.root(), self.workspace.files(&RelPath::default()));
        let describe = |tool: &Tool| {
            let (status, message) = match (tool.program(root, root), tool.applies(&files)) {
                (Some(path), true) => {
                    (doctor::Verdict::Ok, format!("`kfc verify` runs {}", path.display()))
                }
                (Some(path), false) => {
                    (doctor::Verdict::Ok, format!("{} has nothing to check here", path.display()))
                }
                (None, true) => (
                    doctor::Verdict::Note,
                    "not installed, so `kfc verify` reports it as not run".into(),
                ),
                (None, false) => (doctor::Verdict::Ok, "not installed, and not needed here".into()),
            };
            doctor::Check { subject: tool.name.clone(), status, message }
        };
        self.tools.iter().map(describe).collect()
    }

    /// The whole workspace's. What was asked about by name is there even if git ignores it.
    fn files(&self, also: &[RelPath]) -> Vec<RelPath> {
        let mut files = self.workspace.files(&RelPath::default());
        if !files.iter().any(|file| file.is_within(&self.focus)) {
            files.extend(self.workspace.files(&self.focus));
        }
        files.extend_from_slice(also);
        files.retain(|file| !self.excluded.names(file));
        files.sort();
        files.dedup();
        files
    }

    fn compliance(&self, all: &[RelPath]) -> Outcome {
        let mut locator = Locator::of_plain_files(&self.workspace.tree);
        let warnings = compliance::check(&self.workspace, all);
        let mut findings: Vec<_> =
            warnings.iter().map(|warning| Finding::of(warning, &mut locator)).collect();
        findings
            .retain(|finding| finding.file.as_ref().is_none_or(|file| self.is_asked_about(file)));
        Outcome { findings, not_run: None }
    }

    fn unknown(&self, name: &str, rule: &crate::diagnostic::Rule) -> Option<Diagnostic> {
        let known =
            || OWN_CHECKS.into_iter().chain(self.tools.iter().map(|tool| tool.name.as_str()));
        known()
            .all(|known| known != name)
            .then(|| rule.says(format!("there is no check `{name}`")).hint(suggest(name, known())))
    }

    fn is_asked_about(&self, file: &RelPath) -> bool {
        file.is_within(&self.focus) && !self.excluded.names(file)
    }

    /// A file's text; `None` if it is not text. The error says why it was not read.
    fn source(&self, file: &RelPath) -> Result<Option<String>, String> {
        let tree = &self.workspace.tree;
        match tree.find(file).and_then(|entry| tree.read(&entry, LARGEST_SOURCE)) {
            Ok(bytes) => {
                Ok(Some(encoding::decode(&bytes).lines()).filter(|text| !text.contains('\0')))
            }
            Err(FileError::TooLarge(limit)) => {
                Err(format!("it is larger than {} MiB", limit >> 20))
            }
            Err(error) => Err(Diagnostic::unreadable(file, error).message),
        }
    }
}
