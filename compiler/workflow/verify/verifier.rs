//! Chooses the checks to run on a workspace, and runs them.

use std::cell::LazyCell;
use std::path::Path;
use std::thread;
use std::time::Duration;

use super::code::AnalysedCode;
use super::contracts::Enforcer;
use super::packet::{
    AppliedFix, CHANGES, COMPLIANCE, CONTRACTS, CheckFinding, CheckResult, IMPORTS, OWN_CHECKS,
    Packet, RULES, SYNTAX,
};
use super::request::VerifyRequest;
use super::scope::{CheckScope, Focus};
use super::tool::ExternalTool;
use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Result, Rule, rules, suggest};
use crate::files::RelPath;
use crate::inspect::doctor;
use crate::process::git;
use crate::process::sandbox::Isolation;
use crate::source::config::{self, Config};
use crate::source::globs::FileGlobs;
use crate::source::verify::VerifyOptions;
use crate::workflow::contracts::{Contract, DefaultRules, Deferrals, compliance};
use crate::workflow::memory::{FixReport, Memory};
use crate::workflow::workspace::Workspace;

const DEFAULT_TIMEOUT_SECONDS: u64 = 120;

pub struct Verifier {
    pub workspace: Workspace,
    options: VerifyOptions,
    focus: Focus,
    tools: Vec<ExternalTool>,
    timeout: Duration,
}

impl Verifier {
    /// `path` is the file or folder to verify. `timeout` is in seconds, and overrides kf.yaml's.
    pub fn open(path: &Path, timeout: Option<u64>) -> Result<Self, Diagnostics> {
        let real = dunce::canonicalize(path).map_err(|error| {
            rules::USAGE
                .says(format!("cannot verify {}: {error}", path.display()))
                .hint("give a file or a folder that exists")
        })?;
        let folder = real.ancestors().find(|folder| folder.is_dir()).unwrap_or(&real);
        let workspace = Workspace::around(folder)?;

        // A default that stands in for a faulty setting is never used, since any error ends this.
        let mut diagnostics = Diagnostics::default();
        let options = read_options(&workspace, &mut diagnostics);
        let excluded = diagnostics.ok_or_report(FileGlobs::new(&options.exclude));
        let focus = Focus {
            path: RelPath::below(workspace.root(), &real).unwrap_or_default(),
            excluded: excluded.unwrap_or_default(),
        };
        let tools = ExternalTool::all(&options, &mut diagnostics);
        let seconds = timeout.or(options.timeout).unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let timeout = Duration::from_secs(seconds);
        let verifier = Self { workspace, options, focus, tools, timeout };

        for name in &verifier.options.skip {
            if let Err(error) = verifier.require_known_check(name, &rules::UNKNOWN_NAME) {
                diagnostics.push(error.at(&name.span));
            }
        }
        diagnostics.or_errors()?;
        Ok(verifier)
    }

    pub fn verify(&self, request: &VerifyRequest) -> Result<Packet> {
        for name in request.only.iter().chain(&request.skip) {
            self.require_known_check(name, &rules::USAGE)?;
        }
        let scope = CheckScope::new(&self.workspace, &self.focus, request, self.timeout);
        let mut packet = Packet::default();

        let mut faults = Diagnostics::default();
        let deferrals = Deferrals::load(&self.workspace, &mut faults);
        // Parsed on first use: after `--fix` has changed the files, and only if a check needs it.
        let code = LazyCell::new(|| AnalysedCode::of(&scope));

        // Contracts go first, since their fixes change what the other checks see.
        if self.is_wanted(CONTRACTS, request) {
            let mut enforcer = Enforcer::new(&scope, self.default_rules(), &deferrals, faults);
            if request.fix {
                packet.fixed = enforcer.fix();
            }
            packet.add_unless_deferred(CONTRACTS, enforcer.check(&code), &deferrals);
        }
        if self.is_wanted(COMPLIANCE, request) {
            packet.add(COMPLIANCE, check_compliance(&scope));
        }
        if self.is_wanted(IMPORTS, request)
            && let Some(result) = code.imports(&scope)
        {
            packet.add(IMPORTS, result);
        }
        if self.runs_own_check(RULES, request)
            && self.default_rules() == DefaultRules::On
            && let Some(result) = code.rules()
        {
            packet.add_unless_deferred(RULES, result, &deferrals);
        }
        self.run_tools(request, &scope, &mut packet);
        // This follows the tools, since a file that one of them has checked needs no parser.
        if self.runs_own_check(SYNTAX, request)
            && let Some(result) = code.syntax(|file| self.has_checked(file, &packet))
        {
            packet.add(SYNTAX, result);
        }
        if self.is_wanted(CHANGES, request) {
            self.summarise_changes(request, &mut packet);
        }

        // The files have been changed by now, so the packet must not be lost to a broken store.
        self.remember_fixes(&packet.fixed).ok();
        Ok(packet.judged())
    }

    pub fn contracts(&self, diagnostics: &mut Diagnostics) -> Vec<Contract> {
        Contract::in_force(&self.workspace, self.default_rules(), diagnostics)
    }

    /// Which tools are installed, for `kfc doctor`.
    pub fn tools(&self) -> Vec<doctor::DoctorCheck> {
        let files = self.workspace.files(&RelPath::default());
        self.tools.iter().map(|tool| describe_tool(tool, &self.workspace, &files)).collect()
    }

