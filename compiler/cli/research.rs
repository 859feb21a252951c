//! `kfc research`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::{Value, json};

use super::job::{JobOutput, ModelOptions};
use super::options::{Format, FormatOption};
use super::print::{self, counted};
use super::{CommandContext, CommandStatus, input};
use crate::diagnostic::{Diagnostics, listed};
use crate::engine::Access;
use crate::files::RelPath;
use crate::llm::research::{self, NewProposal, ResearchDocument};
use crate::llm::{ModelJob, Streaming};
use crate::source::project::Project;
use crate::source::target::LoadRequest;
use crate::text::Text;

#[derive(clap::Args)]
pub struct ResearchArgs {
    #[command(subcommand)]
    command: ResearchCommand,
    #[command(flatten)]
    output: FormatOption,
}

#[derive(Subcommand)]
enum ResearchCommand {
    /// Have a model read a document and propose changes, in a file under proposals/
    #[command(alias = "analyse")]
    Analyze {
        /// A Markdown or text file [default: each in inbox/ that has no proposal]
        document: Option<PathBuf>,
        /// Call no model, and take the changes from this JSON file, as kf-research writes it
        #[arg(long, value_name = "FILE", conflicts_with_all = ["model", "budget"])]
        changes: Option<PathBuf>,
        #[command(flatten)]
        models: ModelOptions,
    },
    /// Apply the approved changes, all or none, and rebuild every target
    Apply {
        /// A proposal's name or path [default: all in proposals/]
        proposal: Option<PathBuf>,
    },
    /// Write checks under wiki/validation/ that keep your own edits from being undone
    Checks {
        /// The commit to compare the sources with
        #[arg(long, value_name = "REF", default_value = "HEAD")]
        base: String,
    },
}

pub(super) fn run(args: &ResearchArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let root = match Project::find(&context.dir) {
        Ok(root) => root,
        Err(error) => return context.fail(error, format),
    };
    let result = match &args.command {
        ResearchCommand::Analyze { document, changes: None, models } => {
            return models.run_job(context, format, Streaming::Off, &|job| {
                analyze(job, &root, context, document.as_deref(), format).map(JobOutput::success)
            });
        }
        ResearchCommand::Analyze { document, changes: Some(changes), .. } => {
            propose_drafted(&root, context, document.as_deref(), changes, format)
        }
        ResearchCommand::Apply { proposal } => apply(&root, context, proposal.as_deref(), format),
        ResearchCommand::Checks { base } => write_checks(&root, base, format),
    };
    match result {
        Ok(data) => print::succeed(format, data),
        Err(diagnostics) => context.fail(diagnostics, format),
    }
}

fn analyze(
    job: &mut ModelJob<'_>,
    root: &Path,
    context: &CommandContext,
    named: Option<&Path>,
    format: Format,
) -> Result<Value, Diagnostics> {
    let mut proposals = Vec::new();
    for document in ResearchDocument::find_all(root, &context.dir, named)? {
        proposals.push(research::analyze(job, &document)?);
    }
    Ok(report_proposals(&proposals, format))
}

fn propose_drafted(
    root: &Path,
    context: &CommandContext,
    named: Option<&Path>,
    changes: &Path,
    format: Format,
) -> Result<Value, Diagnostics> {
    let document = ResearchDocument::find_one(root, &context.dir, named)?;
    let bytes = input::read(context, Some(changes))?;
    // The file is read once and thrown away, so a warning about its encoding would be noise.
    let json = Text::decode(&RelPath::fixed("the changes"), bytes, &mut Diagnostics::default())?;
    let session = context.open(&LoadRequest::default(), Access::Read)?;
    let proposal = research::propose_drafted(&session.project, &document, json.as_str())?;
    Ok(report_proposals(&[proposal], format))
}

fn report_proposals(proposals: &[NewProposal], format: Format) -> Value {
    if format == Format::Text {
        proposals.iter().for_each(print_proposal);
    }
    json!({ "proposals": proposals })
}

fn print_proposal(NewProposal { path, changes, dropped }: &NewProposal) {
    for why in dropped {
        print::note(format_args!("Left out: {why}"));
    }
    if changes.is_empty() {
        print::line(format_args!("Nothing was found worth changing; {path} records that."));
        return;
    }
    for change in changes {
        print::line(format_args!("{}  {}  {}", change.priority, change.file, change.summary));
    }
    print::line(format_args!(
        "Proposed {} in {path}. Approve those that you want, then run `kfc research apply`.",
        counted(changes.len(), "change")
    ));
}

fn apply(
    root: &Path,
    context: &CommandContext,
    named: Option<&Path>,
    format: Format,
) -> Result<Value, Diagnostics> {
    let proposal = match named {
        Some(named) => Some(research::find_proposal(root, &context.dir, named)?),
        None => None,
    };
    let applied = research::apply(root, proposal.as_ref())?;
    if format == Format::Text {
        print_paths("changed", &applied.sources);
        print_paths("filed", &applied.checks);
        print_paths("retired", &applied.retired);
        print::line(format_args!(
            "Applied {}, and built {}: {} changed",
            listed(&applied.applied),
            listed(&applied.build.targets),
            counted(applied.build.changes.len(), "file")
        ));
    }
    Ok(json!(applied))
}

fn print_paths(verb: &str, paths: &[RelPath]) {
    for path in paths {
        print::line(format_args!("{verb} {path}"));
    }
}

fn write_checks(root: &Path, base: &str, format: Format) -> Result<Value, Diagnostics> {
    let checks = research::write_checks_since(root, base)?;
    if format == Format::Text {
        checks.iter().for_each(print::line);
        print::line(format_args!("Filed {}.", counted(checks.len(), "check")));
    }
    Ok(json!({ "checks": checks }))
}
