//! `kfc diff` shows how the compiled sources differ from the output, a commit or a folder.

use std::path::PathBuf;

use anstyle::Style;
use clap::ValueEnum;
use serde_json::json;

use super::options::{Format, TargetOptions};
use super::print::{self, BOLD, CYAN, DIM, GREEN, RED, Report, counted};
use super::{CommandContext, CommandStatus};
use crate::engine::Access;
use crate::files::RelPath;
use crate::inspect::comment;
use crate::inspect::compare::{Baseline, ComparedFile, Comparison, compare};
use crate::inspect::diff::FileDiff;
use crate::source::target::LoadRequest;

#[derive(clap::Args)]
pub struct DiffArgs {
    #[command(flatten)]
    selection: TargetOptions,
    /// Compare with the baseline that `kfc bless` saved, instead of the output on disk
    #[arg(long, conflicts_with = "output")]
    golden: bool,
    /// Compare with what the sources of this commit compile to
    #[arg(long, value_name = "REF", conflicts_with_all = ["golden", "against", "output", "user"])]
    base: Option<String>,
    /// Compare with a copy of the output that is kept by hand, by file and section
    #[arg(long, value_name = "DIR", conflicts_with = "golden")]
    against: Option<PathBuf>,
    /// How to print the differences
    #[arg(long, value_enum, default_value_t)]
    format: DiffFormat,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum DiffFormat {
    #[default]
    Text,
    Json,
    /// A comment for a pull request, or with --against an audit of that folder
    Markdown,
}

pub(super) fn run(args: &DiffArgs, context: &CommandContext) -> CommandStatus {
    let format = if args.format == DiffFormat::Json { Format::Json } else { Format::Text };
    let request = LoadRequest { golden: args.golden, ..args.selection.request(context) };
    let baseline = args.baseline(context);
    let comparison = context
        .open(&request, Access::Read)
        .and_then(|session| compare(&session, &request, &baseline));
    let Comparison { files, obstacles } = match comparison {
        Ok(comparison) => comparison,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };

    match (args.format, baseline) {
        (DiffFormat::Text, _) => print_text(&files, args),
        (DiffFormat::Markdown, Baseline::Variant(_)) => print::raw(&comment::audit(&files)),
        (DiffFormat::Markdown, _) => print::raw(&comment::review(&files)),
        (DiffFormat::Json, _) => {}
    }
    let status = if files.is_empty() { CommandStatus::Success } else { CommandStatus::Findings };
    Report::new(None, obstacles).with_status(status).finish(format, json!({ "files": files }))
}

impl DiffArgs {
    fn baseline(&self, context: &CommandContext) -> Baseline {
        if let Some(revision) = &self.base {
            Baseline::Commit(revision.clone())
        } else if let Some(folder) = &self.against {
            Baseline::Variant(context.dir.join(folder))
        } else {
            Baseline::Output
        }
    }
}

fn print_text(files: &[ComparedFile], args: &DiffArgs) {
    if files.is_empty() {
        return print::line("No differences");
    }
    for ComparedFile { file, sections, .. } in files {
        for section in sections {
            print::line(format_args!("{}: `{}`: {}", file.path, section.heading, section.state));
        }
        print_file(file);
    }
    let count = counted(files.len(), "file");
    let tokens: i64 = files.iter().map(|compared| compared.file.token_change()).sum();
    let remedy = if args.golden { "; `kfc bless` approves this" } else { "" };
    print::line(format_args!("{count} changed, {tokens:+} tokens (estimated){remedy}"));
}

pub(super) fn print_file(file: &FileDiff) {
    let mut text = format!("{BOLD}{} {}{BOLD:#}", file.action, file.path);
    if let Some(tokens) = file.tokens {
        text += &format!("  {:+} tokens ({} → {})", tokens.change(), tokens.before, tokens.after);
    }
    if let Some(executable) = file.executable {
        text += if executable { "  now executable" } else { "  no longer executable" };
    }
    if !file.sources.is_empty() {
        text += &format!("\n{DIM}from {}{DIM:#}", source_list(&file.sources));
    }
    for (index, line) in file.diff.lines().enumerate() {
        // The first two lines name the files.
        let style = if index < 2 { BOLD } else { hunk_style(line) };
        // An escape character in a file must not be able to steer the terminal.
        text += &format!("\n{style}{}{style:#}", line.replace('\u{1b}', "␛"));
    }
    print::line(text + "\n");
}

fn source_list(sources: &[RelPath]) -> String {
    const MOST: usize = 5;
    let mut names: Vec<_> =
        sources.iter().take(MOST).map(|path| path.as_str().to_owned()).collect();
    if sources.len() > MOST {
        names.push(format!("and {} more", sources.len() - MOST));
    }
    names.join(", ")
}

fn hunk_style(line: &str) -> Style {
    match line.chars().next() {
        Some('+') => GREEN,
        Some('-') => RED,
        Some('@') => CYAN,
        _ => Style::new(),
    }
}
