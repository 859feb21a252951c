//! The command line: a file for each command, holding its arguments and its printing.
//!
//! It never decides what a command does: it passes the arguments to a lower layer, and prints
//! what comes back.

mod add;
mod admin;
mod adopt;
mod binding;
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
mod journeys;
mod list;
mod mcp;
mod memory;
mod options;
mod plan;
mod print;
mod prove;
mod research;
mod route;
mod run;
mod schema;
mod serve;
mod stats;
mod status;
mod verify;
mod wiki;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use format::Format;
use invocation::CommandContext;
use print::Report;
use status::CommandStatus;

/// Builds the instructions, skills and hooks of coding agents from one set of sources.
#[derive(Parser)]
#[command(
    name = "kfc",
    version,
    after_help = "Start with `kfc check`, then `kfc import --in-place` or `kfc init`. \
                  `kfc explain RULE` explains any diagnostic."
)]
struct Cli {
    /// Run as if kfc had been started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, display_order = 900)]
    dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

// `kfc --help` lists the commands in this order, under the headings in help.rs. Each doc comment
// is the command's one-line help. `defer` has clap build the options of only the one that is run.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Create kf.yaml and a first module
    Init(init::InitArgs),
    /// Import existing agent files, a plugin, or another sync tool's sources
    Import(import::ImportArgs),
    /// Compile the sources and write each target's files
    Build(build::BuildArgs),
    /// Lint any repository's agent files, and fail if kfc's output is stale
    Check(check::CheckArgs),
    /// Show what a build would change; exits with 1 if anything would
    Diff(diff::DiffArgs),

    /// Trace a generated line to its source, or explain a diagnostic
    Explain(explain::ExplainArgs),
    /// Show which files each client will load, and their size in tokens
    Context(context::ContextArgs),
    /// Run the real clients against a mock model, and report what arrives and what holds
    Prove(prove::ProveArgs),
    /// List modules, agents, targets, models, platforms, packs or rules
    List(list::ListArgs),
    /// Print a platform's binding, with all that it inherits
    Binding(binding::BindingArgs),
    /// Check that clients, hooks and linters are installed and set up
    Doctor(doctor::DoctorArgs),
    /// Carry a hand edit in a generated file back to its source
    Adopt(adopt::AdoptArgs),
    /// Take someone else's skills from a repository, a plugin or a marketplace
    Add(add::AddArgs),
    /// Take a skill or a pack out of kf.yaml
    Remove(add::RemoveArgs),
    /// Fetch the packs that come from git, and pin them in kf.lock
    Fetch(fetch::FetchArgs),
    /// Save the current output as the baseline for `kfc diff --golden`
    Bless(bless::BlessArgs),
    /// Remove the files and settings that kfc wrote, and its cache
    Clean(clean::CleanArgs),

    /// Check code: its syntax, imports, rules and contracts, and the project's linters
    Verify(verify::VerifyArgs),
    /// Compile a CSV of user journeys into contracts and test stubs
    Journeys(journeys::JourneysArgs),
    /// Validate a plan or task list, and track progress through it
    Plan(plan::PlanArgs),
    /// Record outcomes of tasks and fixes, and recommend what has worked
    Memory(memory::MemoryArgs),
    /// Add to, search and check the project's wiki
    Wiki(wiki::WikiArgs),
    /// Show as JSON the mode, documents and skills that a prompt routes to
    Route(route::RouteArgs),
    /// Summarise the hook log: routes, latency, failures and stop loops
    Stats(stats::StatsArgs),

    /// Send a prompt to a model, in one mode or through a chain of modes
    Run(run::RunArgs),
    /// Serve the modes, chains and verification over HTTP and WebSocket
    Serve(serve::ServeArgs),
    /// Check a server's health and audit log, and manage its keys and policy
    Admin(admin::AdminArgs),
    /// Turn a research document into reviewed changes to the sources
    Research(research::ResearchArgs),
    /// Score the router, compare two variants' answers, or test a profile
    Eval(eval::EvalArgs),

    /// Run a kfc hook on a client's payload from stdin
    Hook(hook::HookArgs),
    /// Serve kfc's tools and prompts to an MCP client, on stdin and stdout
    Mcp(mcp::McpArgs),
    /// Print the JSON Schema of kf.yaml or another source file, for editors
    Schema(schema::SchemaArgs),
    /// Print a shell's completion script
    Completions(completions::CompletionsArgs),
    /// Play a script from stdin to a real client, for kfc's own tests
    #[command(hide = true)]
    Probe,
    /// Be an MCP server with this one tool, for `kfc prove`
    #[command(hide = true)]
    StubServer { tool: String },
    /// Confine this process, and become a tool
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Confine(crate::process::sandbox::Confinement),
}

