//! `kfc import` makes sources of a repository's existing agent files.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use super::options::{Format, FormatOption};
use super::print::{self, BOLD, counted, first_few};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::{Diagnostics, listed};
use crate::migrate::add::{PinnedSkills, pin_installed};
use crate::migrate::import::{Drift, ImportOptions, ImportReport, LeftBehind, import, parse_globs};

const MOST_NAMES: usize = 6;
const MOST_REASONS: usize = 12;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// The folder to read [default: this project's]
    path: Option<PathBuf>,
    /// Copy nothing: list the files under `sources` in kf.yaml, and edit them where they are
    #[arg(long)]
    in_place: bool,
    /// Import only these files, folders or globs, even if they look like fixtures
    #[arg(long, value_name = "PATH")]
    only: Vec<String>,
    /// Do not import these files, folders or globs
    #[arg(long, value_name = "PATH")]
    exclude: Vec<String>,
    /// Turn the skills in skills-lock.json, apm.lock.yaml and rulesync.lock into pinned packs.
    /// Implies --in-place
    #[arg(long, conflicts_with_all = ["path", "dry_run"])]
    pin: bool,
    /// Say what would be written, and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    #[command(flatten)]
    output: FormatOption,
}

impl ImportArgs {
    /// `--pin` implies `--in-place`, since it does not ask for other files to become modules.
    fn is_in_place(&self) -> bool {
        self.in_place || self.pin
    }
}

pub(super) fn run(args: &ImportArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let report = match try_import(args, context) {
        Ok(report) => report,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    if format == Format::Text {
        print_text(&report, args);
    }
    if !args.pin {
        return print::succeed(format, report);
    }

    let pinned = match pin_installed(&context.dir) {
        Ok(pinned) => pinned,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    if format == Format::Text {
        print_pinned(&pinned);
    }
    let mut data = serde_json::json!(report);
    data["pinned"] = serde_json::json!(pinned);
    print::succeed(format, data)
}

fn print_pinned(pinned: &PinnedSkills) {
    for left in &pinned.left {
        print_labelled("not pinned", left);
    }
    print::line(format_args!("{BOLD}Pinned{BOLD:#} {}.", counted(pinned.skills.len(), "skill")));
    if let Some(backups) = &pinned.backups {
        print::line(format_args!(
            "The installed copies have moved to {}; `kfc build` writes them anew.",
            backups.display()
        ));
    }
    if !pinned.skills.is_empty() {
        print::line(format_args!("Now remove these skills from {}.", listed(&pinned.lock_files)));
    }
}

fn try_import(args: &ImportArgs, context: &CommandContext) -> Result<ImportReport, Diagnostics> {
    let options = ImportOptions {
        in_place: args.is_in_place(),
        dry_run: args.dry_run,
        only: parse_globs(&args.only)?,
        exclude: parse_globs(&args.exclude)?,
    };
    let source = args.path.as_ref().map(|path| context.dir.join(path));
    import(source.as_deref(), &context.dir, &options)
}

fn print_text(report: &ImportReport, args: &ImportArgs) {
    if args.dry_run {
        for path in &report.written {
            print::line(format_args!("write {path}"));
        }
    }
    print_drift(&report.drift);
    print_left_behind(&report.not_carried);
    if report.written.is_empty() {
        return print::line("There is nothing new to import.");
    }

    let verb = if args.dry_run { "Would import" } else { "Imported" };
    let modules = counted(report.modules, "module");
    let how = if args.is_in_place() { " in place" } else { "" };
    let targets = first_few(&report.targets, MOST_NAMES);
    print::line(format_args!("{BOLD}{verb}{BOLD:#} {modules}{how} for {targets}."));
    if !report.owned.is_empty() && !args.dry_run {
        print::line("The originals are kfc's output now, so edit the modules.");
    }
    print::line(describe_first_build(report));
}

fn print_drift(drift: &[Drift]) {
    let Some((first, others)) = drift.split_first() else { return };
    let mut text = format!("{} differ", listed(&first.copies));
    if !others.is_empty() {
        text += &format!(", as do {} more sets of copies", others.len());
    }
    print_labelled("drift", &format!("{text}; each stays with its own client"));
}

fn print_left_behind(left: &[LeftBehind]) {
    let mut by_reason: IndexMap<&str, Vec<String>> = IndexMap::new();
    for LeftBehind { path, reason } in left {
        by_reason.entry(reason).or_default().push(path.to_string());
    }
    for (reason, paths) in by_reason.iter().take(MOST_REASONS) {
        print_labelled("left", &format!("{}: {reason}", first_few(paths, MOST_NAMES)));
    }
    if by_reason.len() > MOST_REASONS {
        print_labelled("left", "more; `--format json` lists it all");
    }
}

fn print_labelled(label: &str, text: &str) {
    print::line(format_args!("{BOLD}{label}{BOLD:#}: {text}"));
}

fn describe_first_build(report: &ImportReport) -> String {
    let mut steps = Vec::new();
    if !report.adds.is_empty() {
        let places: IndexSet<_> = report.adds.iter().map(|path| first_two_parts(path)).collect();
        let places = first_few(&Vec::from_iter(places), MOST_NAMES);
        steps.push(format!("write {} ({places})", counted(report.adds.len(), "file")));
    }
    if !report.extends.is_empty() {
        steps.push(format!("add to {}", first_few(&report.extends, MOST_NAMES)));
    }
    if steps.is_empty() {
        return "No client lacks anything. To serve another, add it to `targets` in kf.yaml, and \
                run `kfc build`."
            .into();
    }
    format!("`kfc build` will {}. `kfc diff` shows it.", steps.join(", and "))
}

/// `.claude/skills` for `.claude/skills/ship/SKILL.md`.
fn first_two_parts(path: &str) -> String {
    path.split('/').take(2).collect::<Vec<_>>().join("/")
}
