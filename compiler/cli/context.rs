//! `kfc context` shows what each client will load, in tokens.

use std::cmp::Reverse;

use serde_json::json;

use super::options::{Format, FormatOption, TargetOptions};
use super::print::{self, BOLD, RED, Report, counted};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::Diagnostic;
use crate::engine::Access;
use crate::inspect::context::{ClientContext, LoadedFile, client_contexts};

const MOST_LISTED: usize = 12;
const MOST_ON_DEMAND: usize = 6;

#[derive(clap::Args)]
pub struct ContextArgs {
    #[command(flatten)]
    selection: TargetOptions,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &ContextArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let session = match context.open_or_look(&args.selection.request(context), Access::Read) {
        Ok(session) => session,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let clients = client_contexts(&session.project);
    if format == Format::Text {
        for client in &clients {
            print_client(client);
        }
        print::line("Tokens are estimates.");
    }
    let errors = session.diagnostics().into_iter().filter(Diagnostic::is_error).collect();
    Report::new(Some(&session.project.tree), errors).finish(format, json!({ "clients": clients }))
}

fn print_client(client: &ClientContext) {
    print::line(format_args!("{BOLD}{}{BOLD:#}", client.target));
    print_largest("always", &client.always, usize::MAX);
    print_largest("listed", &client.listed, MOST_LISTED);
    print_largest("on demand", &client.on_demand, MOST_ON_DEMAND);
    for duplicate in &client.duplicates {
        let [first, second] = &duplicate.paths;
        print::line(format_args!(
            "  {RED}duplicate{RED:#}: {} tokens are in both {first} and {second}",
            duplicate.tokens
        ));
    }
    for cut in &client.cut {
        print::line(format_args!("  {RED}cut{RED:#} from {}: {}", cut.path, cut.reason));
    }
    print::line("");
}

/// Prints the total of all the files, and then the `most` largest.
fn print_largest(heading: &str, files: &[LoadedFile], most: usize) {
    let total: usize = files.iter().map(LoadedFile::tokens).sum();
    print::line(format_args!("  {heading}: {total} tokens from {}", counted(files.len(), "file")));

    let mut by_size: Vec<_> = files.iter().collect();
    by_size.sort_by_key(|file| Reverse(file.tokens()));
    for file in by_size.iter().take(most) {
        let name = file.name.as_deref().unwrap_or(file.path.as_str());
        print::line(format_args!("  {:>8}  {name}", file.tokens()));
    }
    if files.len() > most {
        print::line(format_args!("  {:>8}  and {} more", "", files.len() - most));
    }
}
