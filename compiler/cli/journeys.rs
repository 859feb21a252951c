//! `kfc journeys` compiles a CSV of user journeys.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::options::{Format, FormatOption};
use super::print::{self, Report};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::{Diagnostics, Result, listed, rules};
use crate::files::{RelPath, real_path};
use crate::workflow::journeys::{self, StubFramework};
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
    let compiled = in_workspace(&context.dir.join(&args.table), &workspace)
        .and_then(|table| journeys::compile(&workspace, &table, args.stubs, &mut diagnostics));
    let compiled = diagnostics.ok_or_report(compiled).unwrap_or_default();

    for journey in compiled.iter().filter(|_| format == Format::Text) {
        match &journey.written[..] {
            [] => print::line(format_args!("{}: up to date", journey.id)),
            written => print::line(format_args!("{}: wrote {}", journey.id, listed(written))),
        }
    }
    Report::new(Some(&workspace.tree), diagnostics).finish(format, json!({ "journeys": compiled }))
}

fn in_workspace(path: &Path, workspace: &Workspace) -> Result<RelPath> {
    RelPath::below(workspace.root(), &real_path(path)).ok_or_else(|| {
        let error = rules::USAGE.says(format!("{} is outside the project", path.display()));
        error.hint("copy it in, so that the contracts can name it")
    })
}
