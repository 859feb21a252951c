//! `condition`: decides each `kf:if`.

use super::PassContext;
use super::resolve::{self, Choice};
use super::variables::{Variables, check_defined};
use crate::diagnostic::{Result, Span, listed, rules};
use crate::source::module::document::{Block, Document, Guard};
use crate::text::Step;
use crate::text::jinja::{Expression, diagnose};

pub fn run(document: Document, unit: &mut PassContext<'_>) -> Document {
    resolve::blocks(document, &mut |block: &Block, is_live| {
        let Guard::If(condition) = &block.guard else { return None };
        let holds = if is_live {
            evaluate(condition, &block.span, unit)
        } else {
            compile(condition, &block.span).map(|_| false)
        };
        let take_first = unit.diagnostics.ok_or_report(holds).unwrap_or(false);
        Some(Choice {
            take_first,
            step: Step::new("condition", format!("`{condition}` is {take_first}")),
        })
    })
}

fn compile(condition: &str, span: &Span) -> Result<Expression> {
    Expression::strict(condition).map_err(|error| diagnose(&error, span))
}

fn evaluate(condition: &str, span: &Span, unit: &mut PassContext<'_>) -> Result<bool> {
    let expression = compile(condition, span)?;
    let variables = Variables::fetch(unit.world, &expression.reads);
    let expects_undefined = condition.contains("defined") || condition.contains("default(");
    let mut answers = Vec::new();
    for context in variables.contexts() {
        if !expects_undefined {
            check_defined(unit.world, &context, &expression.reads, span)?;
        }
        answers
            .push(expression.evaluate(&context).map_err(|error| diagnose(&error, span))?.is_true());
    }
    let Some(other) = answers.iter().position(|answer| *answer != answers[0]) else {
        return Ok(answers[0]);
    };
    if !variables.differ_only_by_target() {
        return Err(variables.conflict(unit.world, other, span));
    }
    let message = format!(
        "this counts as false in {}, which {} share",
        unit.path,
        listed(unit.world.readers())
    );
    unit.diagnostics.push(
        rules::SHARED_CONDITION
            .says(message)
            .at(span)
            .hint("test a capability, such as `can.hooks`, instead"),
    );
    Ok(false)
}