    fn default_rules(&self) -> DefaultRules {
        match self.options.default_rules {
            Some(false) => DefaultRules::Off,
            Some(true) | None => DefaultRules::On,
        }
    }

    /// `rule` is the one to report an unknown name under.
    fn require_known_check(&self, name: &str, rule: &Rule) -> Result<(), Diagnostic> {
        let tools = self.tools.iter().map(|tool| tool.name.as_str());
        let known: Vec<_> = OWN_CHECKS.into_iter().chain(tools).collect();
        if known.contains(&name) {
            return Ok(());
        }
        Err(rule.says(format!("there is no check `{name}`")).hint(suggest(name, known)))
    }

    /// `--skip` overrides `--only`, which overrides `skip` in kf.yaml.
    fn is_wanted(&self, check: &str, request: &VerifyRequest) -> bool {
        if request.skip.iter().any(|name| name == check) {
            return false;
        }
        if !request.only.is_empty() {
            return request.only.iter().any(|name| name == check);
        }
        !self.options.skip.iter().any(|name| name.value == check)
    }

    /// Whether one of kfc's replaceable checks is wanted, and no tool has taken its name.
    fn runs_own_check(&self, check: &str, request: &VerifyRequest) -> bool {
        self.is_wanted(check, request) && !self.tools.iter().any(|tool| tool.name == check)
    }

    /// Whether a tool whose `files` name this file has run to its end.
    fn has_checked(&self, file: &RelPath, packet: &Packet) -> bool {
        let has_run = |tool: &ExternalTool| {
            packet.checks.iter().any(|check| check.name == tool.name && check.reason.is_none())
        };
        self.tools.iter().any(|tool| tool.names(file) && has_run(tool))
    }

    /// Each tool runs on a thread of its own.
    fn run_tools(&self, request: &VerifyRequest, scope: &CheckScope<'_>, packet: &mut Packet) {
        thread::scope(|threads| {
            let wanted = self.tools.iter().filter(|tool| self.is_wanted(&tool.name, request));
            let running: Vec<_> =
                wanted.map(|tool| (tool, threads.spawn(|| tool.run(scope)))).collect();
            for (tool, thread) in running {
                match thread.join() {
                    Ok(Some(result)) => packet.add(&tool.name, result),
                    Ok(None) => {}
                    Err(_) => packet.add(&tool.name, CheckResult::not_run("kfc panicked")),
                }
            }
        });
    }

    fn summarise_changes(&self, request: &VerifyRequest, packet: &mut Packet) {
        // git runs the programs that `.git/config` names, and a sandboxed tool can write there.
        if let Isolation::Sandboxed(_) = request.isolation {
            packet.add(CHANGES, CheckResult::not_run("git would run outside the sandbox"));
            return;
        }
        match git::changes(self.workspace.root(), None, &self.focus.path) {
            Ok(changes) => {
                packet.changes = Some(changes);
                packet.add(CHANGES, CheckResult::default());
            }
            Err(_) => {
                let reason = "this is not a git repository, or git is not installed";
                packet.add(CHANGES, CheckResult::not_run(reason));
            }
        }
    }

    /// Records which fixes worked, for `kfc memory recall`.
    fn remember_fixes(&self, fixed: &[AppliedFix]) -> Result<()> {
        if fixed.is_empty() {
            return Ok(());
        }
        let memory = Memory::open(self.workspace.root(), None)?;
        for applied in fixed {
            memory.record_fix(&FixReport {
                rule: applied.rule.clone(),
                fix: applied.fix.clone(),
                agent: None,
                worked: applied.removed > 0,
            })?;
        }
        Ok(())
    }
}

/// `verify` in kf.yaml, or the defaults in a folder that is not a kfc project.
fn read_options(workspace: &Workspace, diagnostics: &mut Diagnostics) -> VerifyOptions {
    if !config::is_kfcs(&workspace.tree) {
        return VerifyOptions::default();
    }
    match Config::load(&workspace.tree, None, diagnostics) {
        Some(config) => config.verify,
        None => VerifyOptions::default(),
    }
}

fn check_compliance(scope: &CheckScope<'_>) -> CheckResult {
    let mut locator = Locator::of_plain_files(&scope.workspace.tree);
    let findings = compliance::check(scope.workspace, &scope.all_files)
        .iter()
        .map(|warning| CheckFinding::from_diagnostic(warning, &mut locator))
        .filter(|finding| scope.reports_on(finding.file.as_ref()))
        .collect();
    CheckResult { findings, not_run: None }
}

fn describe_tool(
    tool: &ExternalTool,
    workspace: &Workspace,
    files: &[RelPath],
) -> doctor::DoctorCheck {
    let root = workspace.root();
    let is_needed = tool.applies_to(workspace, files);
    let (status, message) = match tool.find_program(root, root) {
        Some(path) if is_needed => {
            (doctor::DoctorStatus::Ok, format!("`kfc verify` runs {}", path.display()))
        }
        Some(path) => {
            (doctor::DoctorStatus::Ok, format!("{} has nothing to check here", path.display()))
        }
        None if is_needed => (
            doctor::DoctorStatus::Note,
            "not installed, so `kfc verify` reports it as not run".into(),
        ),
        None => (doctor::DoctorStatus::Ok, "not installed, and not needed here".into()),
    };
    doctor::DoctorCheck { subject: tool.name.clone(), status, message }
}
