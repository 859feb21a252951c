mod show;

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::{Value, json};

use super::options::{Format, Output};
use super::print::Report;
use super::{Context, Status};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::workflow::plan::{
    PhaseMark, PhaseOutcome, PlanBudget, PlanRun, Planner, TestRequest, ValidPlan, tasks,
};
use show::Show;

/// Check a plan or a task list, and keep the state of a run
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: PlanCommand,
    /// A plan's number or path [default: the one under way, or else the newest]
    #[arg(long, global = true)]
    plan: Option<String>,
    #[command(flatten)]
    output: Output,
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
    /// Start the next phase, or resume the one in progress
    Next,
    /// Run the tests of a phase or a task, and record the evidence; exits with 1 if they are red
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
        spend: Spend,
    },
    /// Set a phase's state, or report what a test cannot show
    Mark {
        /// Such as P2
        phase: String,
        /// A state, or an event
        #[arg(value_enum, ignore_case = true)]
        what: PhaseMark,
        /// Kept in results.md, and for a block in lessons.md
        #[arg(long, allow_hyphen_values = true)]
        reason: Option<String>,
        #[command(flatten)]
        spend: Spend,
    },
    /// Show each phase's state
    Status {
        /// Print the final report, in Markdown
        #[arg(long)]
        report: bool,
    },
}

#[derive(clap::Args)]
struct Spend {
    /// Tokens spent on the phase since they were last reported
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    tokens: u64,
}

type Ending = (Status, Value);

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format = args.output.format;
    let mut planner = match Planner::around(&context.dir) {
        Ok(planner) => planner,
        Err(error) => return context.fail(error, format),
    };
    let mut diagnostics = Diagnostics::default();
    let ending = dispatch(args, context, &mut planner, &mut diagnostics);
    let (status, data) =
        diagnostics.ok_or_report(ending).flatten().unwrap_or((Status::Success, json!({})));
    Report::new(Some(&planner.workspace.tree), diagnostics).with_status(status).finish(format, data)
}

fn dispatch(
    args: &Args,
    context: &Context,
    planner: &mut Planner,
    diagnostics: &mut Diagnostics,
) -> Result<Option<Ending>> {
    let show = Show { is_text: args.output.format == Format::Text };
    if let PlanCommand::Test { checkout: Some(dir), .. } = &args.command {
        planner.checkout = dunce::canonicalize(context.dir.join(dir)).map_err(|error| {
            Diagnostic::io("enter", dir.display(), error).hint("check the path")
        })?;
    }
    let chosen = planner.choose(args.plan.as_deref(), &context.dir);
    let data = match &args.command {
        PlanCommand::Check => {
            let only = args.plan.is_some().then_some(chosen).transpose()?;
            show.checked(&planner.check(only, diagnostics)?)
        }
        PlanCommand::Test { id: Some(id), expect_red, .. } if tasks::is_task(id) => {
            let evidence = tasks::test(&planner.workspace, id, &planner.checkout)?;
            let status = show.evidence(&evidence, *expect_red);
            let outcome = PhaseOutcome::of(&evidence);
            let data =
                json!({ "task": id.to_uppercase(), "outcome": outcome, "evidence": evidence });
            return Ok(Some((status, data)));
        }
        PlanCommand::Status { .. }
            if args.plan.is_none() && chosen.is_err() && planner.has_tasks() =>
        {
            show.tasks(&planner.workspace)?
        }
        command => {
            let valid = planner.load(&chosen?, diagnostics);
            return valid.map(|valid| on_plan(command, planner, &valid, show)).transpose();
        }
    };
    Ok(Some((Status::Success, data)))
}

fn on_plan(
    command: &PlanCommand,
    planner: &Planner,
    ValidPlan { plan, prd }: &ValidPlan,
    show: Show,
) -> Result<Ending> {
    let workspace = &planner.workspace;
    let data = match command {
        PlanCommand::Budget { write } => {
            let budget = PlanBudget::of(plan);
            if *write {
                planner.write_budget(plan, &budget)?;
            }
            show.budget(&budget, write.then_some(&plan.path))
        }
        PlanCommand::Next => {
            let (next, run) = PlanRun::update(workspace, plan, PlanRun::next)?;
            show.next(&next, &run)
        }
        PlanCommand::Test { id, expect_red, spend, .. } => {
            let trial =
                TestRequest { phase: id.as_deref(), tokens: spend.tokens, expect_red: *expect_red };
            let (index, evidence, outcome, run) = planner.test(plan, &trial)?;
            let status = show.evidence(&evidence, *expect_red);
            let mut data = show.change(&run, index, outcome);
            data["evidence"] = json!(evidence);
            return Ok((status, data));
        }
        PlanCommand::Mark { phase, what, reason, spend } => {
            let ((index, outcome), run) = PlanRun::update(workspace, plan, |run| {
                let index = run.find(Some(phase))?;
                Ok((index, run.mark(index, *what, reason.as_deref(), spend.tokens)?))
            })?;
            show.change(&run, index, outcome)
        }
        PlanCommand::Status { report: true } => {
            show.report(&plan.path, &PlanRun::load(workspace, plan)?.report(prd)?)
        }
        PlanCommand::Status { report: false } | PlanCommand::Check => {
            show.phases(&PlanRun::load(workspace, plan)?)
        }
    };
    Ok((Status::Success, data))
}
