//! `kfc import` makes sources of a repository's existing agent files.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use super::options::{Format, Output};
use super::print::{self, BOLD, counted, first_few};
use super::{Context, Status};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, listed, rules};
use crate::migrate::import::{ImportOptions, ImportReport, import};
use crate::source::globs::FileGlobs;
use crate::source::project::Project;
use crate::text::yaml::Spanned;

const MOST_NAMES: usize = 6;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// The folder to read [default: this project's]
    path: Option<PathBuf>,
    /// Copy nothing: list the files under `sources` in kf.yaml, and go on editing them where they are
    #[arg(long)]
    in_place: bool,
    /// Take in only these files, folders or globs, even if they look like fixtures
    #[arg(long, value_name = "PATH")]
    only: Vec<String>,
    /// Leave these files, folders or globs alone
    #[arg(long, value_name = "PATH")]
    exclude: Vec<String>,
    /// Say what would be written, and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &ImportArgs, context: &Context) -> Status {
    let format = args.output.format;
    let imported = match try_import(args, context) {
        Ok(imported) => imported,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    if format == Format::Text {
        print_text(&imported, args);
    }
    print::succeed(format, imported)
}

fn try_import(args: &ImportArgs, context: &Context) -> Result<ImportReport, Diagnostics> {
    let options = ImportOptions {
        in_place: args.in_place,
        dry_run: args.dry_run,
        only: scope(&args.only)?,
        exclude: scope(&args.exclude)?,
    };
    let source = match &args.path {
        Some(path) => context.dir.join(path),
        None => Project::find(&context.dir).unwrap_or_else(|_| context.dir.clone()),
    };
    import(&source, &context.dir, &options)
}

fn scope(globs: &[String]) -> Result<FileGlobs, Diagnostic> {
    let globs: Vec<_> =
        globs.iter().map(|glob| Spanned::new(glob.clone(), &Span::default())).collect();
    FileGlobs::new(&globs)
        .map_err(|error| rules::USAGE.says(error.message).hint("name a file, a folder or a glob"))
}

fn print_text(imported: &ImportReport, args: &ImportArgs) {
    const MOST_REASONS: usize = 12;
    let say =
        |label: &str, text: String| print::line(format_args!("{BOLD}{label}{BOLD:#}: {text}"));
    if args.dry_run {
        imported.written.iter().for_each(|path| print::line(format_args!("write {path}")));
    }
    if let Some(first) = imported.drift.first() {
        let more = match imported.drift.len() - 1 {
            0 => String::new(),
            more => format!(", as do {more} more sets of copies"),
        };
        say(
            "drift",
            format!("{} differ{more}; each stays with its own client", listed(&first.copies)),
        );
    }
    let mut by_reason: IndexMap<&str, Vec<String>> = IndexMap::new();
    for left in &imported.not_carried {
        by_reason.entry(&left.reason).or_default().push(left.path.to_string());
    }
    for (reason, paths) in by_reason.iter().take(MOST_REASONS) {
        say("left", format!("{}: {reason}", first_few(paths, MOST_NAMES)));
    }
    if by_reason.len() > MOST_REASONS {
        say("left", "more; `--format json` lists it all".into());
    }
    if imported.written.is_empty() {
        return print::line("There is nothing new to import.");
    }
    let verb = if args.dry_run { "Would import" } else { "Imported" };
    let how = if args.in_place { " in place" } else { "" };
    print::line(format_args!(
        "{BOLD}{verb}{BOLD:#} {}{how} for {}.",
        counted(imported.modules, "module"),
        first_few(&imported.targets, MOST_NAMES)
    ));
    if !imported.owned.is_empty() && !args.dry_run {
        print::line("The originals are kfc's output now, so edit the modules.");
    }
    print::line(next_build(imported));
}

fn next_build(imported: &ImportReport) -> String {
    let mut steps = Vec::new();
    if !imported.adds.is_empty() {
        let folder = |path: &String| path.splitn(3, '/').take(2).collect::<Vec<_>>().join("/");
        let places: IndexSet<_> = imported.adds.iter().map(folder).collect();
        let places = first_few(&Vec::from_iter(places), MOST_NAMES);
        steps.push(format!("write {} ({places})", counted(imported.adds.len(), "file")));
    }
    if !imported.extends.is_empty() {
        steps.push(format!("add to {}", first_few(&imported.extends, MOST_NAMES)));
    }
    match steps.is_empty() {
        true => {
            "No client lacks anything. Add one to `targets` in kf.yaml, and run `kfc build`.".into()
        }
        false => format!("`kfc build` will {}. `kfc diff` shows it.", steps.join(", and ")),
    }
}
