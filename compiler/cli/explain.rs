//! `kfc explain` traces a generated file to its sources, or explains a rule.

use std::path::Path;

use serde_json::json;

use super::options::{Format, Output, Selection};
use super::print::{self, BOLD, Report};
use super::{Context, Status};
use crate::diagnostic::{Diagnostics, Level, Rule, listed, nearest, rules};
use crate::engine::{Access, Session};
use crate::files::{RelPath, normalise, real_path};
use crate::inspect::explain::{Explanation, Passage, explain, outputs_of, request_for};
use crate::lint::all_rules;

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// An emitted FILE, FILE:LINE, a source file, or the name of a RULE
    #[arg(value_name = "FILE[:LINE] | RULE")]
    subject: String,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    printing: Output,
}

pub(super) fn run(args: &ExplainArgs, context: &Context) -> Status {
    let format = args.printing.format;
    if let Some(rule) = all_rules().into_iter().find(|rule| rule.name == args.subject) {
        return explain_rule(rule, format);
    }
    let numbered = args
        .subject
        .rsplit_once(':')
        .and_then(|(file, line)| Some((file, Some(line.parse().ok()?))));
    let (name, line) = numbered.unwrap_or((&args.subject, None));
    let file = real_path(&normalise(&context.dir.join(name)));
    let similar_rule =
        nearest(name, all_rules().into_iter().map(|rule| rule.name)).filter(|_| !file.exists());
    let unknown = rules::USAGE
        .says(format!("`{name}` is neither a rule nor a file that kfc reads or writes"))
        .hint(match similar_rule {
            Some(rule) => format!("did you mean `{rule}`?"),
            None => {
                "`kfc list rules` shows kfc's rules, and `kfc memory recall --rule` a contract's fixes; a path starts from the working folder"
                    .into()
            }
        });
    if similar_rule.is_some() {
        return context.fail(unknown, format);
    }
    // A file that kf.yaml does not account for may have been built with options of its own.
    let request = args.selection.request(context);
    for request in [Some(request.clone()), request_for(&file, request)].into_iter().flatten() {
        match context
            .open(&request, Access::Trace)
            .map(|session| explain_file(&session, &file, line, format))
        {
            Ok(Some(status)) => return status,
            Ok(None) => {}
            Err(diagnostics) => return context.fail(diagnostics, format),
        }
    }
    context.fail(unknown, format)
}

fn explain_rule(rule: &Rule, format: Format) -> Status {
    let Rule { name, level, summary, explanation } = rule;
    if format == Format::Text {
        let standing = match level {
            Level::Error => "This is always an error.".into(),
            _ => format!(
                "Its level is `{level}`. To change that, write `lints: {{{name}: allow}}` (or `note`, `warn` or `deny`) in kf.yaml."
            ),
        };
        print::line(format_args!("{BOLD}{name}{BOLD:#}: {summary}\n\n{explanation}\n\n{standing}"));
    }
    print::succeed(format, rule)
}

fn explain_file(
    session: &Session,
    file: &Path,
    line: Option<usize>,
    format: Format,
) -> Option<Status> {
    let (build, tree) = (session.compile(), &session.project.tree);
    let errors: Diagnostics =
        build.diagnostics().into_iter().filter(|diagnostic| diagnostic.is_error()).collect();
    let finish =
        |diagnostics, data| Some(Report::new(Some(tree), diagnostics).finish(format, data));
    if errors.has_errors() {
        return finish(errors, json!({}));
    }
    match explain(&build, tree, file, line) {
        Some(Err(error)) => finish(error.into(), json!({})),
        Some(Ok(explanation)) => {
            if format == Format::Text {
                print_explanation(&explanation, line.is_some());
            }
            finish(errors, json!(explanation))
        }
        None => {
            let outputs = Some(outputs_of(&build, &RelPath::below(tree.root(), file)?))
                .filter(|outputs| !outputs.is_empty())?;
            if format == Format::Text {
                print::line(format_args!(
                    "This is a source. It goes into:\n  {}",
                    outputs.join("\n  ")
                ));
            }
            finish(errors, json!({ "outputs": outputs }))
        }
    }
}

fn print_explanation(explanation: &Explanation, is_one_line: bool) {
    let passes = |passage: &Passage| {
        passage.passes.iter().map(ToString::to_string).collect::<Vec<_>>().join(" → ")
    };
    if is_one_line {
        for passage in &explanation.passages {
            print::line(format_args!(
                "{BOLD}{}{BOLD:#}\npasses: {}",
                passage.source,
                passes(passage)
            ));
        }
    }
    let mut facts =
        vec![("target", listed(&explanation.targets)), ("model", listed(&explanation.models))];
    if !is_one_line {
        facts.extend([
            ("patched", listed(&explanation.patched)),
            ("stripped", listed(&explanation.stripped)),
        ]);
    }
    for (label, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
        print::line(format_args!("{label}: {value}"));
    }
    if !is_one_line {
        let row = |passage: &Passage| {
            [
                format!("{}-{}", passage.first_line, passage.last_line),
                passage.source.to_string(),
                passes(passage),
            ]
        };
        print::line("");
        print::table(["lines", "source", "passes"], explanation.passages.iter().map(row));
    }
}
