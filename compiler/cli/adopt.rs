//! `kfc adopt`.

use std::path::PathBuf;

use serde_json::json;

use super::options::{Format, FormatOption, TargetOptions};
use super::{CommandContext, CommandStatus, diff, print};
use crate::diagnostic::{Diagnostics, listed};
use crate::files::{LOCAL_DIR, normalise, real_path};
use crate::migrate::adopt::{AdoptOptions, Adopted, adopt};
use crate::source::project::Project;

#[derive(clap::Args)]
pub struct AdoptArgs {
    /// The generated file to adopt [default: every one that was edited]
    file: Option<PathBuf>,
    /// Show how the sources would change, and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    #[command(flatten)]
    selection: TargetOptions,
    #[command(flatten)]
    printing: FormatOption,
}

pub(super) fn run(args: &AdoptArgs, context: &CommandContext) -> CommandStatus {
    let format = args.printing.format;
    let adopted = match adopt_in_project(args, context) {
        Ok(adopted) => adopted,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };

    let changed = adopted.diffs.iter().map(|diff| diff.path.clone());
    let sources: Vec<_> = adopted.resumed.iter().map(ToString::to_string).chain(changed).collect();
    if format == Format::Text {
        print_text(args, &adopted, &sources);
    }
    print::succeed(
        format,
        json!({ "sources": sources, "diffs": adopted.diffs, "backups": adopted.backups }),
    )
}

fn adopt_in_project(args: &AdoptArgs, context: &CommandContext) -> Result<Adopted, Diagnostics> {
    let root = Project::find(&context.dir)?;
    let file = args.file.as_ref().map(|file| real_path(&normalise(&context.dir.join(file))));
    let options = AdoptOptions { only: file.as_deref(), dry_run: args.dry_run };
    adopt(&root, &args.selection.request(context), options)
}

fn print_text(args: &AdoptArgs, adopted: &Adopted, sources: &[String]) {
    adopted.diffs.iter().for_each(diff::print_file);
    if let Some(number) = adopted.backups.as_ref().and_then(|folder| folder.file_name()) {
        let number = number.display();
        print::note(format_args!(
            "The sources as they were are kept in {LOCAL_DIR}/backups/{number}"
        ));
    }
    if sources.is_empty() {
        print::line(
            "There is no edit to adopt. A changed hook, server or permission belongs in kf.yaml.",
        );
    } else if args.dry_run {
        print::line(format_args!("Would change {}", listed(sources)));
    } else {
        print::line(format_args!(
            "Changed {}. `kfc build` carries it to the other targets.",
            listed(sources)
        ));
    }
}
