//! `kfc context` shows what each client will load, in tokens.

use serde_json::json;

use super::options::{Format, Output, Selection};
use super::print::{self, BOLD, RED, Report, counted};
use super::{Context, Status};
use crate::diagnostic::Diagnostic;
use crate::engine::Access;
use crate::inspect::context::{Item, Loaded, loaded};

#[derive(clap::Args)]
pub struct ContextArgs {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    printing: Output,
}

pub(super) fn run(args: &ContextArgs, context: &Context) -> Status {
    let format = args.printing.format;
    let session = match context.open(&args.selection.request(context), Access::Read) {
        Ok(session) => session,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let clients: Vec<_> = session
        .project
        .targets
        .iter()
        .filter(|target| target.wanted)
        .map(|target| loaded(target, &session.project.clients))
        .collect();
    if format == Format::Text {
        clients.iter().for_each(print_client);
        print::line("Tokens are estimates.");
    }
    let errors = session.diagnostics().into_iter().filter(Diagnostic::is_error).collect();
    Report::new(Some(&session.project.tree), errors).finish(format, json!({ "clients": clients }))
}

fn print_client(client: &Loaded) {
    const MOST: usize = 12;
    print::line(format_args!("{BOLD}{}{BOLD:#}", client.target));
    for (heading, items, shown) in [
        ("always", &client.always, usize::MAX),
        ("listed", &client.listed, MOST),
        ("on demand", &client.on_demand, MOST / 2),
    ] {
        let total: usize = items.iter().map(|item| item.tokens).sum();
        print::line(format_args!(
            "  {heading}: {total} tokens from {}",
            counted(items.len(), "file")
        ));
        let mut largest: Vec<&Item> = items.iter().collect();
        largest.sort_by_key(|item| std::cmp::Reverse(item.tokens));
        for item in largest.iter().take(shown) {
            print::line(format_args!(
                "  {:>8}  {}",
                item.tokens,
                item.name.as_deref().unwrap_or(item.path.as_str())
            ));
        }
        if items.len() > shown {
            print::line(format_args!("  {:>8}  and {} more", "", items.len() - shown));
        }
    }
    for duplicate in &client.duplicates {
        print::line(format_args!(
            "  {RED}duplicate{RED:#}: {} tokens are in both {} and {}",
            duplicate.tokens, duplicate.paths[0], duplicate.paths[1]
        ));
    }
    client.cut.iter().for_each(|cut| {
        print::line(format_args!("  {RED}cut{RED:#} from {}: {}", cut.path, cut.reason))
    });
    print::line("");
}
