//! `kfc diff` shows how the compiled sources differ from the output, a commit or a folder.

use std::fmt::Write;
use std::path::PathBuf;

use anstyle::Style;
use clap::ValueEnum;
use serde_json::json;

use super::options::{Format, Selection};
use super::print::{self, BOLD, CYAN, DIM, GREEN, RED, Report, counted};
use super::{Context, Status};
use crate::diagnostic::Diagnostics;
use crate::engine::Access;
use crate::inspect::comment;
use crate::inspect::compare::{self, Compared};
use crate::inspect::diff::FileDiff;
use crate::source::target::Request;

#[derive(clap::Args)]
pub struct DiffArgs {
    #[command(flatten)]
    selection: Selection,
    /// Compare with what `kfc bless` approved, instead of the output on disk
    #[arg(long, conflicts_with = "output")]
    golden: bool,
    /// Compare with what the sources of this commit compile to
    #[arg(long, value_name = "REF", conflicts_with_all = ["golden", "against", "output", "user"])]
    base: Option<String>,
    /// Compare with a variant that is kept by hand, by file and section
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
    /// A pull request's comment, or with --against an audit
    Markdown,
}

pub(super) fn run(args: &DiffArgs, context: &Context) -> Status {
    let format = if args.format == DiffFormat::Json { Format::Json } else { Format::Text };
    let request = Request { golden: args.golden, ..args.selection.request(context) };
    let compared = context.open(&request, Access::Read).and_then(|session| {
        match (&args.base, &args.against) {
            (Some(revision), _) => {
                Ok((compare::with_commit(&session, &request, revision)?, Diagnostics::default()))
            }
            (_, Some(folder)) => Ok((
                compare::with_folder(&session, &context.dir.join(folder))?,
                Diagnostics::default(),
            )),
            _ => compare::with_output(&session, args.golden),
        }
    });
    let (files, obstacles) = match compared {
        Ok(compared) => compared,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    match args.format {
        DiffFormat::Json => {}
        DiffFormat::Markdown => print::raw(&if args.against.is_some() {
            comment::audit(&files)
        } else {
            comment::review(&files)
        }),
        DiffFormat::Text => {
            for Compared { file, sections, .. } in &files {
                sections.iter().for_each(|section| {
                    print::line(format_args!(
                        "{}: `{}`: {}",
                        file.path, section.heading, section.state
                    ))
                });
                print_file(file);
            }
            print_total(&files, args.golden);
        }
    }
    let status = if files.is_empty() { Status::Success } else { Status::Findings };
    Report::new(None, obstacles).with_status(status).finish(format, json!({ "files": files }))
}

pub(super) fn print_file(file: &FileDiff) {
    const MOST_SOURCES: usize = 5;
    let mut text = format!("{BOLD}{} {}{BOLD:#}", file.action, file.path);
    if let Some(tokens) = file.tokens {
        write!(text, "  {:+} tokens ({} → {})", tokens.change(), tokens.before, tokens.after).ok();
    }
    if let Some(executable) = file.executable {
        text += if executable { "  now executable" } else { "  no longer executable" };
    }
    if !file.sources.is_empty() {
        let shown: Vec<_> =
            file.sources.iter().take(MOST_SOURCES).map(|source| source.as_str()).collect();
        let more = file.sources.len() - shown.len();
        let more = if more > 0 { format!(", and {more} more") } else { String::new() };
        write!(text, "\n{DIM}from {}{more}{DIM:#}", shown.join(", ")).ok();
    }
    for (index, line) in file.diff.lines().enumerate() {
        let style = match line.chars().next() {
            _ if index < 2 => BOLD,
            Some('+') => GREEN,
            Some('-') => RED,
            Some('@') => CYAN,
            _ => Style::new(),
        };
        write!(text, "\n{style}{}{style:#}", line.replace('\u{1b}', "␛")).ok();
    }
    print::line(text + "\n");
}

fn print_total(diffs: &[Compared], golden: bool) {
    let tokens: i64 = diffs.iter().filter_map(|file| Some(file.file.tokens?.change())).sum();
    let remedy = if golden { "; `kfc bless` approves this" } else { "" };
    match diffs.len() {
        0 => print::line("No differences"),
        files => print::line(format_args!(
            "{} changed, {tokens:+} tokens (estimated){remedy}",
            counted(files, "file")
        )),
    }
}
