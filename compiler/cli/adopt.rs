use std::path::PathBuf;

use serde_json::json;

use super::options::{Format, Output, Selection};
use super::{Context, Status, diff, print};
use crate::diagnostic::{Diagnostics, listed};
use crate::files::{LOCAL_DIR, normalise, real_path};
use crate::migrate::adopt::{Adopted, adopt};
use crate::source::project::Project;

/// Carry a hand edit in a generated file back to its source
#[derive(clap::Args)]
pub struct Args {
    /// [default: every generated file that was edited]
    file: Option<PathBuf>,
    /// Show how the sources would change, and write nothing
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
    let request = args.selection.request(context);
    let root = Project::find(&context.dir).map_err(Diagnostics::from);
    let adopted = match root.and_then(|root| adopt(&root, &request, file.as_deref(), args.dry_run))
    {
        Ok(adopted) => adopted,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let changed = adopted.diffs.iter().map(|diff| diff.path.clone());
    let sources: Vec<_> = adopted.resumed.iter().map(ToString::to_string).chain(changed).collect();
    if format == Format::Text {
        print_text(&adopted, &sources, args.dry_run);
    }
    print::succeed(
        format,
        json!({ "sources": sources, "diffs": adopted.diffs, "backups": adopted.backups }),
    )
}

fn print_text(adopted: &Adopted, sources: &[String], dry_run: bool) {
    adopted.diffs.iter().for_each(diff::print_file);
    if let Some(folder) = adopted.backups.as_ref().and_then(|folder| folder.file_name()) {
        print::note(format_args!(
            "The sources as they were are kept in {LOCAL_DIR}/backups/{}",
            folder.display()
        ));
    }
    if sources.is_empty() {
        print::line(
            "There is no edit to adopt. A changed hook, server or permission belongs in kf.yaml.",
        );
    } else if dry_run {
        print::line(format_args!("Would change {}", listed(sources)));
    } else {
        print::line(format_args!(
            "Changed {}. `kfc build` carries it to the other targets.",
            listed(sources)
        ));
    }
}
