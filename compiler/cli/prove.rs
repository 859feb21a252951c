//! `kfc prove`, and the two hidden commands that go with it.

use std::io;
use std::time::Duration;

use clap::ValueEnum;

use super::options::Format;
use super::print::{self, BOLD, Report, counted};
use super::{CommandContext, CommandStatus};
use crate::engine::Access;
use crate::inspect::prove::{self, ClientProof, ProofTable, ProveOptions};
use crate::source::target::LoadRequest;

#[derive(clap::Args)]
pub struct ProveArgs {
    /// A client to run [default: all in kf.yaml, or else each installed one that has files here]
    #[arg(long = "target", short, value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<String>,
    /// Let the project's own hooks, servers and plugins run, in the sandbox
    #[arg(long)]
    run_hooks: bool,
    /// How long a client may take
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: ProveFormat,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum ProveFormat {
    #[default]
    Text,
    Json,
    /// The table alone, to be committed
    Markdown,
}

pub(super) fn run(args: &ProveArgs, context: &CommandContext) -> CommandStatus {
    let format = if args.format == ProveFormat::Json { Format::Json } else { Format::Text };
    let request = LoadRequest { targets: args.targets.clone(), ..LoadRequest::default() };
    let session = match context.open_or_look(&request, Access::Trace) {
        Ok(session) => session,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let targets = prove::targets_to_prove(&session, &request);
    let clients = counted(targets.len(), "client");
    print::note(format_args!("Running {clients} against a mock model..."));

    let options = ProveOptions {
        run_hooks: args.run_hooks,
        timeout: Duration::from_secs(args.timeout.into()),
    };
    let mut proof = match prove::prove(&session, &targets, &options, &print_progress) {
        Ok(proof) => proof,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let diagnostics = std::mem::take(&mut proof.diagnostics);
    let status = Report::new(Some(&session.project.tree), diagnostics).finish(format, &proof);
    match args.format {
        ProveFormat::Text => {
            let ProofTable { header, rows } = ProofTable::of(&proof);
            print::table_of_rows(&Vec::from_iter(header.iter().map(String::as_str)), &rows);
            print::line("Numbers are tokens that the model received.");
        }
        ProveFormat::Markdown => print::raw(&ProofTable::of(&proof).to_markdown()),
        ProveFormat::Json => {}
    }
    status
}

fn print_progress(client: &ClientProof) {
    let outcome = match client.not_run {
        Some(_) => "not run".into(),
        None => format!("{} checked, {} lost", client.results.len(), client.losses()),
    };
    print::note(format_args!("  {BOLD}{}{BOLD:#}: {outcome}", client.title));
}

pub(super) fn probe(context: &CommandContext) -> CommandStatus {
    // Input that cannot be read is reported as a request that does not parse.
    let request = io::read_to_string(io::stdin()).unwrap_or_default();
    match prove::probe(&request, &context.dir) {
        Ok(report) => print::succeed(Format::Json, report),
        Err(diagnostics) => context.fail(diagnostics, Format::Text),
    }
}

pub(super) fn stub_server(tool: &str) -> CommandStatus {
    match prove::serve_stub(tool, io::stdin().lock(), io::stdout().lock()) {
        Ok(()) => CommandStatus::Success,
        Err(_) => CommandStatus::Findings,
    }
}
