use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::{Value, json};

use super::job::Models;
use super::options::{Format, Output};
use super::print::{self, counted};
use super::{Context, Status, input};
use crate::diagnostic::{Diagnostics, listed, rules};
use crate::engine::Access;
use crate::files::{RelPath, real_path};
use crate::llm::research::{self, Proposed, ResearchDocument};
use crate::source::project::Project;
use crate::source::target::Request;
use crate::text::Text;

/// Turn a research document into reviewed changes to the sources
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: Output,
}

#[derive(Subcommand)]
enum Command {
    /// Have Expert, Strategist and Builder write a proposal in proposals/
    #[command(alias = "analyse")]
    Analyze {
        /// A Markdown or text file [default: each in inbox/ that has no proposal]
        document: Option<PathBuf>,
        /// Take the changes from this JSON file, and call no model; the kf-research skill writes one
        #[arg(long, value_name = "FILE", conflicts_with_all = ["model", "budget"])]
        changes: Option<PathBuf>,
        #[command(flatten)]
        models: Models,
    },
    /// Apply the approved changes, all or none, and rebuild every target
    Apply {
        /// [default: all in proposals/]
        proposal: Option<PathBuf>,
    },
    /// File checks under wiki/validation/ for your own edits of the sources
    Checks {
        /// The commit that the edits are from
        #[arg(long, value_name = "REF", default_value = "HEAD")]
        base: String,
    },
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format = args.output.format;
    let root = match Project::find(&context.dir) {
        Ok(root) => root,
        Err(error) => return context.fail(error, format),
    };
    let result = match &args.command {
        Command::Analyze { document, changes: None, models } => {
            return models.run(context, format, false, |job| {
                let documents = ResearchDocument::find(&root, &context.dir, document.as_deref())?;
                Ok((
                    Status::Success,
                    proposed(
                        &documents
                            .iter()
                            .map(|document| research::analyze(job, document))
                            .collect::<Result<Vec<_>, _>>()?,
                        format,
                    ),
                ))
            });
        }
        Command::Analyze { document, changes: Some(changes), .. } => {
            from_file(&root, context, document.as_deref(), changes)
                .map(|one| proposed(&[one], format))
        }
        Command::Apply { proposal } => apply(&root, context, proposal.as_deref(), format),
        Command::Checks { base } => research::for_edits(&root, base).map(|checks| {
            if format == Format::Text {
                checks.iter().for_each(print::line);
                print::line(format_args!("Filed {}.", counted(checks.len(), "check")));
            }
            json!({ "checks": checks })
        }),
    };
    match result {
        Ok(data) => print::succeed(format, data),
        Err(diagnostics) => context.fail(diagnostics, format),
    }
}

fn from_file(
    root: &Path,
    context: &Context,
    named: Option<&Path>,
    changes: &Path,
) -> Result<Proposed, Diagnostics> {
    let [document] = &ResearchDocument::find(root, &context.dir, named)?[..] else {
        return Err(rules::USAGE
            .says("several documents are waiting")
            .hint("name the one that these changes are from")
            .into());
    };
    let drafts = Text::decode(
        &RelPath::fixed("the changes"),
        input::read(context, Some(changes))?,
        &mut Diagnostics::default(),
    )?;
    research::from_file(
        &context.open(&Request::default(), Access::Read)?.project,
        document,
        drafts.as_str(),
    )
}

fn proposed(proposals: &[Proposed], format: Format) -> Value {
    for proposal in proposals.iter().filter(|_| format == Format::Text) {
        proposal.dropped.iter().for_each(|why| print::note(format_args!("Left out: {why}")));
        proposal.changes.iter().for_each(|change| {
            print::line(format_args!("{:?}  {}  {}", change.priority, change.file, change.summary))
        });
        if proposal.changes.is_empty() {
            print::line(format_args!(
                "Nothing was found worth changing; {} records that.",
                proposal.path
            ));
            continue;
        }
        print::line(format_args!(
            "Proposed {} in {}. Approve those that you want, then run `kfc research apply`.",
            counted(proposal.changes.len(), "change"),
            proposal.path
        ));
    }
    json!({ "proposals": proposals })
}

fn apply(
    root: &Path,
    context: &Context,
    named: Option<&Path>,
    format: Format,
) -> Result<Value, Diagnostics> {
    let inside = |path: &Path| {
        let by_name = root.join(research::PROPOSALS).join(path).with_added_extension("yaml");
        RelPath::below(
            root,
            &real_path(&if by_name.is_file() { by_name } else { context.dir.join(path) }),
        )
        .ok_or_else(|| {
            rules::USAGE
                .says(format!("{} is outside the project", path.display()))
                .hint("move it into proposals/")
        })
    };
    let applied = research::apply(root, named.map(inside).transpose()?.as_ref())?;
    if format == Format::Text {
        for (verb, paths) in [
            ("changed", &applied.sources),
            ("filed", &applied.checks),
            ("retired", &applied.retired),
        ] {
            paths.iter().for_each(|path| print::line(format_args!("{verb} {path}")));
        }
        print::line(format_args!(
            "Applied {}, and built {}: {} changed",
            listed(&applied.applied),
            listed(&applied.build.targets),
            counted(applied.build.changes.len(), "file")
        ));
    }
    Ok(json!(applied))
}
