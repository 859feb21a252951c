//! `condition`: decides each `kf:if`.

use std::collections::BTreeSet;

use super::PassContext;
use super::branches::{self, BranchChoice, Liveness};
use super::variables::{Variables, check_defined};
use crate::diagnostic::{Diagnostic, Result, Span, listed, rules};
use crate::source::module::document::{BlockCondition, ConditionalBlock, Document};
use crate::text::Step;
use crate::text::jinja::{Expression, diagnose};

pub fn run(document: Document, context: &mut PassContext<'_>) -> Document {
    branches::resolve(document, &mut |block: &ConditionalBlock, liveness| {
        let BlockCondition::If(condition) = &block.guard else { return None };
        let holds = match liveness {
            Liveness::Live => evaluate(condition, &block.span, context),
            // Only its syntax is checked, since it may name what the outer condition rules out.
            Liveness::Dead => compile(condition, &block.span).map(|_| false),
        };
        let take_first = context.diagnostics.ok_or_report(holds).unwrap_or(false);
        let step = Step::new("condition", format!("`{condition}` is {take_first}"));
        Some(BranchChoice { take_first, step })
    })
}

fn compile(condition: &str, span: &Span) -> Result<Expression> {
    Expression::strict(condition).map_err(|error| diagnose(&error, span))
}

/// A file has one text, so the condition needs one answer for all the targets that read it.
fn evaluate(condition: &str, span: &Span, context: &mut PassContext<'_>) -> Result<bool> {
    let expression = compile(condition, span)?;
    let variables = Variables::fetch(context.world, &expression.reads);
    let required = required_names(condition, &expression.reads);
    let mut answers = Vec::new();
    for values in variables.for_each_reader() {
        check_defined(context.world, &values, &required, span)?;
        let answer = expression.evaluate(&values).map_err(|error| diagnose(&error, span))?;
        answers.push(answer.is_true());
    }

    let Some(dissenter) = answers.iter().position(|answer| *answer != answers[0]) else {
        return Ok(answers[0]);
    };
    if !variables.differ_only_by_target() {
        return Err(variables.conflict(context.world, dissenter, span));
    }
    context.diagnostics.push(true_for_only_some(span, context));
    Ok(false)
}

/// The variables that must be defined. A variable is excused, with all that lies under it, if the
/// condition itself provides for its absence.
fn required_names(condition: &str, reads: &BTreeSet<String>) -> BTreeSet<String> {
    let mut required = reads.clone();
    for optional in reads.iter().filter(|path| allows_absence(condition, path)) {
        let prefix = format!("{optional}.");
        required.retain(|path| path != optional && !path.starts_with(&prefix));
    }
    required
}

/// Whether the condition gives the variable at `path` a default, or tests if it is defined.
fn allows_absence(condition: &str, path: &str) -> bool {
    condition.match_indices(path).any(|(start, _)| {
        let rest = condition[start + path.len()..].split(|c: char| !c.is_alphanumeric());
        let next_words: Vec<_> = rest.filter(|word| !word.is_empty()).take(3).collect();
        matches!(
            next_words[..],
            ["default" | "d", ..]
                | ["is", "defined" | "undefined", ..]
                | ["is", "not", "defined" | "undefined"]
        )
    })
}

fn true_for_only_some(span: &Span, context: &PassContext<'_>) -> Diagnostic {
    let readers = listed(context.world.readers());
    rules::SHARED_CONDITION
        .says(format!(
            "this counts as false in {}, which {readers} share, since it is true for only some",
            context.path
        ))
        .at(span)
        .hint("test a capability, such as `can.hooks`, instead")
}
