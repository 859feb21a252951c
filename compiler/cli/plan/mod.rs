//! `kfc plan`: its subcommands, each of which is one call into `workflow::plan`.
//!
//! It never decides a phase's state or touches the plan's files itself.

mod show;

use std::path::{Path, PathBuf};

use clap::Subcommand;

use super::options::FormatOption;
use super::print::Report;
use super::{CommandContext, CommandStatus};
use crate::diagnostic::{Diagnostics, Result};
use crate::files::RelPath;
use crate::workflow::isolation::SandboxOptions;
use crate::workflow::plan::{
    self, Expectation, MarkRequest, PhaseMark, PlanBudget, PlanRun, Planner, TestRequest,
    ValidPlan, tasks,
};
use show::{PlanPrinter, PlanReply};

#[derive(clap::Args)]
pub struct PlanArgs {
    #[command(subcommand)]
    command: PlanCommand,
    /// A plan's number or path [default: the one under way, or else the newest]
    #[arg(long, global = true)]
    plan: Option<String>,
    #[command(flatten)]
    output: FormatOption,
}

#[derive(Subcommand)]
enum PlanCommand {
    /// Validate every plan and .forge/tasks.md, and print the order of the phases
    Check,
    /// Estimate each phase's tokens
    Budget {
        /// Fill in `phase_budget` and `run_budget` in the plan
        #[arg(long)]
        write: bool,
    },
    /// Record that a person has approved the plan as it is now, which freezes its phases and tests
    Approve,
    /// Start the next phase, or resume the one in progress
    Next,
    /// Run the tests of a phase or a task, and record the evidence; exits with 1 if they fail
    Test {
        /// Such as P2 or TASK-002 [default: the phase in progress]
        id: Option<String>,
        /// Run the tests in this worktree
        #[arg(long = "in", value_name = "DIR")]
        checkout: Option<PathBuf>,
        /// Test first: succeed only if the test fails, and do not count it as a red
        #[arg(long)]
        expect_red: bool,
        #[command(flatten)]
        sandbox: SandboxOptions,
        #[command(flatten)]
        spent: TokensSpent,
    },
    /// Set a phase's state, or report a failed review or merge
    Mark {
        /// Such as P2
        phase: String,
        /// The phase's new state, or what happened to it
        #[arg(value_enum, ignore_case = true)]
        what: PhaseMark,
        /// Why; it is added to results.md and, if the phase is given up, to lessons.md
        #[arg(long, allow_hyphen_values = true)]
        reason: Option<String>,
        #[command(flatten)]
        spent: TokensSpent,
    },
    /// Show each phase's state
    Status {
        /// Print the final report, in Markdown
        #[arg(long)]
        report: bool,
    },
}

#[derive(clap::Args)]
struct TokensSpent {
    /// Tokens spent on the phase since they were last reported
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    tokens: u64,
}

pub(super) fn run(args: &PlanArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let mut planner = match Planner::around(&context.dir) {
        Ok(planner) => planner,
        Err(error) => return context.fail(error, format),
    };
    let mut diagnostics = Diagnostics::default();
    let reply = dispatch(args, &context.dir, &mut planner, &mut diagnostics);
    let reply = diagnostics.ok_or_report(reply).unwrap_or_else(PlanReply::empty);
    let report = Report::new(Some(&planner.workspace.tree), diagnostics);
    report.with_status(reply.status).finish(format, reply.data)
}

/// Runs the commands that need no single valid plan, and loads one for the others.
fn dispatch(
    args: &PlanArgs,
    dir: &Path,
    planner: &mut Planner,
    diagnostics: &mut Diagnostics,
) -> Result<PlanReply> {
    if let PlanCommand::Test { checkout: Some(checkout), .. } = &args.command {
        planner.use_checkout(checkout, dir)?;
    }

    let printer = PlanPrinter { format: args.output.format };
    Ok(match &args.command {
        PlanCommand::Check if args.plan.is_some() => {
            let path = chosen_plan(args, dir, planner)?;
            printer.checked(&plan::check_one(planner, path, diagnostics))
        }
        PlanCommand::Check => printer.checked(&plan::check_all(planner, diagnostics)?),
        PlanCommand::Test { id: Some(id), expect_red, sandbox, .. } if tasks::is_task(id) => {
            let evidence =
                tasks::test(&planner.workspace, id, &planner.checkout, &sandbox.isolation()?)?;
            printer.tested_task(id, &evidence, expectation(*expect_red))
        }
        PlanCommand::Status { .. } if args.plan.is_none() && planner.has_only_tasks() => {
            printer.tasks(&tasks::summaries(&planner.workspace)?)
        }
        command => {
            let path = chosen_plan(args, dir, planner)?;
            planner.follow_run(&path)?;
            match planner.load(&path, diagnostics) {
                Some(valid) => run_on_plan(command, planner, &valid, printer)?,
                None => PlanReply::empty(),
            }
        }
    })
}

fn run_on_plan(
    command: &PlanCommand,
    planner: &Planner,
    ValidPlan { plan, prd }: &ValidPlan,
    printer: PlanPrinter,
) -> Result<PlanReply> {
    let workspace = &planner.workspace;
    Ok(match command {
        PlanCommand::Budget { write: false } => printer.budget(&PlanBudget::of(plan), None),
        PlanCommand::Budget { write: true } => {
            let budget = PlanBudget::of(plan);
            planner.write_budget(plan, &budget)?;
            printer.budget(&budget, Some(&plan.path))
        }
        PlanCommand::Approve => {
            plan::approve(workspace, plan)?;
            printer.approved(&plan.path)
        }
        PlanCommand::Next => printer.next(&plan::start_next(workspace, plan)?),
        PlanCommand::Test { id, expect_red, sandbox, spent, .. } => {
            let expectation = expectation(*expect_red);
            let request = TestRequest {
                phase: id.as_deref(),
                expectation,
                tokens: spent.tokens,
                isolation: sandbox.isolation()?,
            };
            printer.tested_phase(&plan::test_phase(planner, plan, &request)?, expectation)
        }
        PlanCommand::Mark { phase, what, reason, spent } => {
            let request =
                MarkRequest { phase, mark: *what, reason: reason.as_deref(), tokens: spent.tokens };
            printer.change(&plan::mark_phase(workspace, plan, &request)?)
        }
        PlanCommand::Status { report: true } => {
            let run = PlanRun::load(workspace, plan)?;
            printer.report(&plan.path, &plan::final_report(&run, prd)?)
        }
        // `dispatch` has dealt with `Check`.
        PlanCommand::Status { report: false } | PlanCommand::Check => {
            printer.phases(&PlanRun::load(workspace, plan)?)
        }
    })
}

fn chosen_plan(args: &PlanArgs, dir: &Path, planner: &Planner) -> Result<RelPath> {
    match &args.plan {
        Some(name) => planner.named_plan(name, dir),
        None => planner.current_plan(),
    }
}

fn expectation(expect_red: bool) -> Expectation {
    if expect_red { Expectation::Red } else { Expectation::Green }
}
