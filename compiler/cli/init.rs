//! `kfc init` starts a project, and can add the GitHub workflows.

use serde_json::json;

use super::options::{Format, Output};
use super::{Context, Status, print};
use crate::diagnostic::{Diagnostic, listed};
use crate::migrate::init::{Started, init, init_ci};
use crate::source::config;

#[derive(clap::Args)]
pub struct InitArgs {
    /// A built-in pack to include; `kfc list packs` shows them
    #[arg(long = "pack", short, value_name = "PACK", value_delimiter = ',')]
    packs: Vec<String>,
    /// A platform to build for; `kfc list platforms` shows them [default: claude-code]
    #[arg(long = "target", short, value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<String>,
    /// Also write GitHub workflows that check, review and sync; this works in an existing project too
    #[arg(long)]
    ci: bool,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &InitArgs, context: &Context) -> Status {
    let format = args.output.format;
    let is_only_ci = args.ci
        && args.packs.is_empty()
        && args.targets.is_empty()
        && context.dir.join(config::FILE).exists();
    let start = || {
        let mut started = match is_only_ci {
            true => Started::default(),
            false => init(&context.dir, &args.packs, &args.targets)?,
        };
        started
            .created
            .extend(args.ci.then(|| init_ci(&context.dir)).transpose()?.into_iter().flatten());
        Ok::<_, Diagnostic>(started)
    };
    let Started { created, to_import } = match start() {
        Ok(started) => started,
        Err(error) => return context.fail(error, format),
    };
    if format == Format::Text {
        let names = listed(&created);
        print::line(match to_import {
            _ if created.is_empty() => "The workflows are here already.".into(),
            _ if is_only_ci => format!(
                "Created {names}. They run `kfc check --strict`, so try that before you commit."
            ),
            Some(file) => {
                format!("Created {names}. Run `kfc import --in-place` to take in {file}.")
            }
            None => format!("Created {names}. Edit them, then run `kfc build`."),
        });
    }
    if args.ci && context.dir.ancestors().position(|folder| folder.join(".git").exists()) > Some(0)
    {
        print::note(
            "GitHub reads .github/ only at the top of a repository: move it there, and give the action `working-directory`.",
        );
    }
    print::succeed(format, json!({ "created": created }))
}
