use std::path::PathBuf;

use serde_json::json;

use super::options::{Format, Output, Selection};
use super::print;
use super::{Context, Status};
use crate::diagnostic::listed;
use crate::engine::Access;
use crate::files::{normalise, real_path};
use crate::review::adopt::adopt;

/// Carry a hand edit in a generated file back to its source
#[derive(clap::Args)]
pub struct Args {
    /// [default: every generated file that was edited]
    file: Option<PathBuf>,
    /// Say which sources would change, and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    printing: Output,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format = args.printing.format;
    let file = args.file.as_ref().map(|file| real_path(&normalise(&context.dir.join(file))));
    let session = context.open(&args.selection.request(context), Access::Trace);
    let sources = match session.and_then(|session| adopt(&session, file.as_deref(), args.dry_run)) {
        Ok(sources) => sources,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    match (format, sources.is_empty(), args.dry_run) {
        (Format::Json, ..) => {}
        (_, true, _) => print::line(
            "There is no edit to adopt. A changed hook, server or permission belongs in kf.yaml.",
        ),
        (_, _, true) => print::line(format_args!("Would change {}", listed(&sources))),
        _ => print::line(format_args!(
            "Changed {}. `kfc build` carries it to the other targets.",
            listed(&sources)
        )),
    }
    print::succeed(format, json!({ "sources": sources }))
}
