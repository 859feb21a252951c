//! `kfc explain` traces a generated file to its sources, or explains a rule.

use std::collections::BTreeSet;

use super::options::{Format, FormatOption, TargetOptions};
use super::print::{self, BOLD, Report};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::{Level, Rule, listed};
use crate::inspect::explain::{Explanation, FileTrace, Passage, find_rule, trace_file};

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// A generated FILE or FILE:LINE, a source file, or the name of a RULE
    #[arg(value_name = "FILE[:LINE] | RULE")]
    subject: String,
    #[command(flatten)]
    selection: TargetOptions,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &ExplainArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    if let Some(rule) = find_rule(&args.subject) {
        if format == Format::Text {
            print_rule(rule);
        }
        return print::succeed(format, rule);
    }

    let FileAndLine { file, line } = FileAndLine::parse(&args.subject);
    let traced = match trace_file(&context.dir, file, line, &args.selection.request(context)) {
        Ok(traced) => traced,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    match traced.trace {
        Ok(trace) => {
            if format == Format::Text {
                print_trace(&trace, line);
            }
            print::succeed(format, trace)
        }
        Err(errors) => Report::new(Some(&traced.session.project.tree), errors).finish(format, ()),
    }
}

struct FileAndLine<'a> {
    file: &'a str,
    line: Option<usize>,
}

impl<'a> FileAndLine<'a> {
    /// A colon that no number follows is part of the file's name.
    fn parse(subject: &'a str) -> Self {
        if let Some((file, number)) = subject.rsplit_once(':')
            && let Ok(line) = number.parse()
        {
            return Self { file, line: Some(line) };
        }
        Self { file: subject, line: None }
    }
}

fn print_rule(rule: &Rule) {
    let Rule { name, level, summary, explanation } = rule;
    print::line(format_args!("{BOLD}{name}{BOLD:#}: {summary}\n\n{explanation}\n"));
    if *level == Level::Error {
        print::line("This is always an error.");
    } else {
        print::line(format_args!(
            "Its level is `{level}`. To change that, write `lints: {{{name}: allow}}` \
             (or `note`, `warn` or `deny`) in kf.yaml."
        ));
    }
}

fn print_trace(trace: &FileTrace, line: Option<usize>) {
    match trace {
        FileTrace::Generated(explanation) if line.is_some() => print_one_line(explanation),
        FileTrace::Generated(explanation) => print_whole_file(explanation),
        FileTrace::Source { outputs } => {
            print::line(format_args!(
                "This is a source. It goes into:\n  {}",
                outputs.join("\n  ")
            ));
        }
    }
}

fn print_one_line(explanation: &Explanation) {
    for passage in &explanation.passages {
        print::line(format_args!("{BOLD}{}{BOLD:#}\npasses: {}", passage.source, passes(passage)));
    }
    print_targets_and_models(explanation);
}

fn print_whole_file(explanation: &Explanation) {
    print_targets_and_models(explanation);
    print_unless_empty("patched", &explanation.patched);
    print_unless_empty("stripped", &explanation.stripped);
    print::line("");

    let rows = explanation.passages.iter().map(|passage| {
        let lines = format!("{}-{}", passage.first_line, passage.last_line);
        [lines, passage.source.to_string(), passes(passage)]
    });
    print::table(["lines", "source", "passes"], rows);
}

fn print_targets_and_models(explanation: &Explanation) {
    if !explanation.targets.is_empty() {
        print::line(format_args!("target: {}", listed(&explanation.targets)));
    }
    print_unless_empty("model", &explanation.models);
}

fn print_unless_empty(label: &str, names: &BTreeSet<String>) {
    if !names.is_empty() {
        print::line(format_args!("{label}: {}", listed(names)));
    }
}

fn passes(passage: &Passage) -> String {
    passage.passes.iter().map(ToString::to_string).collect::<Vec<_>>().join(" → ")
}