pub fn run() -> ExitCode {
    #[cfg(unix)]
    survive_file_size_limit();

    let mut status = match parse() {
        Ok(cli) => start(cli),
        Err(error) => print_usage(&error),
    };
    if let Some(error) = print::output_failure() {
        print::note(format_args!("kfc cannot write its output: {error}"));
        status = status.max(CommandStatus::Findings);
    }

    // A client takes a hook's exit status 2 as an order to drop the user's prompt.
    if must_succeed(std::env::args_os().skip(1)) {
        return ExitCode::SUCCESS;
    }
    ExitCode::from(status as u8)
}

/// A write past `ulimit -f` kills a process, unless it has a handler for the signal. With one, the
/// write fails like any other, and is reported.
#[cfg(unix)]
fn survive_file_size_limit() {
    // Every command still works without the handler, so failing to set it stops nothing.
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default()).ok();
}

fn parse() -> Result<Cli, clap::Error> {
    let matches = help::with_headings(Cli::command()).try_get_matches()?;
    Cli::from_arg_matches(&matches)
}

/// clap returns `--help` and `--version` as errors too, but prints those to stdout.
fn print_usage(error: &clap::Error) -> CommandStatus {
    // If the stream is closed, there is nowhere left to say so.
    error.print().ok();
    if error.use_stderr() { CommandStatus::Usage } else { CommandStatus::Success }
}

fn start(cli: Cli) -> CommandStatus {
    match CommandContext::new(cli.dir.as_deref().unwrap_or(Path::new("."))) {
        Ok(context) => dispatch(cli.command, &context),
        Err(error) => Report::new(None, error.into()).finish(Format::Text, ()),
    }
}

fn dispatch(command: Command, context: &CommandContext) -> CommandStatus {
    match command {
        Command::Init(args) => init::run(&args, context),
        Command::Import(args) => import::run(&args, context),
        Command::Build(args) => build::run(&args, context),
        Command::Check(args) => check::run(&args, context),
        Command::Diff(args) => diff::run(&args, context),
        Command::Explain(args) => explain::run(&args, context),
        Command::Context(args) => context::run(&args, context),
        Command::Prove(args) => prove::run(&args, context),
        Command::Probe => prove::probe(context),
        Command::StubServer { tool } => prove::stub_server(&tool),
        Command::List(args) => list::run(&args, context),
        Command::Binding(args) => binding::run(&args, context),
        Command::Doctor(args) => doctor::run(&args, context),
        Command::Adopt(args) => adopt::run(&args, context),
        Command::Add(args) => add::run(&args, context),
        Command::Remove(args) => add::remove(&args, context),
        Command::Fetch(args) => fetch::run(&args, context),
        Command::Bless(args) => bless::run(&args, context),
        Command::Clean(args) => clean::run(&args, context),
        Command::Verify(args) => verify::run(&args, context),
        Command::Journeys(args) => journeys::run(&args, context),
        Command::Plan(args) => plan::run(&args, context),
        Command::Memory(args) => memory::run(&args, context),
        Command::Wiki(args) => wiki::run(&args, context),
        Command::Route(args) => route::run(&args, context),
        Command::Stats(args) => stats::run(&args, context),
        Command::Run(args) => run::run(&args, context),
        Command::Serve(args) => serve::run(&args, context),
        Command::Admin(args) => admin::run(&args, context),
        Command::Research(args) => research::run(&args, context),
        Command::Eval(args) => eval::run(&args, context),
        Command::Hook(args) => hook::run(&args, &context.dir),
        Command::Mcp(args) => mcp::run(&args, context),
        Command::Schema(args) => schema::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
        #[cfg(target_os = "linux")]
        Command::Confine(confinement) => {
            print::note(confinement.run());
            CommandStatus::CannotRun
        }
    }
}

/// Whether the command is a hook that cannot block. This must hold for arguments that clap rejects.
fn must_succeed(mut arguments: impl Iterator<Item = OsString>) -> bool {
    while let Some(argument) = arguments.next() {
        if argument == "-C" {
            arguments.next();
        } else if !argument.as_encoded_bytes().starts_with(b"-") {
            let can_block = arguments.next().is_some_and(|name| name == "exec" || name == "guard");
            return argument == "hook" && !can_block;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_is_recognised_whatever_surrounds_it() {
        let succeeds = |line: &str| must_succeed(line.split(' ').map(OsString::from));
        assert!(succeeds("hook --unknown"));
        assert!(succeeds("--unknown -C web hook stop"));
        assert!(!succeeds("-C hook build"));
        assert!(!succeeds("explain hook"));
        assert!(!succeeds("hook guard --unknown"));
    }
}
