//! `kfc doctor` checks the clients, hooks and linters on this machine.

use serde_json::json;

use super::options::{Format, FormatOption, TargetOptions};
use super::print::{self, CYAN, GREEN, RED, Report};
use super::{CommandContext, CommandStatus};
use crate::engine::Access;
use crate::inspect::doctor::{DoctorCheck, DoctorStatus, Examination, examine};
use crate::workflow::verify::Verifier;

#[derive(clap::Args)]
pub struct DoctorArgs {
    #[command(flatten)]
    selection: TargetOptions,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &DoctorArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let session = match context.open_if_in_project(&args.selection.request(context), Access::Read) {
        Ok(session) => session,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let Examination { mut checks, mut errors } = examine(session.as_ref());
    // `kfc verify` works outside a project, so its tools are listed there too.
    match Verifier::open(&context.dir, None) {
        Ok(verifier) => checks.extend(verifier.tools()),
        Err(diagnostics) => errors.extend(diagnostics),
    }

    if format == Format::Text {
        for check in &checks {
            print_check(check);
        }
    }
    let has_problem = checks.iter().any(|check| check.status == DoctorStatus::Problem);
    let status = if has_problem { CommandStatus::Findings } else { CommandStatus::Success };
    let tree = session.as_ref().map(|session| &session.project.tree);
    Report::new(tree, errors).with_status(status).finish(format, json!({ "checks": checks }))
}

fn print_check(check: &DoctorCheck) {
    let (style, word) = match check.status {
        DoctorStatus::Ok => (GREEN, "ok"),
        DoctorStatus::Note => (CYAN, "note"),
        DoctorStatus::Problem => (RED, "problem"),
    };
    print::line(format_args!("{style}{word:7}{style:#} {}: {}", check.subject, check.message));
}
