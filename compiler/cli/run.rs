//! `kfc run`.

use std::io::IsTerminal;
use std::path::PathBuf;

use serde_json::json;

use super::job::{JobOutput, ModelOptions};
use super::options::{Format, FormatOption};
use super::print::{self, counted};
use super::{CommandContext, CommandStatus, input, verify};
use crate::diagnostic::{Diagnostics, Result, listed, rules};
use crate::files::encoding;
use crate::llm::chain::{self, ChainRequest};
use crate::llm::coding::{self, CodingOutcome, CodingTask, files_to_show};
use crate::llm::{ModelJob, Streaming};
use crate::workflow::isolation::SandboxOptions;
use crate::workflow::memory::Delegation;
use crate::workflow::verify::{Verifier, VerifyRequest};
use crate::workflow::workspace::Workspace;

const UNCONFINED: &str = "The checks run unconfined: code that the model writes can use your files \
    and network. Add `--sandbox` to confine them.";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("coding").args(["verify", "decompose"]))]
#[command(group = clap::ArgGroup::new("confined").arg("sandbox").requires("verify"))]
pub struct RunArgs {
    /// What you want done. Text that is piped in is added to it
    prompt: Vec<String>,
    /// A mode, or a chain such as builder,critic [default: the router's choice]
    #[arg(
        long = "mode",
        visible_alias = "chain",
        value_name = "MODE",
        value_delimiter = ',',
        conflicts_with = "coding"
    )]
    modes: Vec<String>,
    /// Print each step as it is written [default: on at a terminal]
    #[arg(long, conflicts_with_all = ["coding", "format"])]
    stream: bool,
    /// Have the model write files here, and correct them until `kfc verify` finds no error
    #[arg(long)]
    verify: bool,
    /// The form in which the model returns files [default: as memory recommends, or hard-prompt]
    #[arg(long, value_enum, requires = "verify")]
    delegation: Option<Delegation>,
    /// A check to leave out
    #[arg(long, value_name = "CHECK", value_delimiter = ',', requires = "verify")]
    skip: Vec<String>,
    #[command(flatten)]
    sandbox: SandboxOptions,
    /// Have the model split the task into a draft plan for `kfc plan`
    #[arg(long)]
    decompose: bool,
    /// A file to show the model, as well as those that the prompt names
    #[arg(long = "file", value_name = "FILE", requires = "coding")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    models: ModelOptions,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &RunArgs, context: &CommandContext) -> CommandStatus {
    let streaming = streaming(args);
    args.models.run_job(context, args.output.format, streaming, &|job| {
        let prompt = read_prompt(&args.prompt, context)?;
        if args.verify {
            write_code(job, args, context, &prompt)
        } else if args.decompose {
            Ok(decompose(job, args, context, &prompt)?)
        } else {
            Ok(answer(job, args, &prompt, streaming)?)
        }
    })
}

fn streaming(args: &RunArgs) -> Streaming {
    let prints_prose = args.output.format == Format::Text && !args.verify && !args.decompose;
    if prints_prose && (args.stream || std::io::stdout().is_terminal()) {
        Streaming::On
    } else {
        Streaming::Off
    }
}

/// The words, and then stdin if it is piped, if the last word is `-`, or if there are no words.
fn read_prompt(words: &[String], context: &CommandContext) -> Result<String> {
    let (typed, asks_for_stdin) = match words {
        [words @ .., last] if last == "-" => (words.join(" "), true),
        _ => (words.join(" "), false),
    };
    let mut piped = Vec::new();
    if asks_for_stdin || typed.is_empty() || input::is_piped() {
        piped = input::read(context, None)?;
    }
    let piped = encoding::decode(&piped).lines();

    let prompt = format!("{typed}\n\n{piped}").trim().to_owned();
    if prompt.is_empty() {
        return Err(rules::USAGE
            .says("the prompt is empty")
            .hint("say what you want done, as in `kfc run \"review this plan\"`"));
    }
    Ok(prompt)
}

fn answer(
    job: &mut ModelJob<'_>,
    args: &RunArgs,
    prompt: &str,
    streaming: Streaming,
) -> Result<JobOutput> {
    let format = args.output.format;
    let request = ChainRequest { prompt, modes: &args.modes, ..ChainRequest::default() };
    let answer = chain::run(job, &request)?;
    if format == Format::Text && streaming == Streaming::Off {
        print::line(answer.output.trim_end());
    }
    Ok(JobOutput::unless_escalated(json!(answer), answer.escalation.as_deref(), format))
}

fn write_code(
    job: &mut ModelJob<'_>,
    args: &RunArgs,
    context: &CommandContext,
    description: &str,
) -> Result<JobOutput, Diagnostics> {
    let format = args.output.format;
    let isolation = args.sandbox.isolation()?;
    if !args.sandbox.sandbox {
        print::note(UNCONFINED);
    }
    let verifier = Verifier::open(Workspace::around(&context.dir)?.root(), None)?;
    let task = CodingTask {
        description,
        delegation: args.delegation,
        files: &files_to_show(&verifier.workspace, &context.dir, &args.files)?,
        checks: VerifyRequest { skip: args.skip.clone(), isolation, ..VerifyRequest::default() },
    };
    let outcome =
        coding::write_code(job, &verifier.workspace, &|request| verifier.verify(request), &task)?;
    if format == Format::Text {
        print_coding(&outcome);
    }
    Ok(JobOutput::unless_escalated(json!(outcome), outcome.escalation.as_deref(), format))
}

fn print_coding(outcome: &CodingOutcome) {
    verify::print_packet(&outcome.packet);
    let corrections = counted(outcome.corrections as usize, "correction");
    print::line(format_args!("Wrote {}, with {corrections}.", listed(&outcome.written)));
    if !outcome.replaced.is_empty() {
        let replaced = listed(&outcome.replaced);
        print::line(format_args!("What was in {replaced} is kept under .kf/backups/."));
    }
}

fn decompose(
    job: &mut ModelJob<'_>,
    args: &RunArgs,
    context: &CommandContext,
    description: &str,
) -> Result<JobOutput> {
    let workspace = Workspace::around(&context.dir)?;
    let files = files_to_show(&workspace, &context.dir, &args.files)?;
    let drafted = coding::decompose(job, &workspace, description, &files)?;
    if args.output.format == Format::Text {
        let rows = drafted.subtasks.iter().map(|task| {
            [task.id.clone(), task.depends_on.join(", "), task.title.clone(), task.test.clone()]
        });
        print::table(["phase", "after", "title", "test"], rows);
        print::line(format_args!(
            "\nWrote {}. Read its tests, and set `status: approved` to run it.",
            drafted.plan
        ));
    }
    Ok(JobOutput::success(json!(drafted)))
}
