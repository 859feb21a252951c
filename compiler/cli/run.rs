use std::io::IsTerminal;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::job::{Models, escalated};
use super::options::{Format, Output};
use super::{Context, Status, input, print, verify};
use crate::diagnostic::{Diagnostics, Result, listed, rules};
use crate::files::encoding;
use crate::llm::ModelJob;
use crate::llm::chain::ChainRequest;
use crate::llm::coding::{CodingTask, files_to_show};
use crate::workflow::memory::Delegation;
use crate::workflow::verify::{Request, Verifier};
use crate::workflow::workspace::Workspace;

/// Give a prompt to a model, in one mode or through a chain of them
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("coding").args(["verify", "decompose"]))]
pub struct Args {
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
    /// Print each step as it is written [default: at a terminal]
    #[arg(long, conflicts_with_all = ["coding", "format"])]
    stream: bool,
    /// Have the model write files here, and correct them until `kfc verify` finds no error
    #[arg(long)]
    verify: bool,
    /// How the files are delivered [default: as memory recommends, or hard-prompt]
    #[arg(long, value_enum, requires = "verify")]
    delegation: Option<Delegation>,
    /// A check to leave out
    #[arg(long, value_name = "CHECK", value_delimiter = ',', requires = "verify")]
    skip: Vec<String>,
    /// Write a draft plan for `kfc plan` instead
    #[arg(long)]
    decompose: bool,
    /// A file to show the model, beside those that the prompt names
    #[arg(long = "file", value_name = "FILE", requires = "coding")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    models: Models,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format = args.output.format;
    let is_text = format == Format::Text;
    let streams = is_text
        && !args.verify
        && !args.decompose
        && (args.stream || std::io::stdout().is_terminal());
    args.models.run(context, format, streams, |job| {
        let before_dash = args.prompt.split_last().filter(|(last, _)| *last == "-");
        let typed = before_dash.map_or(&args.prompt[..], |(_, words)| words).join(" ");
        let is_read = typed.is_empty() || before_dash.is_some() || input::is_piped();
        let piped = if is_read { input::read(context, None)? } else { Vec::new() };
        let piped = encoding::decode(&piped).lines();
        let prompt = format!("{typed}\n\n{piped}").trim().to_owned();
        if prompt.is_empty() {
            return Err(rules::USAGE
                .says("the prompt is empty")
                .hint("say what you want done, as in `kfc run \"review this plan\"`")
                .into());
        }
        if args.verify {
            return code(args, context, job, &prompt);
        }
        if args.decompose {
            return Ok(decompose(args, context, job, &prompt)?);
        }
        let answer = crate::llm::chain::run(
            job,
            &ChainRequest { prompt: &prompt, modes: &args.modes, ..ChainRequest::default() },
        )?;
        if is_text && !streams {
            print::line(answer.output.trim_end());
        }
        Ok((escalated(answer.escalation.as_deref(), format), json!(answer)))
    })
}

fn code(
    args: &Args,
    context: &Context,
    job: &mut ModelJob<'_>,
    description: &str,
) -> Result<(Status, Value), Diagnostics> {
    let verifier = Verifier::open(Workspace::around(&context.dir)?.root(), None)?;
    let files = files_to_show(&verifier.workspace, &context.dir, &args.files)?;
    let checks = Request { skip: args.skip.clone(), ..Request::default() };
    let coded = crate::llm::coding::write_code(
        job,
        &verifier,
        &CodingTask { description, delegation: args.delegation, files: &files, checks },
    )?;
    if args.output.format == Format::Text {
        verify::print_packet(&coded.packet);
        print::line(format_args!(
            "Wrote {}, with {}.",
            listed(&coded.written),
            print::counted(coded.corrections as usize, "correction")
        ));
        if !coded.replaced.is_empty() {
            print::line(format_args!(
                "What was in {} is kept under .kf/backups/.",
                listed(&coded.replaced)
            ));
        }
    }
    Ok((escalated(coded.escalation.as_deref(), args.output.format), json!(coded)))
}

fn decompose(
    args: &Args,
    context: &Context,
    job: &mut ModelJob<'_>,
    description: &str,
) -> Result<(Status, Value)> {
    let workspace = Workspace::around(&context.dir)?;
    let decomposed = crate::llm::coding::decompose(
        job,
        &workspace,
        description,
        &files_to_show(&workspace, &context.dir, &args.files)?,
    )?;
    if args.output.format == Format::Text {
        let rows = decomposed.subtasks.iter().map(|task| {
            [task.id.clone(), task.depends_on.join(", "), task.title.clone(), task.test.clone()]
        });
        print::table(["phase", "after", "title", "test"], rows);
        print::line(format_args!(
            "\nWrote {}. Read its tests, and set `status: approved` to run it.",
            decomposed.plan
        ));
    }
    Ok((Status::Success, json!(decomposed)))
}
