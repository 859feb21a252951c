//! `kfc add` and `kfc remove`, for other people's skills.

use std::io::{IsTerminal, stdin};

use super::options::{Format, FormatOption};
use super::print::{self, BOLD, RED, Report, counted, first_few};
use super::{CommandContext, CommandStatus};
use crate::migrate::add::{self, AddProposal, AddRequest, PackApproval};
use crate::packs::{PackPowers, PowerKind};

const MOST_NAMES: usize = 12;

#[derive(clap::Args)]
pub struct AddArgs {
    /// OWNER/REPO on GitHub, a git URL or a folder
    source: String,
    /// A skill, or a plugin of a marketplace, to take [default: all]
    #[arg(long = "skill", value_name = "NAME", value_delimiter = ',')]
    skills: Vec<String>,
    /// The branch, tag or commit to take them from [default: the default branch]
    #[arg(long)]
    rev: Option<String>,
    /// Take them without asking, even if they have suspicious instructions
    #[arg(long)]
    approve: bool,
    /// Show what they may do, and do not take them
    #[arg(long, short = 'n')]
    dry_run: bool,
    #[command(flatten)]
    output: FormatOption,
}

#[derive(clap::Args)]
pub struct RemoveArgs {
    /// A skill, a pack, or OWNER/REPO for all of its skills
    name: String,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &AddArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let request =
        AddRequest { source: &args.source, skills: &args.skills, rev: args.rev.as_deref() };
    let proposal = match AddProposal::new(&context.dir, &request) {
        Ok(proposal) => proposal,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    if format == Format::Text {
        print_proposal(&proposal);
    }
    if args.dry_run || proposal.skills.is_empty() {
        return print::succeed(format, proposal);
    }

    let approval = if args.approve {
        PackApproval::Given
    } else if format != Format::Text || !stdin().is_terminal() || proposal.may.is_empty() {
        // There is nobody to ask, or nothing to ask about.
        PackApproval::Withheld
    } else if user_agrees() {
        PackApproval::Given
    } else {
        print::line("Nothing was added.");
        return CommandStatus::Findings;
    };
    if let Err(error) = proposal.save(approval) {
        return Report::new(None, error.into()).finish(format, proposal);
    }
    if format == Format::Text {
        let skills = counted(proposal.skills.len(), "skill");
        print::line(format_args!(
            "{BOLD}Added{BOLD:#} {skills} to kf.yaml. `kfc build` gives them to each client."
        ));
    }
    print::succeed(format, proposal)
}

pub(super) fn remove(args: &RemoveArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    if let Err(error) = add::remove(&context.dir, &args.name) {
        return context.fail(error, format);
    }
    if format == Format::Text {
        print::line(format_args!(
            "{BOLD}Removed{BOLD:#} {} from kf.yaml. `kfc build` removes its files.",
            args.name
        ));
    }
    print::succeed(format, serde_json::json!({ "removed": args.name }))
}

fn print_proposal(proposal: &AddProposal) {
    for left in &proposal.left {
        print::line(format_args!("{BOLD}left{BOLD:#}: {}", harmless(left)));
    }
    let source = &proposal.source;
    if proposal.skills.is_empty() {
        return print::line(format_args!("kf.yaml has those skills of {source} already."));
    }
    let pinned = match &proposal.commit {
        Some(commit) => format!("at {commit:.7}"),
        None => "is not pinned, since it is not a repository".into(),
    };
    let skills = harmless(&first_few(&proposal.skills, MOST_NAMES));
    print::line(format_args!("{BOLD}{source}{BOLD:#} {pinned}: {skills}"));
    print_powers(&proposal.may);
}

/// There can be very many scripts and hosts, so only those lists are shortened.
pub(super) fn print_powers(powers: &PackPowers) {
    if powers.is_empty() {
        return print::line("  no hooks, servers, scripts, allowed tools or hosts");
    }
    for kind in PowerKind::ALL {
        let mut lines: Vec<_> = powers.of_kind(kind).iter().map(|item| harmless(item)).collect();
        if matches!(kind, PowerKind::Scripts | PowerKind::Hosts) && !lines.is_empty() {
            lines = vec![first_few(&lines, MOST_NAMES)];
        }
        let key = kind.key();
        let style = if kind == PowerKind::Suspicious { RED } else { BOLD };
        for line in lines {
            print::line(format_args!("  {style}{key:10}{style:#}  {line}"));
        }
    }
}

/// Escapes control and invisible characters, by which someone else's text could steer the terminal
/// or hide in it.
fn harmless(text: &str) -> String {
    let shown = |c: char| if "\"'\\".contains(c) { c.into() } else { c.escape_debug().to_string() };
    text.chars().map(shown).collect()
}

fn user_agrees() -> bool {
    print::at_once("Add them? [y/N] ");
    let mut answer = String::new();
    stdin().read_line(&mut answer).is_ok() && answer.trim_start().starts_with(['y', 'Y'])
}
