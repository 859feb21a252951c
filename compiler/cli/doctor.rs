//! `kfc doctor` checks the clients, hooks and linters on this machine.

use serde_json::json;

use super::options::{Format, Output, Selection};
use super::print::{self, CYAN, GREEN, RED, Report};
use super::{Context, Status};
use crate::engine::Access;
use crate::inspect::doctor::{Verdict, examine, without_project};
use crate::source::project::Project;
use crate::workflow::verify::Verifier;

#[derive(clap::Args)]
pub struct DoctorArgs {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    printing: Output,
}

pub(super) fn run(args: &DoctorArgs, context: &Context) -> Status {
    let format = args.printing.format;
    // `kfc verify` works outside a project, so its tools are listed there too.
    let session = match Project::find(&context.dir)
        .map(|_| context.open(&args.selection.request(context), Access::Read))
    {
        Ok(Err(diagnostics)) => return context.fail(diagnostics, format),
        opened => opened.ok().and_then(Result::ok),
    };
    let (mut checks, mut diagnostics) = session.as_ref().map_or_else(without_project, examine);
    match Verifier::open(&context.dir, None) {
        Ok(verifier) => checks.extend(verifier.tools()),
        Err(errors) => diagnostics.extend(errors),
    }
    for check in checks.iter().filter(|_| format == Format::Text) {
        let (style, word) = match check.status {
            Verdict::Ok => (GREEN, "ok"),
            Verdict::Note => (CYAN, "note"),
            Verdict::Problem => (RED, "problem"),
        };
        print::line(format_args!("{style}{word:7}{style:#} {}: {}", check.subject, check.message));
    }
    let status = if checks.iter().any(|check| check.status == Verdict::Problem) {
        Status::Findings
    } else {
        Status::Success
    };
    Report::new(session.as_ref().map(|session| &session.project.tree), diagnostics)
        .with_status(status)
        .finish(format, json!({ "checks": checks }))
}
