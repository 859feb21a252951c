//! The command line: a file for each command, holding its arguments and its printing.

mod adopt;
mod bless;
mod build;
mod check;
mod clean;
mod completions;
mod context;
mod diff;
mod doctor;
mod eval;
mod explain;
mod fetch;
mod format;
mod help;
mod hook;
mod import;
mod init;
mod input;
mod invocation;
mod job;
mod list;
mod mcp;
mod memory;
mod options;
mod plan;
mod print;
mod research;
mod route;
mod run;
mod schema;
mod serve;
mod stats;
mod status;
mod verify;
mod wiki;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::diagnostic::rules;
use format::Format;
use invocation::Context;
use print::Report;
use status::Status;

/// Builds the instructions, skills and hooks of coding agents from one set of sources.
#[derive(Parser)]
#[command(
    name = "kfc",
    version,
    after_help = "Start with `kfc init`, then `kfc build`. `kfc explain RULE` explains any diagnostic."
)]
struct Cli {
    /// Run as if kfc had been started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, display_order = 900)]
    dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Import(import::Args),
    Build(build::Args),
    Check(check::Args),
    Diff(diff::Args),

    Explain(explain::Args),
    Context(context::Args),
    List(list::Args),
    Doctor(doctor::Args),
    Adopt(adopt::Args),
    Fetch(fetch::Args),
    Bless(bless::Args),
    Clean(clean::Args),

    Verify(verify::Args),
    Plan(plan::Args),
    Memory(memory::Args),
    Wiki(wiki::Args),
    Route(route::Args),
    Stats(stats::Args),

    Run(run::Args),
    Serve(serve::Args),
    Research(research::Args),
    Eval(eval::Args),

    Hook(hook::Args),
    Mcp(mcp::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

pub fn run() -> ExitCode {
    // With a handler in place, a write past `ulimit -f` fails like any other, and is reported.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).ok();
    let parsed = help::grouped(Cli::command())
        .try_get_matches()
        .and_then(|matches| Cli::from_arg_matches(&matches));
    let mut status = match parsed {
        Ok(cli) => dispatch(cli),
        Err(error) => {
            error.print().ok();
            if error.use_stderr() { Status::Usage } else { Status::Success }
        }
    };
    if let Some(error) = print::failure() {
        print::note(format_args!("kfc cannot write its output: {error}"));
        status = status.max(Status::Findings);
    }
    // A client takes a hook's exit status 2 as an order to drop the user's prompt.
    ExitCode::from(if is_hook() { 0 } else { status as u8 })
}

/// Decided without clap, since it must hold for arguments that do not parse.
fn is_hook() -> bool {
    let mut is_value = false;
    let mut words = std::env::args_os().skip(1);
    let command = words.find(|word| {
        !std::mem::replace(&mut is_value, word == "-C")
            && !word.as_encoded_bytes().starts_with(b"-")
    });
    command.is_some_and(|command| command == "hook")
}

fn dispatch(Cli { dir, command }: Cli) -> Status {
    let dir = dir.unwrap_or_else(|| ".".into());
    let context = match dunce::canonicalize(&dir) {
        Ok(dir) if dir.is_dir() => Context { dir },
        _ => {
            let error = rules::USAGE.says(format!("{} is not a folder", dir.display()));
            return Report::new(None, error.hint("give `-C` a folder that exists").into())
                .finish(Format::Text, ());
        }
    };
    match command {
        Command::Init(args) => init::run(&args, &context),
        Command::Build(args) => build::run(&args, &context),
        Command::Check(args) => check::run(&args, &context),
        Command::Diff(args) => diff::run(&args, &context),
        Command::Explain(args) => explain::run(&args, &context),
        Command::Context(args) => context::run(&args, &context),
        Command::Doctor(args) => doctor::run(&args, &context),
        Command::Import(args) => import::run(&args, &context),
        Command::Adopt(args) => adopt::run(&args, &context),
        Command::Fetch(args) => fetch::run(&args, &context),
        Command::List(args) => list::run(&args, &context),
        Command::Bless(args) => bless::run(&args, &context),
        Command::Clean(args) => clean::run(&args, &context),
        Command::Verify(args) => verify::run(&args, &context),
        Command::Plan(args) => plan::run(&args, &context),
        Command::Memory(args) => memory::run(&args, &context),
        Command::Mcp(args) => mcp::run(&args, &context),
        Command::Wiki(args) => wiki::run(&args, &context),
        Command::Route(args) => route::run(&args, &context),
        Command::Stats(args) => stats::run(&args, &context),
        Command::Run(args) => run::run(&args, &context),
        Command::Serve(args) => serve::run(&args, &context),
        Command::Research(args) => research::run(&args, &context),
        Command::Eval(args) => eval::run(&args, &context),
        Command::Hook(args) => {
            hook::run(&args, &context.dir);
            Status::Success
        }
        Command::Schema(args) => schema::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    }
}
