//! `kfc journeys` compiles a CSV of user journeys.

use std::path::PathBuf;

use serde_json::json;

use super::options::{Format, FormatOption};
use super::print::{self, Report};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::{Diagnostics, listed};
use crate::workflow::journeys::{self, CompiledJourney, StubFramework};
use crate::workflow::workspace::Workspace;

#[derive(clap::Args)]
pub struct JourneysArgs {
    /// A table with a row for each step of a journey
    #[arg(value_name = "CSV")]
    table: PathBuf,
    /// The framework of the test stubs
    #[arg(long, value_enum, default_value_t)]
    stubs: StubFramework,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &JourneysArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let workspace = match Workspace::around(&context.dir) {
        Ok(workspace) => workspace,
        Err(error) => return context.fail(error, format),
    };
    let mut diagnostics = Diagnostics::default();
    let table = context.dir.join(&args.table);
    let compiled = journeys::compile(&workspace, &table, args.stubs, &mut diagnostics);
    let compiled = diagnostics.ok_or_report(compiled).unwrap_or_default();

    if format == Format::Text {
        compiled.iter().for_each(print_journey);
    }
    Report::new(Some(&workspace.tree), diagnostics).finish(format, json!({ "journeys": compiled }))
}

fn print_journey(CompiledJourney { id, written, .. }: &CompiledJourney) {
    if written.is_empty() {
        print::line(format_args!("{id}: up to date"));
    } else {
        print::line(format_args!("{id}: wrote {}", listed(written)));
    }
}
