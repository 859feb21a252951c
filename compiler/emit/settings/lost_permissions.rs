//! Reports the permissions that a client lacks, or enforces less strictly than Claude Code.

use super::emitter::{Emitter, Loss};
use super::rule::{RuleVariables, holds};
use super::stand_ins::can_guard;
use super::stated::{StatedMode, StatedRule};
use crate::source::binding::PermissionTable;
use crate::source::settings::{PermissionList, RuleScope};

const GUARDS_HINT: &str =
    "set `runtime: {guards: true}` in kf.yaml, and kfc's own hook enforces it";

/// Reports a rule that is lost, or is weaker than in Claude Code. `table` is the one that takes it.
pub(super) fn report_strength(
    emitter: &mut Emitter<'_>,
    rule: &StatedRule<'_>,
    table: Option<&PermissionTable>,
    variables: Option<&RuleVariables<'_>>,
) {
    let what = format!("`{}: {}`", rule.list.key(), rule.text);
    let span = &rule.text.span;
    if !rule.list.is_guard() {
        if table.is_none() {
            emitter.report(Loss::Grant, &what, span);
        }
        return;
    }

    let guardable = rule
        .parsed
        .as_ref()
        .filter(|parsed| rule.list == PermissionList::Deny && can_guard(emitter, parsed));
    let title = &emitter.target.binding.title;
    if let Some(parsed) = guardable
        && emitter.inputs.features.guards
    {
        if matches!(parsed.scope, RuleScope::Path(_)) {
            let misses = "a search of the file's folder, or a program that finds the file itself";
            let enforcer = format!("in {title}, kfc's hook");
            emitter.diagnostics.push(emitter.weakness(&enforcer, &what, misses, span));
        }
        return;
    }

    let mut found = Vec::new();
    match (table, variables) {
        (Some(table), Some(variables)) => {
            for gap in table.gaps.iter().filter(|gap| holds(&gap.when, variables)) {
                found.push(emitter.weakness(title, &what, &gap.misses, span));
            }
        }
        (Some(_), None) => {}
        (None, _) => found.push(emitter.loss(Loss::Guard, &what, span)),
    }
    for diagnostic in found {
        let hint = match (guardable, &diagnostic.hint) {
            (None, _) => None,
            (Some(_), None) => Some(GUARDS_HINT.into()),
            (Some(_), Some(to_accept)) => Some(format!("{GUARDS_HINT}; {to_accept}")),
        };
        emitter.diagnostics.push(match hint {
            Some(hint) => diagnostic.hint(hint),
            None => diagnostic,
        });
    }
}

pub(super) fn report_lost_modes(emitter: &mut Emitter<'_>, modes: &[StatedMode<'_>]) {
    for StatedMode { key, value } in modes {
        let restrains = matches!(value.as_str(), "plan" | "disable");
        let loss = if restrains { Loss::Guard } else { Loss::Feature };
        emitter.report(loss, &format!("`{key}`"), &value.span);
    }
}
