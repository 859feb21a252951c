//! Reports the permissions that a client lacks, or enforces less strictly than Claude Code.

use super::emitter::{Emitter, Loss};
use super::rule::RuleVariables;
use super::stand_ins::can_guard;
use super::stated::{StatedMode, StatedRule};
use crate::diagnostic::Diagnostic;
use crate::source::binding::PermissionTable;
use crate::source::settings::{PermissionList, PermissionRule, RuleScope};

const GUARDS_HINT: &str =
    "set `runtime: {guards: true}` in kf.yaml, and kfc's own hook enforces it";

/// Reports a rule that the client's own settings cannot express.
pub(super) fn report_lost_rule(emitter: &mut Emitter<'_>, rule: &StatedRule<'_>) {
    let span = &rule.text.span;
    if !rule.list.is_guard() {
        emitter.report(Loss::Grant, &rule.in_words(), span);
    } else if has_stand_in(emitter, rule) {
        report_stand_ins_gap(emitter, rule);
    } else {
        let lost = emitter.loss(Loss::Guard, &rule.in_words(), span);
        push_offering_stand_in(emitter, rule, lost);
    }
}

/// Reports where a rule that the client does have restricts less than it would in Claude Code.
pub(super) fn report_gaps(
    emitter: &mut Emitter<'_>,
    rule: &StatedRule<'_>,
    table: &PermissionTable,
    variables: &RuleVariables<'_>,
) {
    if !rule.list.is_guard() {
        return;
    }
    if has_stand_in(emitter, rule) {
        return report_stand_ins_gap(emitter, rule);
    }
    let title = &emitter.target.binding.title;
    for gap in &table.gaps {
        if !emitter.test(&gap.when, &variables.to_value()) {
            continue;
        }
        let weakness = emitter.weakness(title, &rule.in_words(), &gap.misses, &rule.text.span);
        push_offering_stand_in(emitter, rule, weakness);
    }
}

pub(super) fn report_lost_modes(emitter: &mut Emitter<'_>, modes: &[StatedMode<'_>]) {
    for StatedMode { key, value } in modes {
        let restrains = matches!(value.as_str(), "plan" | "disable");
        let loss = if restrains { Loss::Guard } else { Loss::Feature };
        emitter.report(loss, &format!("`{key}`"), &value.span);
    }
}

fn has_stand_in(emitter: &Emitter<'_>, rule: &StatedRule<'_>) -> bool {
    emitter.inputs.features.guards && can_have_stand_in(emitter, rule)
}

fn can_have_stand_in(emitter: &Emitter<'_>, rule: &StatedRule<'_>) -> bool {
    rule.list == PermissionList::Deny
        && rule.parsed.as_ref().is_some_and(|parsed| can_guard(emitter, parsed))
}

/// kfc's hook closes the client's gaps, but it sees only the paths that a tool is given.
fn report_stand_ins_gap(emitter: &mut Emitter<'_>, rule: &StatedRule<'_>) {
    if let Some(PermissionRule { scope: RuleScope::Path(_), .. }) = rule.parsed {
        let enforcer = format!("in {}, kfc's hook", emitter.target.binding.title);
        let misses = "a search of the file's folder, or a program that finds the file itself";
        let weakness = emitter.weakness(&enforcer, &rule.in_words(), misses, &rule.text.span);
        emitter.diagnostics.push(weakness);
    }
}

/// Adds `diagnostic`, with a hint to turn on the stand-in if that would enforce the rule.
fn push_offering_stand_in(
    emitter: &mut Emitter<'_>,
    rule: &StatedRule<'_>,
    mut diagnostic: Diagnostic,
) {
    if can_have_stand_in(emitter, rule) {
        let hint = match &diagnostic.hint {
            Some(other_way) => format!("{GUARDS_HINT}; {other_way}"),
            None => GUARDS_HINT.into(),
        };
        diagnostic = diagnostic.hint(hint);
    }
    emitter.diagnostics.push(diagnostic);
}
